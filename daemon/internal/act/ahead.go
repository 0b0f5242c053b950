package act

import (
	"context"

	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// checkAhead saves a role and a name one round trip, which counts when the browser is far away. While
// the page is being searched, it checks the control that they meant in the last observation. The
// returned check reuses that answer only if the search finds the very same control.
func (a *action) checkAhead(ctx context.Context, target read.Target, check check) check {
	last, _ := a.reader.Observed()
	if target.Role == "" || target.NeedsSources() || last == nil {
		return check
	}
	likely, err := a.reader.Resolve(ctx, target, func() (outline.Page, error) { return *last, nil })
	if err != nil {
		return check
	}
	a.witnesses = []tab.Frame{likely.Frame}
	element, doc, err := check(ctx, likely)
	witnesses := a.witnesses
	return func(ctx context.Context, at read.Spot) (protocol.Element, *tab.Document, error) {
		if at != likely {
			return check(ctx, at)
		}
		a.witnesses = witnesses
		return element, doc, err
	}
}
