package client

import "context"

// Hold keeps agents out of browsers until the person resumes them.
type Hold struct {
	// How is "stop", "takeover", "debugger" or "pause".
	How string `json:"how"`
	// Principal is whose agents are held. Empty means all.
	Principal string `json:"principal,omitempty"`
	// Browser is where the person placed it. It is empty after `bsk pause`.
	Browser BrowserID `json:"browser,omitempty"`
	// OnlyThere marks one that counts only in its browser, which is remote, and can be lifted only there.
	OnlyThere bool  `json:"only_there,omitempty"`
	SinceMS   int64 `json:"since_ms"`
}

// HoldParams are the parameters of [Client.Pause] and [Client.Resume].
type HoldParams struct {
	Principal string `json:"principal,omitempty" max:"80" help:"only this principal's agents: host, sandbox or sidecar:NAME"`
}

// Holds are those that are in force.
type Holds struct {
	Holds []Hold `json:"holds"`
}

// Pause ends the agents' running commands, and refuses more until they are resumed. Only the host may.
func (c *Client) Pause(ctx context.Context, p HoldParams) (Holds, error) {
	return run[Holds](ctx, c.With(Options{}), Call{Command: "pause", Params: p})
}

// Resume lifts holds. Only the host may.
func (c *Client) Resume(ctx context.Context, p HoldParams) (Holds, error) {
	return run[Holds](ctx, c.With(Options{}), Call{Command: "resume", Params: p})
}
