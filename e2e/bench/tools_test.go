package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// tool is one command line under comparison.
type tool struct {
	name    string
	command func(args ...string) *exec.Cmd
	// words are its ways to ask for each kind of work. $1 and $2 stand for the arguments.
	words map[string][]string
	// every is how many rounds pass for each one of this tool's: a slow tool needs fewer.
	every int
	// receipts says that it prints what an action changed.
	receipts bool
}

func (t tool) prepare(work string, args ...string) *exec.Cmd {
	var line []string
	for _, word := range t.words[work] {
		for i, arg := range args {
			word = strings.ReplaceAll(word, "$"+string(rune('1'+i)), arg)
		}
		line = append(line, word)
	}
	return t.command(line...)
}

func (t tool) do(b *testing.B, work string, args ...string) string {
	b.Helper()
	return rig.Run(b, t.prepare(work, args...)).OK()
}

// reported fails unless the receipt of an action, from a tool that gives one, shows a text.
func (t tool) reported(b *testing.B, output, text string) {
	b.Helper()
	if t.receipts {
		rig.Contains(b, output, text)
	}
}

func peerFile(path string) string {
	return filepath.Join(rig.Root, "e2e/bench/peers/node_modules", path)
}

func bsk(b *testing.B) tool { return bskOf(rig.Shared(b).NewAgent(b)) }

func bskOf(agent *rig.Agent) tool {
	return tool{name: "bsk", every: 1, receipts: true, command: agent.Command, words: map[string][]string{
		"navigate": {"navigate", "$1"}, "evaluate": {"evaluate", "$1"}, "snapshot": {"snapshot"}, "observe": {"observe"},
		"click": {"click", "$1"}, "fill": {"fill", "$1", "--value", "$2"}, "screenshot": {"screenshot", "--out", "$1"},
		"fill from": {"fill", "$1", "--file", "$2"},
	}}
}

// peer runs a program in a home of its own, and closes its browser at the end.
func peer(b *testing.B, program string, env ...string) func(args ...string) *exec.Cmd {
	home, err := os.MkdirTemp("", "peer")
	rig.Must(b, err)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = home, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home}, env...)
		return cmd
	}
	b.Cleanup(func() {
		_ = command("close").Run()
		_ = os.RemoveAll(home)
	})
	return command
}

func browserArguments() []string {
	args := strings.Fields(rig.QuietBrowser)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	return args
}

func agentBrowser(b *testing.B) tool {
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	native := peerFile("agent-browser/bin/agent-browser-" + platform)
	rig.Must(b, os.Chmod(native, 0o755))
	command := peer(b, native, "AGENT_BROWSER_EXECUTABLE_PATH="+rig.Browser(b), "AGENT_BROWSER_ARGS="+strings.Join(browserArguments(), ","))
	rig.Run(b, command("set", "viewport", "1280", "813")).OK()
	return tool{name: "agent-browser", every: 1, command: command, words: map[string][]string{
		"navigate": {"open", "$1"}, "evaluate": {"eval", "$1"}, "snapshot": {"snapshot"}, "observe": {"snapshot"},
		"click": {"click", "$1"}, "fill": {"fill", "$1", "$2"}, "screenshot": {"screenshot", "$1"},
	}}
}

func playwright(b *testing.B) tool {
	config, _ := json.Marshal(map[string]any{"allowUnrestrictedFileAccess": true, "browser": map[string]any{
		"browserName":    "chromium",
		"launchOptions":  map[string]any{"executablePath": rig.Browser(b), "args": browserArguments(), "chromiumSandbox": os.Geteuid() != 0},
		"contextOptions": map[string]any{"viewport": map[string]int{"width": 1280, "height": 813}},
	}})
	path := filepath.Join(b.TempDir(), "config.json")
	rig.Must(b, os.WriteFile(path, config, 0o600))
	command := peer(b, peerFile(".bin/playwright-cli"), "NO_UPDATE_NOTIFIER=1", "CI=1")
	rig.Run(b, command("open", "--config", path)).OK()
	return tool{name: "Playwright CLI", every: 8, command: command, words: map[string][]string{
		"navigate": {"goto", "$1"}, "evaluate": {"eval", "$1"}, "snapshot": {"snapshot"}, "observe": {"snapshot"},
		"click": {"click", "$1"}, "fill": {"fill", "$1", "$2"}, "screenshot": {"screenshot", "--filename", "$1"},
	}}
}

func countTokens(b *testing.B, text string) float64 {
	b.Helper()
	cmd := exec.Command("node", "-p", `require("gpt-tokenizer").countTokens(require("fs").readFileSync(0, "utf8"))`)
	cmd.Dir, cmd.Stdin = peerFile(".."), strings.NewReader(text)
	return rig.JSON[float64](rig.Run(b, cmd))
}
