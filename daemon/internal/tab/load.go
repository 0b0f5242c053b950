package tab

import (
	"cmp"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"

	"bsk/client"
)

const (
	// commitWait is how long an action waits for the server of a navigation that it caused.
	//
	//bsk:limit wait
	commitWait = 5 * time.Second
	// parseWait is how long an action waits for the markup of a new page.
	//
	//bsk:limit wait
	parseWait = 3 * time.Second
	// requestedWait is how long a navigation that the page asked for may take to begin.
	requestedWait = 500 * time.Millisecond
)

// stage is how far a document has loaded.
type stage int

const (
	unheard stage = iota // the document was there before we attached
	committed
	parsed
	loaded
	networkIdle
)

func stageOf(waitUntil string) stage {
	return map[string]stage{"commit": committed, "domcontentloaded": parsed, "load": loaded, "networkidle": networkIdle}[waitUntil]
}

// loadState follows the main frame.
type loadState struct {
	url    string
	loader cdp.LoaderID
	stage  stage
	// document is nil until the page script has answered from it.
	document *Document
	commits  int // counts navigations, those within a document too
	// status is the HTTP status of the document, and failure why it is an error page instead.
	status  int
	failure string

	// requested is when the page asked for a navigation that has not begun yet.
	requested time.Time
	// pending is the request of a navigation that has not been committed.
	pending        network.RequestID
	pendingURL     string
	pendingSince   time.Time
	pendingStatus  int
	pendingFailure string
}

func (l *loadState) parsing() bool { return l.stage == committed }

func (l *loadState) reached(wanted stage) bool {
	return l.pendingURL == "" && (l.stage >= wanted || l.stage == unheard)
}

func (t *Tab) onRequestedNavigation(e *cdppage.EventFrameRequestedNavigation) {
	if e.FrameID == t.frameID && e.Disposition == "currentTab" {
		t.load.requested = time.Now()
	}
}

func (t *Tab) onNavigated(e *cdppage.EventFrameNavigated) {
	if e.Frame == nil || e.Frame.ID != t.frameID {
		return
	}
	was := t.load
	t.load = loadState{
		url: cmp.Or(e.Frame.UnreachableURL, e.Frame.URL+e.Frame.URLFragment), loader: e.Frame.LoaderID,
		stage: committed, commits: was.commits + 1, status: was.pendingStatus,
	}
	if e.Frame.UnreachableURL != "" {
		t.load.failure = cmp.Or(was.pendingFailure, "the page could not be loaded")
	}
	if e.Type == "BackForwardCacheRestore" {
		t.load.stage = networkIdle
	}
	t.stuck = false
	if t.broken != nil && t.broken.Reason() == reasonCrashed {
		t.broken = nil
	}
	t.leaveDocument(was.pending)
	t.Downloads.OnNewDocument(t.ID)
	t.noteNavigation(was)
}

func (t *Tab) onNavigatedWithinDocument(e *cdppage.EventNavigatedWithinDocument) {
	if e.FrameID != t.frameID {
		return
	}
	was := t.load
	t.load.url, t.load.requested = e.URL, time.Time{}
	t.load.commits++
	if e.URL != was.url {
		t.noteNavigation(was)
	}
}

func (t *Tab) noteNavigation(was loadState) {
	effect := client.Effect{Kind: client.EffectNavigation, URL: t.load.url, Status: t.load.status}
	effect.Text = "navigated to " + t.ShortURL(t.load.url, was.url)
	if t.load.failure != "" {
		effect.Text += ", which failed: " + t.load.failure
	} else if t.load.status >= 400 {
		effect.Text += fmt.Sprintf(" (HTTP %d)", t.load.status)
	}
	began := time.Now()
	if was.pendingURL != "" {
		began = was.pendingSince
	}
	t.requests.activity++
	t.unreported.add(began, effect)
}

func (t *Tab) onLifecycle(e *cdppage.EventLifecycleEvent) {
	if e.FrameID == t.frameID && e.LoaderID == t.load.loader {
		reached := map[string]stage{"DOMContentLoaded": parsed, "load": loaded, "networkIdle": networkIdle}[e.Name]
		t.load.stage = max(t.load.stage, reached)
	}
}

func (t *Tab) onStoppedLoading(e *cdppage.EventFrameStoppedLoading) {
	if e.FrameID != t.frameID {
		return
	}
	t.load.pending, t.load.pendingURL = "", ""
	if t.load.stage != unheard {
		t.load.stage = max(t.load.stage, loaded) // a load that was stopped has no event of its own
	}
}
