package act

import (
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// follow opens a link in a new tab, as the browser would have, but without taking the keyboard.
// then, if given, gets the tab while it is still claimed.
func (actor *Actor) follow(ctx context.Context, to protocol.Link, then func(*tab.Tab) error) error {
	var downloaded bool
	var loadErr error
	id, err := actor.window.OpenBeside(ctx, func(beside *tab.Tab) error {
		beside.SetRedactor(actor.tab.Redactor())
		permit, err := actor.gate.Permit(ctx, intent.Intent{Kind: intent.OpenLink, Destination: to.URL})
		if err != nil {
			return err
		}
		if loadErr = beside.OpenLink(ctx, permit, to); loadErr == nil && then != nil {
			loadErr = then(beside)
		}
		// As in the browser, a link that turns out to be a file leaves no tab behind.
		if downloaded = beside.Downloading(); downloaded {
			var report client.Report
			beside.Drain(time.Time{}, &report)
			for _, effect := range report.Effects {
				actor.tab.AddEffect(time.Now(), effect)
			}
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
