package client

import "context"

// HeartbeatParams are the parameters of [Session.Heartbeat].
type HeartbeatParams struct {
	Wait bool `json:"wait,omitempty" help:"if the person holds you, wait until they resume"`
}

// Lease is the result of [Session.Heartbeat].
type Lease struct {
	// SessionID is empty for a caller that was held, and has no session.
	SessionID SessionID `json:"session_id"`
	// TTLMS is how long the session lasts without a command. Zero is for ever.
	TTLMS Millis `json:"ttl_ms"`
	// Held is how the person holds the caller, if they do. See [Hold].
	Held string `json:"held,omitempty"`
}

// Heartbeat renews the session's lease, as any command does.
func (s Session) Heartbeat(ctx context.Context, p HeartbeatParams) (Lease, error) {
	return run[Lease](ctx, s, Call{Command: "session heartbeat", Params: p})
}
