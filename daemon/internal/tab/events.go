package tab

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"bsk/client"
	"bsk/daemon/internal/download"
)

// awaited are the latest events that a command may be waiting for.
type awaited struct {
	// loader is that of the document in which the last action began.
	loader  cdp.LoaderID
	chooser *cdppage.EventFileChooserOpened
	// download says that one has begun, and cause stands for the action in the table of downloads.
	download bool
	cause    *download.Cause
	drag     *input.DragData
	// popupsDue counts the tabs that the page has asked for and the browser has not yet announced.
	popupsDue int
}

// downloadWillBegin is deprecated, so the library lacks it. Its successor is closed to extensions.
var downloadWillBegin = cdp.Event[cdp.Empty]{Method: "Page.downloadWillBegin"}

type event struct {
	method string
	params json.RawMessage
}

// on calls handle if e is the given event. Chrome changes before we do, so a field that does not
// decode is left empty.
func on[E any](e event, kind cdp.Event[E], handle func(*E)) {
	if e.method == kind.Method {
		var payload E
		_ = json.Unmarshal(e.params, &payload)
		handle(&payload)
	}
}

// OnEvent takes a DevTools event. Events arrive in order, and before any later reply.
func (t *Tab) OnEvent(method string, params json.RawMessage) {
	e := event{method, params}
	t.mu.Change(func() {
		on(e, cdppage.FrameRequestedNavigation, t.onRequestedNavigation)
		on(e, cdppage.FrameNavigated, t.onNavigated)
		on(e, cdppage.NavigatedWithinDocument, t.onNavigatedWithinDocument)
		on(e, cdppage.LifecycleEvent, t.onLifecycle)
		on(e, cdppage.FrameStoppedLoading, t.onStoppedLoading)

		on(e, network.ResponseReceived, func(e *network.EventResponseReceived) { t.noteForDownloads(e.RequestID, e.Response) })
		on(e, network.LoadingFinished, func(e *network.EventLoadingFinished) { t.noteForDownloads(e.RequestID, nil) })
		on(e, network.RequestWillBeSent, t.onRequest)
		on(e, network.ResponseReceived, t.onResponse)
		on(e, network.LoadingFinished, func(e *network.EventLoadingFinished) { t.onRequestOver(e.RequestID, "") })
		on(e, network.LoadingFailed, func(e *network.EventLoadingFailed) { t.onRequestOver(e.RequestID, e.ErrorText) })
		on(e, network.WebSocketFrameSent, func(*network.EventWebSocketFrameSent) { t.onMessageSent() })

		on(e, runtime.ConsoleAPICalled, t.onConsole)
		on(e, runtime.ExceptionThrown, t.onException)
		on(e, cdplog.EntryAdded, t.onLogEntry)

		on(e, cdppage.JavascriptDialogOpening, t.onDialog)
		on(e, cdppage.JavascriptDialogClosed, t.onDialogClosed)
		on(e, cdppage.FileChooserOpened, func(e *cdppage.EventFileChooserOpened) { t.awaited.chooser = e })
		on(e, cdppage.WindowOpen, func(*cdppage.EventWindowOpen) { t.awaited.popupsDue++ })
		on(e, input.DragIntercepted, func(e *input.EventDragIntercepted) { t.awaited.drag = e.Data })
		on(e, downloadWillBegin, func(*cdp.Empty) { t.awaited.download, t.load.requested = true, time.Time{} })
		if method == "Inspector.targetCrashed" {
			t.broken = client.Errorf(client.CDPFailed, "the page in tab %d has crashed", t.ID).
				WithReason(reasonCrashed).WithHint("run `bsk reload`, or navigate elsewhere")
		}
	})
}

// OnOpened notes that the page opened another tab.
func (t *Tab) OnOpened(id client.TabID, url string) {
	t.Downloads.OnOpened(t.ID, id, url)
	t.mu.Change(func() {
		t.awaited.popupsDue = max(t.awaited.popupsDue-1, 0)
		t.unreported.add(time.Now(), client.Effect{
			Kind: client.EffectNewTab, TabID: id, URL: url,
			Text: fmt.Sprintf("new tab %d: %s (use it after `bsk tab borrow %d`)", id, t.ShortURL(url, t.load.url), id),
		})
	})
}
