package setup

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"bsk/client"
	"bsk/client/mailbox"
	"bsk/client/socket"
	"bsk/cmd/internal/settings"
	"bsk/internal/command"
	"bsk/internal/skill"
)

func (p *plan) undo(ctx context.Context, params command.SetupParams) (none command.SetupReport, _ error) {
	chosen, err := choose(params.Harnesses, func(harness) bool { return true })
	if err != nil {
		return none, err
	}
	staying := len(p.record.Harnesses)
	for _, h := range chosen {
		if entry := p.record.Harnesses[h.id]; entry != nil && p.planRestore(h.id, entry) {
			p.planDisconnect(h.id, entry)
			staying--
		}
	}
	if p.record.Service && staying == 0 {
		p.add(forHost, "remove the service", func(ctx context.Context) error {
			if len(p.record.Harnesses) > 0 {
				return client.Errorf(client.Local, "a harness still needs it")
			}
			if err := p.removeService(ctx); err != nil {
				return err
			}
			p.record.Service = false
			return p.save()
		})
	}
	agreed, err := p.agree(ctx, params.Confirmation)
	if agreed {
		err = p.carryOut(ctx)
		p.note("From their next start, these agents can run bsk as host. `bsk uninstall` removes the browser profiles and the rest.")
	}
	return p.report, err
}

// planRestore takes setup's entries out of a harness's settings, and reports whether it can.
func (p *plan) planRestore(id string, entry *done) bool {
	possible := true
	for _, path := range slices.Sorted(maps.Keys(entry.Settings)) {
		file, err := settings.Read(path)
		if err == nil && file.Content == nil {
			continue
		}
		var edit settings.Edit
		if err == nil {
			edit, err = file.Merge(entry.Settings[path], nil)
		}
		if err == nil && !file.Is(edit.Content) {
			err = file.CheckWritable()
		}
		if err != nil {
			possible, p.Env.Out.Exit = false, 1
			p.report.Harnesses = append(p.report.Harnesses, command.HarnessReport{
				ID: id, Principal: "sidecar:" + id, State: command.Incomplete, Detail: "It stays set up. Mend this, and run this command again:",
				Problems: []string{path + " was left alone: " + err.Error()},
			})
			continue
		}
		if !file.Is(edit.Content) {
			p.planEdit(id, file, edit)
		}
		for _, kept := range entry.Settings[path].Edited(edit.Values) {
			p.note("%s stays in %s, since you have changed it.", kept.Key(), path)
		}
	}
	return possible
}

func (p *plan) planDisconnect(id string, entry *done) {
	if installed := (skill.Copy{Dir: entry.Skill}); entry.Skill != "" {
		p.planSkillRemoval(id, installed)
	}
	_, found := p.sidecar(id)
	what := "forget it, and keep sidecar:" + id + ", which was there before"
	if entry.Sidecar {
		what = "remove sidecar:" + id + " and " + entry.Endpoint
	}
	p.add(id, what, func(ctx context.Context) error {
		if entry.Sidecar && found {
			if err := p.startDaemon(ctx); err != nil {
				return err
			}
			if _, err := command.SidecarRemove.Call(ctx, p.Env, command.SidecarName{Name: id}); err != nil {
				return err
			}
		}
		if entry.Sidecar {
			removeEndpoint(entry.Endpoint)
		}
		delete(p.record.Harnesses, id)
		p.record.prune()
		return p.save()
	})
}

func (p *plan) planSkillRemoval(owner string, installed skill.Copy) {
	switch installed.State() {
	case skill.Absent:
	case skill.Edited, skill.Custom:
		p.note("The skill in %s stays, since it is your own or you have edited it.", installed.Dir)
	default:
		p.add(owner, "remove the skill from "+installed.Dir, func(context.Context) error { return installed.Remove() })
	}
}

func (p *plan) removeService(ctx context.Context) error {
	_, err := invoke(ctx, p.Env, command.ServiceUninstall, command.ServiceTarget{})
	if client.ReasonOf(err) == "service_not_installed" {
		return nil
	}
	return err
}

// removeEndpoint deletes only bsk's own files, since the person may have chosen a directory that holds
// others. It follows no link out of the directory, which a sandbox may have left there.
func removeEndpoint(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	socketFile, _ := filepath.Rel(dir, socket.In(dir))
	names := []string{socketFile, filepath.Dir(socketFile), "daemon.json", socket.RemovedMarker, mailbox.MarkerName}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if _, _, ofCall := mailbox.ParseName(entry.Name()); ofCall {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		_ = root.Remove(name)
	}
	_ = root.Close()
	removeIfEmpty(dir)
}
