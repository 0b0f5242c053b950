// Package harness names the program that an agent runs in. The name is a claim that the person
// is shown, and gains the agent nothing.
package harness

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// known lists how each harness's MCP client's name begins, the variables that it sets only for an
// agent's commands, and those that the person's terminal in it can have too. Editors come last, since
// any of the others can run in their terminal.
var known = []struct {
	id, name, client string
	agent, terminal  []string
}{
	{"claude-code", "Claude Code", "claude-code", []string{"CLAUDE_CODE_SESSION_ID"}, []string{"CLAUDECODE"}},
	{"", "Claude", "claude-ai", nil, nil},
	{"codex", "Codex", "codex", []string{"CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"}, nil},
	{"gemini-cli", "Gemini CLI", "gemini-cli", []string{"GEMINI_CLI"}, nil},
	{"copilot", "Copilot", "copilot", []string{"COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"}, nil},
	{"opencode", "OpenCode", "opencode", []string{"OPENCODE"}, nil},
	{"workbuddy", "WorkBuddy or CodeBuddy", "workbuddy", []string{"CODEBUDDY_SESSION_ID"}, nil},
	{"", "Antigravity", "antigravity", []string{"ANTIGRAVITY_CONVERSATION_ID"}, nil},
	{"cursor", "Cursor", "cursor", []string{"CURSOR_AGENT", "CURSOR_CONVERSATION_ID"}, []string{"CURSOR_TRACE_ID"}},
}

func anySet(variables []string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
}

// OfAgent returns the ids, as `bsk setup` takes them, of the harnesses whose agent has run this
// process. There are several where one agent has started another.
func OfAgent() (ids []string) {
	for _, harness := range known {
		if harness.id != "" && anySet(harness.agent) {
			ids = append(ids, harness.id)
		}
	}
	return ids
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
		if anySet(harness.agent) || anySet(harness.terminal) {
			return harness.name
		}
	}
	return ofClient(os.Getenv("AI_AGENT"))
}
