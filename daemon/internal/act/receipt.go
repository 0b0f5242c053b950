package act

import (
	"context"
	"fmt"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// maxRounds bounds how often an action waits for requests and looks again.
	maxRounds = 4
	// clickPatience is how long a page may take to begin to react.
	clickPatience = 150 * time.Millisecond

	addedLines   = 8
	removedLines = 3
	alertLines   = 4
)

// ending says how to conclude an action.
type ending struct {
	// patience is how long to wait for a first change.
	patience time.Duration
	// unwitnessed is set for input that raises no event to confirm it by.
	unwitnessed bool
	// also are calls to make once the page has settled.
	also []*tab.Call
	// inLinkTab gets the tab that a link to a new one was opened in.
	inLinkTab func(*tab.Tab) error
}

// receipt gathers what an action caused.
type receipt struct {
	seen  protocol.Witnessed
	doc   *tab.Document // of the witness
	after *outline.Page
	notes []client.Effect
}

// conclude confirms that the input arrived, waits for what it set off, and says what that was.
func (a *action) conclude(ctx context.Context, end ending) ([]client.Effect, error) {
	var r receipt
	activity := a.tab.Activity()
	if err := a.settle(ctx, &r, end, true); err != nil {
		return nil, a.explainInput(ctx, err)
	}
	if err := a.confirm(&r, end); err != nil {
		return nil, err
	}
	if r.seen.Link != nil {
		if err := a.follow(ctx, *r.seen.Link, end.inLinkTab); err != nil {
			return nil, err
		}
	}
	for round := 1; ; round++ {
		a.tab.AwaitQuiet(ctx, a.began)
		now := a.tab.Activity()
		if now == activity && r.after != nil || round == maxRounds || a.tab.Navigating() {
			break
		}
		activity = now
		// The input is known to have landed, so from here on only a dialog is worth an error.
		if err := a.settle(ctx, &r, ending{}, false); client.ReasonOf(err) == tab.ReasonDialog {
			return nil, a.explainInput(ctx, err)
		} else if err != nil {
			r.note(client.EffectLoading, "the page could not be read afterwards: %v", err)
			break
		}
	}
	return a.effects(&r), nil
}

// settle waits for the DOM to come to rest and captures it. A page that has left is no error.
func (a *action) settle(ctx context.Context, r *receipt, end ending, witnessed bool) error {
	frames := []tab.Frame{{}}
	if witnessed && len(a.witnesses) > 0 {
		frames = a.witnesses
	}
	seen := make([]protocol.Witnessed, len(frames))
	var calls []*tab.Call
	for i, frame := range frames {
		calls = append(calls, tab.NewCall(frame, protocol.Settle, protocol.SettleArgs{PatienceMS: int(end.patience.Milliseconds())}, &seen[i]))
		end.patience = 0
	}
	c := read.NewCapture(tab.Frame{}, read.Options{MaxElements: read.ReceiptElements})
	r.after = nil
	err := a.tab.RunAll(ctx, slices.Concat(calls, end.also, []*tab.Call{c.Call})...)
	if reason := client.ReasonOf(err); reason == tab.ReasonLoading || reason == tab.ReasonClosed {
		return nil
	} else if err != nil {
		return err
	}
	if witnessed {
		r.seen, r.doc = seen[0], calls[0].Doc
		if slices.ContainsFunc(seen, func(w protocol.Witnessed) bool { return w.Delivery == protocol.Blocked }) {
			r.seen.Delivery = protocol.Blocked
		}
	}
	if page, err := a.reader.Complete(ctx, c); err == nil {
		r.after = &page
	}
	return nil
}

// confirm fails unless the input was seen to arrive, or its document has gone in answer to it.
func (a *action) confirm(r *receipt, end ending) error {
	switch {
	case r.seen.Delivery == protocol.Blocked:
		a.permit.Stopped()
		return targetChanged("%s moved, changed or was covered at the last moment, so the input was stopped", a.target.Text)
	case r.seen.Delivery == protocol.Unclicked:
		r.note(client.EffectNote, "the press reached the target, but it moved or went before the release: no click event")
	case r.seen.Delivery == protocol.Unseen && !end.unwitnessed && r.doc == a.handle.Doc:
		a.permit.Doubt()
		return client.Errorf(client.CDPFailed, "the input was sent, but was not seen to reach the page").
			WithReason("input_outcome_unknown").WithHint("run `bsk observe` before you repeat it")
	}
	return nil
}

func (r *receipt) note(kind client.EffectKind, format string, args ...any) {
	r.notes = append(r.notes, client.Effect{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// effects writes the receipt: events first, then what changed on the page, then what is unfinished.
func (a *action) effects(r *receipt) []client.Effect {
	a.noteLateAlerts(r.after)
	for _, invalid := range r.seen.Invalid {
		field := outline.BriefItem(r.doc.Published(invalid.Item), a.tab.MaskLong)
		r.note(client.EffectInvalid, "invalid: %s: %s", field, printable.Quote(printable.Clip(invalid.Message, 200)))
	}
	if len(r.seen.Invalid) == 0 { // the fields' lines would only repeat it
		a.noteChanges(r)
	}

	r.notes = append(r.notes, a.tab.Unfinished(a.began)...)
	effects := a.tab.TakeEffects(a.began)
	for i, effect := range slices.Backward(effects) {
		if effect.Kind == client.EffectNavigation && r.after != nil && r.after.Title != "" {
			effects[i].Text += " " + printable.Quote(printable.Clip(r.after.Title, 60))
			break
		}
	}
	if effects = append(effects, r.notes...); len(effects) > 0 {
		return effects
	}
	if r.seen.Scrolled {
		return []client.Effect{{Kind: client.EffectNote, Text: "scrolled"}}
	}
	return []client.Effect{{Kind: client.EffectNoChange, Text: "no change yet"}}
}

// noteChanges lists the first lines that differ from before the action.
func (a *action) noteChanges(r *receipt) {
	before, after := a.before, r.after
	if after == nil {
		return
	}
	if before != nil && before.Modal == nil {
		a.memory.underModal = before
	}
	if before == nil || before.Cut || after.Cut {
		if r.seen.Mutated {
			r.note(client.EffectNote, "the page changed; see `bsk observe`")
		}
		return
	}
	sameDocument := before.Document == after.Document
	switch under := a.memory.underModal; {
	case before.Modal == nil && after.Modal != nil:
		r.note(client.EffectNote, "a dialog now covers the page")
	case before.Modal != nil && after.Modal == nil:
		if sameDocument {
			r.note(client.EffectNote, "the dialog has closed")
		}
		if under == nil || under.Document != before.Document {
			return
		}
		before = under
	}
	change := outline.Compare(*before, *after)
	if !sameDocument || before.Modal == nil && after.Modal != nil {
		change.Removed = nil // that is all of it, as the agent expects
	}
	left, added := 0, change.Added
	if !sameDocument || after.Modal != nil {
		added = outline.Salient(added, addedLines)
		left = len(change.Added) - len(added)
	}
	list := func(kind client.EffectKind, mark string, lines []protocol.Line, limit int) {
		for _, line := range lines[:min(len(lines), limit)] {
			r.note(kind, "%s %s", mark, outline.Brief(line, a.tab.MaskLong))
		}
		left += max(len(lines)-limit, 0)
	}
	list(client.EffectAlert, "alert:", change.Alerts, alertLines)
	list(client.EffectAdded, "+", added, addedLines)
	list(client.EffectRemoved, "-", change.Removed, removedLines)
	if len(change.Moved) > 0 {
		r.note(client.EffectNote, "%d lines changed places", len(change.Moved))
	}
	if left > 0 {
		r.note(client.EffectMore, "… %d more lines changed", left)
	}
}
