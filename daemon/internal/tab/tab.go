// Package tab follows one browser tab: its frames, documents, events and requests.
//
// It is the only code that sends input or runs an agent's script, and it does so only with a permit
// from the gate. All of that is in input.go.
package tab

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"

	"bsk/client"
	"bsk/daemon/internal/download"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/redact"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// The reasons why a tab cannot do what it was asked.
const (
	ReasonClosed       = "tab_closed"
	ReasonDialog       = "dialog_pending"
	ReasonLoading      = "still_loading"
	ReasonDocumentGone = "document_gone"
	reasonCrashed      = "tab_crashed"
)

// Tab is what the daemon knows of one tab.
type Tab struct {
	ID client.TabID
	// Refs and Downloads are shared by the tabs of a session.
	Refs      *Refs
	Downloads *download.Table

	browser link.Caller
	// redactor is that of the latest command, and also serves the events that follow it.
	redactor atomic.Pointer[redact.Redactor]

	// mu guards the rest, which events write.
	mu       watch.Mutex
	attached bool
	frameID  cdp.FrameID
	// broken is why the tab cannot be used: it has crashed or closed.
	broken *client.Error
	// stuck says that the page did not answer in time.
	stuck      bool
	load       loadState
	requests   requests
	dialog     *client.Dialog
	dialogs    int
	unreported unreported
	console    log[client.ConsoleEntry]
	network    log[client.NetworkEntry]
	awaited    awaited
	// commitsSeen is how many navigations there had been before the last command that could cause one.
	commitsSeen int
	flood       protocol.Flood
	// missedRequests says that a flood has hidden requests since the last report.
	missedRequests bool
	// gapMarkedAt is the number of the console's last warning of a flood.
	gapMarkedAt int
	// emulation ends with each attachment, and is put in place again.
	emulation []protocol.Command
}

// New returns a tab. It attaches on first use.
func New(id client.TabID, browser link.Caller, refs *Refs, downloads *download.Table) *Tab {
	t := &Tab{ID: id, Refs: refs, Downloads: downloads, browser: browser}
	t.SetRedactor(redact.Redactor{})
	return t
}

// URL is the address of the tab's document, as last heard.
func (t *Tab) URL() string { return watch.Read(&t.mu, func() string { return t.load.url }) }

// Attached reports whether the tab's events are being followed.
func (t *Tab) Attached() bool { return watch.Read(&t.mu, func() bool { return t.attached }) }

// OnDetached notes that events may have been missed.
func (t *Tab) OnDetached() {
	t.mu.Change(func() {
		t.markConsoleGapLocked()
		t.attached, t.dialog, t.flood = false, nil, protocol.Flood{}
		t.load = loadState{url: t.load.url, commits: t.load.commits}
		t.requests.clear()
	})
}

// OnClosed fails whatever is waiting for the tab.
func (t *Tab) OnClosed() {
	t.Downloads.OnClosed(t.ID)
	t.mu.Change(func() {
		t.broken = client.Errorf(client.NotFound, "tab %d has closed", t.ID).WithReason(ReasonClosed).WithHint("see `bsk tab list`")
	})
}

// Close closes the tab.
func (t *Tab) Close(ctx context.Context) error {
	_, err := link.Ask(ctx, t.browser, protocol.TabClose, t.ref())
	return err
}

func (t *Tab) ref() protocol.TabRef { return protocol.TabRef{TabID: int(t.ID)} }

func (t *Tab) attach(ctx context.Context) error {
	if t.Attached() {
		return nil
	}
	state, err := link.Ask(ctx, t.browser, protocol.TabAttach, t.ref())
	if err != nil {
		return err
	}
	var knowsDialog bool
	var emulation []protocol.Command
	t.mu.Change(func() {
		t.attached, t.frameID, t.load.url = true, cdp.FrameID(state.FrameID), state.URL
		knowsDialog, emulation = t.dialog != nil, t.emulation
	})
	if state.Dialog != nil && !knowsDialog {
		t.OnEvent("Page.javascriptDialogOpening", state.Dialog)
	}
	if emulation != nil && state.Dialog == nil {
		_, err = t.askBrowser(ctx, emulation...)
	}
	return err
}

// blockedLocked returns why the page cannot answer now: scripts stand still while a dialog is open.
func (t *Tab) blockedLocked() error {
	if t.broken != nil {
		return client.Errorf(t.broken.Code, "%s", t.broken.Message).WithReason(t.broken.Reason()).WithHint("%s", t.broken.Hint)
	}
	if t.dialog != nil && t.dialog.Type != "alert" {
		return dialogPending(*t.dialog)
	}
	return nil
}

// unless returns a context that ends as soon as obstacle, which runs under the lock, returns one.
func (t *Tab) unless(ctx context.Context, obstacle func() error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	check := func() bool {
		err := obstacle()
		if err != nil {
			cancel(err)
		}
		return err != nil
	}
	if !watch.Read(&t.mu, check) {
		go func() { _ = t.mu.Until(ctx, check) }()
	}
	return ctx, func() { cancel(nil) }
}

// ask runs an operation that could carry input, which only this package may do.
func ask[A, R any](ctx context.Context, t *Tab, op protocol.TabOp[A, R], args A) (result R, _ error) {
	if err := t.attach(ctx); err != nil {
		return result, link.Unsent(err)
	}
	err := t.browser.Call(ctx, op.Name, args, &result)
	return result, err
}

func command[P, R any](c cdp.Command[P, R], params P) protocol.Command {
	return protocol.Command{Method: c.Method, Params: params}
}

// askBrowser sends DevTools commands that are no input, and that the browser answers whatever state the page is in.
func (t *Tab) askBrowser(ctx context.Context, commands ...protocol.Command) ([]json.RawMessage, error) {
	return ask(ctx, t, protocol.CDP, protocol.Commands{TabID: int(t.ID), Commands: commands})
}

// askPage is askBrowser for commands that wait for the page. It gives up if the page becomes unable to answer.
func (t *Tab) askPage(ctx context.Context, commands ...protocol.Command) ([]json.RawMessage, error) {
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	return t.askBrowser(ctx, commands...)
}

func first[R any](results []json.RawMessage, err error) (result R, _ error) {
	if err == nil && len(results) > 0 {
		err = json.Unmarshal(results[0], &result)
	}
	return result, err
}

// TimedOut reports whether ctx ended because its time was up, and not because it was cancelled.
func TimedOut(ctx context.Context) bool {
	return ctx.Err() != nil && client.AsError(context.Cause(ctx)).Code == client.Timeout
}
