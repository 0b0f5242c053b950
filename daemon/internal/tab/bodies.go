package tab

import (
	"context"

	"github.com/chromedp/cdproto/network"

	"bsk/daemon/internal/link"
	"bsk/daemon/internal/payload"
	"bsk/extension/protocol"
)

// OnWriteRefused adds the server's message to the line of a write that failed, and ends that request.
func (t *Tab) OnWriteRefused(e protocol.RefusedWrite) {
	message := payload.Message(e.MIME, t.Redactor().Body(e.MIME, e.Text, e.Cut))
	id := network.RequestID(e.RequestID)
	t.mu.Change(func() {
		for i, told := range t.unreported.effects { // the page may have left since
			if told.request == id && Failed(told.Effect) {
				t.unreported.effects[i].Message = message
			}
		}
		if r := t.requests.open[id]; r != nil {
			r.awaitsMessage = false
			t.onRequestOver(id, "")
		}
	})
}

// StartCapture has the browser keep the tab's requests.
func (t *Tab) StartCapture(ctx context.Context, name string) (none protocol.Captures, _ error) {
	if err := t.attach(ctx); err != nil {
		return none, err
	}
	return link.Ask(ctx, t.browser, protocol.CaptureStart, protocol.NewCapture{TabID: int(t.ID), Name: name})
}

// Captured returns a part of a captured request, as the browser has masked it.
func (t *Tab) Captured(ctx context.Context, id, part string) (captured protocol.Captured, err error) {
	if _, err := t.MainDocument(ctx, false); err != nil {
		return captured, err
	}
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	return link.Ask(ctx, t.browser, protocol.CaptureRead, protocol.CapturedPart{TabID: int(t.ID), ID: id, Part: part})
}
