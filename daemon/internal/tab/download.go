package tab

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/chromedp/cdproto/network"

	"bsk/daemon/internal/download"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// PieceSize is how much of a file the daemon holds at a time.
const PieceSize = 1 << 20

// nextPieceWait is how long a page that sends a file in pieces may take to send the next.
const nextPieceWait = 200 * time.Millisecond

// choices are the roles of controls that set something, where others do something.
var choices = []string{"checkbox", "radio", "switch", "tab", "combobox", "textbox", "searchbox", "slider", "spinbutton"}

// Downloading reports whether the last action has begun a download.
func (t *Tab) Downloading() bool { return watch.Read(&t.mu, func() bool { return t.awaited.download }) }

// Cause returns the last action as the cause of downloads, or nil if it has sent no input.
func (t *Tab) Cause() *download.Cause {
	return watch.Read(&t.mu, func() *download.Cause { return t.awaited.cause })
}

// beginCause returns the cause that stands for an action's input, or nil for input that changes nothing.
func (t *Tab) beginCause(permit *gate.Permit) *download.Cause {
	in := permit.Intent()
	if slices.Contains([]intent.Kind{intent.Hover, intent.Wheel, intent.Scroll, intent.Focus, intent.Blur, intent.OpenLink}, in.Kind) {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.awaited.cause != nil {
		return t.awaited.cause
	}
	input := download.Input{Tab: t.ID, Page: t.load.url, Target: in.Element.Item, Continues: in.Kind == intent.AcceptDialog}
	isChoice := slices.Contains(choices, in.Element.Role)
	if in.Kind == intent.Click && !isChoice || in.Key == "Enter" || in.Key == " " && !isChoice || input.Continues {
		input.Prospect = download.Possible
	}
	if control := in.Element.Control; control != nil && control.Href != "" && input.Prospect != download.None {
		if base, err := url.Parse(in.Element.URL); err == nil {
			if to, err := base.Parse(control.Href); err == nil {
				input.Link = to.String()
			}
		}
	}
	t.awaited.cause = t.Downloads.Begin(input)
	return t.awaited.cause
}

// noteForDownloads tells the table of an answer that the page may make a file of.
func (t *Tab) noteForDownloads(id network.RequestID, response *network.Response) {
	r := t.requests.open[id]
	if r == nil || !slices.Contains([]network.ResourceType{"XHR", "Fetch", "Document"}, r.kind) {
		return
	}
	if response != nil && response.Status >= 400 && SameSite(r.url, t.load.url) {
		r.failure = fmt.Sprintf("%s %s %d", r.method, t.ShortURL(r.address(), t.load.url), response.Status)
	}
	t.Downloads.OnAnswer(t.ID, r.began, r.failure)
}

// Requesting reports whether the page waits for the answer to a request that began between two times.
func (t *Tab) Requesting(from, to time.Time) bool {
	return watch.Read(&t.mu, func() bool {
		for _, r := range t.requests.open {
			if !r.began.Before(from) && r.began.Before(to) && r.feedsPage() {
				return true
			}
		}
		return t.load.pendingURL != ""
	})
}

// Replaced reports whether the tab shows another document than when the last action began.
func (t *Tab) Replaced() bool {
	return watch.Read(&t.mu, func() bool { return t.load.loader != t.awaited.loader })
}

// KeepAwake keeps the debugger in a tab that is only being waited for. It fails if the page cannot go on.
func (t *Tab) KeepAwake(ctx context.Context) error {
	if err := watch.Read(&t.mu, t.blockedLocked); err != nil {
		return err
	}
	_, err := link.Ask(ctx, t.browser, protocol.TabAttach, t.ref())
	return err
}

// AwaitDownload waits for one of the session's downloads to end.
func (t *Tab) AwaitDownload(ctx context.Context, id int) (protocol.Download, error) {
	return link.Ask(ctx, t.browser, protocol.DownloadAwait, protocol.DownloadRef{TabID: int(t.ID), ID: id})
}

// RemoveDownload deletes the file of one. A copy that is left behind is no reason to fail.
func (t *Tab) RemoveDownload(ctx context.Context, id int) {
	t.Downloads.Remove(id)
	_, _ = link.Ask(ctx, t.browser, protocol.DownloadRemove, protocol.DownloadRef{TabID: int(t.ID), ID: id})
}

// AwaitWrites waits for the answers to what the page has sent since a time. It reports whether they all came.
func (t *Tab) AwaitWrites(ctx context.Context, since, limit time.Time) bool {
	answered := func() bool {
		for _, r := range t.requests.open {
			if !r.began.Before(since) && r.changesState() && !r.answered {
				return false
			}
		}
		return true
	}
	for !watch.Read(&t.mu, answered) {
		if ctx.Err() != nil || time.Now().After(limit) || watch.Read(&t.mu, t.blockedLocked) != nil {
			return false
		}
		t.await(ctx, time.Until(limit), answered)
		t.await(ctx, nextPieceWait, func() bool { return !answered() })
	}
	return true
}
