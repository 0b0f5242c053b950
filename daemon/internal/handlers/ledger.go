package handlers

import (
	"cmp"
	"context"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/journal"
	"bsk/daemon/internal/pipeline"
	"bsk/internal/command"
)

func registerLedger(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.LedgerStatus, ledgerStatus)
	pipeline.Handle(p, command.LedgerResolve, resolveLedger)
}

func ledgerStatus(_ context.Context, call *pipeline.Call, params client.LedgerParams) (client.Ledger, error) {
	result := client.Ledger{Operations: []client.Operation{}}
	entries := call.Gate.Journal.Where(gate.EntriesOf(call.Session.Info))
	for i, entry := range entries {
		if entry.Unseen || i >= len(entries)-params.Limit {
			result.Operations = append(result.Operations, operationOf(entry))
		}
	}
	return result, nil
}

func resolveLedger(_ context.Context, call *pipeline.Call, params client.ResolveParams) (client.Ledger, error) {
	result := client.Ledger{Operations: []client.Operation{}}
	if params.As != "" && params.OperationID == "" {
		return result, client.Errorf(client.InvalidParams, "--as needs --operation-id").WithHint("see `bsk ledger status`")
	}
	tab, ours := cmp.Or(params.TabID, client.TabID(call.Request.TabID)), gate.EntriesOf(call.Session.Info)
	chosen := call.Gate.Journal.Where(func(e *journal.Entry) bool {
		// A key outlives its session, so an operation that is named may be an earlier session's.
		named := e.ID == params.OperationID && e.Principal == string(call.Caller.Principal) && e.State != client.OperationDispatched
		return (named || params.OperationID == "" && ours(e) && e.Unseen) && (tab == 0 || e.Tab == tab)
	})
	if len(chosen) == 0 && params.OperationID != "" {
		return result, client.Errorf(client.NotFound, "you have no finished operation %q", params.OperationID).
			WithReason("operation_not_found").WithHint("see `bsk ledger status`")
	}
	for _, entry := range chosen {
		if params.As != "" && entry.Effect != client.EffectUnknown && entry.Effect != params.As {
			return result, client.Errorf(client.InvalidParams, "the effect of %s is known to be %s: %s", entry.ID, entry.Effect, entry.Evidence).
				WithHint("leave out --as; to do it again, use a new key")
		}
		result.Operations = append(result.Operations, operationOf(call.Gate.Journal.Update(entry.ID, func(e *journal.Entry) {
			e.Unseen = false
			if e.Effect == client.EffectUnknown {
				e.State, e.Effect, e.Open = client.OperationReconciled, cmp.Or(params.As, e.Effect), false
				e.Evidence, e.Result, e.Failure = "the agent resolved it", nil, nil
			}
		})))
	}
	return result, call.Gate.Journal.Flush()
}

func operationOf(e journal.Entry) client.Operation {
	return client.Operation{
		OperationID: e.ID, TabID: e.Tab, Command: e.Command, Action: e.Action, IdempotencyKey: e.Key, StartedAtMS: e.At.UnixMilli(),
		State: e.State, EffectState: e.Effect, Evidence: e.Evidence, Blocking: e.Unseen,
	}
}
