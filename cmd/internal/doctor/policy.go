package doctor

import (
	"cmp"
	"context"

	"bsk/client"
	"bsk/internal/command"
)

func checkPolicy(ctx context.Context, env *command.Env, daemonAnswers bool) command.Check {
	const name = "policy valid"
	if !daemonAnswers {
		return notApplicable(name, "needs: daemon running")
	}
	state, err := command.PolicyShow.Call(ctx, env, client.None{})
	file := cmp.Or(state.Path, "the host's policy.toml")
	switch {
	case err != nil:
		return fail(name, err)
	case state.Error != "":
		return fail(name, client.Errorf(client.InvalidParams, "%s; %s", state.Error, state.Meanwhile()).
			WithHint("correct %s; the daemon follows each save", file))
	}
	if _, err := command.AccessList.Call(ctx, env, client.None{}); err != nil { // the grants are part of it
		return fail(name, err)
	}
	return pass(name, "%s", file)
}
