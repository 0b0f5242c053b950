package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"bsk/client"
	"bsk/daemon/internal/journal"
	"bsk/daemon/internal/watch"
)

const (
	maxKey = 800
	// maxRecordedResult is the most bytes of a reply that an idempotency key keeps.
	//
	//bsk:limit kept
	maxRecordedResult = 256 << 10
)

// keysInUse makes a repeat wait for the command that it repeats.
type keysInUse struct {
	mu   watch.Mutex
	keys map[[2]string]bool
}

func (k *keysInUse) take(ctx context.Context, principal, key string) (release func(), _ error) {
	id := [2]string{principal, key}
	err := k.mu.Until(ctx, func() bool {
		if k.keys == nil {
			k.keys = map[[2]string]bool{}
		}
		free := !k.keys[id]
		k.keys[id] = true
		return free
	})
	return func() { k.mu.Change(func() { delete(k.keys, id) }) }, err
}

// recall answers a repeated command from the journal, and records the reply to a first one.
func (p *Pipeline) recall(ctx context.Context, call *Call, next Handler) (any, error) {
	key, principal := call.Request.IdempotencyKey, string(call.Caller.Principal)
	if key == "" {
		return next(ctx, call)
	}
	if !call.Spec.Mutates && !call.Spec.Batch || len(key) > maxKey {
		const rule = "an idempotency key has at most 200 characters, and is for commands that change something"
		return nil, client.Errorf(client.InvalidParams, rule)
	}
	// Until the journal says otherwise, an earlier use of the key may have done anything.
	call.Gate.Settle(client.EffectUnknown)
	release, err := p.keys.take(ctx, principal, key)
	if err != nil {
		return nil, err
	}
	defer release()
	params, _ := json.Marshal(call.Params)
	arguments := fmt.Appendf(nil, "%q %q %d %s", key, call.Spec.Name, call.Request.TabID, params)
	call.Gate.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(arguments))
	earlier, err := p.earlierUse(ctx, call)
	switch {
	case err != nil:
		return nil, err
	case earlier != nil && earlier.Fingerprint != call.Gate.Fingerprint:
		call.Gate.Settle("")
		return nil, client.Errorf(client.InvalidParams, "the key %q was used for another command, or other arguments (%s)", key, earlier.Action).
			WithReason("idempotency_key_reused").
			WithHint("use a new key for each thing that you mean to do once")
	case earlier != nil && earlier.Effect != client.EffectNone:
		return p.replay(call, earlier)
	}
	call.Gate.Settle("")
	result, err := next(ctx, call)
	p.keepReply(call, result, err)
	return result, err
}

func (p *Pipeline) earlierUse(ctx context.Context, call *Call) (*journal.Entry, error) {
	earlier, err := p.Journal.ByKey(string(call.Caller.Principal), call.Request.IdempotencyKey)
	if err != nil || earlier == nil || !earlier.Open {
		return earlier, err
	}
	if s, err := p.Sessions.Find(call.Caller.Principal, earlier.Session, ""); err == nil && s.CatchUp(ctx) == nil {
		p.Reconcile(ctx, s)
	}
	return p.Journal.ByKey(earlier.Principal, earlier.Key)
}

func (p *Pipeline) keepReply(call *Call, result any, err error) {
	if call.Gate.Operation() == "" && err == nil && !call.Spec.Batch { // it needed no input, as a blank tab does not
		if id, err := call.Gate.Begin(call.Spec.Name); err == nil {
			p.conclude(id, client.EffectCommitted, "the command succeeded", false)
		}
	}
	if call.Gate.Operation() == "" {
		return
	}
	encoded, _ := json.Marshal(result)
	fits := len(encoded) <= maxRecordedResult && p.Journal.HasRoomForResults()
	p.Journal.Update(call.Gate.Operation(), func(e *journal.Entry) {
		switch {
		case err != nil && e.State == client.OperationSettled:
			e.Failure = call.Explain(err)
		case err == nil && fits && !call.Spec.SendsFile:
			e.Result = encoded
		}
	})
	if err := p.Journal.Flush(); err != nil {
		p.Log.Error("write the journal", "error", err)
	}
}

func (p *Pipeline) replay(call *Call, earlier *journal.Entry) (any, error) {
	call.Gate.Settle(earlier.Effect)
	when := earlier.At.Format(time.DateTime)
	if earlier.Effect == client.EffectUnknown {
		return nil, client.Errorf(client.ProtocolError, "nothing was sent: this command ran at %s, and its effect is unknown (%s)", when, earlier.Evidence).
			WithReason("input_outcome_unknown").
			With("operation_id", earlier.ID).
			WithHint("find out with `bsk observe`; if it did nothing, run `bsk ledger resolve --operation-id %s --as none` and repeat it", earlier.ID)
	}
	if earlier.Unseen {
		p.Journal.Update(earlier.ID, func(e *journal.Entry) { e.Unseen = false })
	}
	call.Progress("nothing was sent: this is the recorded outcome of " + when)
	switch result := call.Spec.NewResult(); {
	case earlier.Failure != nil:
		return nil, earlier.Failure
	case earlier.Result != nil:
		return result, json.Unmarshal(earlier.Result, result)
	case call.Spec.WithoutReceipt != nil:
		note := client.Effect{Kind: client.EffectNote, Text: "it landed earlier and its receipt was lost; see `bsk observe`"}
		used := client.Used{TabID: earlier.Tab, UsedSelector: earlier.Action}
		return call.Spec.WithoutReceipt(used, client.Report{Effects: []client.Effect{note}}), nil
	default:
		return nil, client.Errorf(client.ProtocolError, "nothing was sent: this command took effect at %s, but its result was not kept", when).
			WithReason("result_not_recorded").With("operation_id", earlier.ID).
			WithHint("do not repeat it; see `bsk observe`")
	}
}
