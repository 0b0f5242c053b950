// Package read looks at a tab: it observes, finds, extracts and takes pictures. It sends no input.
package read

import (
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/internal/command"
)

// Commands are those that a Reader does all of. Each file binds its own.
var Commands = command.Handlers[*Reader]{}

func init() {
	command.Bind(Commands, command.Console, onTab((*tab.Tab).Console))
	command.Bind(Commands, command.Network, onTab((*tab.Tab).Network))
	command.Bind(Commands, command.WaitForNavigation, onTab((*tab.Tab).WaitForNavigation))
	command.Bind(Commands, command.Emulate, onTab((*tab.Tab).Emulate))
	command.Bind(Commands, command.DialogStatus, func(r *Reader, ctx context.Context, _ client.None) (client.DialogStatus, error) {
		open, err := r.tab.Dialog(ctx)
		return client.DialogStatus{TabID: r.tab.ID, Dialog: open}, err
	})
}

func onTab[P, R any](run func(*tab.Tab, context.Context, P) (R, error)) func(*Reader, context.Context, P) (R, error) {
	return func(r *Reader, ctx context.Context, params P) (R, error) { return run(r.tab, ctx, params) }
}

// Reader reads one tab, for the command whose turn it is, and remembers what the agent was shown.
type Reader struct {
	tab *tab.Tab

	// observed is the last observation, view what it showed, and observedAt when.
	observed   *outline.Page
	view       client.View
	observedAt time.Time
	// rest is set if that has only the opening of its page.
	rest     *rest
	cursor   *cursor
	canvas   *canvasCapture
	pictures []keptPicture
	editions editions

	stillFrames stillFrames
}

// New returns the reader of a tab.
func New(t *tab.Tab) *Reader { return &Reader{tab: t} }

// Observed returns the page that the agent was last shown, or nil, and when that was.
func (r *Reader) Observed() (*outline.Page, time.Time) { return r.observed, r.observedAt }

// Locate resolves a target for a command that only reads. For no target, it returns nil.
func (r *Reader) Locate(ctx context.Context, target Target) (*Spot, error) {
	if target.Text == "" {
		return nil, nil //nolint:nilnil // that is the whole page
	}
	at, err := r.Resolve(ctx, target, func() (outline.Page, error) {
		return r.peek(ctx, Options{MaxElements: MaxElements, Sources: target.NeedsSources()})
	})
	return &at, err
}

// OnTarget runs read on a steady page, with its target resolved.
func (r *Reader) OnTarget(ctx context.Context, text client.Target, read func(root *Spot) error) error {
	target, err := ParseTarget(text)
	if err != nil {
		return err
	}
	return r.Explain(ctx, target, r.tab.OnSteadyPage(ctx, func() error {
		root, err := r.Locate(ctx, target)
		if err != nil {
			return err
		}
		return read(root)
	}))
}
