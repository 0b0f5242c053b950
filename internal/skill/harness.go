package skill

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Harness is a program that runs agents and loads skills from a directory.
type Harness struct {
	ID string
	// ListedAs is the id in JSON lists, where two are spelt differently.
	ListedAs string

	aliases []string
	// home is the harness's own directory, relative to the user's home. If variable is set, it is
	// that variable's directory, or the one named below in it.
	home, variable, below string
	// shared holds the skills directory in place of home.
	shared string
}

// Harnesses lists those that bsk knows.
var Harnesses = []Harness{
	{ID: "codex", home: ".codex", variable: "CODEX_HOME", shared: ".agents"},
	{ID: "codex-internal", home: ".codex-internal"},
	{ID: "claude-code", aliases: []string{"claude", "cc"}, home: ".claude", variable: "CLAUDE_CONFIG_DIR"},
	{ID: "claudecode-internal", ListedAs: "claude-code-internal", home: ".claude-internal"},
	{ID: "openclaw", home: ".openclaw"},
	{ID: "openclaw-internal", home: ".openclaw-internal"},
	{ID: "cursor", home: ".cursor"},
	{ID: "gemini-cli", aliases: []string{"gemini"}, home: ".gemini", variable: "GEMINI_CLI_HOME", below: ".gemini"},
	{ID: "copilot", aliases: []string{"github-copilot"}, home: ".copilot", variable: "COPILOT_HOME"},
	{ID: "opencode", home: ".config/opencode", variable: "XDG_CONFIG_HOME", below: "opencode"},
	{ID: "pi", ListedAs: "pi-agent", home: ".pi/agent"},
	{ID: "codebuddy", home: ".codebuddy"},
	{ID: "workbuddy", home: ".workbuddy"},
	{ID: "hermes", home: ".hermes", variable: "HERMES_HOME"},
	{ID: "kimi-code", aliases: []string{"kimi"}, home: ".kimi-code", variable: "KIMI_CODE_HOME"},
	{ID: "qoder", home: ".qoder"},
	{ID: "qoder-cn", home: ".qoder-cn"},
	{ID: "dsh", home: ".dsh", variable: "DSH_HOME"},
}

// Place says where the harness's skills are, and which variable moves its directory, for the reference.
func (h Harness) Place() (dir, variable string) {
	return "~/" + cmp.Or(h.shared, h.home) + "/skills", h.variable
}

// Find returns the harness with an id or alias, in any case.
func Find(name string) (Harness, error) {
	lower := strings.ToLower(strings.TrimSpace(name))
	var ids []string
	for _, h := range Harnesses {
		if lower == h.ID || lower == cmp.Or(h.ListedAs, h.ID) || slices.Contains(h.aliases, lower) {
			return h, nil
		}
		ids = append(ids, h.ID)
	}
	return Harness{}, fmt.Errorf("there is no harness %q; choose from %s", name, strings.Join(ids, ", "))
}

// Home returns the directory that holds the harness's settings.
func (h Harness) Home() (string, error) {
	if set := os.Getenv(h.variable); set != "" {
		return filepath.Abs(filepath.Join(set, h.below))
	}
	if local := os.Getenv("LOCALAPPDATA"); runtime.GOOS == "windows" && h.ID == "hermes" && local != "" {
		return filepath.Join(local, "hermes"), nil
	}
	user, err := os.UserHomeDir()
	return filepath.Join(user, filepath.FromSlash(h.home)), err
}

// SkillsDir returns the directory from which the harness loads the user's skills.
func (h Harness) SkillsDir() (string, error) {
	if h.shared != "" {
		h = Harness{home: h.shared}
	}
	home, err := h.Home()
	return filepath.Join(home, "skills"), err
}

// Detect returns a directory that shows the harness to be installed, or "" if there is none.
func (h Harness) Detect() string {
	var signs []string
	if skills, err := h.SkillsDir(); err == nil {
		signs = append(signs, filepath.Dir(skills))
	}
	if home, err := h.Home(); err == nil {
		signs = append(signs, home)
	}
	for _, dir := range signs {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return ""
}

// Copy returns the place of the harness's copy of the skill.
func (h Harness) Copy() (Copy, error) {
	skills, err := h.SkillsDir()
	return Copy{Dir: filepath.Join(skills, "browser-skill")}, err
}
