// Package setup connects the agent harnesses of a machine to bsk, and removes bsk again.
//
// Each command first makes a plan, which changes nothing, then shows it, asks and carries it out.
package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"bsk/client"
	"bsk/client/mailbox"
	agent "bsk/cmd/internal/harness"
	"bsk/daemon"
	"bsk/internal/command"
	"bsk/internal/dirs"
	"bsk/internal/filelock"
)

// Machine is the person's side of bsk.
type Machine struct {
	Dirs dirs.Dirs
	Env  *command.Env
	// Program is the path of bsk that survives an upgrade, and MCP that of bsk-mcp, if it is installed.
	Program, MCP string
}

// forHost marks a change that belongs to no harness.
const forHost = "host"

type step struct {
	command.SetupChange
	run func(context.Context) error
	// vital marks a step without which the later ones make no sense.
	vital bool
}

// plan is what one command would do.
type plan struct {
	Machine
	record   *record
	sidecars []command.Sidecar
	steps    []step
	report   command.SetupReport
}

func (m Machine) newPlan(ctx context.Context, flags command.Confirmation) (p *plan, err error) {
	if flags.Print && flags.Yes {
		return nil, client.Errorf(client.InvalidParams, "--print and --yes exclude each other")
	}
	if _, err := os.UserHomeDir(); err != nil {
		return nil, client.Errorf(client.Local, "find your home directory: %v", err)
	}
	if err := m.refuseOthers(ctx); err != nil {
		return nil, err
	}
	p = &plan{Machine: m}
	if p.record, err = loadRecord(m.Dirs); err != nil {
		return nil, err
	}
	p.sidecars, err = daemon.StoredSidecars(m.Dirs)
	return p, err
}

// refuseOthers stops a sandbox before it has half done something. What keeps it from succeeding is the sandbox itself.
func (m Machine) refuseOthers(ctx context.Context) error {
	if user := os.Getenv("SUDO_USER"); os.Geteuid() == 0 && user != "" && user != "root" {
		return client.Errorf(client.InvalidParams, "under sudo, this would act for root").WithReason("under_sudo").
			WithHint("run it as %s, without sudo; to act for root, unset SUDO_USER", user)
	}
	refusal := client.Errorf(client.PermissionDenied, "this changes the host, and does not run in a sandbox or for an agent that is set up").
		WithReason("host_only").WithHint("ask the person to run it in their own terminal")
	if mailbox.Exists(m.Dirs.Home) ||
		os.Getenv("CODEX_SANDBOX")+os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED")+os.Getenv("SANDBOX_RUNTIME") != "" {
		return refusal
	}
	if endpoint, err := AgentEndpoint(m.Dirs); endpoint != "" || err != nil {
		return refusal.WithHint("%s; this one has the variables that %s sets for its agent", refusal.Hint, agent.Name(""))
	}
	me, err := client.New(client.Config{Home: m.Dirs.Home, ControlSocket: m.Dirs.ControlSocket(), RestartWait: -1}).WhoAmI(ctx)
	if err == nil && me.Principal != "host" ||
		slices.Contains([]string{"sockets_blocked", "socket_permission", "user_not_allowed"}, client.ReasonOf(err)) {
		return refusal
	}
	return nil
}

func (p *plan) add(owner, what string, run func(context.Context) error) *step {
	p.steps = append(p.steps, step{SetupChange: command.SetupChange{For: owner, What: what}, run: run})
	return &p.steps[len(p.steps)-1]
}

func (p *plan) note(format string, args ...any) {
	p.report.Notes = append(p.report.Notes, fmt.Sprintf(format, args...))
}

func (p *plan) save() error { return p.record.save(p.Dirs) }

func (p *plan) changes() []command.SetupChange {
	changes := []command.SetupChange{}
	for _, s := range p.steps {
		changes = append(changes, s.SetupChange)
	}
	return changes
}

// failures lists what went wrong for a harness.
func (p *plan) failures(owner string) (found []string) {
	for _, s := range p.steps {
		if s.For == owner && s.Error != "" {
			found = append(found, "bsk could not "+s.What)
		}
	}
	return found
}

// agree shows the plan, and reports whether to carry it out.
func (p *plan) agree(ctx context.Context, flags command.Confirmation) (bool, error) {
	if p.report.Changes = p.changes(); !p.Env.Out.JSON {
		command.ShowChanges(p.Env.Out, p.report.Changes)
	}
	switch {
	case flags.Print || len(p.steps) == 0:
		return false, nil
	case flags.Yes:
		return true, nil
	case !p.Env.CanAsk():
		return false, client.Errorf(client.InvalidParams, "nothing was changed, since there is nobody at a terminal to ask").
			WithReason("confirmation_needed").WithHint("add --yes to make the changes, or --print to see them")
	}
	yes, err := p.ask(ctx, "Make these changes?")
	if err == nil && !yes {
		err = unchanged()
	}
	return yes, err
}

func unchanged() error { return client.Errorf(client.Cancelled, "nothing was changed") }

func (p *plan) ask(ctx context.Context, question string) (bool, error) {
	answer, err := p.Env.Ask(ctx, question+" [y/N]")
	if err != nil {
		return false, unchanged()
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), nil
}

// carryOut runs the steps. One that fails ends only its own harness's.
func (p *plan) carryOut(ctx context.Context) error {
	if err := os.MkdirAll(p.Dirs.State, 0o700); err != nil {
		return err
	}
	lock, err := filelock.Wait(ctx, filepath.Join(p.Dirs.State, lockName))
	if err != nil {
		return err
	}
	defer lock.Close()
	if now, err := loadRecord(p.Dirs); err != nil || !reflect.DeepEqual(now, p.record) {
		return errors.Join(
			err,
			client.Errorf(client.Local, "another setup has run in the meantime, so nothing was changed").WithHint("run this again"),
		)
	}
	p.report.Applied = true
	for i := range p.steps {
		s := &p.steps[i]
		if s.For != forHost && p.failures(s.For) != nil {
			s.Error = "an earlier change failed"
		} else if ctx.Err() != nil {
			return client.Errorf(client.Cancelled, "interrupted, with some changes made").WithHint("run this again to finish")
		} else if err := s.run(ctx); err != nil && s.vital {
			return err
		} else if err != nil {
			failure := client.AsError(err)
			s.Error, p.Env.Out.Exit = strings.TrimSuffix(failure.Message+"; "+failure.Hint, "; "), 1
		}
	}
	p.report.Changes = p.changes()
	return nil
}

const lockName = "setup.lock"

// invoke runs another of the host's commands, with its defaults.
func invoke[P, R any](ctx context.Context, env *command.Env, def command.Def[P, R], params P) (none R, _ error) {
	if err := command.Normalize(&params); err != nil {
		return none, err
	}
	result, err := def.Run(ctx, env, &params)
	if err != nil {
		return none, err
	}
	return *result.(*R), nil
}
