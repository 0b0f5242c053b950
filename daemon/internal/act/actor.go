// Package act operates a tab. An action finds its target, gets a permit from the gate, sends its input
// once, checks how the page ended, and writes the receipt.
package act

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/internal/command"
)

// Commands are those that an Actor does all of. Each file binds its own.
var Commands = command.Handlers[*Actor]{}

// Gate issues the permits of one command.
type Gate interface {
	Permit(ctx context.Context, in intent.Intent) (*gate.Permit, error)
	Spend(permit *gate.Permit)
	FindSecret(name string) (intent.Secret, error)
	AdmitDownload(ctx context.Context, urls ...string) error
	Hides(url string) bool
	Effect() client.EffectState
}

// Window is what an actor needs of its session.
type Window interface {
	// OpenBeside makes a tab for a link that wanted a new one, and lets load start it.
	OpenBeside(ctx context.Context, load func(*tab.Tab) error) (client.TabID, error)
	// System names the browser's operating system.
	System(ctx context.Context) (string, error)
}

// Actor acts on one tab.
type Actor struct {
	tab    *tab.Tab
	reader *read.Reader
	window Window
	memory *memory
	gate   Gate
	// expected must hold for the command's first input to be sent.
	expected []client.Expectation
	subject  *Subject
}

// memory is what one action leaves for the next.
type memory struct {
	// underModal is the page as it was last seen without an overlay.
	underModal *outline.Page
	left       lastLook
	// interrupted is the action that a dialog has cut short.
	interrupted *action
}

// New returns the actor of a tab. It can act once it has a gate.
func New(t *tab.Tab, reader *read.Reader, window Window) *Actor {
	return &Actor{tab: t, reader: reader, window: window, memory: new(memory)}
}

// With returns the actor for one command, whose turn it must be.
func (actor Actor) With(g Gate, expected []client.Expectation) *Actor {
	actor.gate, actor.expected, actor.subject = g, expected, new(Subject)
	return &actor
}
