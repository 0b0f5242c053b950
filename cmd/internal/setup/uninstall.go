package setup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bsk/client"
	"bsk/client/socket"
	"bsk/daemon"
	"bsk/internal/command"
	"bsk/internal/dirs"
	"bsk/internal/skill"
)

// treasure is a part of the state that cannot be made again.
type treasure struct {
	what  string
	names []string
}

const secretsFile = "secrets.json"

var treasures = []treasure{
	{"the browser profiles, with their sign-ins", []string{"profiles"}},
	{"the stored secrets", []string{secretsFile}},
	{"the audit trail", []string{"audit"}},
	{"the policy and the grants", []string{"policy.toml", "grants.json"}},
}

// stateFiles are the rest. They are named because BSK_STATE_DIR may be a directory that holds the person's files too.
var stateFiles = []string{
	"control.sock", "daemon.lock", "daemon.log", "daemon.log.1", "daemon.out", "devices.json", "extension", "extension-ids.json",
	"holds.json", "journal.db", "journal.log", "link.json", "service.log", "sessions", "sidecars", "sidecars.json", "start.lock",
	recordName,
}

// Uninstall implements `bsk uninstall`.
func (m Machine) Uninstall(ctx context.Context, params command.UninstallParams) (none command.SetupReport, _ error) {
	p, err := m.newPlan(ctx, params.Confirmation)
	if err != nil {
		return none, err
	}
	doomed, err := p.chooseTreasures(ctx, params)
	if err != nil {
		return none, err
	}
	for _, h := range harnesses {
		if entry := p.record.Harnesses[h.id]; entry != nil && !p.planRestore(h.id, entry) {
			return none, client.Errorf(client.Local, "nothing was changed: %s", p.report.Harnesses[0].Problems[0]).
				WithReason("settings_unreadable").WithHint("mend that file, or move it away, and run this again")
		}
	}
	p.planSkillRemovals()
	for i := range p.steps { // the record is deleted below, and must outlast whatever it lists
		p.steps[i].vital = true
	}
	if err := p.planShutdown(ctx, slices.Contains(doomed, secretsFile)); err != nil {
		return none, err
	}
	p.planDeletion(doomed)

	agreed, err := p.agree(ctx, params.Confirmation)
	if !agreed {
		return p.report, err
	}
	if exists(p.Dirs.Extension()) {
		p.note("Remove the bsk extension from your own browser, on its page of extensions.")
	}
	if err := p.carryOut(ctx); err != nil {
		return none, err
	}
	p.sweep()
	p.note("%s itself stays: remove it as you installed it.", p.Program)
	return p.report, nil
}

// chooseTreasures returns the names of those that the person lets go.
func (p *plan) chooseTreasures(ctx context.Context, params command.UninstallParams) (doomed []string, err error) {
	for _, t := range treasures {
		names := slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return !p.inState(name) })
		if len(names) == 0 {
			continue
		}
		goes := params.Purge
		if !goes && !params.Print && !params.Yes && p.Env.CanAsk() {
			if goes, err = p.ask(ctx, "Also delete "+t.what+"?"); err != nil {
				return nil, err
			}
		}
		if goes {
			doomed = append(doomed, names...)
		} else {
			p.note("Kept in %s: %s. `bsk uninstall --purge` deletes that.", p.Dirs.State, t.what)
		}
	}
	return doomed, nil
}

func (p *plan) planSkillRemovals() {
	var seen []string
	remove := func(id string, installed skill.Copy) {
		if !slices.Contains(seen, installed.Dir) {
			seen = append(seen, installed.Dir)
			p.planSkillRemoval(id, installed)
		}
	}
	for _, h := range skill.Harnesses {
		if entry := p.record.Harnesses[h.ID]; entry != nil && entry.Skill != "" {
			remove(h.ID, skill.Copy{Dir: entry.Skill})
		}
		if installed, err := h.Copy(); err == nil {
			remove(h.ID, installed)
		}
	}
}

// planShutdown ends all that runs. Each step is vital, since nothing may be deleted under a running program.
func (p *plan) planShutdown(ctx context.Context, withSecrets bool) error {
	installed, err := daemon.ServiceOf(ctx, p.Dirs)
	if err != nil {
		return err
	}
	if withSecrets {
		p.add(forHost, "remove each stored secret, also from the keychain", p.removeSecrets).vital = true
	}
	profiles, _ := os.ReadDir(p.Dirs.Profiles())
	running, _ := daemon.Running(ctx, p.Dirs)
	if running == nil && !withSecrets && !exists(p.Dirs.Link()) && installed == nil {
		return nil
	}
	p.add(forHost, "close the dedicated browsers, and stop the daemon", func(ctx context.Context) error {
		// The daemon goes first, so that it returns borrowed tabs and starts no browser again.
		err := daemon.Stop(ctx, p.Dirs)
		for _, profile := range profiles {
			_, closeErr := invoke(ctx, p.Env, command.BrowserClose, command.ProfileParams{Profile: profile.Name()})
			if profile.IsDir() && closeErr != nil && client.AsError(closeErr).Code != client.InvalidParams {
				err = errors.Join(err, closeErr)
			}
		}
		return err
	}).vital = true
	if installed != nil {
		p.add(forHost, "remove the service", p.removeService).vital = true
	}
	return nil
}

func (p *plan) removeSecrets(ctx context.Context) error {
	if err := p.startDaemon(ctx); err != nil {
		return err
	}
	secrets, err := command.SecretList.Call(ctx, p.Env, client.None{})
	for _, secret := range secrets {
		removed, err := command.SecretRemove.Call(ctx, p.Env, command.SecretName{Name: secret.Name})
		if err != nil {
			return err
		}
		p.report.Notes = append(p.report.Notes, removed.Notes...)
	}
	return err
}

func (p *plan) planDeletion(doomed []string) {
	daemonWillRun := slices.Contains(doomed, secretsFile) // and so make its files anew
	var endpoints []string
	if daemonWillRun || exists(filepath.Dir(p.Dirs.SharedSocket())) {
		endpoints = append(endpoints, p.Dirs.Home)
	}
	for _, s := range p.sidecars {
		if exists(s.Dir) && !dirs.Holds(dirs.Canonical(p.Dirs.State), s.Dir) {
			endpoints = append(endpoints, s.Dir)
		}
	}
	for _, dir := range endpoints {
		p.add(forHost, "remove the endpoint "+dir, func(context.Context) error {
			if removeEndpoint(dir); exists(dir) {
				p.note("%s stays, with files that are not bsk's.", dir)
			}
			return nil
		})
	}
	parts := slices.Clone(doomed)
	// Where bsk has never run, files of those names are someone else's.
	if daemonWillRun || slices.ContainsFunc([]string{"daemon.lock", "start.lock", recordName}, p.inState) {
		parts = append(parts, "the keys, the sessions and the log")
		doomed = slices.Concat(doomed, stateFiles, []string{filepath.Base(socket.Proofs(p.Dirs.ControlSocket()))})
	}
	if len(parts) == 0 {
		return
	}
	p.add(forHost, "delete from "+p.Dirs.State+": "+strings.Join(parts, ", "), func(context.Context) (err error) {
		p.record.prune()
		for _, name := range doomed {
			err = errors.Join(err, os.RemoveAll(filepath.Join(p.Dirs.State, name)))
		}
		return err
	})
}

func (p *plan) inState(name string) bool { return exists(filepath.Join(p.Dirs.State, name)) }

// sweep removes what the plan itself needed, and the directories that are now empty.
func (p *plan) sweep() {
	_ = os.Remove(filepath.Join(p.Dirs.State, lockName))
	root, _ := dirs.StateRoot()
	userHome, _ := os.UserHomeDir()
	for _, dir := range []string{p.Dirs.State, root, filepath.Join(userHome, ".bsk-sidecars")} {
		removeIfEmpty(dir)
	}
	left, _ := os.ReadDir(p.Dirs.State)
	for _, entry := range left {
		if !slices.ContainsFunc(treasures, func(t treasure) bool { return slices.Contains(t.names, entry.Name()) }) {
			p.note("%s stays, since bsk does not know it.", filepath.Join(p.Dirs.State, entry.Name()))
		}
	}
}
