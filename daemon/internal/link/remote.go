package link

import (
	"context"
	"slices"

	"github.com/coder/websocket"

	"bsk/client"
	"bsk/client/wire"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// maxName bounds what a browser calls itself.
const maxName = 60

// localOperations suppose that the browser shares the daemon's machine. The extension refuses them
// to a server. The daemon must not ask either: it would open whatever path came back as a download.
var localOperations = []string{protocol.OpenUserTabs.Name, protocol.DownloadAwait.Name, protocol.DownloadRemove.Name}

// ServeRemote welcomes a browser on another machine, and carries its messages until it goes or ctx
// ends. named hears its label, at first and whenever that changes.
func (h *Hub) ServeRemote(ctx context.Context, conn *websocket.Conn, id client.BrowserID, hello protocol.Hello, named func(string)) {
	defer context.AfterFunc(ctx, func() { _ = conn.CloseNow() })()
	hello.InstanceID, hello.Profile = string(id), ""
	for _, name := range []*string{&hello.Label, &hello.BrowserName, &hello.BrowserVersion, &hello.ExtensionVersion} {
		*name = printable.Clip(*name, maxName)
	}
	named(hello.Label)
	if writeJSON(ctx, conn, protocol.Welcome{Protocol: protocol.Version, DaemonVersion: wire.Version}) != nil {
		return
	}
	browser := newBrowser(conn, hello)
	browser.remote, browser.named = true, named
	h.serve(browser)
}

// Drop ends a browser's connection, and returns once the hub has let go of it.
func (h *Hub) Drop(id client.BrowserID) {
	for _, browser := range h.Browsers(context.Background(), 0) {
		if browser.ID == id {
			_ = browser.conn.CloseNow()
			<-browser.gone
		}
	}
}

// NeedsSameMachine fails if the channel's browser is on another machine. what is the work that needs it.
func (c Channel) NeedsSameMachine(ctx context.Context, what string) error {
	browser, err := c.Hub.Await(ctx, c.Browser)
	if err == nil && browser.remote {
		return onAnotherMachine(what)
	}
	return err
}

func (b *Browser) checkOperation(name string) error {
	if b.remote && slices.Contains(localOperations, name) {
		return onAnotherMachine(name)
	}
	return nil
}

func onAnotherMachine(what string) error {
	return client.Errorf(client.Unsupported, "%s needs a browser on the daemon's machine, and this one is remote", what).
		WithReason("remote_browser").WithHint("ask the person to do it, or use a local browser; `bsk browsers` lists them")
}
