// Package linktest is a fake extension, for testing the daemon's logic without a browser.
package linktest

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

// Silence is the result with which a handler leaves a request unanswered.
var Silence = new(struct{ unanswered bool })

// Browser answers each operation with its handler, or else with nothing.
type Browser struct {
	mu       sync.Mutex
	handlers map[string]func(json.RawMessage) any
	asked    map[string]int
	conn     *conn
}

// Handle sets the handler of an operation. It returns a result, a [protocol.Refusal] or [Silence].
func Handle[A any](b *Browser, op string, handler func(A) any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.handlers[op] = func(encoded json.RawMessage) any {
		var args A
		_ = json.Unmarshal(encoded, &args)
		return handler(args)
	}
}

// Answer gives an operation a fixed result.
func (b *Browser) Answer(op string, result any) { Handle(b, op, func(any) any { return result }) }

// Asked counts the requests for an operation. Those for "" are cancellations.
func (b *Browser) Asked(op string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.asked[op]
}

// New returns a browser that opens sessions with tab 1.
func New() *Browser {
	b := &Browser{handlers: map[string]func(json.RawMessage) any{}, asked: map[string]int{}}
	b.Answer(protocol.SessionOpen.Name, protocol.OpenedSession{WindowID: 1, TabID: 1})
	return b
}

// Connect joins a hub, in place of any earlier connection, until the test ends.
func (b *Browser) Connect(t testing.TB, hub *link.Hub, hello protocol.Hello) {
	ctx, hangUp := context.WithCancel(t.Context())
	b.conn = &conn{b, make(chan protocol.Message, 64), make(chan struct{}), ctx, hangUp}
	served := make(chan struct{})
	go func(c *conn) { defer close(served); hub.Serve(c, hello) }(b.conn)
	t.Cleanup(func() { <-served })
	b.send(protocol.Message{})
}

// Disconnect ends the connection.
func (b *Browser) Disconnect() { b.conn.hangUp() }

// Emit sends an event, and returns once the daemon has taken it.
func Emit[D any](b *Browser, session string, event protocol.Event[D], data D) {
	encoded, _ := json.Marshal(data)
	b.send(protocol.Message{Event: event.Name, Session: session, Data: encoded})
}

// send follows a message with a heartbeat, which the daemon answers in order.
func (b *Browser) send(message protocol.Message) {
	if b.conn.messages <- message; message.Event != "" {
		b.conn.messages <- protocol.Message{}
	}
	<-b.conn.heartbeats
}

type conn struct {
	browser    *Browser
	messages   chan protocol.Message
	heartbeats chan struct{}
	open       context.Context
	hangUp     context.CancelFunc
}

func (c *conn) SetReadLimit(int64) {}

func (c *conn) CloseNow() error { c.hangUp(); return nil }

func (c *conn) Read(context.Context) (websocket.MessageType, []byte, error) {
	select {
	case message := <-c.messages:
		data, err := json.Marshal(message)
		return websocket.MessageText, data, err
	case <-c.open.Done():
		return 0, nil, io.EOF
	}
}

func (c *conn) Write(_ context.Context, _ websocket.MessageType, data []byte) error {
	if string(data) == "{}" {
		c.heartbeats <- struct{}{}
		return nil
	}
	var args json.RawMessage
	request := protocol.Request{Args: &args}
	err := json.Unmarshal(data, &request)
	c.browser.mu.Lock()
	c.browser.asked[request.Op]++
	handler := c.browser.handlers[request.Op]
	c.browser.mu.Unlock()
	var result any
	if handler != nil {
		result = handler(args)
	}
	reply := protocol.Message{ID: request.ID}
	if refusal, refused := result.(protocol.Refusal); refused {
		reply.Error = &refusal
	} else if reply.Data, _ = json.Marshal(result); request.ID == 0 || result == any(Silence) {
		return err
	}
	c.messages <- reply
	return err
}
