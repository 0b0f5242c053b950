package pipeline

import (
	"context"
	"fmt"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

// browser is how a call's gate reaches the browser.
type browser struct{ call *Call }

func (b browser) SendRules(ctx context.Context) error { return b.call.Session.SendRules(ctx) }

func (b browser) Confine(ctx context.Context, leaving bool) (protocol.Confinement, error) {
	tab := b.call.Tab
	done, err := link.Ask(ctx, b.call.Session.Channel, protocol.TabConfine, protocol.Confine{TabID: int(tab.ID), Leaving: leaving})
	if done.Closed > 0 {
		text := fmt.Sprintf("stopped: the page's WebSockets (%d), since you may only read it; it may no longer update", done.Closed)
		tab.AddEffect(time.Now(), client.Effect{Kind: client.EffectStopped, Text: text})
	}
	return done, err
}

func (b browser) Expect(operation string) {
	if s := b.call.Session; s != nil {
		link.Tell(s.Channel, protocol.OperationExpect, protocol.OperationRef{Operation: operation})
	}
}

func (b browser) Submission(ctx context.Context, element protocol.Element) (protocol.Outgoing, error) {
	return b.call.Tab.Reader.Submission(ctx, element)
}
