package setup

import (
	"maps"

	"bsk/cmd/internal/settings"
)

// mcpTimeoutMS outlasts the five minutes that a person may take to answer.
const mcpTimeoutMS = 360_000

// mcpServer writes the entry that most harnesses share, with the fields that one of them adds.
func mcpServer(more map[string]any) func(layout, settings.Values) []settings.Entry {
	return func(l layout, _ settings.Values) []settings.Entry {
		server := map[string]any{"command": l.mcp, "args": []string{}, "env": map[string]string{"BSK_HOME": l.endpoint}}
		maps.Copy(server, more)
		return []settings.Entry{settings.Set(server, "mcpServers", "bsk")}
	}
}

func openCodeServer(l layout, _ settings.Values) []settings.Entry {
	return []settings.Entry{settings.Set(map[string]any{
		"type": "local", "command": []string{l.mcp}, "environment": map[string]string{"BSK_HOME": l.endpoint}, "timeout": mcpTimeoutMS,
	}, "mcp", "bsk")}
}
