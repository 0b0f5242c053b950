package read

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// startupPoll is also how long an application that has just drawn itself must stay the same.
const startupPoll = 250 * time.Millisecond

var loadingText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(loading\b.{0,30}|\D{0,30}(…|\.\.\.))$`) })

// isStarting reports a page that has scripts, and shows no more than a logo, a spinner or a word that it is loading.
func isStarting(page outline.Page) bool {
	return page.Scripted && !slices.ContainsFunc(page.Lines, func(line protocol.Line) bool {
		return slices.ContainsFunc(line.Items, func(item protocol.Item) bool {
			isText := item.Role == "" || item.Role == "heading"
			return item.Node != 0 && item.Role != "img" || isText && !loadingText().MatchString(item.Name)
		})
	})
}

// lookOnceStarted is Look, after waiting up to a limit for an application that starts with an empty page.
func (r *Reader) lookOnceStarted(ctx context.Context, limit client.Millis) (outline.Page, error) {
	page, err := r.Look(ctx, client.View{})
	if err != nil || !isStarting(page) {
		return page, err
	}
	began := time.Now()
	for steady := false; !steady && time.Since(began) < limit.Duration(); {
		looked := time.Now()
		if err := watch.Sleep(ctx, startupPoll); err != nil {
			return page, err
		}
		r.tab.AwaitQuiet(ctx, looked)
		last := page
		if page, err = r.Look(ctx, client.View{}); err != nil {
			return page, err
		}
		sameLine := func(a, b protocol.Line) bool {
			return len(a.Items) == len(b.Items) && a.Items[0].Node == b.Items[0].Node
		}
		steady = !isStarting(page) && slices.EqualFunc(last.Lines, page.Lines, sameLine) && !isStarting(last)
	}
	if isStarting(page) {
		page.Warnings = append(page.Warnings, "the page is still empty; `bsk sync` waits for it again")
	}
	return page, nil
}
