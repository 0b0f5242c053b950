package read

import (
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func init() { command.Bind(Commands, command.WaitForElement, (*Reader).waitForElement) }

// waitForElement looks for an element's state until it holds or ctx runs out.
func (r *Reader) waitForElement(ctx context.Context, p client.WaitForElementParams) (client.ElementWait, error) {
	target, err := ParseTarget(p.Target)
	if err != nil {
		return client.ElementWait{}, err
	}
	result := client.ElementWait{Used: r.Used(target, protocol.Item{Node: target.Ref})}
	for started := time.Now(); ; {
		attached, visible, gaps, err := r.presence(ctx, target)
		if err == nil {
			result.Warnings = gaps
			result.Attached, result.Visible = &attached, &visible
			result.Satisfied = map[string]bool{"visible": visible, "hidden": !visible, "attached": attached, "detached": !attached}[p.State]
		}
		if reason := tab.ReasonOf(err); !result.Satisfied && (err == nil || reason == tab.ReasonLoading || reason == tab.ReasonDocumentGone) {
			err = watch.Sleep(ctx, client.Millis(p.PollMS).Duration())
		}
		result.ElapsedMS = time.Since(started).Milliseconds()
		switch {
		case result.Satisfied || tab.TimedOut(ctx):
			return result, nil
		case err != nil:
			return result, r.Explain(ctx, target, err)
		}
	}
}

func (r *Reader) presence(ctx context.Context, target Target) (attached, visible bool, gaps []string, _ error) {
	if target.Role == textRole && target.Context == "" { // it is seen also as a part of a longer one
		page, err := r.peek(ctx, Options{MaxElements: MaxElements, WholeValues: true})
		if shows(page, target.Name) {
			return true, true, nil, err
		}
		return false, false, page.Gaps(), err
	}
	at, err := r.Locate(ctx, target)
	var presence protocol.Presence
	if err == nil {
		presence, _, err = tab.Run(ctx, r.tab, at.Frame, protocol.Probe, at.Locator)
	}
	_, _, issued := r.tab.Refs.Find(target.Ref)
	switch reason := tab.ReasonOf(err); {
	case reason == ReasonAmbiguous:
		return true, true, nil, nil
	case reason == ReasonNoMatch, issued && (reason == ReasonRefNotFound || reason == tab.ReasonDocumentGone) && at.Node != 0:
		gaps = r.unsearched(ctx, err)
		if HasSuggestion(err) {
			gaps = append(gaps, client.AsError(err).Hint)
		}
		return false, false, gaps, nil
	}
	return true, presence.Visible, nil, err
}
