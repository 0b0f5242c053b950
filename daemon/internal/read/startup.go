package read

import (
	"context"
	"regexp"
	"slices"
	"strings"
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
func isStarting(page outline.Page) bool { return showsOnly(page, loadingText().MatchString) }

// showsOnlyItsName reports what may be an application's splash screen, or a very short page that is complete.
func showsOnlyItsName(page outline.Page) bool {
	return showsOnly(page, func(text string) bool { return strings.Contains(page.Title, text) || loadingText().MatchString(text) })
}

func showsOnly(page outline.Page, saysNothing func(text string) bool) bool {
	return page.Scripted && !slices.ContainsFunc(page.Lines, func(line protocol.Line) bool {
		return slices.ContainsFunc(line.Items, func(item protocol.Item) bool {
			isText := item.Role == "" || item.Role == "heading"
			return item.Node != 0 && item.Role != "img" || isText && !saysNothing(item.Name)
		})
	})
}

// lookOnceStarted is Look, after waiting up to a limit for an application that starts with an empty page.
func (r *Reader) lookOnceStarted(ctx context.Context, maxTokens int, limit client.Millis) (outline.Page, error) {
	page, err := r.lookWithin(ctx, client.View{}, maxTokens)
	if err != nil || !showsOnlyItsName(page) {
		return page, err
	}
	began := time.Now()
	for steady := false; !steady && time.Since(began) < limit.Duration(); {
		looked, activity := time.Now(), r.tab.Activity()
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
		// Only its requests tell that more is to come after a name.
		if showsOnlyItsName(page) && (r.tab.Activity() != activity || r.tab.IsFetching(time.Time{})) {
			steady = false
		}
	}
	if isStarting(page) {
		page.Warnings = append(page.Warnings, "the page is still empty; `bsk sync` waits for it again")
	}
	return page, nil
}
