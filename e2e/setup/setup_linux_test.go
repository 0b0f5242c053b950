package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/internal/command"
)

func TestSetupMergesOnceAndUndoRestores(t *testing.T) {
	h := newHome(t)
	h.Env = append(h.Env, "CODEX_HOME="+h.at("codex"), "XDG_STATE_HOME="+h.at(".local"))
	h.write("dotfiles/claude.json", "\ufeff{\r\n\t\"model\": \"opus\"\r\n}\r\n")
	h.write("codex/config.toml", "# mine\nmodel = \"o\"\n\n[shell_environment_policy]\nset = { A = \"b\" }\n")
	h.write(".config/opencode/opencode.json", "{\n  // mine\n  \"mcp\": {},\n}\n")
	h.write("elsewhere/chromium/Default/Cookies", "")
	for _, dir := range []string{".claude", ".cursor", ".copilot", ".workbuddy", ".agents"} {
		rig.Must(t, os.Mkdir(h.at(dir), 0o700))
	}
	h.program("gemini", "")
	for link, target := range map[string]string{
		".claude/settings.json": "dotfiles/claude.json", ".config/chromium": "elsewhere/chromium", ".local": "elsewhere/state",
	} {
		rig.Must(t, os.Symlink(h.at(target), h.at(link)))
	}
	rig.Must(t, os.Mkdir(h.at("elsewhere/state"), 0o700))
	before, withoutState := h.files(), h.files("elsewhere/state")

	rig.Contains(t, h.bsk("setup", "--print").OK(), "codex: edit "+h.at("codex/config.toml"), `+ default_permissions = "bsk"`)
	h.bsk("setup", "--json").Fails(client.InvalidParams, "confirmation_needed")
	h.bsk("setup", "vim", "--json").Fails(client.InvalidParams, "")
	rig.Equal(t, h.files(), before)

	rig.Equal(t, states(h.setup(0)), "claude-code unchecked, codex unchecked, cursor connected, gemini-cli connected, "+
		"copilot connected, opencode connected, workbuddy connected")
	quoted := func(name string) string { return fmt.Sprintf("%q", h.at(name)) }
	rig.Contains(t, h.read("codex/config.toml"), "# mine\n", `A = "b"`, quoted(".bsk-codex")+` = "write"`,
		quoted("elsewhere/state/bsk")+` = "deny"`, quoted(".bsk")+` = "deny"`, quoted(".bsk-claude-code")+` = "deny"`,
		quoted("elsewhere/chromium")+` = "deny"`, quoted("dotfiles/claude.json")+` = "read"`)
	rig.Contains(t, h.read("dotfiles/claude.json"), "\ufeff{\r\n\t\"model\": \"opus\",\r\n", `"allowUnsandboxedCommands": false`,
		`"failIfUnavailable": true`, fmt.Sprintf("%q", "Read(/"+h.at("elsewhere/state/bsk")+")"))
	rig.Contains(t, h.read(".config/opencode/opencode.json"), "// mine", `/bsk-mcp"`, "/sidecars/opencode")
	rig.Contains(t, h.read(".gemini/skills/browser-skill/SKILL.md"), "bsk open")
	rig.Contains(t, h.with("BSK_HOME="+h.at(".bsk-codex")).bsk("whoami").OK(), "sidecar:codex")

	done := h.files("elsewhere/state")
	rig.Equal(t, len(h.setup(0).Changes), 0)
	rig.Equal(t, h.files("elsewhere/state"), done)

	h.write("codex/config.toml", strings.Replace(h.read("codex/config.toml"), `"o"`, `"p"`, 1))
	h.setup(0, "--undo", "codex")
	rig.Equal(t, h.read("codex/config.toml"), "# mine\nmodel = \"p\"\n\n[shell_environment_policy]\nset = { A = \"b\" }\n")
	rig.Contains(t, h.bsk("sidecar", "list").OK(), "claude-code")
	h.write("codex/config.toml", strings.Replace(h.read("codex/config.toml"), `"p"`, `"o"`, 1))
	h.setup(0, "--undo")
	rig.Equal(t, h.files("elsewhere/state", ".bsk"), withoutState)
	rig.Equal(t, h.bsk("sidecar", "list").OK(), "(no sidecars)")
	rig.Equal(t, len(h.setup(0, "--undo").Changes), 0)
}

func TestNoObstacleIsPassedOffAsContainment(t *testing.T) {
	h := newHome(t)
	const claude, codex = ".claude/settings.json", ".codex/config.toml"
	for _, c := range []struct {
		harness, file, text, problem string
		leftAlone                    bool
	}{
		{"codex", codex, "sandbox_mode = 'workspace-write'\n", "sandbox_mode in", false},
		{"codex", codex, "profile = 'p'\n[profiles.p]\nsandbox_mode = 'read-only'\n", "profiles.p.sandbox_mode", false},
		{"codex", codex, "default_permissions = ':danger-full-access'\n", `default_permissions = "bsk"`, false},
		{"codex", codex, "default_permissions = 'a'\n[permissions.a]\nextends = 'b'\n[permissions.b.network]\nenabled = true\n", "Unix sockets", false},
		{"codex", codex, "default_permissions = 'a'\n[permissions.a.filesystem]\n'~/.mozilla/x' = 'read'\n", "opens ~/.mozilla/x", false},
		{"codex", codex, "model = \n", "[permissions.bsk.filesystem]", true},
		{"claude", claude, `{"sandbox": {"enabled": false}}`, `"enabled": true`, false},
		{"claude", claude, `{"sandbox": {"excludedCommands": ["docker *"]}}`, "excludedCommands", false},
		{"claude", claude, `{"sandbox": {"filesystem": {"allowRead": ["~/.local/state/bsk"]}}}`, "allowRead", false},
		{"claude", claude, "{} // mine", "has a comment", false},
		{"cursor", ".cursor/mcp.json", `{"mcpServers": {"bsk": {"command": "bsk"}}}`, "has other values", true},
		{"cursor", ".cursor/mcp.json", "{\n\"mcpServers\"", "line ", true},
	} {
		h.write(c.file, c.text)
		report := h.setup(1, c.harness).Harnesses[0]
		rig.Equal(t, report.State, command.Incomplete)
		rig.Contains(t, fmt.Sprint(report.Problems, report.Add), c.problem)
		rig.Equal(t, h.read(c.file) == c.text, c.leftAlone)
	}

	h.write(claude, `{"model": 5}`)
	h.program("claude", `case $2 in --help) printf 'Usage: claude sandbox\n  status\n';; *) echo '{"enabled": false}';; esac`)
	rig.Contains(t, fmt.Sprint(h.setup(1, "claude").Harnesses[0].Problems), "not in force")

	// With failIfUnavailable and no bubblewrap, Claude Code would not start.
	h.write(claude, "{}")
	h.program("bwrap", "echo no user namespaces; exit 1")
	rig.Contains(t, fmt.Sprint(h.setup(1, "claude").Harnesses[0].Problems), "no user namespaces")
	rig.Lacks(t, h.read(claude), "failIfUnavailable")

	// A sandbox that hides nothing is found out by doctor.
	h.write(codex, "")
	h.program("codex", `shift 2; BSK_HOME="$HOME/.bsk-codex" exec "$@"`)
	rig.Contains(t, fmt.Sprint(h.setup(1, "codex").Harnesses[0].Problems), "can read its keys", "can write to "+h.path)

	h.write(codex, "[broken")
	h.setup(1, "--undo", "codex")
	h.bsk("uninstall", "--yes", "--json").Fails(client.Local, "settings_unreadable")
	rig.Contains(t, h.bsk("sidecar", "list").OK(), "codex")
}

func TestAnAgentIsNotHostAndChangesNothing(t *testing.T) {
	h := newHome(t)
	cursor := h.with("CURSOR_AGENT=1")
	h.bsk("setup", "--json").Fails(client.NotFound, "no_harness")
	h.StartDaemon(t)
	rig.Contains(t, cursor.bsk("doctor").Stdout, "WARN  caller", "ran in Cursor as host")
	rig.Lacks(t, h.bsk("doctor").Stdout, "WARN")

	h.setup(0, "cursor", "codex")
	rig.Contains(t, cursor.bsk("whoami").OK(), "sidecar:cursor")
	rig.Contains(t, h.with("CURSOR_TRACE_ID=1").bsk("whoami").OK(), "control") // the person's terminal in the editor
	for _, args := range [][]string{{"setup", "--undo", "--yes", "--json"}, {"uninstall", "--yes", "--json"}} {
		cursor.bsk(args...).Fails(client.PermissionDenied, "host_only")
		h.with("BSK_HOME="+h.at(".bsk-codex")).bsk(args...).Fails(client.PermissionDenied, "host_only")
		h.Client(t, args...).Fails(client.Local, "host_only")
		walled := append([]string{"--unshare-pid", "--ro-bind", "/", "/", "--bind", h.path, h.path, rig.Bsk}, args...)
		rig.Run(t, h.Command(rig.Tool(t, "bwrap"), walled...)).Fails(client.PermissionDenied, "host_only")
	}

	h.bsk("daemon", "stop").OK()
	h.write(".mozilla/firefox/profiles.ini", "")
	rig.Contains(t, cursor.bsk("doctor").Exits(1).Stdout,
		"FAIL  daemon running", "WARN  host state hidden", "can read its keys", "WARN  own browsers hidden")
	rig.Lacks(t, h.bsk("doctor").Exits(1).Stdout, "WARN")
}

func TestThePersonIsAskedAndUninstallLeavesOnlyWhatTheyKeep(t *testing.T) {
	h := newHome(t)
	typing := func(keys string, args ...string) rig.Result {
		person, terminal := rig.Terminal(t)
		_, err := person.WriteString(keys)
		rig.Must(t, err)
		cmd := h.Command(rig.Bsk, args...)
		cmd.Stdin = terminal
		return rig.Run(t, cmd)
	}
	h.write(".local/state/notes", "mine")
	h.write(".codex/config.toml", "model = 'o'\n")
	before := h.files()
	typing("\n", "setup").Exits(client.Cancelled.ExitCode())
	rig.Equal(t, h.files(), before)
	rig.Contains(t, typing("y\n", "setup").OK(), "codex: unchecked")

	h.bsk("secret", "add", "work", "--site", "work.example", "--command", "true").OK()
	h.AddSidecar(t, "own", "--dir", h.at(".bsk-sidecars/own"))
	h.bsk("install-skill", "-H", "codex").OK()
	found, _ := filepath.Glob(filepath.Join(h.Dir, "*", ".local/state/bsk/*"))
	state, _ := filepath.Rel(h.path, found[0])
	h.write(state+"/profiles/default/Default/Cookies", "")
	left := func() string {
		entries, _ := os.ReadDir(h.at(state))
		return fmt.Sprint(entries)
	}

	h.bsk("uninstall", "--json").Fails(client.InvalidParams, "confirmation_needed")
	rig.Contains(t, h.bsk("uninstall", "--yes").OK(), "Kept in")
	rig.Equal(t, left(), "[d audit/ - policy.toml d profiles/ - secrets.json]")
	rig.Contains(t, typing("n\ny\ny\nn\ny\n", "uninstall").Exits(0).Stderr, "Also delete the browser profiles")
	rig.Equal(t, left(), "[- policy.toml d profiles/]")
	rig.Lacks(t, h.files(".local"), ".bsk")
	h.bsk("uninstall", "--purge", "--yes").OK()
	rig.Equal(t, h.files(), before)
	rig.Contains(t, h.bsk("uninstall").OK(), "nothing to change")
}

func TestWhatIsNotKnownInTheStateDirectoryIsLeftAlone(t *testing.T) {
	h := newHome(t)
	h.Env = append(h.Env, "BSK_STATE_DIR="+h.at("state"))
	h.write("state/sessions/notes", "mine")
	h.bsk("uninstall", "--purge", "--yes").OK()
	rig.Equal(t, h.read("state/sessions/notes"), "mine")
	h.write("state/setup.json", `{"version": 2, "harnesses": {}}`)
	h.bsk("setup", "codex", "--yes", "--json").Fails(client.Local, "setup_record_unreadable")
}
