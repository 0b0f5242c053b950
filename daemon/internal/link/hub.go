// Package link holds the daemon's connections to browsers.
package link

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// ReconnectWait is how long a command waits for a browser. The extension's alarm wakes a stopped
// worker every 30 seconds.
//
//bsk:limit wait
const ReconnectWait = 35 * time.Second

// Observer hears what browsers do. Its methods are called from a browser's read loop, in order,
// and must not wait for that browser.
type Observer interface {
	Connected(browser client.BrowserID, hello protocol.Hello)
	Event(browser client.BrowserID, message protocol.Message)
}

// Hub knows the connected browsers.
type Hub struct {
	Log       *slog.Logger
	Observer  Observer
	Dedicated Dedicated

	mu       watch.Mutex
	browsers map[client.BrowserID]*Browser
}

// Browsers returns the connected browsers, oldest first, after waiting up to wait for a first one.
func (h *Hub) Browsers(ctx context.Context, wait time.Duration) []*Browser {
	h.mu.Within(ctx, wait, func() bool { return len(h.browsers) > 0 })
	return watch.Read(&h.mu, h.sortedLocked)
}

func (h *Hub) sortedLocked() []*Browser {
	return slices.SortedFunc(maps.Values(h.browsers), func(a, b *Browser) int {
		return cmp.Or(a.connectedAt.Compare(b.connectedAt), cmp.Compare(a.ID, b.ID))
	})
}

// matchingLocked returns the browsers with the given id or label, or else with a profile of that name. All match "".
func (h *Hub) matchingLocked(wanted string) []*Browser {
	named := slices.DeleteFunc(h.sortedLocked(), func(b *Browser) bool {
		return wanted != "" && wanted != string(b.ID) && wanted != b.Info().Label
	})
	if len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(h.sortedLocked(), func(b *Browser) bool { return wanted != b.hello.Profile })
}

// Choose returns the browser with the given id or label, or the only one if none is given. It starts a dedicated one if need be.
func (h *Hub) Choose(ctx context.Context, wanted string) (*Browser, error) {
	if err := h.wakeFor(ctx, wanted); err != nil {
		return nil, err
	}
	var found []*Browser
	h.mu.Within(ctx, ReconnectWait, func() bool {
		found = h.matchingLocked(wanted)
		// With others connected, a name that none has is a mistake, not a browser on its way.
		return len(h.browsers) > 0
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	var infos []client.Browser
	var ids []client.BrowserID
	for _, browser := range found {
		infos, ids = append(infos, browser.Info()), append(ids, browser.ID)
	}
	switch {
	case len(found) == 1:
		return found[0], found[0].checkVersion()
	case len(found) > 1 && wanted == "":
		return nil, client.Errorf(client.MultipleBrowsersOnline, "%d browsers are connected: %v", len(found), ids).
			With("browsers", infos).WithHint("choose one with --browser; `bsk browsers` shows their labels")
	case len(found) > 1:
		return nil, client.Errorf(client.InvalidParams, "%d browsers have the label %q: %v", len(found), wanted, ids).
			With("label", wanted).With("instance_ids", ids).WithHint("give --browser an id")
	case len(h.Browsers(ctx, 0)) > 0:
		return nil, client.Errorf(client.NotFound, "no connected browser has the id or label %q", wanted).
			WithReason("browser_not_found").WithHint("see `bsk browsers`")
	default:
		return nil, client.Errorf(client.NoBrowserConnected, "no browser is connected").
			WithHint("on the host, run `bsk browser launch`, or open the browser that has the extension")
	}
}

// Await returns the browser with the given id, waiting for it to come back if it is away.
func (h *Hub) Await(ctx context.Context, id client.BrowserID) (*Browser, error) {
	var browser *Browser
	if h.mu.Within(ctx, ReconnectWait, func() bool { browser = h.browsers[id]; return browser != nil }) {
		return browser, browser.checkVersion()
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return nil, client.Errorf(client.NoBrowserConnected, "the session's browser (%s) is not connected", id).
		WithHint("ask the person to open it, or start a session in another")
}

// Serve carries the messages of a browser on this machine, which has proved itself.
func (h *Hub) Serve(conn Conn, hello protocol.Hello) { h.serve(newBrowser(conn, hello)) }

// serve carries a browser's messages until its connection ends. A newer connection of the same
// browser replaces an older one, which a stopped worker may have left open.
func (h *Hub) serve(browser *Browser) {
	h.mu.Change(func() {
		if h.browsers == nil {
			h.browsers = map[client.BrowserID]*Browser{}
		}
		if older := h.browsers[browser.ID]; older != nil {
			_ = older.conn.CloseNow()
		}
		h.browsers[browser.ID] = browser
		if browser.checkVersion() == nil {
			h.Observer.Connected(browser.ID, browser.hello)
		}
	})
	h.Log.Info("browser connected", "browser", browser.ID, "name", browser.hello.BrowserName, "extension", browser.hello.ExtensionVersion)
	err := browser.read(func(message protocol.Message) { h.Observer.Event(browser.ID, message) })
	h.mu.Change(func() {
		if h.browsers[browser.ID] == browser {
			delete(h.browsers, browser.ID)
		}
	})
	close(browser.gone)
	h.Log.Info("browser disconnected", "browser", browser.ID, "cause", err)
}

// Close drops every browser.
func (h *Hub) Close() {
	for _, browser := range watch.Read(&h.mu, h.sortedLocked) {
		_ = browser.conn.CloseNow()
	}
}
