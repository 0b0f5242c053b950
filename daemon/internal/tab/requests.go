package tab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"

	"bsk/client"
	"bsk/internal/printable"
)

const (
	// readWait and writeWait are how long one request holds up the action that caused it.
	readWait  = time.Second
	writeWait = 3 * time.Second
	// These bound the tables against a page that floods them. An address is shown far shorter than it is kept.
	maxOpenRequests = 2000
	maxPolls        = 200
	maxKeptURL      = 4 * maxLogText
)

type request struct {
	method, url string
	kind        network.ResourceType
	began       time.Time
	answered    bool
}

// requests are those of a tab that have not finished.
type requests struct {
	open map[network.RequestID]*request
	// activity counts the things after which the page is likely to change.
	activity int
	// polls are addresses whose requests outlasted an action before.
	polls map[string]bool
}

func (r *requests) clear() { r.open, r.polls = nil, nil }

func (r *request) changesState() bool {
	return !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, r.method) && r.kind != "Ping" && r.kind != "CSPViolationReport"
}

// feedsPage reports whether the page is likely to be waiting for the response.
func (r *request) feedsPage() bool {
	return slices.Contains([]network.ResourceType{"XHR", "Fetch", "Script", "Stylesheet", "Document"}, r.kind)
}

// address leaves out the query, which is long and may hold a token.
func (r *request) address() string {
	address, _, _ := strings.Cut(r.url, "?")
	return address
}

// holdUntilLocked returns until when an action waits for the request.
func (t *Tab) holdUntilLocked(r *request) time.Time {
	switch {
	case !r.feedsPage() || t.requests.polls[r.method+r.address()]:
		return r.began
	case r.changesState():
		return r.began.Add(writeWait)
	default:
		return r.began.Add(readWait)
	}
}

func (t *Tab) onRequest(e *network.EventRequestWillBeSent) {
	if e.Request == nil {
		return
	}
	r := &request{method: e.Request.Method, url: e.Request.URL, kind: e.Type, began: time.Now()}
	if e.Type == "Script" && e.LoaderID == "" {
		r.kind = "Other" // a worker's script, whose end only the worker hears of
	}
	if redirected := t.requests.open[e.RequestID]; redirected != nil && e.RedirectResponse != nil {
		t.noteAnswer(redirected, e.RedirectResponse, "")
		r.began = redirected.began
	}
	if e.Type == "Document" && e.FrameID == t.frameID {
		t.load.pending, t.load.pendingURL, t.load.pendingSince = e.RequestID, r.url, r.began
		t.load.requested, t.load.pendingStatus, t.load.pendingFailure = time.Time{}, 0, ""
	}
	if t.requests.open == nil {
		t.requests.open = map[network.RequestID]*request{}
	}
	if len(t.requests.open) < maxOpenRequests && !strings.HasPrefix(r.url, "data:") {
		r.url = printable.Clip(r.url, maxKeptURL)
		t.requests.open[e.RequestID] = r
	}
}

func (t *Tab) onResponse(e *network.EventResponseReceived) {
	if e.Response == nil {
		return
	}
	if e.RequestID == t.load.pending {
		t.load.pendingStatus = int(e.Response.Status)
	}
	if r := t.requests.open[e.RequestID]; r != nil {
		t.noteAnswer(r, e.Response, "")
		// A frame's document finishes in another process, and a body that nobody reads never does.
		if r.kind == "Document" || e.Response.Status == 204 {
			t.onRequestOver(e.RequestID, "")
		}
	}
}

func (t *Tab) onRequestOver(id network.RequestID, failure string) {
	if id == t.load.pending && failure != "" {
		t.load.pendingFailure = failure
		if failure == "net::ERR_ABORTED" { // a download, or no content; any other failure commits an error page
			t.load.pending, t.load.pendingURL = "", ""
		}
	}
	r := t.requests.open[id]
	if r == nil {
		return
	}
	delete(t.requests.open, id)
	if !r.answered && failure != "" {
		t.noteAnswer(r, nil, failure)
	}
	if r.feedsPage() {
		t.requests.activity++
	}
}

// leaveDocument ends the requests of a document that has been replaced.
func (t *Tab) leaveDocument(navigation network.RequestID) {
	for id, r := range t.requests.open {
		if id != navigation && !r.answered && r.changesState() {
			t.unreported.add(r.began, t.requestEffect(r, 0, "was sent, but the page left before the answer"))
		}
	}
	t.requests.clear()
}

func (t *Tab) requestEffect(r *request, status int, outcome string) client.Effect {
	return client.Effect{
		Kind: client.EffectRequest, Method: r.method, URL: r.address(), Status: status,
		Text: fmt.Sprintf("%s %s %s", r.method, t.ShortURL(r.address(), t.load.url), cmp.Or(outcome, fmt.Sprint(status))),
	}
}

// noteAnswer logs a response or a failure.
func (t *Tab) noteAnswer(r *request, response *network.Response, failure string) {
	r.answered = true
	entry := client.NetworkEntry{
		Kind: "failure", Method: r.method, URL: r.url, ResourceType: string(r.kind), ErrorText: failure, Timestamp: time.Now().UnixMilli(),
	}
	outcome := "failed: " + failure
	if response != nil {
		entry.Kind, entry.Status, entry.StatusText, entry.MIMEType = "response", int(response.Status), response.StatusText, response.MimeType
		outcome = ""
	}
	entry.URL, entry.Truncated = clipText(t.Redactor().Text(entry.URL), maxLogText, false)
	t.network.add(func(sequence int) client.NetworkEntry { entry.Sequence = sequence; return entry })
	if r.changesState() {
		t.unreported.add(r.began, t.requestEffect(r, entry.Status, outcome))
	}
}
