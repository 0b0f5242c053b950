package tab

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

// use sends a piece of input under its permit, as something that a download may follow from.
func (t *Tab) use(permit *gate.Permit, send func() protocol.Dispatch) {
	cause := t.beginCause(permit)
	permit.Use(send)
	if cause != nil {
		t.Downloads.Sent(cause, permit.Effect() != client.EffectNone)
	}
}

// send sends one piece of input, never twice, and tells its permit how far it got.
func send[A, R any](ctx context.Context, t *Tab, permit *gate.Permit, op protocol.TabOp[A, R], args A) (result R, err error) {
	t.use(permit, func() protocol.Dispatch {
		result, err = ask(ctx, t, op, args)
		dispatch := link.DispatchOf(err)
		switch client.ReasonOf(err) {
		case ReasonDialog, ReasonClosed, ReasonLoading: // the page has answered in its own way
			if dispatch == protocol.Sent {
				return protocol.Acknowledged
			}
		}
		return dispatch
	})
	return result, err
}

// commands puts input under its permit. The extension sends it only to the permit's document.
func (t *Tab) commands(permit *gate.Permit, commands ...protocol.Command) protocol.Commands {
	request := protocol.Commands{TabID: int(t.ID), Commands: commands, Operation: permit.Operation()}
	if in := permit.Intent(); in.Kind.ReachesDocument() {
		request.Document = &in.Document
	}
	return request
}

// Send sends key, pointer and drag events.
func (t *Tab) Send(ctx context.Context, permit *gate.Permit, events ...protocol.Command) error {
	for _, event := range events {
		if !strings.HasPrefix(event.Method, "Input.") || !permit.Intent().Kind.ReachesDocument() {
			return wrongPermit(permit, event.Method)
		}
	}
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	_, err := send(ctx, t, permit, protocol.CDP, t.commands(permit, events...))
	if client.ReasonOf(err) == ReasonClosed && link.DispatchOf(err) != protocol.NotSent {
		return nil // the page closed itself in answer, which the receipt will say
	}
	return err
}

func wrongPermit(permit *gate.Permit, what string) error {
	return fmt.Errorf("internal error: a permit to %s does not allow %s", permit.Intent().Kind, what)
}

// Change runs a page function that changes the page, in the permit's document. If the page leaves in
// answer, the result stays as it was. backendNode, unless zero, is an element to pass along.
func Change[A, R any](
	ctx context.Context, t *Tab, permit *gate.Permit, function protocol.Input[A, R], args A, backendNode int, result *R,
) error {
	document := permit.Intent().Document
	call := &Call{frame: Frame{ID: document.FrameID}, function: function.Name, args: args, backendNode: backendNode, result: result}
	var dispatch protocol.Dispatch
	var err error
	t.use(permit, func() protocol.Dispatch {
		err = t.run(ctx, protocol.PageCalls{Operation: permit.Operation(), Document: &document}, call)
		switch dispatch = link.DispatchOf(err); {
		case err == nil && ReasonOf(call.Err()) == ReasonDocumentGone:
		case err == nil && call.obstacle != nil: // the function has done nothing
			dispatch, err = protocol.NotSent, call.Err()
		case dispatch == protocol.Sent && client.ReasonOf(err) == ReasonLoading:
			dispatch, err = protocol.Acknowledged, nil
		case dispatch == protocol.Sent && client.ReasonOf(err) == ReasonDialog:
			dispatch = protocol.Acknowledged
		}
		return dispatch
	})
	return err
}

// Evaluate runs the permit's script, in the page's own world of the permit's document.
func (t *Tab) Evaluate(ctx context.Context, permit *gate.Permit, awaitPromise, byValue bool) (none client.EvaluateResult, _ error) {
	in := permit.Intent()
	if in.Kind != intent.Evaluate {
		return none, wrongPermit(permit, "a script")
	}
	running, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	encoded, err := send(running, t, permit, protocol.Evaluate, protocol.Script{
		TabID: int(t.ID), Operation: permit.Operation(), Document: in.Document,
		Expression: in.Script, AwaitPromise: awaitPromise, ReturnByValue: byValue,
	})
	var answer runtime.EvaluateResult
	switch {
	case err == nil:
		err = json.Unmarshal(encoded, &answer)
		return t.scriptResult(answer), err
	case TimedOut(ctx):
		t.mu.Change(func() { t.stuck = true })
		return none, client.AsError(err).WithHint("the script may still be running; if the page no longer answers, close its tab")
	case strings.Contains(err.Error(), "returned by value") || strings.Contains(err.Error(), "reference chain is too long"):
		permit.Landed()
		return none, client.Errorf(client.CDPFailed, "the script ran, but its value cannot be written as JSON").
			WithHint("return plain data, or add --return-by-value false")
	default:
		return none, err
	}
}

// AnswerDialog answers a dialog as the permit says, and waits for it to close.
func (t *Tab) AnswerDialog(ctx context.Context, permit *gate.Permit, open *client.Dialog, text string) error {
	kind := permit.Intent().Kind
	if kind != intent.AcceptDialog && kind != intent.DismissDialog {
		return wrongPermit(permit, "an answer to a dialog")
	}
	answer := cdppage.HandleJavaScriptDialogParams{Accept: kind == intent.AcceptDialog, PromptText: text}
	if _, err := send(ctx, t, permit, protocol.CDP, t.commands(permit, command(cdppage.HandleJavaScriptDialog, answer))); err != nil {
		return err
	}
	return t.awaitAnswered(ctx, open)
}

// Navigation says how to begin a navigation, beyond what its permit says.
type Navigation struct {
	IgnoreCache bool
	// Entry is the history's entry that going back or forward leads to.
	Entry int64
}

// Navigate begins the permit's navigation.
func (t *Tab) Navigate(ctx context.Context, permit *gate.Permit, how Navigation) (none cdppage.NavigateResult, _ error) {
	var start protocol.Command
	switch in := permit.Intent(); in.Kind {
	case intent.Navigate:
		start = command(cdppage.Navigate, cdppage.NavigateParams{URL: in.Destination})
	case intent.Reload:
		start = protocol.Command{Method: cdppage.CommandReload, Params: map[string]bool{"ignoreCache": how.IgnoreCache}}
	case intent.Back, intent.Forward:
		start = command(cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: how.Entry})
	default:
		return none, wrongPermit(permit, "a navigation")
	}
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	return first[cdppage.NavigateResult](send(ctx, t, permit, protocol.CDP, t.commands(permit, start)))
}

// OpenLink loads, in a blank tab, a link that the page script held back. It waits a while for the page or the download.
func (t *Tab) OpenLink(ctx context.Context, permit *gate.Permit, to protocol.Link) error {
	if in := permit.Intent(); in.Kind != intent.OpenLink || in.Destination != to.URL {
		return wrongPermit(permit, "that link")
	}
	if err := t.attach(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commitWait)
	defer cancel()
	request := protocol.LinkToOpen{TabID: int(t.ID), Operation: permit.Operation(), Link: to}
	if _, err := send(ctx, t, permit, protocol.OpenLink, request); err != nil && ctx.Err() == nil {
		return err
	}
	permit.Landed() // the browser answers only when the server has
	t.await(ctx, commitWait, func() bool { return t.load.commits > 0 && t.load.url != "about:blank" || t.awaited.download })
	return nil
}

// InterceptDrags keeps a native drag from the desktop, so that it can be played on as drag events. That is no input.
func (t *Tab) InterceptDrags(ctx context.Context, enabled bool) error {
	_, err := t.askPage(ctx, protocol.Command{Method: input.CommandSetInterceptDrags, Params: map[string]bool{"enabled": enabled}})
	return err
}

// Fetch sends the permit's GET from a document. A request that has left counts as landed, whatever became of it.
func (t *Tab) Fetch(ctx context.Context, permit *gate.Permit, from protocol.DocumentRef, binary bool) (none protocol.FetchAnswer, _ error) {
	in := permit.Intent()
	if in.Kind != intent.Fetch {
		return none, wrongPermit(permit, "a request")
	}
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	request := protocol.FetchRequest{TabID: int(t.ID), Operation: permit.Operation(), Document: from, URL: in.Destination, Binary: binary}
	answer, err := send(ctx, t, permit, protocol.Fetch, request)
	if link.DispatchOf(err) != protocol.NotSent {
		permit.Landed()
	}
	return answer, err
}
