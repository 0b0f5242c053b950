// Package pipeline takes every request through the same stages, so that no handler can forget one.
package pipeline

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/server"
	"bsk/daemon/internal/session"
	"bsk/internal/command"
)

// Handler runs a call. Its result is a pointer to the command's result type.
type Handler func(context.Context, *Call) (any, error)

// Stage does its part of a call, and leaves the rest to next.
type Stage func(ctx context.Context, call *Call, next Handler) (any, error)

// Pipeline serves requests.
type Pipeline struct {
	gate.Services
	Hub      *link.Hub
	Sessions *session.Manager

	keys     keysInUse
	handlers map[*command.Spec]Handler
}

// New returns a pipeline without handlers. Its services must be filled in before it serves.
func New(hub *link.Hub, sessions *session.Manager, log *slog.Logger) *Pipeline {
	return &Pipeline{Services: gate.Services{Log: log}, Hub: hub, Sessions: sessions, handlers: map[*command.Spec]Handler{}}
}

// stages are what a request goes through, in order. The caller was identified at accept. A step
// of a plan goes through them too, inside its plan's session and turn.
func (p *Pipeline) stages() []Stage {
	return []Stage{
		p.explainFailure,
		p.audit,
		p.authorize,
		p.decode,
		p.recall,
		p.unlessHeld,
		p.bindSession,
		p.queue,
		p.journal,
		p.redactOutput,
		p.limitTime,
		p.watchBrowser,
		p.bindTab,
		p.remember,
		p.enforceSites,
		p.report,
	}
}

// Handle registers the handler of a command.
func Handle[P, R any](p *Pipeline, def command.Def[P, R], handler func(context.Context, *Call, P) (R, error)) {
	p.handlers[def.Spec] = func(ctx context.Context, call *Call) (any, error) {
		result, err := handler(ctx, call, *call.Params.(*P))
		return &result, err
	}
}

// HandleOn registers commands that run on a part of the call.
func HandleOn[T any](p *Pipeline, commands command.Handlers[T], part func(*Call) T) {
	for spec, run := range commands {
		p.handlers[spec] = func(ctx context.Context, call *Call) (any, error) { return run(part(call), ctx, call.Params) }
	}
}

// Serve runs one request.
func (p *Pipeline) Serve(ctx context.Context, exchange server.Exchange) (any, *client.Error) {
	return p.serve(ctx, &Call{Exchange: exchange})
}

func (p *Pipeline) serve(ctx context.Context, call *Call) (any, *client.Error) {
	call.pipeline, call.Spec, call.Started = p, command.Lookup(call.Request.Command), time.Now()
	next := p.handlers[call.Spec]
	if next == nil {
		return nil, client.Errorf(client.UnknownMethod, "the daemon has no command %q", call.Request.Command).
			WithHint("upgrade bsk on the host, then run `bsk daemon restart`")
	}
	call.Gate = &gate.Gate{
		Services: &p.Services, Command: call.Spec.Name, Caller: call.Caller, Tab: client.TabID(call.Request.TabID),
		Person: person{call}, Browser: browser{call}, Key: call.Request.IdempotencyKey,
	}
	if call.Parent != nil {
		call.Gate.Parent = call.Parent.Gate
	}
	for _, stage := range slices.Backward(p.stages()) {
		rest := next
		next = func(ctx context.Context, call *Call) (any, error) { return stage(ctx, call, rest) }
	}
	result, err := next(ctx, call)
	if err != nil {
		return nil, client.AsError(err)
	}
	return result, nil
}
