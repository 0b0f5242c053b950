// Package harness names the program that an agent runs in. The name is a claim that the person
// is shown, and decides nothing.
package harness

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// known lists the variables that each harness sets for its commands, and how its MCP client's name
// begins. Editors come last, since any of the others can run in their terminal.
var known = []struct {
	name, client string
	variables    []string
}{
	{"Claude Code", "claude-code", []string{"CLAUDECODE"}},
	{"Claude", "claude-ai", nil},
	{"Codex", "codex", []string{"CODEX_THREAD_ID", "CODEX_SANDBOX"}},
	{"Gemini CLI", "gemini-cli", []string{"GEMINI_CLI"}},
	{"OpenCode", "opencode", []string{"OPENCODE"}},
	{"Antigravity", "antigravity", []string{"ANTIGRAVITY_CONVERSATION_ID"}},
	{"Cursor", "cursor", []string{"CURSOR_AGENT", "CURSOR_TRACE_ID"}},
}

// Name returns $BSK_HARNESS, or else what the name of an MCP client or, without one, the environment says.
func Name(mcpClient string) string {
	return cmp.Or(os.Getenv("BSK_HARNESS"), ofClient(mcpClient), ofEnvironment())
}

func ofClient(name string) string {
	for _, harness := range known {
		if strings.HasPrefix(strings.ToLower(name), harness.client) {
			return harness.name
		}
	}
	return name
}

func ofEnvironment() string {
	for _, harness := range known {
		if slices.ContainsFunc(harness.variables, func(name string) bool { return os.Getenv(name) != "" }) {
			return harness.name
		}
	}
	return ofClient(os.Getenv("AI_AGENT"))
}
