package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"

	"bsk/client"
	"bsk/daemon/internal/gate"
)

// explainFailure gives every error a code and, for an action, says whether input had landed.
func (p *Pipeline) explainFailure(ctx context.Context, call *Call, next Handler) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			p.Log.Error("a command panicked", "command", call.Spec.Name, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
		if err != nil {
			err = call.Explain(err)
			p.Log.Debug("command failed", "command", call.Spec.Name, "principal", call.Caller.Principal, "code", client.AsError(err).Code)
		}
	}()
	return next(ctx, call)
}

// describe returns a copy of err with a code and a hint.
func describe(err error) *client.Error {
	failure, known := errors.AsType[*client.Error](err)
	switch {
	case known:
		shared := *failure // a context's cause may be handed to several calls
		failure, shared.Data = &shared, maps.Clone(shared.Data)
	case errors.Is(err, context.DeadlineExceeded):
		failure = client.Errorf(client.Timeout, "the browser did not answer in time").WithHint("try again, or run `bsk doctor`")
	case errors.Is(err, context.Canceled):
		failure = client.Errorf(client.Cancelled, "the daemon is stopping").WithHint("try again when it is back")
	default:
		failure = client.Errorf(client.ProtocolError, "%v", err).WithHint("on the host, see `bsk logs`")
	}
	return failure
}

// Explain returns err as the client will see it. This is the only place that gives an error its effect_state.
func (c *Call) Explain(err error) *client.Error {
	failure := describe(err)
	if !c.Spec.Mutates && !c.Spec.Batch {
		delete(failure.Data, "effect_state") // that of a step
		return failure
	}
	return failure.WithEffect(c.Gate.Effect())
}

// ExplainUnstarted is Explain for the failure of a step that was never run.
func (c *Call) ExplainUnstarted(err error) *client.Error {
	return (&Call{Spec: c.Spec, Gate: new(gate.Gate)}).Explain(err)
}
