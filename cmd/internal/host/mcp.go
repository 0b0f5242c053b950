package host

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"bsk/client"
	"bsk/internal/command"
)

const mcpProgram = "bsk-mcp"

func serveMCP(_ context.Context, env *command.Env, p command.MCPParams) (client.None, error) {
	self, err := os.Executable()
	if err != nil {
		return client.None{}, err
	}
	program, err := findMCP(self)
	if err != nil {
		return client.None{}, err
	}
	return client.None{}, handOver(env, []string{program, "--files=" + p.Files, "--start-with=" + self})
}

func findMCP(self string) (string, error) {
	program, err := exec.LookPath(filepath.Join(filepath.Dir(self), mcpProgram))
	if err != nil {
		program, err = exec.LookPath(mcpProgram)
	}
	if err != nil {
		return "", client.Errorf(client.Local, "%s is neither beside %s nor on PATH", mcpProgram, self).
			WithReason("mcp_not_installed").WithHint("install it from the same release, or with `go install ./cmd/%s`", mcpProgram)
	}
	return program, nil
}
