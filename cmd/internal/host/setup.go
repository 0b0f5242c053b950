package host

import (
	"context"

	"bsk/cmd/internal/setup"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

// onMachine implements a command of package setup.
func onMachine[P any](def command.Def[P, command.SetupReport], run func(setup.Machine, context.Context, P) (command.SetupReport, error)) {
	implement(def, func(ctx context.Context, env *command.Env, d dirs.Dirs, params P) (command.SetupReport, error) {
		program, err := lastingPath()
		if err != nil {
			return command.SetupReport{}, err
		}
		mcp, err := findMCP(program)
		if err != nil { // bsk may be a link to where both were unpacked
			mcp, _ = findMCP(dirs.Canonical(program))
		}
		return run(setup.Machine{Dirs: d, Env: env, Program: program, MCP: mcp}, ctx, params)
	})
}
