package act

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

const (
	// patience is how long an action waits for its target to become usable.
	//
	//bsk:limit wait
	patience = 2 * time.Second
	// staleAfter is how long a check stays good while the gate decides.
	staleAfter = 500 * time.Millisecond
	// releaseLimit bounds letting go of what a cancelled action holds down.
	releaseLimit = 500 * time.Millisecond
)

// action is the input of one intent: checked until it can be sent, sent once, and then accounted for.
type action struct {
	*Actor
	intent intent.Intent
	permit *gate.Permit
	// began is when the permit was given. From then on, what happens is put down to the action.
	began time.Time

	target read.Target
	// handle and element are what the target turned out to be.
	handle  tab.Handle
	element protocol.Element
	// before is the page as it was, or nil if that is not known.
	before *outline.Page
	// underWay is set once input has gone out, after which a check must not capture the page as it was before.
	underWay bool
	// readsAnew is set once a name has not led to one control, which is then sought on a whole new capture.
	readsAnew bool
	// receipt is what it caused, once it has concluded.
	receipt *receipt
	// witnesses are the frames that watch for the input, the target's first.
	witnesses []tab.Frame
	// batched are calls that wait to share the first round trip of a check.
	batched []*tab.Call
}

func (actor *Actor) newAction(kind intent.Kind) *action {
	return &action{Actor: actor, intent: intent.Intent{Kind: kind}}
}

// check says whether an action can go ahead on an element, and prepares it. It changes nothing
// that a site would keep, since it may run many times.
type check func(ctx context.Context, at read.Spot) (protocol.Element, *tab.Document, error)

// ready repeats check until it passes, then gets the permit.
func (a *action) ready(ctx context.Context, text client.Target, check check) (err error) {
	if a.target, err = read.ParseTarget(text); err != nil {
		return err
	}
	if err := a.persist(ctx, a.target, check); err != nil {
		return err
	}
	asked := time.Now()
	a.intent.Element = a.element
	a.noteSubject()
	if err := a.getPermit(ctx, a.handle.Doc); err != nil || time.Since(asked) < staleAfter {
		return err
	}
	// A person was asked. What they allowed is this very element, wherever it is by now.
	if err := a.persist(ctx, read.Target{Ref: a.element.Node, Text: a.target.Text}, check); err != nil {
		return err
	}
	if submission(a.element) != submission(a.intent.Element) {
		return changedWhileAsking("the form")
	}
	a.began = time.Now()
	return nil
}

// submission is where an element's form goes, and what its button says.
func submission(element protocol.Element) (parts [2]string) {
	if control := element.Control; control != nil && control.Form != nil {
		parts = [2]string{control.Form.Action, control.Form.SubmitLabel}
	}
	return parts
}

func targetChanged(format string, args ...any) error {
	return client.Errorf(client.PermissionDenied, format, args...).WithReason("target_changed").WithHint("run `bsk observe`, then try again")
}

func changedWhileAsking(what string) error {
	return targetChanged("%s changed while the action waited for approval", what)
}

// getPermit takes the intent through the gate. doc is the document that it is for, if any.
func (a *action) getPermit(ctx context.Context, doc *tab.Document) (err error) {
	a.reader.AwaitRest(ctx)
	in, page, frames := a.intent, a.tab.URL(), slices.Clone(a.intent.URLs)
	if doc != nil {
		in.Document, in.Source = protocol.DocumentRef{FrameID: doc.Frame.ID, Token: doc.Token}, doc.Source()
		if doc.Frame.ID != "" || !gate.IsOnSite(page) { // a blank page may be a site's too
			frames = append(frames, doc.Source())
		}
	}
	in.URLs = slices.Compact(append([]string{page}, slices.DeleteFunc(frames, func(url string) bool { return !gate.IsOnSite(url) })...))
	if a.permit, err = a.gate.Permit(ctx, in); err != nil {
		return err
	}
	if err := a.verify(ctx); err != nil { // last, since the gate may have waited for a person
		return err
	}
	a.began = a.tab.BeginAction()
	return nil
}

func (a *action) persist(ctx context.Context, target read.Target, check check) error {
	passing := []string{read.ReasonNoMatch, "element_not_visible", "element_covered", "element_disabled", "element_moving"}
	a.reader.AwaitRest(ctx) // the page is then known, and only its changes are read
	var obstacle error
	for deadline := time.Now().Add(patience); ; {
		err := a.tab.OnSteadyPage(ctx, func() error { return a.attempt(ctx, target, a.expecting(check)) })
		if err != nil && obstacle != nil && tab.TimedOut(ctx) {
			err = obstacle // says more than that time is up
		}
		unfound := slices.Contains([]string{read.ReasonNoMatch, read.ReasonAmbiguous, read.ReasonRefNotFound}, tab.ReasonOf(err))
		if unfound && target.Role != "" && !target.NeedsSources() && !a.readsAnew {
			a.readsAnew = true
			continue
		}
		_, early := errors.AsType[tooEarly](err)
		mayPass := early || slices.Contains(passing, tab.ReasonOf(err)) && !read.HasSuggestion(err)
		if !mayPass || time.Now().After(deadline) || watch.Sleep(ctx, tab.RetryInterval) != nil {
			return a.reader.Explain(ctx, target, err)
		}
		obstacle = err
	}
}

// attempt runs check, and at the same time captures the page to compare with afterwards.
func (a *action) attempt(ctx context.Context, target read.Target, check check) error {
	options := read.Options{MaxElements: read.ReceiptElements, Sources: target.NeedsSources(), Changes: !a.readsAnew}
	before := a.reader.NewCapture(tab.Frame{}, options)
	see := sync.OnceValues(func() (outline.Page, error) { return a.reader.Complete(ctx, before) })
	if target.Role != "" { // the page must be searched first
		go func() { _, _ = see() }()
	} else if !a.underWay {
		a.batched = []*tab.Call{before.Call}
	}
	defer func() {
		if a.underWay {
			return
		}
		a.before, a.batched = nil, nil
		if page, err := see(); err == nil {
			a.before = &page
		}
	}()

	check = a.checkAhead(ctx, target, check)
	at, err := a.reader.Resolve(ctx, target, see)
	if err != nil {
		return err
	}
	a.witnesses = []tab.Frame{at.Frame}
	element, doc, err := check(ctx, at)
	if o, ok := errors.AsType[*tab.Obstacle](err); ok && o.Reason == tab.ReasonDocumentGone && at.Node != 0 {
		o.Reason, o.Message = read.ReasonRefNotFound, "belongs to a page that has gone"
	}
	if err != nil {
		return err
	}
	a.handle, a.element = tab.Handle{Doc: doc, Node: element.Node}, element
	a.element.Item = doc.Published(element.Item)
	return nil
}

// runCheck is [tab.Run] for the first call of a check, which takes the batched calls along.
func runCheck[A, R any](ctx context.Context, a *action, frame tab.Frame, f protocol.Function[A, R], args A) (R, *tab.Document, error) {
	return tab.Run(ctx, a.tab, frame, f, args, a.takeBatched()...)
}

func (a *action) takeBatched() []*tab.Call {
	batched := a.batched
	a.batched = nil
	return batched
}

// input sends events. They are never sent twice.
func (a *action) input(ctx context.Context, events ...protocol.Command) error {
	return a.explainInput(ctx, a.tab.Send(ctx, a.permit, events...))
}

// release sends the end of a gesture. A page that the gesture has led away from needs none.
func (a *action) release(ctx context.Context, events ...protocol.Command) error {
	err := a.tab.Send(ctx, a.permit, events...)
	if reason := client.ReasonOf(err); reason == tab.ReasonDocumentGone || reason == tab.ReasonClosed {
		return nil
	}
	return a.explainInput(ctx, err)
}

// letGo releases what a cancelled action still holds down.
func (a *action) letGo(ctx context.Context, events ...protocol.Command) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseLimit)
	defer cancel()
	_ = a.tab.Send(ctx, a.permit, events...)
}

// change runs a page function that changes the page.
func change[A, R any](ctx context.Context, a *action, function protocol.Input[A, R], args A, result *R) error {
	return a.explainInput(ctx, tab.Change(ctx, a.tab, a.permit, function, args, 0, result))
}

// explainInput also remembers an action that opened a dialog, so that the answer can finish its receipt.
func (a *action) explainInput(ctx context.Context, err error) error {
	switch client.ReasonOf(err) {
	case tab.ReasonDialog:
		a.memory.interrupted = a
	case tab.ReasonDocumentGone:
		return targetChanged("the page changed at the last moment, so the input was not sent")
	}
	return a.reader.Explain(ctx, a.target, err)
}

func (a *action) used() client.Used { return a.reader.Used(a.target, a.element.Item) }

// ref names the very element that the action used.
func (a *action) ref() client.Target { return read.RefTarget(a.element.Item) }
