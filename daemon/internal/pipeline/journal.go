package pipeline

import (
	"context"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/journal"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/session"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

const (
	// settleLimit fits in the time that a cancelled client waits for its reply.
	settleLimit    = 2 * time.Second
	reconcileLimit = 10 * time.Second
)

// journal notes how a call's input ended, and that the agent has seen a tab.
func (p *Pipeline) journal(ctx context.Context, call *Call, next Handler) (result any, err error) {
	if call.Session == nil {
		return next(ctx, call)
	}
	if call.Parent == nil {
		p.Reconcile(ctx, call.Session)
	}
	returned := false
	defer func() {
		if id := call.Gate.Operation(); !returned && id != "" { // a panic
			p.conclude(id, client.EffectUnknown, "the daemon failed while it ran", true)
		}
	}()
	result, err = next(ctx, call)
	returned = true
	if call.Gate.Operation() != "" {
		err = p.settle(ctx, call, err)
	}
	if err == nil && call.Tab != nil {
		p.noteObserved(call)
	}
	return result, err
}

// settle records how a call ended. Where the browser has not answered, it asks the extension's record.
func (p *Pipeline) settle(ctx context.Context, call *Call, err error) error {
	id, effect := call.Gate.Operation(), call.Gate.Effect()
	if err == nil {
		switch {
		case effect == client.EffectUnknown:
			p.conclude(id, effect, "a step's effect is unknown", false)
		case effect == client.EffectNone && call.Spec.Batch:
			p.conclude(id, effect, "it stopped before any input landed", false)
		default:
			p.conclude(id, client.EffectCommitted, "the command succeeded", false)
		}
		return nil
	}
	// Not the message, which may quote what a field holds.
	failure, open := describe(err), call.Gate.AwaitsBrowser()
	entry := p.conclude(id, effect, strings.TrimSpace("it failed: "+string(failure.Code)+" "+failure.Reason()), open)
	if open {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleLimit)
		defer cancel()
		entry = p.reconcileOne(ctx, call.Session, entry)
		call.Gate.Settle(entry.Effect)
	}
	if entry.Effect == client.EffectCommitted {
		p.Journal.Update(id, func(e *journal.Entry) { e.Unseen = false }) // the error tells the agent
	}
	if err := p.Journal.Flush(); err != nil {
		p.Log.Error("write the journal", "error", err)
	}
	if _, taken := failure.Data["operation_id"]; !taken && entry.Effect == client.EffectUnknown {
		failure.With("operation_id", id)
	}
	return failure
}

func (p *Pipeline) conclude(id string, effect client.EffectState, evidence string, open bool) journal.Entry {
	return p.Journal.Update(id, func(e *journal.Entry) {
		e.State, e.Effect, e.Evidence, e.Open, e.Unseen = client.OperationSettled, effect, evidence, open, false
		if effect == client.EffectUnknown {
			e.State, e.Unseen = client.OperationUnknown, true
		}
	})
}

// Reconcile settles a session's unknown effects from the extension's record, as far as that can.
func (p *Pipeline) Reconcile(ctx context.Context, s *session.Session) {
	ours := gate.EntriesOf(s.Info)
	for _, entry := range p.Journal.Where(func(e *journal.Entry) bool { return e.Open && ours(e) }) {
		ctx, cancel := context.WithTimeout(ctx, reconcileLimit)
		p.reconcileOne(ctx, s, entry)
		cancel()
	}
}

func (p *Pipeline) reconcileOne(ctx context.Context, s *session.Session, entry journal.Entry) journal.Entry {
	dispatch, err := link.Ask(ctx, s.Channel, protocol.OperationSettle, protocol.OperationRef{Operation: entry.ID})
	if err != nil {
		return entry
	}
	return p.Journal.Update(entry.ID, func(e *journal.Entry) {
		if !e.Open {
			return
		}
		e.Open = false
		switch spec := command.Lookup(e.Command); {
		case dispatch == protocol.NotSent:
			e.State, e.Effect, e.Unseen = client.OperationReconciled, client.EffectNone, false
			e.Evidence += "; the browser never sent the input"
		case dispatch == protocol.Acknowledged && spec != nil && spec.SingleInput:
			e.State, e.Effect = client.OperationReconciled, client.EffectCommitted
			e.Evidence += "; the page acknowledged the input"
		case dispatch == protocol.Forgotten:
			e.Evidence += "; the browser no longer has a record of it"
		default:
			e.Evidence += "; the browser sent input, and cannot say whether all of it landed"
		}
	})
}

// noteObserved tells the gate and the extension if the call has shown the agent the page.
func (p *Pipeline) noteObserved(call *Call) {
	if _, at := call.Tab.Reader.Observed(); at.Before(call.Started) {
		return
	}
	call.Gate.NoteObserved()
	seen := protocol.Observed{TabID: int(call.Tab.ID), AgoMS: time.Since(call.Started).Milliseconds()}
	// It leaves before the agent hears, and so arrives before the next command.
	link.Tell(call.Session.Channel, protocol.TabObserved, seen) // if lost, the agent is asked to observe again
}
