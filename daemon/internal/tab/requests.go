package tab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"

	"bsk/client"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// readWait is how long an action waits for a request that reads.
	//
	//bsk:limit wait
	readWait = time.Second
	// writeWait is how long an action waits for a request that writes.
	//
	//bsk:limit wait
	writeWait = 3 * time.Second
	// beaconWait is enough to hear that the browser has blocked one, and replyWait is for a reply by WebSocket.
	beaconWait = 50 * time.Millisecond
	replyWait  = 300 * time.Millisecond
	// jitter is how far from its time a periodic request may be seen to begin.
	jitter = 50 * time.Millisecond
	// These bound the tables against a page that floods them. An address is shown far shorter than it is kept.
	maxOpenRequests = 2000
	maxPolls        = 200
	maxKeptURL      = 4 * maxLogText
)

type request struct {
	id          network.RequestID
	method, url string
	kind        network.ResourceType
	began       time.Time
	answered    bool
	// failure is its line, if the page's own site has answered with an error.
	failure string
	// awaitsMessage keeps a write that was refused open, until the browser has told what the server said.
	awaitsMessage bool
	// periodic says that it came at the same interval as the last such request.
	periodic bool
}

// The kinds of request that are not the page's own, or that it does not wait for.
const (
	beacon  network.ResourceType = "Ping"
	workers network.ResourceType = "Worker"
)

// requests are those of a tab that have not finished.
type requests struct {
	open map[network.RequestID]*request
	// activity counts the things after which the page is likely to change.
	activity int
	// polls are addresses whose requests outlasted an action before.
	polls map[string]bool
	// starts holds when the last two requests began, for each that may be told of.
	starts map[string][2]time.Time
	// messageAt is when a message was last sent by WebSocket.
	messageAt time.Time
}

func (r *requests) clear() { *r = requests{activity: r.activity} }

// keepsTime notes a start, and reports whether it came at the same interval as the last.
func (r *requests) keepsTime(key string, now time.Time) bool {
	if r.starts == nil || len(r.starts) >= maxPolls {
		r.starts = map[string][2]time.Time{}
	}
	last := r.starts[key]
	r.starts[key] = [2]time.Time{last[1], now}
	period := last[1].Sub(last[0])
	if last[0].IsZero() || period < jitter { // a burst has no interval, and the next request may be an action's own
		return false
	}
	return (now.Sub(last[1]) - period).Abs() <= min(max(period/10, jitter), period/2)
}

func (r *request) changesState() bool {
	return !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, r.method) && r.kind != beacon && r.kind != "CSPViolationReport"
}

// feedsPage reports whether the page is likely to be waiting for the response.
func (r *request) feedsPage() bool {
	return slices.Contains([]network.ResourceType{"XHR", "Fetch", "Script", "Stylesheet", "Document", workers}, r.kind)
}

// address leaves out the query, which is long and may hold a token.
func (r *request) address() string {
	address, _, _ := strings.Cut(r.url, "?")
	return address
}

// holdUntilLocked returns until when an action waits for the request.
func (t *Tab) holdUntilLocked(r *request) time.Time {
	switch {
	case r.kind == beacon:
		return r.began.Add(beaconWait)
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
	t.open(e.RequestID, r)
}

func (t *Tab) open(id network.RequestID, r *request) {
	r.id = id
	if r.method != "GET" {
		r.periodic = t.requests.keepsTime(r.method+r.address(), r.began)
	}
	if t.requests.open == nil {
		t.requests.open = map[network.RequestID]*request{}
	}
	if len(t.requests.open) < maxOpenRequests && !strings.HasPrefix(r.url, "data:") {
		r.url = printable.Clip(r.url, maxKeptURL)
		t.requests.open[id] = r
	}
}

// OnWorkerRequest follows a write by a service worker or a shared worker of the tab's site.
func (t *Tab) OnWorkerRequest(e protocol.WorkerRequest) {
	id, r := network.RequestID("worker "+e.ID), &request{method: e.Method, url: e.URL, kind: workers, began: time.Now()}
	t.mu.Change(func() {
		if e.Status != 0 {
			t.onResponse(&network.EventResponseReceived{RequestID: id, Response: &network.Response{Status: int64(e.Status)}})
		}
		if e.Status != 0 || e.Error != "" {
			t.onRequestOver(id, e.Error)
			return
		}
		for _, own := range t.requests.open {
			if own.method == r.method && own.url == r.url && own.kind != workers {
				return // the worker only passes it on
			}
		}
		t.open(id, r)
	})
}

func (t *Tab) onMessageSent() {
	t.requests.messageAt = time.Now()
	t.unreported.addDated(dated{
		Effect: client.Effect{Kind: client.EffectMessage, Text: "sent a message by WebSocket"},
		began:  t.requests.messageAt, periodic: t.requests.keepsTime("WebSocket", t.requests.messageAt),
	})
	t.requests.activity++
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
		r.awaitsMessage = e.Response.Status >= 400 && r.changesState() && (r.kind == "XHR" || r.kind == "Fetch")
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
	if r == nil || r.awaitsMessage {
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
			t.tell(r, 0, "", "was sent, but the page left before the answer")
		}
	}
	t.requests.clear()
	t.unreported.background, t.unreported.regular = nil, nil
}

// tell notes a request for the agent. Without a status, outcome says what became of it.
func (t *Tab) tell(r *request, status int, failure, outcome string) {
	e := dated{request: r.id, began: r.began, periodic: r.periodic, ownOnly: r.method == "GET"}
	e.Effect = client.Effect{Kind: client.EffectRequest, Method: r.method, URL: r.address(), Status: status, Error: failure}
	e.Text = fmt.Sprintf("%s %s %s", r.method, t.ShortURL(r.address(), t.load.url), cmp.Or(outcome, fmt.Sprint(status)))
	switch r.kind {
	case beacon:
		e.Kind, e.Text = client.EffectBeacon, "beacon: "+e.Text
	case workers:
		e.Text += " (by the site's service worker or shared worker)"
	default:
	}
	r.answered = true
	if !t.unreported.wasStopped(e.Effect) {
		t.unreported.addDated(e)
	}
}

// OnStopped tells the agent of a request that bsk kept from leaving, in place of the browser's word that it failed.
func (t *Tab) OnStopped(method, url, text string, routine bool) {
	e := dated{began: time.Now(), routine: routine}
	e.Effect = client.Effect{Kind: client.EffectStopped, Method: method, URL: (&request{url: url}).address(), Text: text}
	t.mu.Change(func() {
		t.unreported.noteStopped(e)
		t.requests.activity++
	})
}

// noteAnswer logs a response or a failure.
func (t *Tab) noteAnswer(r *request, response *network.Response, failure string) {
	told := r.answered
	r.answered = true
	entry := client.NetworkEntry{
		Kind: "failure", Method: r.method, URL: r.url, ResourceType: string(r.kind), ErrorText: failure, Timestamp: time.Now().UnixMilli(),
	}
	outcome := "failed: " + failure
	if response != nil {
		entry.Kind, entry.Status, entry.StatusText, entry.MIMEType = "response", int(response.Status), response.StatusText, response.MimeType
		outcome = ""
	}
	entry.URL, entry.Truncated = clipText(t.Mask(entry.URL), maxLogText, false)
	t.network.add(func(sequence int) client.NetworkEntry { entry.Sequence = sequence; return entry })
	// A page cancels reads that it no longer needs, and the person's blocker stops its trackers.
	broke := entry.Status >= 400 || failure != "" && failure != "net::ERR_ABORTED" && failure != BlockedByRules
	if !told && (r.changesState() || r.kind == beacon || broke && r.method == "GET" && (r.kind == "XHR" || r.kind == "Fetch")) {
		t.tell(r, entry.Status, failure, outcome)
	}
}
