package tab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"

	"bsk/client"
	"bsk/daemon/internal/watch"
)

const (
	// loadWait is how long an action waits for the pictures and such of a page that it led to.
	//
	//bsk:limit wait
	loadWait = time.Second
	// maxUnfinished is how many open requests a receipt names.
	maxUnfinished = 3
)

// await waits, within a limit, until done holds under the lock or the page cannot answer.
func (t *Tab) await(ctx context.Context, limit time.Duration, done func() bool) {
	t.mu.Within(ctx, limit, func() bool { return done() || t.blockedLocked() != nil })
}

// BeginAction returns the time from which what happens is put down to the input that follows.
func (t *Tab) BeginAction() time.Time {
	t.mu.Change(func() { t.awaited, t.commitsSeen = awaited{loader: t.load.loader}, t.load.commits })
	return time.Now()
}

// Activity counts the things after which the page is likely to change.
func (t *Tab) Activity() int { return watch.Read(&t.mu, func() int { return t.requests.activity }) }

// IsFetching reports whether a request for data that began after a time still waits for its answer.
func (t *Tab) IsFetching(since time.Time) bool {
	return watch.Read(&t.mu, func() bool {
		for _, r := range t.requests.open {
			if r.began.After(since) && !r.answered && r.kind != beacon && t.holdUntilLocked(r).After(r.began) {
				return true
			}
		}
		return false
	})
}

// Navigating reports whether a navigation waits for its server.
func (t *Tab) Navigating() bool {
	return watch.Read(&t.mu, func() bool { return t.load.pendingURL != "" })
}

// AwaitRequestedNavigation waits for a navigation that the page has asked for to begin.
func (t *Tab) AwaitRequestedNavigation(ctx context.Context, since time.Time) {
	t.await(ctx, requestedWait, func() bool { return t.load.requested.Before(since) })
}

// AwaitQuiet waits, within limits, for the navigation and the requests that an action set off.
func (t *Tab) AwaitQuiet(ctx context.Context, since time.Time) {
	t.await(ctx, requestedWait, func() bool { return t.load.requested.Before(since) && t.awaited.popupsDue == 0 })
	t.mu.Change(func() { t.load.requested, t.awaited.popupsDue = time.Time{}, 0 })
	t.await(ctx, commitWait, func() bool { return t.load.pendingURL == "" })
	if watch.Read(&t.mu, func() bool { return t.load.commits > t.commitsSeen && t.load.pendingURL == "" }) {
		t.await(ctx, parseWait, func() bool { return t.load.reached(parsed) })
		t.await(ctx, loadWait, func() bool { return t.load.reached(loaded) })
	}
	heldUntil := func() (until time.Time) {
		if t.requests.messageAt.After(since) && t.blockedLocked() == nil {
			until = since.Add(replyWait)
		}
		for _, r := range t.requests.open {
			if hold := t.holdUntilLocked(r); !r.began.Before(since) && hold.After(until) && t.blockedLocked() == nil {
				until = hold
			}
		}
		return until
	}
	for limit := time.Now().Add(writeWait); ctx.Err() == nil; {
		until := watch.Read(&t.mu, heldUntil)
		wait := min(time.Until(until), time.Until(limit))
		if wait <= 0 {
			return
		}
		t.await(ctx, wait, func() bool { return heldUntil().Before(until) })
	}
}

// Unfinished returns the lines of a receipt on what an action has left undone.
func (t *Tab) Unfinished(since time.Time) (notes []client.Effect) {
	note := func(kind client.EffectKind, format string, args ...any) {
		notes = append(notes, client.Effect{Kind: kind, Text: fmt.Sprintf(format, args...)})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.broken != nil {
		note(client.EffectNote, "%s", t.broken.Message)
		return notes
	}
	if t.awaited.chooser != nil {
		note(client.EffectNote, "it asked for a file: use `bsk upload` on it")
	}
	if t.load.pendingURL != "" || t.load.parsing() {
		note(client.EffectLoading, "still loading %s", t.ShortURL(cmp.Or(t.load.pendingURL, t.load.url), t.load.url))
		return notes
	}
	var open []*request
	for _, r := range t.requests.open {
		if !r.began.Before(since) && r.kind == beacon && !r.answered {
			t.tell(r, 0, "", "was sent")
		}
		if !r.began.Before(since) && r.feedsPage() && !t.requests.polls[r.method+r.address()] {
			open = append(open, r)
		}
	}
	slices.SortFunc(open, func(x, y *request) int { return x.began.Compare(y.began) })
	for i, r := range open {
		if i < maxUnfinished && (!r.answered || !r.changesState()) {
			note(client.EffectLoading, "still loading: %s %s", r.method, t.ShortURL(r.address(), t.load.url))
		}
		if !r.changesState() && time.Since(r.began) >= readWait {
			if t.requests.polls == nil || len(t.requests.polls) >= maxPolls {
				t.requests.polls = map[string]bool{}
			}
			t.requests.polls[r.method+r.address()] = true
		}
	}
	return notes
}

// AwaitChooser returns the input of the file chooser that an action has opened, or zero.
func (t *Tab) AwaitChooser(ctx context.Context) (backendNode cdp.BackendNodeID, frame cdp.FrameID) {
	var chooser *cdppage.EventFileChooserOpened
	t.await(ctx, writeWait, func() bool {
		chooser, t.awaited.chooser = t.awaited.chooser, nil
		return chooser != nil
	})
	if chooser == nil {
		return 0, ""
	}
	if chooser.FrameID == watch.Read(&t.mu, func() cdp.FrameID { return t.frameID }) {
		return chooser.BackendNodeID, ""
	}
	return chooser.BackendNodeID, chooser.FrameID
}

// NativeDrag returns the data of the native drag that an action has begun, if it has.
func (t *Tab) NativeDrag() *input.DragData {
	return watch.Read(&t.mu, func() *input.DragData { return t.awaited.drag })
}
