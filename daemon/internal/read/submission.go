package read

import (
	"context"

	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// Submission says what an element's form would send. It has no method if nothing would be.
func (r *Reader) Submission(ctx context.Context, element protocol.Element) (none protocol.Outgoing, _ error) {
	handle, _, found := r.tab.Refs.Find(element.Node)
	if !found {
		return none, nil
	}
	request, _, err := tab.Run(ctx, r.tab, handle.Doc.Frame, protocol.Submission, handle.Locator())
	return request, err
}
