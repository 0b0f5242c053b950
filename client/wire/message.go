package wire

import "encoding/json"

// Version is the release of bsk that this code belongs to.
const Version = "0.1.0"

// The range of protocols that this release speaks. OldestProtocol never rises: clients baked into
// images must keep working.
const (
	Protocol       = 1
	OldestProtocol = 1
)

// Hello opens a connection in both directions.
type Hello struct {
	Version        string `json:"version"`
	Protocol       int    `json:"protocol"`
	OldestProtocol int    `json:"oldest_protocol"`
	// Proof is the token with which a client on the control socket shows that it is the host.
	Proof string `json:"proof,omitempty"`
}

// OurHello describes this release.
func OurHello() Hello {
	return Hello{Version: Version, Protocol: Protocol, OldestProtocol: OldestProtocol}
}

// Compatible reports whether the other end shares a protocol with this release.
func (h Hello) Compatible() bool {
	return h.Protocol >= OldestProtocol && h.OldestProtocol <= Protocol
}

// Request asks for one command. What applies to many commands stands here, so that the daemon
// can authorize and queue a request without knowing its parameters.
type Request struct {
	Command        string          `json:"command"`
	Session        string          `json:"session,omitempty"`
	Scope          string          `json:"scope,omitempty"`
	Harness        string          `json:"harness,omitempty"`
	TabID          int             `json:"tab_id,omitempty"`
	TimeoutMS      int64           `json:"timeout_ms,omitempty"`
	Observe        bool            `json:"observe,omitempty"`
	IdempotencyKey string          `json:"idempotency_key,omitempty"`
	Params         json.RawMessage `json:"params,omitempty"`
}

// Reply ends a command with either a result or an error.
type Reply struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
}

// Progress tells a waiting client what the daemon is waiting for.
type Progress struct {
	Message string `json:"message"`
}
