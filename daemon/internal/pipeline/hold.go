package pipeline

import (
	"context"

	"bsk/daemon/internal/hold"
	"bsk/internal/command"
)

// unlessHeld refuses the agent commands of a principal that the person holds, whichever session
// they name, and ends those that run or wait.
func (p *Pipeline) unlessHeld(ctx context.Context, call *Call, next Handler) (any, error) {
	if call.Spec.Access < command.Session || call.Spec.WhileHeld || call.Parent != nil {
		return next(ctx, call)
	}
	ctx, stop, err := p.Sessions.Holds.Unless(ctx, hold.Agent{Principal: call.Caller.Principal})
	if err != nil {
		return nil, err
	}
	defer stop()
	return next(ctx, call)
}
