package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"bsk/client"
	"bsk/client/wire"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/server"
	"bsk/daemon/internal/session"
	"bsk/internal/command"
)

// Call is one request on its way through the pipeline. The stages fill it in.
type Call struct {
	server.Exchange
	Spec    *command.Spec
	Started time.Time
	Gate    *gate.Gate
	// Params points to the command's parameters, checked and with their defaults.
	Params  any
	Expect  []client.Expectation
	Session *session.Session // for access Session and above
	Tab     *session.Tab     // for access ReadTab and above
	// Parent is the call that this one is a step of.
	Parent *Call

	pipeline *Pipeline
	clock    *clock
	// address is that of the tab as the command began.
	address string
	// aside marks a step that is its parent's own look at the page, and no part of the task.
	aside bool
}

// Limit is the call's time limit.
func (c *Call) Limit() time.Duration {
	return cmp.Or(client.Millis(c.Request.TimeoutMS).Duration(), c.Spec.Timeout, command.DefaultTimeout)
}

// Starter describes the caller to a session that it starts.
func (c *Call) Starter() session.Starter {
	return session.Starter{Caller: c.Caller, Scope: c.Request.Scope, Harness: c.Request.Harness}
}

// Drive returns a tab whose input passes this call's gate.
func (c *Call) Drive(t *session.Tab) *session.Tab {
	t.SetRedactor(c.Gate.Redactor().Remembering(&c.Session.Masked))
	return &session.Tab{Tab: t.Tab, Reader: t.Reader, Actor: t.Actor.With(c.Gate, c.Expect)}
}

// Step runs another command inside this one: in the same session, tab and turn, and through the
// same stages.
func (c *Call) Step(
	ctx context.Context,
	name string,
	params any,
	timeout client.Millis,
	expect ...client.Expectation,
) (any, *client.Error) {
	return c.run(ctx, &Call{Expect: expect}, name, params, timeout)
}

// Aside is Step for a look that the agent did not ask for.
func (c *Call) Aside(ctx context.Context, name string, params any) (any, *client.Error) {
	return c.run(ctx, &Call{aside: true}, name, params, 0)
}

func (c *Call) run(ctx context.Context, step *Call, name string, params any, timeout client.Millis) (any, *client.Error) {
	encoded, err := json.Marshal(params)
	if err != nil {
		return nil, client.Errorf(client.InvalidParams, "encode the step: %v", err)
	}
	step.Exchange, step.Parent, step.Session = c.Exchange, c, c.Session
	step.Request = wire.Request{Command: name, Params: encoded, TabID: c.Request.TabID, TimeoutMS: int64(timeout)}
	return c.pipeline.serve(ctx, step)
}

// WithoutClock runs wait without using up the call's time limit: for waiting on a person.
func (c *Call) WithoutClock(wait func()) {
	for call := c; call != nil; call = call.Parent {
		if call.clock != nil {
			defer call.clock.pause()()
		}
	}
	wait()
}

// clock is a time limit that can be paused.
type clock struct {
	timer *time.Timer
	due   time.Time
}

func (c *clock) pause() (resume func()) {
	left := time.Until(c.due)
	if !c.timer.Stop() {
		return func() {}
	}
	return func() {
		c.due = time.Now().Add(left)
		c.timer.Reset(left)
	}
}
