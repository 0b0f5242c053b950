package link

import (
	"context"
	"errors"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// Caller runs an operation in the extension, once. If ctx ends, it returns the context's cause.
type Caller interface {
	Call(ctx context.Context, op string, args, result any) error
}

// Channel is one session's way to its browser. It outlives any one connection.
type Channel struct {
	Hub     *Hub
	Browser client.BrowserID
	Session client.SessionID
}

// Call implements [Caller].
func (c Channel) Call(ctx context.Context, op string, args, result any) error {
	browser, err := c.Hub.Await(ctx, c.Browser)
	if err != nil {
		return Unsent(err)
	}
	return browser.ask(ctx, protocol.Request{Op: op, Session: string(c.Session), Args: args}, result)
}

// WhileConnected returns a context that ends, with [ReasonLost], when the browser's present connection does.
func (c Channel) WhileConnected(ctx context.Context) (context.Context, context.CancelFunc, error) {
	browser, err := c.Hub.Await(ctx, c.Browser)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-browser.gone:
			cancel(lost())
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }, nil
}

// Ask runs an operation that carries no input.
func Ask[A, R any](ctx context.Context, caller Caller, op protocol.Op[A, R], args A) (result R, _ error) {
	err := caller.Call(ctx, op.Name, args, &result)
	return result, err
}

// Tell runs an operation whose outcome does not matter.
func Tell[A any](channel Channel, op protocol.Op[A, protocol.Empty], args A) {
	browser := watch.Read(&channel.Hub.mu, func() *Browser { return channel.Hub.browsers[channel.Browser] })
	if browser != nil && browser.checkVersion() == nil {
		browser.write(protocol.Request{Op: op.Name, Session: string(channel.Session), Args: args})
	}
}

// On calls handle if the message is the given event.
func On[D any](message protocol.Message, event protocol.Event[D], handle func(D)) {
	var data D
	if message.Event == event.Name && Decode(message.Data, &data) == nil {
		handle(data)
	}
}

// failure is an error that knows how far its request's input got.
type failure struct {
	error
	dispatch protocol.Dispatch
}

func (f failure) Unwrap() error { return f.error }

// Unsent marks the error of a request that never left the daemon.
func Unsent(err error) error { return failure{err, protocol.NotSent} }

// DispatchOf says how far the input of a request got, from how the request ended.
func DispatchOf(err error) protocol.Dispatch {
	if err == nil {
		return protocol.Acknowledged
	}
	if known, ok := errors.AsType[failure](err); ok && known.dispatch != "" {
		return known.dispatch
	}
	return protocol.Sent
}
