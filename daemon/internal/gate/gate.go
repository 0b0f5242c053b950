// Package gate decides on all input. It asks the policy and, where that says so, the person; puts the
// input on record in the audit trail and the journal; and returns the permit without which no tab sends it.
package gate

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/journal"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/redact"
	"bsk/daemon/internal/screen"
	"bsk/daemon/internal/vault"
	"bsk/extension/protocol"
	"bsk/internal/printable"
	"bsk/sidecar"
)

// Services are what the gates of all commands share.
type Services struct {
	Policy  *policy.Store
	Grants  *consent.Store
	Trail   *audit.Trail
	Journal *journal.Journal
	Vault   *vault.Vault
	Log     *slog.Logger
}

// Redactor masks the built-in kinds of secret, and the policy's patterns.
func (s *Services) Redactor() redact.Redactor {
	return redact.New(s.Policy.Current().RedactPatterns()...)
}

// Person is the one whose browser it is.
type Person interface {
	// Ask returns the id of their choice. Anything else is an error, whose reason is user_denied,
	// confirmation_timeout, confirmation_ui_unavailable or too_many_questions.
	//
	// With late, a question that the command gave up on can be answered for half an hour, while the session
	// lasts. late then gets the choice, or "" for a refusal, once. It runs on its own goroutine, so it must not use the Gate.
	Ask(ctx context.Context, question protocol.Question, late func(choice string)) (choice string, err error)
	// Await runs a wait that they may have a part in, such as unlocking a keychain, outside the command's time limit.
	Await(wait func(tell func(progress string)))
	// Picture returns a PNG that shows them an element.
	Picture(ctx context.Context, element protocol.Element) ([]byte, error)
}

// Session is what the gate needs of a command's session.
type Session struct {
	Info      client.SessionInfo
	Trail     *audit.SessionTrail
	Approvals *Approvals
	Secrets   *SecretUse
	Screen    *screen.Screen
}

// Gate is the gate for one command. It is not safe for concurrent use.
type Gate struct {
	*Services
	Command string
	Caller  sidecar.Caller
	Session Session
	Tab     client.TabID
	Person  Person
	Browser Browser
	// Key is the command's idempotency key, and Fingerprint stands for the arguments that it came with.
	Key, Fingerprint string
	// Parent is the gate of the command that this one is a step of.
	Parent *Gate

	// permits are those of the command and its steps.
	permits []*Permit
	// settled is the journal's word on the effect, where it knows more than the permits.
	settled   client.EffectState
	operation operation
	decision  decision
	// confinement is what the browser said when it confined the tab.
	confinement *protocol.Confinement
	// acted says that an action is on the audit trail, and awaits its result.
	acted bool
}

// Permit decides on an intent and records it.
func (g *Gate) Permit(ctx context.Context, in intent.Intent) (*Permit, error) {
	if in.Kind.ReachesDocument() && in.Document.Token == "" || in.Destination == "" && len(in.URLs) == 0 {
		return nil, fmt.Errorf("internal error: the intent to %s names no document or no address", in.Kind)
	}
	if err := g.refuseIfUncertain(in); err != nil {
		return nil, err
	}
	if err := g.keepApart(in); err != nil {
		return nil, err
	}
	if err := g.authorize(ctx, in); err != nil {
		return nil, err
	}
	secret, err := g.release(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := g.auditInput(in); err != nil {
		return nil, err
	}
	if err := g.expectRequests(ctx, in); err != nil {
		return nil, err
	}
	operation, err := g.begin(g.Redactor().Text(describe(in)), g.Browser.Expect)
	if err != nil {
		return nil, err
	}
	permit := &Permit{intent: in, operation: operation, approved: g.decision.approved, secret: secret}
	for gate := g; gate != nil; gate = gate.Parent {
		gate.permits = append(gate.permits, permit)
	}
	return permit, nil
}

// Activity is a few words on what the command did, for the person.
func (g *Gate) Activity() string {
	if len(g.permits) == 0 {
		return g.Command
	}
	return describe(g.permits[len(g.permits)-1].intent)
}

func describe(in intent.Intent) string {
	return strings.TrimSpace(in.Kind.String() + " " + elementName(in.Element.Role, printable.Clip(in.Element.Name, 100)))
}

// elementName leaves out the element's value and its row.
func elementName(role, name string) string {
	if name == "" {
		return role
	}
	return role + " " + printable.Quote(name)
}
