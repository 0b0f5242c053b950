package harness

import (
	"os"
	"strings"
	"testing"
)

func TestTheMostDeliberateSignNamesTheHarness(t *testing.T) {
	for _, c := range []struct{ environment, client, want string }{
		{"", "", ""},
		{"CURSOR_TRACE_ID=1", "", "Cursor"},
		{"CURSOR_TRACE_ID=1 CLAUDECODE=1", "", "Claude Code"},
		{"AI_AGENT=devin", "", "devin"},
		{"CLAUDECODE=1", "codex-mcp-client", "Codex"},
		{"CLAUDECODE=1", "Zed", "Zed"},
		{"CLAUDECODE=1 BSK_HARNESS=Nightly", "cursor-vscode", "Nightly"},
	} {
		t.Run(c.environment+" "+c.client, func(t *testing.T) {
			for _, setting := range os.Environ() {
				if name, _, _ := strings.Cut(setting, "="); name != "" {
					t.Setenv(name, "")
				}
			}
			for setting := range strings.FieldsSeq(c.environment) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			if got := Name(c.client); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
