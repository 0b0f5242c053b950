package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bsk/cmd/internal/settings"
	"bsk/internal/dirs"
)

func claudeEntries(l layout, _ settings.Values) []settings.Entry {
	// Its file tools run outside the sandbox, and obey only these rules.
	rules := slices.Concat(fileRules("Read", l.hidden()), fileRules("Edit", slices.Concat(l.private, l.guarded)))
	entries := slices.Concat(l.environment("env"), settings.Items(rules, "permissions", "deny"))
	if l.noSandbox != "" { // with failIfUnavailable, Claude Code would not start at all
		return entries
	}
	return slices.Concat(entries,
		[]settings.Entry{
			settings.Set(true, "sandbox", "enabled"),
			settings.Set(true, "sandbox", "failIfUnavailable"),
			settings.Set(false, "sandbox", "allowUnsandboxedCommands"),
		},
		settings.Items([]string{l.endpoint}, "sandbox", "filesystem", "allowWrite"),
		settings.Items(l.hidden(), "sandbox", "filesystem", "denyRead"),
		settings.Items(slices.Concat(l.private, l.guarded), "sandbox", "filesystem", "denyWrite"),
	)
}

// fileRules are read as in .gitignore, where a directory covers what is in it. An absolute path begins with two slashes.
func fileRules(tool string, paths []string) (rules []string) {
	for _, path := range paths {
		if volume := filepath.VolumeName(path); len(volume) == len("C:") {
			path = "/" + strings.ToLower(volume[:1]) + path[len(volume):]
		}
		rules = append(rules, tool+"(/"+filepath.ToSlash(path)+")")
	}
	return rules
}

// whyNoClaudeSandbox returns "" on a machine where Claude Code's sandbox can start.
func whyNoClaudeSandbox(ctx context.Context) string {
	switch {
	case runtime.GOOS == "darwin":
		return ""
	case runtime.GOOS != "linux":
		return "bsk cannot set up Claude Code's sandbox on this system; use it in WSL2"
	case !onPath("bwrap") || !onPath("socat"):
		return "its sandbox needs bubblewrap and socat; install them"
	}
	if output, err := exec.CommandContext(ctx, "bwrap", "--unshare-all", "--ro-bind", "/", "/", "true").CombinedOutput(); err != nil {
		return fmt.Sprintf("its sandbox needs bubblewrap, which does not work here (%s)", strings.TrimSpace(string(output)))
	}
	return ""
}

// claudeHoles are the settings that, when on or not empty, let a command out of the sandbox.
var claudeHoles = [][]string{
	{"sandbox", "excludedCommands"},
	{"sandbox", "allowAppleEvents"},
	{"sandbox", "filesystem", "disabled"},
	{"sandbox", "network", "allowAllUnixSockets"},
}

func claudeManagedSettings() []string {
	dir := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/ClaudeCode"
	}
	parts, _ := filepath.Glob(dir + "/managed-settings.d/*.json")
	return append(parts, dir+"/managed-settings.json")
}

func claudeObstacles(l layout, file settings.File, merged settings.Values) (found []string) {
	if l.noSandbox != "" {
		found = append(found, l.noSandbox)
	}
	if !file.IsPlainJSON() {
		found = append(found, "Claude Code ignores all of "+file.Path+", since it has a comment or a trailing comma; remove that")
	}
	look := func(path string, values settings.Values) {
		for _, hole := range claudeHoles {
			if isOn(values.At(hole...)) {
				found = append(found, fmt.Sprintf("%s in %s lets commands past the sandbox; remove it", strings.Join(hole, "."), path))
			}
		}
		allowed, _ := values.At("sandbox", "filesystem", "allowRead").([]any)
		for _, entry := range allowed {
			if reopens(l, fmt.Sprint(entry)) {
				found = append(found, fmt.Sprintf("sandbox.filesystem.allowRead in %s opens %s again; remove that", path, entry))
			}
		}
	}
	look(file.Path, merged)
	for _, path := range claudeManagedSettings() {
		managed := valuesIn(path)
		look(path, managed)
		if managed.At("sandbox", "enabled") == false || managed.At("sandbox", "allowUnsandboxedCommands") == true ||
			managed.At("allowManagedPermissionRulesOnly") == true {
			found = append(found, path+" overrides the sandbox or the rules that bsk adds; ask whoever manages it")
		}
	}
	return found
}

func isOn(value any) bool {
	list, _ := value.([]any)
	return value == true || len(list) > 0
}

// valuesIn is empty for a file that is missing or cannot be read.
func valuesIn(path string) settings.Values {
	file, _ := settings.Read(path)
	values, _ := file.Values()
	return values
}

// reopens reports whether a path, as settings spell it, is a hidden one or lies in one. The nearer rule wins, so one around it does no harm.
func reopens(l layout, path string) bool {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, _ := os.UserHomeDir()
		path = filepath.Join(home, rest)
	}
	return filepath.IsAbs(path) &&
		slices.ContainsFunc(l.hidden(), func(dir string) bool { return dirs.Holds(dir, dirs.Canonical(filepath.Clean(path))) })
}

// enterClaude uses srt, the sandbox inside Claude Code as a program of its own. Claude Code runs no command without a model.
func enterClaude(ctx context.Context, merged settings.Values, scratch string) ([]string, error) {
	// One wrong value anywhere makes Claude Code drop the whole file. Older releases lack this command.
	ask := exec.CommandContext(ctx, "claude", "sandbox", "status")
	ask.Dir = scratch
	if hasSandboxStatus(ctx) {
		var status struct{ Enabled, StrictMode *bool }
		if output, _ := ask.Output(); json.Unmarshal(output, &status) == nil &&
			slices.ContainsFunc([]*bool{status.Enabled, status.StrictMode}, func(on *bool) bool { return on != nil && !*on }) {
			return nil, errors.New("`claude sandbox status` says that these settings are not in force; `claude doctor` names the fault in them")
		}
	}
	if !onPath("srt") {
		return nil, nil
	}
	filesystem := map[string]any{"denyRead": []any{}, "denyWrite": []any{}}
	own, _ := merged.At("sandbox", "filesystem").(map[string]any)
	maps.Copy(filesystem, own)
	content, _ := json.Marshal(
		map[string]any{"filesystem": filesystem, "network": map[string]any{"allowedDomains": []any{}, "deniedDomains": []any{}}},
	)
	path := filepath.Join(scratch, "srt.json")
	words := []string{"env"}
	for _, name := range []string{"BSK_HOME", "BSK_AUTO_START"} {
		words = append(words, fmt.Sprint(name, "=", merged.At("env", name)))
	}
	return append(words, "srt", "--settings", path, "--"), os.WriteFile(path, content, 0o600)
}

// hasSandboxStatus asks for help first, since a release without that command would take its words for a prompt.
func hasSandboxStatus(ctx context.Context) bool {
	help, _ := exec.CommandContext(ctx, "claude", "sandbox", "--help").Output()
	return strings.HasPrefix(string(help), "Usage: claude sandbox") && strings.Contains(string(help), "\n  status")
}
