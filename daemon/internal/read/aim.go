package read

import (
	"context"

	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// Aim brings an element into view, and returns a point of the top viewport at which a pointer
// reaches it. The calls in batched share its first round trip.
func (r *Reader) Aim(ctx context.Context, at Spot, args protocol.AimArgs, batched ...*tab.Call) (protocol.Aimed, *tab.Document, error) {
	args.Locator = at.Locator
	aimed, doc, err := tab.Run(ctx, r.tab, at.Frame, protocol.Aim, args, batched...)
	inner := aimed.Point
	for owner := at.Frame.Owner; owner != nil && err == nil; owner = owner.Doc.Frame.Owner {
		through := protocol.ThroughArgs{Locator: owner.Locator(), Point: aimed.Point, Gesture: args.Gesture}
		aimed.Point, _, err = tab.Run(ctx, r.tab, owner.Doc.Frame, protocol.AimThrough, through)
	}
	aimed.Box.X += aimed.Point.X - inner.X
	aimed.Box.Y += aimed.Point.Y - inner.Y
	return aimed, doc, err
}
