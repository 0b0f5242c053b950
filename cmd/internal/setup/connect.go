package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bsk/cmd/internal/settings"
	"bsk/internal/command"
	"bsk/internal/dirs"
	"bsk/internal/skill"
)

// target is a harness that is being set up.
type target struct {
	harness
	layout
	// merged are its settings once the plan is carried out.
	merged   settings.Values
	problems []string
	// lacking are the entries that the person must add.
	lacking []settings.Entry
}

func (t *target) problem(format string, args ...any) {
	t.problems = append(t.problems, fmt.Sprintf(format, args...))
}

func (p *plan) planHarness(ctx context.Context, h harness, serviceDefinition string) *target {
	t := &target{harness: h}
	if !p.planEndpoint(t) {
		return t
	}
	p.planSkill(t)
	if t.mcp = p.MCP; h.sandbox != nil {
		t.private, t.browsers, t.guarded = p.privateFrom(t.endpoint), realPaths(dirs.OwnBrowsers()), p.guardedFor(h, serviceDefinition)
	} else if t.mcp == "" {
		t.problem("bsk-mcp is neither beside bsk nor on PATH; install it from the same release")
		return t
	}
	if h.id == "claude-code" {
		t.noSandbox = whyNoClaudeSandbox(ctx)
	}
	for _, path := range slices.Concat([]string{t.endpoint, t.mcp}, t.hidden(), t.guarded) {
		if i := slices.IndexFunc(h.special, func(text string) bool { return strings.Contains(path, text) }); i >= 0 {
			t.problem("%s would not take the %q in %s literally, so its settings were left alone", h.title, h.special[i], path)
			return t
		}
	}
	p.planSettings(t)
	return t
}

func (p *plan) sidecar(name string) (command.Sidecar, bool) {
	i := slices.IndexFunc(p.sidecars, func(s command.Sidecar) bool { return strings.EqualFold(s.Name, name) })
	if i < 0 {
		return command.Sidecar{}, false
	}
	return p.sidecars[i], true
}

// endpointOf is where a harness's endpoint is, or would be. Both sandboxes deny sockets, so theirs
// are mailboxes, which must lie outside all that is hidden.
func (p *plan) endpointOf(h harness) string {
	if existing, _ := p.sidecar(h.id); existing.Dir != "" {
		return existing.Dir
	}
	if h.sandbox != nil {
		return dirs.Canonical(p.Dirs.Home + "-" + h.id)
	}
	return dirs.Canonical(filepath.Join(p.Dirs.Sidecars(), h.id))
}

// planEndpoint reports whether the harness will have one.
func (p *plan) planEndpoint(t *target) bool {
	t.endpoint = p.endpointOf(t.harness)
	existing, found := p.sidecar(t.id)
	if found && (existing.Name != t.id || existing.Dir == "" || existing.UID != nil ||
		t.sandbox != nil && (existing.Via != "mailbox" || dirs.Holds(dirs.Canonical(p.Dirs.State), existing.Dir))) {
		t.problem(
			"there is already a sidecar %s, of a kind that %s cannot use; remove it with `bsk sidecar remove %[1]s`",
			existing.Name,
			t.title,
		)
		return false
	}
	// A socket is there only while the daemon runs.
	damaged := found && (existing.Via == "mailbox" && existing.Problem != "" || !exists(existing.Dir))
	if entry := p.record.Harnesses[t.id]; found && !damaged && entry != nil && entry.Endpoint == t.endpoint {
		return true
	}
	p.add(t.id, fmt.Sprintf("make it the principal sidecar:%s, with its endpoint in %s", t.id, t.endpoint), func(ctx context.Context) error {
		entry := p.record.of(t.id)
		entry.Endpoint, entry.Sidecar = t.endpoint, entry.Sidecar || !found
		if err := p.save(); err != nil {
			return err
		}
		_, err := command.SidecarAdd.Call(ctx, p.Env, command.SidecarParams{
			SidecarName: command.SidecarName{Name: t.id}, Dir: t.endpoint, Mailbox: t.sandbox != nil || existing.Via == "mailbox",
		})
		return err
	})
	return true
}

func (p *plan) planSkill(t *target) {
	installed, _ := t.skill().Copy()
	state := installed.State()
	if state != skill.Absent && state != skill.Old {
		return
	}
	p.add(t.id, "put the skill in "+installed.Dir, func(context.Context) error {
		if state == skill.Absent {
			p.record.of(t.id).Skill = installed.Dir
			p.record.willMake(filepath.Dir(installed.Dir))
		}
		if err := p.save(); err != nil {
			return err
		}
		return installed.Write(skill.Bundled(), false)
	})
}

// privateFrom lists the state and every endpoint but one's own, with those that setup or the manual would add later.
func (p *plan) privateFrom(own string) []string {
	root, _ := dirs.StateRoot()
	userHome, _ := os.UserHomeDir()
	paths := []string{root, p.Dirs.State, p.Dirs.Home, filepath.Join(userHome, ".bsk-sidecars")}
	for _, h := range harnesses {
		paths = append(paths, p.endpointOf(h))
	}
	for _, s := range p.sidecars {
		paths = append(paths, s.Dir)
	}
	return realPaths(slices.DeleteFunc(paths, func(path string) bool { return dirs.Holds(dirs.Canonical(path), own) }))
}

// guardedFor matters when the agent's project holds one of these, as a repository of dotfiles does.
func (p *plan) guardedFor(h harness, serviceDefinition string) []string {
	installed, _ := h.skill().Copy()
	paths := []string{p.Program, p.MCP, serviceDefinition, installed.Dir}
	for _, other := range harnesses {
		if other.sandbox != nil {
			paths = append(paths, other.settingsPath())
		}
	}
	return realPaths(paths)
}

// realPaths resolves links, and drops the paths that are not absolute or lie in an earlier one.
func realPaths(paths []string) (kept []string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		path = dirs.Canonical(path)
		if !slices.ContainsFunc(kept, func(dir string) bool { return dirs.Holds(dir, path) }) {
			kept = append(kept, path)
		}
	}
	return kept
}

func (p *plan) planSettings(t *target) {
	var earlier *settings.Change
	file, err := settings.Read(t.settingsPath())
	if entry := p.record.Harnesses[t.id]; entry != nil {
		earlier = entry.Settings[file.Path]
	}
	current, _ := file.Values()
	wanted := t.entries(t.layout, current)
	var edit settings.Edit
	if err == nil {
		edit, err = file.Merge(earlier, wanted)
	}
	if err == nil && !file.Is(edit.Content) {
		err = file.CheckWritable()
	}
	if err != nil {
		t.lacking = slices.DeleteFunc(wanted, current.Has)
		t.problem("%s was left alone: %v. Mend it, or add these lines:", file.Path, err)
		return
	}
	if !file.Is(edit.Content) {
		p.planEdit(t.id, file, edit)
	}
	t.merged = edit.Values
	if t.sandbox != nil {
		t.problems = append(t.problems, t.sandbox.obstacles(t.layout, file, t.merged)...)
	}
	if t.merged.At("sandbox_workspace_write") != nil {
		p.note("Codex does not use sandbox_workspace_write beside a permission profile. Move what you need of it to [permissions.%s].",
			codexProfile(t.merged))
	}
	if t.lacking = edit.Blocked; len(t.lacking) > 0 {
		t.problem("%s has other values in the place of these, and bsk changes none of yours; remove yours, or change them to:", file.Path)
	}
}

func (p *plan) planEdit(id string, file settings.File, edit settings.Edit) {
	verb := "edit "
	if file.Content == nil {
		verb = "create "
	} else if edit.Content == nil {
		verb = "delete "
	}
	s := p.add(id, verb+file.Path, func(context.Context) error {
		entry := p.record.of(id)
		earlier := entry.Settings[file.Path]
		// An addition is on record before it is made, and a removal until it is.
		if edit.Change != nil {
			entry.setChange(file.Path, edit.Change)
			p.record.willMake(filepath.Dir(file.Path))
			if err := p.save(); err != nil {
				return err
			}
		}
		err := file.Replace(edit.Content)
		if entry.setChange(file.Path, edit.Change); err != nil {
			entry.setChange(file.Path, earlier)
		}
		return cmp.Or(err, p.save())
	})
	for _, line := range settings.Lines(file.Path, edit.Removed) {
		s.Lines = append(s.Lines, "- "+line)
	}
	for _, line := range settings.Lines(file.Path, edit.Added) {
		s.Lines = append(s.Lines, strings.TrimSpace("+ "+line))
	}
}
