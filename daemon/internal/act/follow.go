package act

import (
	"context"

	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// follow opens a link in a new tab, as the browser would have, but without taking the keyboard.
func (actor *Actor) follow(ctx context.Context, to protocol.Link) error {
	var downloaded bool
	var loadErr error
	id, err := actor.window.OpenBeside(ctx, func(beside *tab.Tab) error {
		beside.SetRedactor(actor.tab.Redactor())
		permit, err := actor.gate.Permit(ctx, intent.Intent{Kind: intent.OpenLink, Destination: to.URL})
		if err != nil {
			return err
		}
		actor.tab.Downloads.OnLinkOpened(actor.tab.Cause(), beside.ID)
		loadErr = beside.OpenLink(ctx, permit, to)
		// As in the browser, a link that turns out to be a file leaves no tab behind.
		if downloaded = beside.Downloading(); downloaded {
			_ = beside.Close(ctx)
		}
		return loadErr
	})
	if downloaded {
		return loadErr
	}
	if id != 0 {
		actor.tab.OnOpened(id, to.URL)
	}
	return err
}
