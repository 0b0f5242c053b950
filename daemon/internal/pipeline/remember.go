package pipeline

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/trace"
)

// remember adds a command to what `session save` writes. A batch is remembered as its steps, and any other command without them.
func (p *Pipeline) remember(ctx context.Context, call *Call, next Handler) (any, error) {
	if call.Session == nil || call.Spec.Unqueued || call.Spec.Batch || call.Parent != nil && (call.aside || !call.Parent.Spec.Batch) {
		return next(ctx, call)
	}
	done := trace.Done{Spec: call.Spec, Params: call.Params, Expect: call.Expect, Timeout: client.Millis(call.Request.TimeoutMS)}
	result, err := next(ctx, call)
	if done.Effect = call.Gate.Effect(); err != nil {
		done.Failure = describe(err)
	} else {
		done.Result, done.Observed = result, call.Request.Observe && call.Spec.HasReceipt()
	}
	if t, from := call.Tab, call.address; t != nil {
		done.Tab, done.Subject, done.Lasting = t.ID, t.Actor.Subject(), t.Actor.Lasting
		done.From, done.To = call.knownAddress(from), call.knownAddress(t.URL())
		done.MayWrite = gate.IsOnSite(from) && p.Policy.Current().NeedsConsent(string(call.Caller.Principal), from) &&
			call.Session.Screen.Level(from) == policy.MayWrite
	}
	call.Session.Steps.Add(done)
	return result, err
}

func (c *Call) knownAddress(url string) string {
	if c.Gate.Hides(url) {
		return ""
	}
	return c.Tab.Mask(url)
}
