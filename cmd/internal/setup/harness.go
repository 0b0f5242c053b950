package setup

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bsk/client"
	"bsk/cmd/internal/settings"
	"bsk/internal/skill"
)

// harness is a program that runs agents, and how its settings lead them to an endpoint.
type harness struct {
	// id is also the name of its sidecar, and of its entry in package skill.
	id, title string
	programs  []string
	// files are the names that its settings can have in its directory. The first that exists is used, or else the first.
	files []string
	// special are the texts that it would not take literally in a path.
	special []string
	entries func(layout, settings.Values) []settings.Entry
	// sandbox is nil for a harness that gets MCP instead.
	sandbox *sandbox
}

// sandbox is what bsk knows of a harness's own.
type sandbox struct {
	// obstacles lists what keeps the merged settings from containing an agent.
	obstacles func(l layout, file settings.File, merged settings.Values) []string
	// enter returns the words that run a command in the real sandbox, or none if that cannot be done here.
	enter func(ctx context.Context, merged settings.Values, scratch string) ([]string, error)
}

// layout is what a harness's settings must say. Its paths lead through no link.
type layout struct {
	endpoint string
	// mcp is the program bsk-mcp.
	mcp string
	// private are bsk's state and the other endpoints, and browsers the person's own profiles.
	private, browsers []string
	// guarded are the files that contain the agent, and the programs that run outside its sandbox.
	guarded []string
	// noSandbox says why Claude Code's sandbox would not start.
	noSandbox string
}

func (l layout) hidden() []string { return slices.Concat(l.private, l.browsers) }

// environment leads bsk to the endpoint, and keeps it from starting a daemon of its own.
func (l layout) environment(path ...string) []settings.Entry {
	return []settings.Entry{
		settings.Set(l.endpoint, append(slices.Clone(path), "BSK_HOME")...),
		settings.Set("0", append(slices.Clone(path), "BSK_AUTO_START")...),
	}
}

var globs = []string{"*", "?", "[", "]"}

var harnesses = []harness{
	{
		id: "claude-code", title: "Claude Code", programs: []string{"claude"}, files: []string{"settings.json"}, special: globs,
		entries: claudeEntries, sandbox: &sandbox{claudeObstacles, enterClaude},
	},
	{
		id: "codex", title: "Codex", programs: []string{"codex"}, files: []string{"config.toml"}, special: globs,
		entries: codexEntries, sandbox: &sandbox{codexObstacles, enterCodex},
	},
	{
		id: "cursor", title: "Cursor", programs: []string{"cursor", "cursor-agent"}, files: []string{"mcp.json"}, special: []string{"${"},
		entries: mcpServer(map[string]any{"type": "stdio"}),
	},
	{
		id: "gemini-cli", title: "Gemini CLI", programs: []string{"gemini"}, files: []string{"settings.json"}, special: []string{"$"},
		entries: mcpServer(map[string]any{}),
	},
	{
		id: "copilot", title: "Copilot", programs: []string{"copilot"}, files: []string{"mcp-config.json"}, special: []string{"$"},
		entries: mcpServer(map[string]any{"type": "local", "tools": []string{"*"}, "timeout": mcpTimeoutMS}),
	},
	{
		id: "opencode", title: "OpenCode", programs: []string{"opencode"}, files: []string{"opencode.jsonc", "opencode.json"},
		special: []string{"{env:", "{file:"}, entries: openCodeServer,
	},
	{
		id: "workbuddy", title: "WorkBuddy", files: []string{"mcp.json"}, special: []string{"${"},
		entries: mcpServer(map[string]any{"type": "stdio"}),
	},
}

func (h harness) skill() skill.Harness {
	known, _ := skill.Find(h.id)
	return known
}

func (h harness) installed() bool {
	home, err := h.skill().Home()
	info, statErr := os.Stat(home)
	return err == nil && statErr == nil && info.IsDir() || slices.ContainsFunc(h.programs, onPath)
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (h harness) settingsPath() string {
	home, _ := h.skill().Home() // whoever has no home has failed before
	for _, name := range h.files {
		if path := filepath.Join(home, name); exists(path) {
			return path
		}
	}
	return filepath.Join(home, h.files[0])
}

// choose returns the named harnesses or, without names, those for which usual holds.
func choose(names []string, usual func(harness) bool) ([]harness, error) {
	var ids []string
	for _, name := range names {
		known, err := skill.Find(name)
		if err != nil || !slices.ContainsFunc(harnesses, func(h harness) bool { return h.id == known.ID }) {
			return nil, client.Errorf(client.InvalidParams, "setup knows no harness %q", name).
				WithHint("choose from %s; for any other, `bsk sidecar add NAME` gives its sandbox an endpoint", allIDs())
		}
		ids = append(ids, known.ID)
	}
	return slices.DeleteFunc(slices.Clone(harnesses), func(h harness) bool {
		return len(ids) == 0 && !usual(h) || len(ids) > 0 && !slices.Contains(ids, h.id)
	}), nil
}

func allIDs() string {
	var ids []string
	for _, h := range harnesses {
		ids = append(ids, h.id)
	}
	return strings.Join(ids, ", ")
}
