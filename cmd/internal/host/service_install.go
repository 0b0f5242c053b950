package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon"
	"bsk/daemon/service"
	"bsk/internal/command"
)

const nextStep = "Next: run `bsk browser launch`, or `bsk extension install` for your own browser. " +
	"`bsk setup` then connects your agents, and `bsk sidecar add NAME` any other sandbox."

func installService(ctx context.Context, env *command.Env, p command.ServiceInstallParams) (none command.ServiceState, _ error) {
	if p.System && p.User == "" {
		return none, client.Errorf(client.InvalidParams, "--system needs --user NAME").WithHint("name the account that the daemon runs as")
	}
	m, err := locate(p.ServiceTarget)
	if err != nil {
		return none, err
	}
	modeFlags, err := serviceModeFlags(p.ModeParams)
	if err != nil {
		return none, err
	}
	config := service.Config{
		Home: m.dirs.Home, StateDir: m.dirs.State, System: p.System, User: p.User,
		Arguments: slices.Concat([]string{"service", "run"}, sessionIdleFlag(p.SessionIdle), modeFlags),
	}
	if p.Port != nil {
		config.Arguments = append(config.Arguments, fmt.Sprintf("--port=%d", *p.Port))
	}
	if config.Executable, err = lastingPath(); err == nil && !p.DryRun {
		config.Password, err = askPassword(env.Out)
	}
	if err == nil {
		m.Service, err = service.New(ctx, config)
	}
	if err != nil {
		return none, daemon.ExplainService(err)
	}
	definition, err := m.Render()
	if err != nil {
		return none, client.Errorf(client.InvalidParams, "%v", err)
	}
	if p.DryRun {
		about := m.Describe()
		return command.ServiceState{Name: about.Name, Manager: about.Manager, Path: about.Path, Home: m.dirs.Home, Definition: definition}, nil
	}
	if err := m.install(ctx, p.Port); err != nil {
		return none, daemon.ExplainService(err)
	}
	state, err := m.describe(ctx)
	state.Advice = strings.TrimSpace(state.Advice + "\n" + nextStep)
	return state, err
}

// install leaves a running daemon alone until nothing but the start itself can fail.
func (m managed) install(ctx context.Context, port *int) error {
	if err := m.Available(ctx); err != nil {
		return err
	}
	switch other, err := daemon.ServiceOf(ctx, m.dirs); {
	case err != nil:
		return err
	case other != nil && other.Describe() != m.Describe():
		return client.Errorf(client.InvalidParams, "%s already has the %s service %s", m.dirs.Home, other.Describe().Manager, other.Describe().Name).
			WithReason("service_exists").
			WithHint("first remove that one with `bsk service uninstall`")
	}
	if err := daemon.CheckPort(ctx, m.dirs, port); err != nil {
		return err
	}
	if m.account == nil {
		// No command may start a daemon of its own between the old one's end and the service's start.
		starting, err := daemon.LockStart(ctx, m.dirs)
		if err != nil {
			return err
		}
		defer starting.Close()
	}
	if err := m.Install(ctx); err != nil {
		return err
	}
	if err := m.Stop(ctx); err != nil {
		return err
	}
	if m.account != nil {
		if err := m.prepareAsUser(ctx); err != nil {
			return errors.Join(err, m.Uninstall(ctx))
		}
	}
	return m.start(ctx)
}

// prepareAsUser runs `bsk service prepare` as the service's user, so that root creates nothing in
// that user's home. It also shows that the user can run this program.
func (m managed) prepareAsUser(ctx context.Context) error {
	program, err := lastingPath()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, "service", "prepare")
	cmd.Env, cmd.Dir = append(os.Environ(), m.dirs.Environment()...), filepath.VolumeName(program)+string(filepath.Separator)
	if err := runAs(cmd, m.account); err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return client.Errorf(client.Local, "run %s as %s: %v %s", program, m.account.Username, err, strings.TrimSpace(string(output))).
			WithHint("that user must be able to run the program, and to write %s", m.dirs.State)
	}
	return nil
}

// lastingPath is this program's path as it was typed or found, with no link resolved: package
// managers keep a link and move its target at each upgrade.
func lastingPath() (string, error) {
	resolved, err := os.Executable()
	if err != nil {
		return "", err
	}
	if found, err := exec.LookPath(os.Args[0]); err == nil {
		typed, typedErr := os.Stat(found)
		running, runningErr := os.Stat(resolved)
		if typedErr == nil && runningErr == nil && os.SameFile(typed, running) {
			return filepath.Abs(found)
		}
	}
	return resolved, nil
}
