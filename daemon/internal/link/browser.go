package link

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"

	"bsk/client"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

const (
	// silenceLimit allows two missed heartbeats.
	silenceLimit = 50 * time.Second
	writeLimit   = 30 * time.Second
	maxMessage   = 128 << 20
)

// ReasonLost is the reason of the error for a request whose browser went away before it answered.
const ReasonLost = "browser_disconnected"

// Browser is one connection to an extension.
type Browser struct {
	ID client.BrowserID

	hello       protocol.Hello
	connectedAt time.Time
	conn        Conn
	gone        chan struct{}
	remote      bool
	// named, if set, hears of a new label.
	named func(label string)

	mu      sync.Mutex
	label   string
	lastID  int
	pending map[int]chan protocol.Message
}

// Conn is a connection to an extension: a WebSocket.
type Conn interface {
	Read(ctx context.Context) (websocket.MessageType, []byte, error)
	Write(ctx context.Context, kind websocket.MessageType, data []byte) error
	SetReadLimit(bytes int64)
	CloseNow() error
}

func newBrowser(conn Conn, hello protocol.Hello) *Browser {
	conn.SetReadLimit(maxMessage)
	return &Browser{
		ID: client.BrowserID(hello.InstanceID), hello: hello, label: hello.Label, connectedAt: time.Now(),
		conn: conn, gone: make(chan struct{}), pending: map[int]chan protocol.Message{},
	}
}

// Info describes the browser, but for its sessions.
func (b *Browser) Info() client.Browser {
	b.mu.Lock()
	defer b.mu.Unlock()
	return client.Browser{
		InstanceID: b.ID, BrowserName: b.hello.BrowserName, BrowserVersion: b.hello.BrowserVersion,
		ExtensionVersion: b.hello.ExtensionVersion, ExtensionProtocolVersion: strconv.Itoa(b.hello.Protocol),
		Label: b.label, Profile: b.hello.Profile, Remote: b.remote, ConnectedAtMS: b.connectedAt.UnixMilli(),
		VersionSkew: b.hello.Protocol != protocol.Version, VersionHint: b.versionHint(),
	}
}

func (b *Browser) versionHint() string {
	switch profile := b.hello.Profile; {
	case b.hello.Protocol == protocol.Version:
		return ""
	case b.hello.Protocol > protocol.Version:
		return "the daemon is the older: upgrade bsk on the host if need be, then run `bsk daemon restart` there"
	case b.remote:
		return "the extension is the older: ask its person to load the one from the release that this server runs"
	case profile != "":
		return fmt.Sprintf("on the host, run `%s`, then `%s`", command.ForProfile("close", profile), command.ForProfile("launch", profile))
	default:
		return "on the host, run `bsk extension install`, then press the extension's reload button at chrome://extensions"
	}
}

// OS is the browser's operating system, as chrome.runtime names it.
func (b *Browser) OS() string { return b.hello.OS }

func (b *Browser) checkVersion() error {
	if b.hello.Protocol == protocol.Version {
		return nil
	}
	return command.CheckVersion(b.Info())
}

func (b *Browser) read(onEvent func(protocol.Message)) error {
	defer func() { _ = b.conn.CloseNow() }()
	silence := time.AfterFunc(silenceLimit, func() { _ = b.conn.CloseNow() })
	defer silence.Stop()
	for {
		_, data, err := b.conn.Read(context.Background())
		if err != nil {
			return err
		}
		silence.Reset(silenceLimit)
		var message protocol.Message
		if err := Decode(data, &message); err != nil {
			return fmt.Errorf("decode a message: %w", err)
		}
		switch {
		case message.ID != 0:
			if reply := b.take(message.ID); reply != nil {
				reply <- message
			}
		case message.Event == protocol.LabelChanged.Name:
			b.rename(message.Data)
		case message.Event != "":
			onEvent(message)
		default:
			go b.write(protocol.Request{})
		}
	}
}

func (b *Browser) rename(data json.RawMessage) {
	var renamed protocol.Label
	if Decode(data, &renamed) != nil {
		return
	}
	label := printable.Clip(renamed.Label, maxName)
	if b.named != nil {
		b.named(label)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.label = label
}

func (b *Browser) take(id int) chan protocol.Message {
	b.mu.Lock()
	defer b.mu.Unlock()
	reply := b.pending[id]
	delete(b.pending, id)
	return reply
}

// write has its own time limit, because a context that ends closes the whole connection. A write
// that fails closes it too, which every waiting request notices.
func (b *Browser) write(request protocol.Request) {
	ctx, cancel := context.WithTimeout(context.Background(), writeLimit)
	defer cancel()
	if err := writeJSON(ctx, b.conn, request); err != nil {
		_ = b.conn.CloseNow()
	}
}

func (b *Browser) ask(ctx context.Context, request protocol.Request, result any) error {
	if err := cmp.Or(context.Cause(ctx), b.checkOperation(request.Op)); err != nil {
		return Unsent(err)
	}
	replies := make(chan protocol.Message, 1)
	b.mu.Lock()
	b.lastID++
	request.ID = b.lastID
	b.pending[request.ID] = replies
	b.mu.Unlock()
	b.write(request)

	select {
	case reply := <-replies:
		return decodeReply(request.Op, reply, result)
	case <-ctx.Done():
		b.take(request.ID)
		go b.write(protocol.Request{Cancel: request.ID})
		return context.Cause(ctx)
	case <-b.gone:
		if len(replies) > 0 {
			return decodeReply(request.Op, <-replies, result)
		}
		return lost()
	}
}

func lost() error {
	return client.Errorf(client.ProtocolError, "the browser disconnected before it answered").
		WithReason(ReasonLost).WithHint("observe the page before you repeat an action")
}

func decodeReply(op string, reply protocol.Message, result any) error {
	if refusal := reply.Error; refusal != nil {
		err := client.Errorf(client.Code(refusal.Code), "%s", refusal.Message).WithHint("%s", refusal.Hint)
		if refusal.Reason != "" {
			err = err.WithReason(refusal.Reason)
		}
		return failure{err, refusal.Dispatch}
	}
	if len(reply.Data) == 0 {
		return nil
	}
	if err := Decode(reply.Data, result); err != nil {
		return client.Errorf(client.ProtocolError, "the extension's reply to %s is not valid: %v", op, err)
	}
	return nil
}
