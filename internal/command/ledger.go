package command

import (
	"cmp"
	"time"

	"bsk/client"
)

// SessionHeartbeat renews a lease.
var SessionHeartbeat = define(Spec{
	Name: "session heartbeat", Group: Sessions, Access: Session, Timeout: 5 * time.Minute, Example: "session heartbeat",
	Unqueued: true, WhileHeld: true, AwaitsResume: true,
	Summary: "Renew the session's lease, and say whether the person holds you",
	Detail:  "While you are held, it works without a session too.",
}, func(out *Printer, _ client.HeartbeatParams, r client.Lease) {
	ttl, held := "none", ""
	if r.TTLMS > 0 {
		ttl = FormatDuration(r.TTLMS.Duration())
	}
	if r.Held != "" {
		held = " held=" + r.Held
	}
	out.Line("session=%s ttl=%s%s", cmp.Or(r.SessionID, "none"), ttl, held)
})

// LedgerStatus shows the journal.
var LedgerStatus = define(Spec{
	Name: "ledger status", Group: Sessions, Access: Session, Unqueued: true, WhileHeld: true, Example: "ledger status",
	Summary: "Show the session's latest actions, and what is known of their effects",
}, func(out *Printer, _ client.LedgerParams, r client.Ledger) {
	printLedger(out, r, "(no operations)")
})

// LedgerResolve lifts the refusal that follows an unknown effect.
var LedgerResolve = define(Spec{
	Name: "ledger resolve", Group: Sessions, Access: Session, Example: "ledger resolve",
	Summary: "Allow input again after an action whose effect is unknown",
	Detail:  "Observing the tab does that too. --as needs --operation-id.",
}, func(out *Printer, _ client.ResolveParams, r client.Ledger) {
	printLedger(out, r, "(nothing to resolve)")
})

func printLedger(out *Printer, r client.Ledger, none string) {
	list(out, r.Operations, none, []any{"OPERATION", "TAB", "STATE", "EFFECT", "ACTION", "EVIDENCE"}, func(o client.Operation) []any {
		if o.Blocking {
			o.Evidence += " (blocks input)"
		}
		return []any{o.OperationID, o.TabID, o.State, o.EffectState, o.Action, o.Evidence}
	})
}
