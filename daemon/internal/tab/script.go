package tab

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

const (
	// RetryInterval is how long a check waits before it looks again.
	RetryInterval = 50 * time.Millisecond
	// The browser does not let an extension stop a page's script.
	hintStuck = "try again with a longer --timeout; if it is stuck for good, run `bsk tab close`, then `bsk tab create --url`"
	// unresponsiveAfter is how long a page must have been silent for a timeout to blame it.
	unresponsiveAfter = 500 * time.Millisecond
)

// Frame is the main frame, if zero, or the one inside an iframe element.
type Frame struct {
	ID    string
	Owner *Handle
}

// Call is one call of the page script, and then its answer.
type Call struct {
	frame    Frame
	function string
	args     any
	// backendNode is an element to pass along.
	backendNode int
	result      any

	// Doc is the document that answered, or nil if there was none.
	Doc      *Document
	obstacle *protocol.Obstacle
}

// NewCall prepares a call, whose value will go into result.
func NewCall[A, R any](frame Frame, function protocol.Function[A, R], args A, result *R) *Call {
	return &Call{frame: frame, function: function.Name, args: args, result: result}
}

// Obstacle is a page function's refusal, as an error. Package read turns it into words for the agent.
type Obstacle struct {
	protocol.Obstacle
	Doc *Document
}

func (o *Obstacle) Error() string { return o.Message }

// Err returns the obstacle that the call met, if any.
func (c *Call) Err() error {
	if c.obstacle == nil {
		return nil
	}
	return &Obstacle{*c.obstacle, c.Doc}
}

// ReasonOf returns the reason of an obstacle or of an error.
func ReasonOf(err error) string {
	if o, ok := errors.AsType[*Obstacle](err); ok {
		return o.Reason
	}
	return client.ReasonOf(err)
}

// RunAll makes calls in order, in one round trip. While a navigation is under way the browser
// holds calls back, so then it fails at once, with [ReasonLoading].
func (t *Tab) RunAll(ctx context.Context, calls ...*Call) error {
	return t.run(ctx, protocol.PageCalls{}, calls...)
}

func (t *Tab) run(ctx context.Context, request protocol.PageCalls, calls ...*Call) error {
	if err := t.attach(ctx); err != nil {
		return link.Unsent(err)
	}
	request.TabID = int(t.ID)
	for _, call := range calls {
		request.Calls = append(request.Calls,
			protocol.PageCall{FrameID: call.frame.ID, Function: call.function, Args: call.args, BackendNodeID: call.backendNode})
	}
	interruptible, cancel := t.unless(ctx, t.unreadableLocked)
	defer cancel()
	sent, loader := time.Now(), watch.Read(&t.mu, func() cdp.LoaderID { return t.load.loader })
	results, err := ask(interruptible, t, protocol.Page, request)
	if err != nil {
		return t.blameSilence(ctx, err, sent)
	}
	if len(results) != len(calls) {
		return client.Errorf(client.ProtocolError, "the extension answered %d of %d calls", len(results), len(calls))
	}
	for i, call := range calls {
		result := results[i]
		t.rememberLate(result.Late)
		call.Doc, call.obstacle = t.Refs.admit(t.ID, call.frame, result), result.Obstacle
		t.mu.Lock()
		if call.frame.ID == "" && t.load.loader == loader {
			t.load.document = call.Doc
		}
		t.mu.Unlock()
		if result.Obstacle != nil || len(result.Value) == 0 {
			t.maskAnswer(result.Obstacle, result.Cuts)
			continue
		}
		reflect.ValueOf(call.result).Elem().SetZero() // of an earlier answer to the same call
		if err := link.Decode(result.Value, call.result); err != nil {
			return client.Errorf(client.ProtocolError, "the page script's answer to %s is not valid: %v", call.function, err)
		}
		t.maskAnswer(call.result, result.Cuts)
	}
	return nil
}

func (t *Tab) unreadableLocked() error {
	if blocked := t.blockedLocked(); blocked != nil || t.load.pendingURL == "" {
		return blocked
	}
	return client.Errorf(client.Timeout, "the tab is still loading %s", t.ShortURL(t.load.pendingURL, "")).
		WithReason(ReasonLoading).WithHint("wait with `bsk wait-for-navigation`")
}

// MainDocument returns the document that the tab shows, once a navigation that is under way has
// arrived. Unless fresh is set, it asks the page only if that has not answered before.
func (t *Tab) MainDocument(ctx context.Context, fresh bool) (doc *Document, err error) {
	if err := t.attach(ctx); err != nil {
		return nil, err
	}
	t.await(ctx, commitWait, func() bool { return t.load.pendingURL == "" })
	t.mu.Lock()
	doc, err = t.load.document, t.unreadableLocked()
	t.mu.Unlock()
	if err == nil && (doc == nil || fresh) {
		_, doc, err = Run(ctx, t, Frame{}, protocol.Probe, protocol.Locator{})
	}
	return doc, err
}

// blameSilence names the page as the cause of a timeout during which it said nothing.
func (t *Tab) blameSilence(ctx context.Context, err error, sent time.Time) error {
	if failure := client.AsError(err); ctx.Err() == nil || failure.Code != client.Timeout || time.Since(sent) < unresponsiveAfter {
		return err
	}
	t.mu.Change(func() { t.stuck = true })
	return client.Errorf(client.Timeout, "the page in tab %d did not answer for %s", t.ID, time.Since(sent).Round(100*time.Millisecond)).
		WithReason("page_unresponsive").WithHint(hintStuck)
}

// Run makes one call of the page script, and any others in the same round trip.
func Run[A, R any](
	ctx context.Context, t *Tab, frame Frame, function protocol.Function[A, R], args A, others ...*Call,
) (R, *Document, error) {
	var result R
	call := NewCall(frame, function, args, &result)
	if err := t.RunAll(ctx, append([]*Call{call}, others...)...); err != nil {
		return result, nil, err
	}
	return result, call.Doc, call.Err()
}

// FrameIn returns the frame inside an iframe element.
func (t *Tab) FrameIn(ctx context.Context, owner Handle) (Frame, error) {
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	request := protocol.FrameOwner{TabID: int(t.ID), FrameID: owner.Doc.Frame.ID, Locator: owner.Locator()}
	id, err := link.Ask(ctx, t.browser, protocol.PageFrame, request)
	if err == nil && id == "" {
		err = errors.New("the frame is empty")
	}
	return Frame{ID: id, Owner: &owner}, err
}

// StillWatches returns the watches of the frames that have not stirred since they were captured. If that cannot be told, there are none.
func (t *Tab) StillWatches(ctx context.Context) []int {
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	watches, _ := link.Ask(ctx, t.browser, protocol.PageStill, t.ref())
	return watches
}

// OnSteadyPage runs read, again if the page changes under it, and first waits a while for a page
// that is on its way.
func (t *Tab) OnSteadyPage(ctx context.Context, read func() error) error {
	for attempt := 0; ; attempt++ {
		t.await(ctx, commitWait, func() bool { return t.load.pendingURL == "" })
		t.await(ctx, parseWait, func() bool { return !t.load.parsing() })
		waited := t.Navigating()
		err := read()
		if reason := ReasonOf(err); attempt == 5 || reason != ReasonDocumentGone && (reason != ReasonLoading || waited) {
			return err
		}
		if err := watch.Sleep(ctx, time.Duration(attempt)*RetryInterval); err != nil {
			return err
		}
	}
}
