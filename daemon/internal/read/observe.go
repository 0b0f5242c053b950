package read

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

const defaultBudget = 5000

func init() {
	command.Bind(Commands, command.Snapshot, (*Reader).snapshot)
	command.Bind(Commands, command.Find, (*Reader).find)
	command.Bind(Commands, command.GetHTML, (*Reader).html)
}

// cursor is the rest of an observation that a budget cut.
type cursor struct {
	text     outline.Text
	document string
	// rest is set while the text has only the opening of its page.
	rest *rest
	// isPartial says that the rest turned out to have gaps, which the opening could not tell.
	isPartial bool
	// offsets holds the token that was last handed out, and the one before it, which may be retried.
	offsets map[string]int
}

// Look captures what a view asks for. A page that is still on its way is an outline that says so.
func (r *Reader) Look(ctx context.Context, view client.View) (outline.Page, error) {
	page, err := r.look(ctx, view.Target, Options{Hidden: view.Hidden, URLs: view.URLs})
	for _, line := range page.Lines {
		for i, item := range line.Items {
			if item.URL != "" {
				line.Items[i].URL = outline.ShortAddress(item.URL, page.URL)
			}
		}
	}
	if !view.Hidden {
		page.Warnings = append(page.Warnings, hiddenWarning(page)...)
	}
	return page, err
}

// LookFor captures the page in which to search for a target.
func (r *Reader) LookFor(ctx context.Context, target Target) (outline.Page, error) {
	return r.look(ctx, "", Options{Sources: target.NeedsSources()})
}

func hiddenWarning(page outline.Page) []string {
	if page.Hidden == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d hidden texts left out; --hidden shows them", page.Hidden)}
}

func (r *Reader) look(ctx context.Context, target client.Target, options Options) (page outline.Page, err error) {
	err = r.OnTarget(ctx, target, func(root *Spot) error {
		options.Root, options.MaxElements = root, MaxElements
		page, err = r.Capture(ctx, options)
		return err
	})
	if client.ReasonOf(err) == tab.ReasonLoading {
		return outline.Page{Outline: protocol.Outline{URL: r.tab.URL()}, Warnings: []string{err.Error()}}, nil
	}
	if page.Loading {
		page.Warnings = append(page.Warnings, "the page is still loading")
	}
	return page, err
}

// Present renders a page as a view asks, and returns the first part that fits the budget.
func (r *Reader) Present(page outline.Page, view client.View, maxTokens int) client.Observation {
	if view.Interactive {
		page = page.OnlyControls()
	}
	whole := len(page.Lines)
	if view.MaxDepth > 0 {
		page = page.ToDepth(view.MaxDepth)
	}
	diff := view.Diff
	view.Diff = false
	last := r.observed
	if diff && r.rest != nil {
		last = nil
		if whole, err := r.rest.whole(); err == nil {
			last = &whole
		}
	}
	if r.rest = nil; page.Unread > 0 {
		r.rest = r.readRest(page, maxTokens)
	}
	continues := last != nil && last.Document == page.Document && r.view == view
	r.observed, r.view, r.observedAt = &page, view, time.Now()

	var text outline.Text
	switch {
	case diff && continues:
		text = outline.RenderChange(*last, page, maxTokens)
	case diff:
		page.Warnings = append(page.Warnings, "there is no earlier observation of this page and view, so this is all of it")
		fallthrough
	default:
		text = outline.Render(page, maxTokens)
	}
	r.cursor = &cursor{text: text, document: page.Document, rest: r.rest}
	result := r.nextPart("", maxTokens)
	result.Truncated = result.Truncated || page.IsPartial() || len(page.Lines) < whole
	return result
}

func (r *Reader) nextPart(token string, maxTokens int) client.Observation {
	c := r.cursor
	next := newToken()
	for known := range c.offsets {
		if c.offsets[known] > c.offsets[token] { // a retry hands out the same cursor again
			next = known
		}
	}
	part := c.text.Part(c.offsets[token], maxTokens, next)
	result := client.Observation{Text: part.Text, RefCount: part.Refs, TabID: r.tab.ID}
	c.offsets = map[string]int{token: c.offsets[token]}
	if part.Next != 0 {
		c.offsets[next] = part.Next
		result.Truncated, result.NextCursor = true, next
	} else if token == "" {
		r.cursor = nil
	}
	return result
}

// newToken returns a random token in the shape of a UUID.
func newToken() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (r *Reader) resume(ctx context.Context, p client.ObserveParams) (none client.Observation, _ error) {
	if p.Format, p.URLs = "", false; p.View != (client.View{}) || p.ProbeHover || p.DebugSurfaces {
		return none, client.Errorf(client.InvalidParams, "--cursor continues an observation as it was, and takes only --max-tokens")
	}
	stale, c := errStaleCursor(), r.cursor
	if c == nil || c.offsets[p.Cursor] == 0 {
		return none, stale
	}
	_, doc, err := tab.Run(ctx, r.tab, tab.Frame{}, protocol.Probe, protocol.Locator{})
	if reason := tab.ReasonOf(err); err != nil && reason != tab.ReasonDocumentGone && reason != tab.ReasonLoading {
		return none, err
	}
	if doc == nil || doc.Token != r.tab.Refs.TopOf(c.document) {
		return none, stale
	}
	if c.rest != nil {
		whole, err := c.rest.whole()
		if err != nil {
			return none, stale
		}
		c.text, c.rest, *r.observed = c.text.WithRest(outline.Render(whole, c.rest.maxTokens)), nil, whole
		c.isPartial = whole.IsPartial()
	}
	result := r.nextPart(p.Cursor, *p.MaxTokens)
	result.Truncated = result.Truncated || c.isPartial
	return result, nil
}

func errStaleCursor() error {
	return client.Errorf(client.InvalidParams, "the cursor is not that of the latest observation of this page").
		WithReason("cursor_stale").WithHint("run `bsk observe` again")
}

// Observe returns the page within a budget, or the next part of the last such observation.
func (r *Reader) Observe(ctx context.Context, p client.ObserveParams) (client.Observation, error) {
	if p.Cursor != "" {
		return r.resume(ctx, p)
	}
	if IsMarkdown(p.View) {
		return r.markdown(ctx, p)
	}
	page, err := r.lookWithin(ctx, p.View, *p.MaxTokens)
	if err != nil {
		return client.Observation{}, err
	}
	return r.Present(page, p.View, *p.MaxTokens), nil
}

// snapshot returns the whole page.
func (r *Reader) snapshot(ctx context.Context, p client.SnapshotParams) (client.Observation, error) {
	return r.Observe(ctx, client.ObserveParams{View: p.View, MaxTokens: &p.MaxTokens})
}

// ObserveAfterAction returns the text for --observe, which is a warning if the page cannot be read.
func (r *Reader) ObserveAfterAction(ctx context.Context) string {
	observation, err := r.Observe(ctx, client.ObserveParams{MaxTokens: new(defaultBudget)})
	if err != nil {
		return "@warning the page could not be observed: " + err.Error()
	}
	return observation.Text
}

// Sync returns where the tab is and what it shows, after any waits that were asked for.
func (r *Reader) Sync(ctx context.Context, p client.SyncParams) (none client.PageState, _ error) {
	var warnings []string
	began := time.Now()
	for state, target := range map[string]client.Target{"visible": p.WaitFor, "hidden": p.WaitNot} {
		if target == "" {
			continue
		}
		waiting, cancel := context.WithTimeoutCause(ctx, p.WaitLimit.Duration(), client.Errorf(client.Timeout, "the wait ran out"))
		result, err := r.waitForElement(waiting, client.WaitForElementParams{Target: target, State: state, PollMS: 100})
		cancel()
		if err != nil {
			return none, err
		}
		if !result.Satisfied {
			warnings = append(warnings, fmt.Sprintf("%s was not %s within %d ms", outline.Bare(string(target)), state, p.WaitLimit))
		}
	}
	page, err := r.lookOnceStarted(ctx, *p.MaxTokens, max(p.WaitLimit-client.Millis(time.Since(began).Milliseconds()), 0))
	if err != nil {
		return none, err
	}
	page.Warnings = append(page.Warnings, warnings...)
	observation := r.Present(page, client.View{}, *p.MaxTokens)
	return client.PageState{TabID: r.tab.ID, URL: page.URL, Title: page.Title, VOM: observation.Text, NextCursor: observation.NextCursor}, nil
}

// find returns the lines that hold a text.
func (r *Reader) find(ctx context.Context, p client.FindParams) (client.Found, error) {
	if strings.TrimSpace(p.Text) == "" {
		return client.Found{}, client.Errorf(client.InvalidParams, "TEXT is blank")
	}
	page, err := r.look(ctx, "", Options{WholeValues: true, Hover: true})
	hits := page.Find(p.Text)
	found := client.Found{TabID: r.tab.ID, Hits: append([]string{}, hits[:min(len(hits), p.Limit)]...), Total: len(hits)}
	found.Warnings = page.Gaps()
	if len(hits) == 0 { // then what no person sees matters too
		found.Warnings = append(found.Warnings, hiddenWarning(page)...)
		if page.Modal != nil {
			found.Warnings = append(found.Warnings, "only the dialog that covers the page was searched")
		}
	}
	return found, err
}

// html returns the markup of the page or of one element.
func (r *Reader) html(ctx context.Context, p command.HTMLParams) (result client.HTML, err error) {
	err = r.OnTarget(ctx, p.Target, func(root *Spot) (err error) {
		frame, locator := root.split()
		result.HTML, result.Truncated, err = r.tab.Markup(ctx, frame, locator, p.MaxBytes)
		if err == nil {
			result.Warnings, err = r.excerpts(ctx, frame, locator)
		}
		return err
	})
	result.ByteSize, result.TabID = len(result.HTML), r.tab.ID
	return result, err
}
