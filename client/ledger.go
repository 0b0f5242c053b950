package client

import "context"

// OperationState is how much the journal knows of an action.
type OperationState string

// The states of an operation.
const (
	OperationDispatched OperationState = "DISPATCHED" // it is running
	OperationSettled    OperationState = "SETTLED"    // it ended with a known effect
	OperationUnknown    OperationState = "UNKNOWN"    // it ended without one
	OperationReconciled OperationState = "RECONCILED" // settled later, from the browser's record or by the agent
)

// Operation is a command that sent input.
type Operation struct {
	OperationID    string         `json:"operation_id"`
	TabID          TabID          `json:"tab_id"`
	Command        string         `json:"command"`
	Action         string         `json:"action,omitempty"`
	IdempotencyKey string         `json:"idempotency_key,omitempty"`
	StartedAtMS    int64          `json:"started_at_ms"`
	State          OperationState `json:"state"`
	EffectState    EffectState    `json:"effect_state"`
	Evidence       string         `json:"evidence"`
	// Blocking says that input on its tab is refused until the agent observes it, or resolves this.
	Blocking bool `json:"blocking"`
}

// Ledger lists operations, oldest first.
type Ledger struct {
	Operations []Operation `json:"operations"`
}

// LedgerParams are the parameters of [Session.Ledger].
type LedgerParams struct {
	Limit int `json:"limit,omitempty" min:"1" max:"1000" default:"10" help:"how many of the latest to show, besides any that block input"`
}

// Ledger returns the session's latest actions, and what is known of their effects.
func (s Session) Ledger(ctx context.Context, p LedgerParams) (Ledger, error) {
	return run[Ledger](ctx, s, Call{Command: "ledger status", Params: p})
}

// ResolveParams are the parameters of [Session.ResolveLedger].
type ResolveParams struct {
	TabID       TabID       `json:"tab_id,omitempty" min:"1" help:"only this tab's operations"`
	OperationID string      `json:"operation_id,omitempty" help:"only this operation"`
	As          EffectState `json:"as,omitempty" enum:"none,committed" help:"what you found that it did; after none, its idempotency key runs again"`
}

// ResolveLedger allows input again after actions whose effect is unknown, and returns those.
func (s Session) ResolveLedger(ctx context.Context, p ResolveParams) (Ledger, error) {
	return run[Ledger](ctx, s, Call{Command: "ledger resolve", Params: p})
}
