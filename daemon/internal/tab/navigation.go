package tab

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"bsk/client"
	"bsk/daemon/internal/watch"
)

// BlockedByRules is the failure of a request that a network rule has stopped, whether bsk's or another extension's.
const BlockedByRules = "net::ERR_BLOCKED_BY_CLIENT"

// Arrival is how the last navigation ended.
type Arrival struct {
	URL    string
	Status int
	// Failure is why the document is an error page.
	Failure string
	// Arrived says that there has been a navigation since the last action began.
	Arrived bool
}

// Loader names the document that the tab shows. A navigation within it changes nothing.
func (t *Tab) Loader() string {
	return watch.Read(&t.mu, func() string { return string(t.load.loader) })
}

// Arrival returns where the tab is.
func (t *Tab) Arrival() Arrival {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Arrival{t.load.url, t.load.status, t.load.failure, t.load.commits > t.commitsSeen}
}

// History returns the tab's history.
func (t *Tab) History(ctx context.Context) (cdppage.GetNavigationHistoryResult, error) {
	return first[cdppage.GetNavigationHistoryResult](t.askBrowser(ctx, command(cdppage.GetNavigationHistory, cdp.Empty{})))
}

// PrepareToLeave gets a crashed page out of the way of a navigation.
func (t *Tab) PrepareToLeave(ctx context.Context) error {
	if err := t.attach(ctx); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.broken != nil && t.broken.Reason() == reasonCrashed {
		t.broken = nil
	}
	return t.blockedLocked()
}

// AwaitLoad waits for a navigation since the last action began, and for its document to reach a stage.
func (t *Tab) AwaitLoad(ctx context.Context, waitUntil string) error {
	var blocked error
	err := t.mu.Until(ctx, func() bool {
		blocked = t.blockedLocked()
		return blocked != nil || t.load.commits > t.commitsSeen && t.load.reached(stageOf(waitUntil))
	})
	if blocked != nil {
		return blocked
	}
	return err
}

// ExplainStall says why a navigation has run out of time.
func (t *Tab) ExplainStall(waitUntil string, waited time.Duration) error {
	switch at, waited := t.Arrival(), waited.Round(time.Second/10); {
	case at.Arrived:
		return client.Errorf(client.Timeout, "%s has not reached %s after %s", t.ShortURL(at.URL, ""), waitUntil, waited).
			WithReason("loading_stalled").WithHint("the page may be usable: try `bsk observe`")
	case watch.Read(&t.mu, func() bool { return t.stuck }):
		return client.Errorf(client.Timeout, "the page in tab %d does not answer, so it cannot be left", t.ID).
			WithReason("page_unresponsive").WithHint(hintStuck)
	default:
		return client.Errorf(client.Timeout, "the server has not answered after %s", waited).
			WithReason("loading_stalled").WithHint("wait longer with `bsk wait-for-navigation`, or navigate elsewhere")
	}
}

// WaitForNavigation waits for the navigation that the last action set off, or else for the next.
func (t *Tab) WaitForNavigation(ctx context.Context, p client.LoadParams) (client.Navigation, error) {
	err := t.attach(ctx)
	if err == nil {
		err = t.AwaitLoad(ctx, p.WaitUntil)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	result := client.Navigation{TabID: t.ID, Reached: p.WaitUntil, FinalURL: t.load.url, ErrorText: t.load.failure}
	if err != nil && TimedOut(ctx) {
		result.Reached = "timeout"
		return result, nil
	}
	t.commitsSeen = t.load.commits
	return result, err
}
