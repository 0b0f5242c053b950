package read

import (
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/extension/protocol"
)

// An observation within a budget reads only the opening of a long page, and answers. The rest is read while the
// agent thinks, for a cursor, a diff or the next action.

const (
	// restLimit bounds the reading of the rest, and restPatience how long input waits for it.
	restLimit    = time.Minute
	restPatience = 3 * time.Second
)

// rest is the reading of a page whose opening has been shown.
type rest struct {
	opening outline.Page
	// whole is the opening as it was shown, with all that follows it. It waits until that has been read.
	whole func() (outline.Page, error)
	done  <-chan struct{}
	// maxTokens is the budget that the opening was shown in.
	maxTokens int
}

// lookWithin is Look for a view that will be shown within a budget. The page may have a part that is Unread.
func (r *Reader) lookWithin(ctx context.Context, view client.View, maxTokens int) (outline.Page, error) {
	if view != (client.View{}) || maxTokens == 0 {
		return r.Look(ctx, view)
	}
	page, err := r.look(ctx, "", Options{enough: outline.Enough(maxTokens)})
	if err == nil && page.Unread > 0 && !outline.Fills(page, maxTokens) {
		page, err = r.look(ctx, "", Options{Changes: true})
	}
	page.Warnings = append(page.Warnings, hiddenWarning(page)...)
	return page, err
}

// readRest begins to read what follows an opening.
func (r *Reader) readRest(opening outline.Page, maxTokens int) *rest {
	var page outline.Page
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(context.Background(), restLimit)
		defer cancel()
		if page, err = r.peek(ctx, Options{MaxElements: MaxElements, Changes: true}); err != nil {
			return
		}
		page.Warnings = append(page.Warnings, hiddenWarning(page)...)
		if page.Document != opening.Document || page.Modal != nil {
			err = errStaleCursor()
		}
		page.Lines = outline.Continue(opening.Lines, page.Lines)
	}()
	return &rest{opening: opening, done: done, maxTokens: maxTokens, whole: func() (outline.Page, error) {
		<-done
		return page, err
	}}
}

// AwaitRest lets the last observation be finished before something changes its page.
func (r *Reader) AwaitRest(ctx context.Context) {
	if r.rest == nil {
		return
	}
	select {
	case <-r.rest.done:
	case <-ctx.Done():
	case <-time.After(restPatience):
	}
}

// shownAs finds a control by the context that it had in an opening, where its later namesakes were not yet known.
func (r *Reader) shownAs(target Target, page outline.Page) []protocol.Item {
	if r.rest == nil || target.Context == "" {
		return nil
	}
	if shown := target.Matches(r.rest.opening); len(shown) == 1 {
		if now, found := ControlOn(&page, shown[0].Node); found {
			return []protocol.Item{now}
		}
	}
	return nil
}
