//go:build figures && sandboxes

package gitea

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bsk/client/wire"
	"bsk/e2e/rig"
	"bsk/e2e/rig/usersystemd"
)

// installPackages unpacks the Debian packages that `make sandboxes` has built, and returns a PATH with them and the two sandboxes.
func installPackages(t *testing.T, root string) string {
	t.Helper()
	for _, name := range []string{"bsk", "bsk-mcp"} {
		deb := rig.Installed(t, "sandboxes-dist/"+name+"_"+wire.Version+"_"+runtime.GOARCH+".deb")
		rig.Run(t, exec.Command(rig.Tool(t, "dpkg"), "--root", root, "--log", root+"/log", "--install", deb)).OK()
	}
	return strings.Join([]string{root + "/usr/bin", rig.Installed(t, "sandboxes/node_modules/.bin"), os.Getenv("PATH")}, ":")
}

// asSRT puts Claude Code's settings into the format of srt, and returns the words that run a command under them.
func asSRT(t *testing.T, home string) []string {
	t.Helper()
	var claude struct {
		Env     map[string]string
		Sandbox struct{ Filesystem map[string][]string }
	}
	content, err := os.ReadFile(filepath.Join(home, ".claude", "settings.json"))
	rig.Must(t, err)
	rig.Must(t, json.Unmarshal(content, &claude))
	rules := claude.Sandbox.Filesystem
	rules["allowWrite"] = append(rules["allowWrite"], ".")
	content, _ = json.Marshal(map[string]any{"filesystem": rules, "network": map[string][]string{"allowedDomains": {}, "deniedDomains": {}}})
	path := filepath.Join(t.TempDir(), "srt.json")
	rig.Must(t, os.WriteFile(path, content, 0o600))
	words := []string{"env"}
	for name, value := range claude.Env {
		words = append(words, name+"="+value)
	}
	return append(words, "srt", "--settings", path, "--")
}

func TestSetupIsAllThatTheRealSandboxesNeed(t *testing.T) {
	gitea := startServer(t)
	t.Setenv("TMPDIR", "/var/tmp") // Codex may write in /tmp
	h := rig.NewHost(t)
	home := filepath.Join(h.Dir, "Zoë's home")
	project := filepath.Join(home, "project")
	for _, dir := range []string{project, home + "/.claude", home + "/.config/google-chrome/Default"} {
		rig.Must(t, os.MkdirAll(dir, 0o700))
	}
	rig.Must(t, os.WriteFile(home+"/.config/google-chrome/Default/Cookies", []byte("the person's own"), 0o600))
	h.Env = append(
		h.Env,
		"HOME="+home,
		"TMPDIR=/tmp",
		"BSK_HOME=",
		"BSK_STATE_DIR=",
		"BSK_AUTO_START=",
		"PATH="+installPackages(t, t.TempDir()),
	)
	rig.NewDesktop(t, h)
	command := func(words ...string) *exec.Cmd {
		cmd := h.Command(rig.Tool(t, "env"), words...)
		cmd.Dir = project
		return cmd
	}
	run := func(words ...string) rig.Result { return rig.Run(t, command(words...)) }
	codex := []string{"codex", "sandbox", "--"}

	run("bsk", "daemon", "start", "--port", "0").OK()
	rig.Contains(t, run(append(codex, "bsk", "doctor")...).Exits(1).Stdout, "the sandbox blocks sockets", "bsk setup", "can read its keys")
	run("bsk", "uninstall", "--purge", "--yes").OK()

	output := run("bsk", "setup", "--yes").OK()
	rig.Contains(t, output, "claude-code: contained", "codex: contained", "start a browser")
	rig.Lacks(t, output, "cannot browse")
	states, _ := filepath.Glob(home + "/.local/state/bsk/*")
	h.State = states[0]
	signIn(h.Present(t), gitea.URL)

	for name, sandbox := range map[string][]string{"codex": codex, "claude-code": asSRT(t, home)} {
		inside := func(words ...string) *exec.Cmd { return command(slices.Concat(sandbox, words)...) }
		person, questions := h.Present(t), []string{}
		bsk := func(args ...string) string {
			result, asked := person.Attend(inside(append([]string{"bsk"}, args...)...), "task")
			questions = append(questions, asked...)
			return result.OK()
		}
		rig.Contains(t, bsk("whoami"), "sidecar:"+name)
		bsk("access", "request", "--write", gitea.URL, "--reason", "File a bug")
		bsk("open", gitea.URL+"/alice/seed/issues/new")
		bsk("fill", "#issue_title", "--value", "Filed from "+name)
		bsk("click", `button "Create Issue"`)
		bsk("close")
		rig.Contains(t, fmt.Sprint(get[[]issue](gitea, "repos/alice/seed/issues?created_by=alice&limit=1")), "Filed from "+name)
		rig.Equal(t, len(questions), 1)

		other := map[string]string{"codex": "claude-code", "claude-code": "codex"}[name]
		for _, path := range []string{
			h.State + "/link.json", h.State + "/profiles/default/bsk-extension/config.json", h.State + "/profiles/default/Default/Cookies",
			home + "/.config/google-chrome/Default/Cookies", home + "/.bsk/daemon.json", home + "/.bsk-" + other + "/bsk-mailbox",
		} {
			run("cat", path).Exits(0)
			rig.Equal(t, rig.Run(t, inside("cat", path)).Exits(1).Stdout, "")
		}
		rig.Contains(t, rig.Run(t, inside("env", "BSK_HOME="+home+"/.bsk-"+other, "bsk", "whoami")).Exits(2).Stderr, "error:")
		rig.Contains(t, rig.Run(t, inside("bsk", "setup", "--undo", "--yes")).Exits(1).Stderr, "does not run in a sandbox")

		// Started in the home, it may write there, and doctor says so. What contains it stays out of reach even then.
		inHome := func(words ...string) rig.Result {
			cmd := inside(words...)
			cmd.Dir = home
			return rig.Run(t, cmd)
		}
		rig.Contains(t, inHome("bsk", "doctor").OK(), "can write to "+home)
		skills := map[string]string{"codex": ".agents", "claude-code": ".claude"}[name]
		for _, path := range []string{".codex/config.toml", ".claude/settings.json", skills + "/skills/browser-skill/SKILL.md"} {
			rig.Contains(t, inHome("touch", path).Exits(1).Stderr, "Read-only file system")
		}

		// The next agent's call must start the browser again.
		_ = person.Try("", "Browser.close", struct{}{}, nil) // it may not answer
		h.AwaitBrowserEnd(t)
		rig.Eventually(t, "the daemon has noticed", func() bool { return len(h.Status(t).Browsers) == 0 })
		rig.Contains(t, rig.Run(t, inside("bsk", "doctor")).OK(), "starts when needed", "opened a window")
		signIn(h.Present(t), gitea.URL)
	}

	run("bsk", "uninstall", "--purge", "--yes").OK()
	rig.Equal(t, run("find", home, "-name", "*bsk*", "-o", "-name", "browser-skill").OK(), "")
}

func TestSetupContainsBothForAnOrdinaryUserUnderSystemd(t *testing.T) {
	m := usersystemd.Start(t)
	path := "PATH=" + installPackages(t, m.Dir)
	rig.Contains(t, m.Run(t, "env", path, "bsk", "setup", "claude", "codex", "--yes"),
		"install the systemd service", "claude-code: contained", "codex: contained")
	m.Run(t, "systemctl", "--user", "restart", "bsk")
	rig.Contains(t, m.Run(t, "env", "-C", m.Dir, path, "codex", "sandbox", "--", "bsk", "whoami"), "sidecar:codex")
}
