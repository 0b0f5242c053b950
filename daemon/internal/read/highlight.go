package read

import (
	"context"
	"fmt"
	"time"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// Highlight outlines an element for the person, for at most the given time. One that is not on
// the page is no error.
func (r *Reader) Highlight(ctx context.Context, text client.Target, limit time.Duration) (client.ResolvedTarget, error) {
	target, err := ParseTarget(text)
	if err != nil {
		return client.ResolvedTarget{}, err
	}
	resolved := client.ResolvedTarget{Selector: target.Text}
	if target.Ref != 0 {
		resolved = client.ResolvedTarget{Ref: fmt.Sprintf("e%d", target.Ref)}
	}
	at, err := r.Locate(ctx, target)
	if err == nil {
		args := protocol.HighlightArgs{Locator: at.Locator, DurationMS: limit.Milliseconds()}
		_, _, err = tab.Run(ctx, r.tab, at.Frame, protocol.Highlight, args)
	}
	switch tab.ReasonOf(err) {
	case ReasonNoMatch, ReasonRefNotFound, tab.ReasonDocumentGone, ReasonAmbiguous:
		return resolved, nil
	default:
		resolved.Matched = err == nil
		return resolved, r.Explain(ctx, target, err)
	}
}

// CheckSelector fails if the browser does not understand a selector.
func (r *Reader) CheckSelector(ctx context.Context, selector string) error {
	_, _, err := tab.Run(ctx, r.tab, tab.Frame{}, protocol.Probe, protocol.Locator{Selector: selector})
	if tab.ReasonOf(err) != "invalid_selector" {
		return nil
	}
	return client.Errorf(client.InvalidParams, "%q is not a valid CSS selector", selector).WithReason("invalid_selector")
}
