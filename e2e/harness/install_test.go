package harness

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/internal/command"
	"bsk/internal/skill"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Must(t, os.WriteFile(path, []byte(text), 0o644))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	rig.Must(t, err)
	return string(content)
}

func install(t *testing.T, h *rig.Host, flags ...string) string {
	t.Helper()
	var outcomes []string
	for _, result := range rig.JSON[command.SkillOutcome](h.Client(t, append([]string{"install-skill", "--json"}, flags...)...)).Results {
		outcomes = append(outcomes, result.Harness+" "+result.Status)
	}
	return strings.Join(outcomes, ", ")
}

// fromRelease leaves a copy as another release of bsk would have, and returns its main file.
func fromRelease(t *testing.T, home, release string) string {
	t.Helper()
	dir, sums := filepath.Join(home, "skills", "browser-skill"), map[string]string{}
	rig.Must(t, os.RemoveAll(dir))
	for _, name := range []string{"SKILL.md", "references/gone.md"} {
		write(t, filepath.Join(dir, name), "from "+release)
		sums[name] = fmt.Sprintf("%x", sha256.Sum256([]byte("from "+release)))
	}
	receipt, _ := json.Marshal(args{"version": 1, "release": release, "files": sums})
	write(t, filepath.Join(dir, ".bsk-skill.json"), string(receipt))
	return filepath.Join(dir, "SKILL.md")
}

var bundled = string(skill.Bundled()[skill.Main])

func TestBothBinariesInstallForEveryHarness(t *testing.T) {
	for _, program := range []string{rig.Bsk, rig.Client} {
		h := rig.NewHost(t)
		h.Env = append(h.Env, "KIMI_CODE_HOME="+filepath.Join(h.Dir, "kimi"), "CLAUDE_CONFIG_DIR="+filepath.Join(h.Dir, "claude"))
		for id, home := range map[string]string{
			"codex": ".agents", "codex-internal": ".codex-internal", "cc": "claude", "claudecode-internal": ".claude-internal",
			"openclaw": ".openclaw", "openclaw-internal": ".openclaw-internal", "cursor": ".cursor", "pi-agent": ".pi/agent",
			"codebuddy": ".codebuddy", "workbuddy": ".workbuddy", "hermes": ".hermes", "kimi": "kimi",
			"qoder": ".qoder", "qoder-cn": ".qoder-cn", "dsh": ".dsh", "gemini": ".gemini", "copilot": ".copilot", "opencode": ".config/opencode",
		} {
			path := filepath.Join(h.Dir, home, "skills", "browser-skill", "SKILL.md")
			rig.Contains(t, rig.Run(t, h.Command(program, "install-skill", "-H", id)).Exits(0).Stderr, "installed "+path)
			rig.Equal(t, read(t, path), bundled)
			rig.Contains(t, read(t, filepath.Join(filepath.Dir(path), "references", "sandbox.md")), "BSK_HOME")
		}
		listed := rig.JSON[command.SkillReport](rig.Run(t, h.Command(program, "install-skill", "--list", "--json"))).Harnesses
		rig.Equal(t, len(listed), 18)
		rig.Equal(t, slices.ContainsFunc(listed, func(h command.HarnessInfo) bool { return !h.Installed || !h.Detected }), false)
		rig.Contains(t, fmt.Sprint(listed), "pi-agent", "claude-code-internal")
	}
}

func TestInstallingLeavesTheUsersWorkAlone(t *testing.T) {
	h := rig.NewHost(t)
	h.Client(t, "install-skill", "--json").Fails(client.InvalidParams, "")
	h.Client(t, "install-skill", "--all", "--json").Fails(client.NotFound, "")
	h.Client(t, "install-skill", "-H", "cursor", "-H", "vim", "--json").Fails(client.InvalidParams, "")

	ours := fromRelease(t, filepath.Join(h.Dir, ".claude"), "0.0.1")
	theirs := filepath.Join(h.Dir, ".cursor", "skills", "browser-skill", "SKILL.md")
	write(t, theirs, "mine")
	rig.Must(t, os.Mkdir(filepath.Join(h.Dir, ".codex"), 0o755))
	rig.Equal(t, install(t, h, "--all"), "codex installed, claude-code updated, cursor skipped")
	rig.Equal(t, read(t, ours)+read(t, theirs), bundled+"mine")
	reference := filepath.Join(filepath.Dir(ours), "references", "sandbox.md")
	if _, err := os.Stat(filepath.Join(filepath.Dir(reference), "gone.md")); err == nil {
		t.Error("the old release's reference is still there")
	}

	write(t, reference, "my notes")
	rig.Equal(t, install(t, h, "--harness=claude"), "claude-code skipped")
	rig.Equal(t, read(t, reference), "my notes")
	rig.Equal(t, install(t, h, "--harness=claude", "--force"), "claude-code updated")
	rig.Contains(t, read(t, reference), "BSK_HOME")

	write(t, filepath.Join(h.Dir, "own.md"), "\ufeff---\r\nname: own\r\n")
	rig.Equal(t, install(t, h, "--harness=claude", "--source=own.md"), "claude-code updated")
	rig.Equal(t, install(t, h, "--harness=claude"), "claude-code skipped")
	rig.Equal(t, read(t, ours), "---\nname: own\n")

	write(t, filepath.Join(h.Dir, ".dsh"), "a file, where a directory is needed")
	var outcome command.SkillOutcome
	h.Client(t, "install-skill", "-H", "dsh", "-H", "pi", "--json").Exits(2).Decode(&outcome)
	rig.Equal(t, fmt.Sprint(outcome.Success, len(outcome.Results), len(outcome.Errors)), "false 1 1")
}

func TestSessionStartAndDoctorRefreshOldCopies(t *testing.T) {
	h := *rig.Shared(t)
	home := t.TempDir()
	h.Env = append(slices.Clone(h.Env), "HOME="+home)
	skillCheck := func() command.Check {
		checks := rig.JSON[[]command.Check](h.Client(t, "doctor", "--json"))
		return checks[slices.IndexFunc(checks, func(c command.Check) bool { return c.Name == "agent skill up to date" })]
	}
	rig.Equal(t, skillCheck().Status, "na")

	old := fromRelease(t, filepath.Join(home, ".claude"), "0.0.1")
	newer := fromRelease(t, filepath.Join(home, ".agents"), "999.0.0")
	edited := fromRelease(t, filepath.Join(home, ".cursor"), "0.0.1")
	write(t, edited, "mine")
	h.NewAgent(t)
	rig.Equal(t, read(t, old), bundled)

	fromRelease(t, filepath.Join(home, ".claude"), "0.0.1")
	check := skillCheck()
	rig.Equal(t, check.Status+": "+check.Detail, "ok: updated now: claude-code; edited, so left alone: cursor; from a newer bsk: codex")
	rig.Equal(t, read(t, old)+read(t, newer)+read(t, edited), bundled+"from 999.0.0mine")
}
