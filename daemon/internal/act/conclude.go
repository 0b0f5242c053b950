package act

import (
	"context"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

const (
	// maxRounds bounds how often an action waits for requests and timers, and looks again.
	maxRounds = 6
	// clickPatience is how long a page may take to begin to react.
	clickPatience = 150 * time.Millisecond
	// lastPatience is added before a receipt says that nothing has changed. What a page waits for cannot
	// always be seen: a worker, a loop of frames, a posted task.
	lastPatience = 400 * time.Millisecond
)

// ending says how to conclude an action.
type ending struct {
	// patience is how long to wait for a first change, and wait how long in any case.
	patience, wait time.Duration
	// unwitnessed is set for input that raises no event to confirm it by.
	unwitnessed bool
	// anew reads the whole page, and not only where it is known to have changed.
	anew bool
	// also are calls to make each time that the page has settled, so that their last answer is the end state.
	also []*tab.Call
	// await, if set, waits for more than the action would, each time before it looks at the page again.
	await func()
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
		if err := a.follow(ctx, *r.seen.Link); err != nil {
			return nil, err
		}
	}
	patient := end.patience > 0 || end.wait > 0
	for round := 1; ; round++ {
		if a.tab.AwaitQuiet(ctx, a.began); end.await != nil {
			end.await()
		}
		if err := context.Cause(ctx); client.ReasonOf(err) == link.ReasonLost {
			return nil, err
		}
		now, again := a.tab.Activity(), ending{also: end.also}
		if round == maxRounds || a.tab.Navigating() {
			break
		} else if now == activity && r.after != nil && !r.timersDue {
			if !patient || !a.hasNothingToTell(&r) {
				break
			}
			patient, again.patience, again.anew = false, lastPatience, true
		}
		activity = now
		// The input is known to have landed, so a page that cannot be read is no error, unless its end state is to be checked.
		err := a.settle(ctx, &r, again, false)
		if reason := client.ReasonOf(err); reason == tab.ReasonDialog || reason == link.ReasonLost || err != nil && len(end.also) > 0 {
			return nil, a.explainInput(ctx, err)
		} else if err != nil {
			r.note(client.EffectLoading, "the page could not be read afterwards: %v", err)
			break
		}
	}
	a.awaitFiles(ctx, &r)
	effects := a.effects(&r)
	a.receipt = &r
	a.noteProspect(&r, effects)
	return effects, nil
}

// settle waits for the DOM to come to rest and captures it. A page that has left is no error.
func (a *action) settle(ctx context.Context, r *receipt, end ending, first bool) error {
	frames := a.witnesses
	if len(frames) == 0 {
		frames = []tab.Frame{{}}
	}
	seen := make([]protocol.Witnessed, len(frames))
	args := protocol.SettleArgs{PatienceMS: int(end.patience.Milliseconds()), WaitMS: int(end.wait.Milliseconds()), Again: !first}
	var calls []*tab.Call
	for i, frame := range frames {
		calls = append(calls, tab.NewCall(frame, protocol.Settle, args, &seen[i]))
		args.PatienceMS, args.WaitMS = 0, 0
	}
	c := a.reader.NewCapture(tab.Frame{}, read.Options{MaxElements: read.ReceiptElements, Changes: !end.anew})
	if r.after != nil {
		r.passed = append(r.passed, r.after)
	}
	r.after, r.timersDue = nil, false
	err := a.tab.RunAll(ctx, slices.Concat(calls, end.also, []*tab.Call{c.Call})...)
	if reason := client.ReasonOf(err); reason == tab.ReasonLoading || reason == tab.ReasonClosed {
		return nil
	} else if err != nil {
		return err
	}
	r.timersDue = slices.ContainsFunc(seen, func(w protocol.Witnessed) bool { return w.TimersDue })
	if first || calls[0].Doc == r.doc {
		r.seen, r.doc = seen[0], calls[0].Doc
		if slices.ContainsFunc(seen, func(w protocol.Witnessed) bool { return w.Delivery == protocol.Blocked }) {
			r.seen.Delivery = protocol.Blocked
		}
	} else {
		r.seen = protocol.Witnessed{Mutated: true} // the rest was true of a document that has gone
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
