package act

import (
	"context"
	"fmt"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

const pagerWait = time.Second

// Clicker clicks an element, as a command of its own.
type Clicker func(ctx context.Context, target client.Target) error

// Extract returns the rows of a table, or the items of a list. Once it has clicked, a failure is
// the reason why it stopped, so that the rows read so far are not lost.
func (actor *Actor) Extract(ctx context.Context, p client.ExtractListParams, list bool, click Clicker) (none client.Extraction, err error) {
	var pager pager
	if pager.Target, err = read.ParseTarget(p.Next); err != nil {
		return none, err
	}
	e, err := actor.reader.Extract(ctx, p, list)
	if err != nil {
		return none, err
	}
	for !e.Done && p.Next != "" {
		next, err := pager.find(ctx, actor.reader)
		if next == "" && err == nil && e.Result.Pages > 1 {
			next, err = pager.await(ctx, actor.reader)
		}
		switch {
		case err != nil && e.Result.Pages == 1:
			return none, err
		case err != nil:
		case next == "" && e.Result.Pages == 1:
			return e.End(pager.Text + " is missing or disabled on the first page, so only that was read"), nil
		case next == "":
			return e.End(""), nil
		case e.Doubtful:
			err = fmt.Errorf("page %d is a single text, which may be a message, and it is not the last", e.Result.Pages)
		case e.Result.Pages == p.MaxPages:
			err = fmt.Errorf("there are more than %d pages; raise --max-pages", p.MaxPages)
		default:
			clicked := time.Now()
			if err = click(ctx, next); err == nil {
				err = e.AddFollowing(ctx, pager.Text, clicked)
			}
		}
		if err != nil {
			e.Stop("%v", err)
		}
	}
	return e.End(""), nil
}

// pager is the control that leads to the next page.
type pager struct {
	read.Target
	// A ref dies with its page, so it becomes a role and a name: the one at index, among namesakes.
	index, namesakes int
}

// find returns what to click, or nothing on the last page.
func (p *pager) find(ctx context.Context, r *read.Reader) (client.Target, error) {
	page, err := r.LookFor(ctx, p.Target)
	if err != nil {
		return "", err
	}
	if p.Selector != "" {
		return p.findSelected(ctx, r)
	}
	if p.Ref != 0 {
		if err := p.learn(page); err != nil {
			return "", err
		}
	}
	found, err := r.Search(ctx, p.Target, page)
	switch {
	case err != nil:
		return "", r.Explain(ctx, p.Target, err)
	case len(found) == 0 && page.Cut:
		return "", fmt.Errorf("the page is too large to look for %s", p.Text)
	case len(found) == 0 && page.Loading:
		return "", fmt.Errorf("the page is still loading, and has no %s yet", p.Text)
	case len(found) == 0:
		return "", nil
	case len(found) == p.namesakes:
		found = found[p.index:]
	case len(found) > 1:
		return "", r.NoSingleMatch(p.Target, page, found)
	}
	return unlessDisabled(found[0]), nil
}

// await gives a pager that is missing or disabled a moment, since many are so while they turn the page.
func (p *pager) await(ctx context.Context, r *read.Reader) (next client.Target, err error) {
	for deadline := time.Now().Add(pagerWait); next == "" && err == nil && time.Now().Before(deadline); {
		if err = watch.Sleep(ctx, tab.RetryInterval); err == nil {
			next, err = p.find(ctx, r)
		}
	}
	return next, err
}

func (p *pager) learn(page outline.Page) error {
	controls := page.Controls()
	is := func(item protocol.Item) bool { return item.Node == p.Ref }
	i := slices.IndexFunc(controls, is)
	if i < 0 {
		return client.Errorf(client.NotFound, "--next %s is no control of this page", p.Text).
			WithReason(read.ReasonRefNotFound).WithHint("run `bsk observe` and use its refs")
	}
	named := read.Target{Role: controls[i].Role, Name: controls[i].Name, Text: p.Text}
	found := named.Matches(page)
	*p = pager{Target: named, index: slices.IndexFunc(found, is), namesakes: len(found)}
	return nil
}

func (p *pager) findSelected(ctx context.Context, r *read.Reader) (client.Target, error) {
	root := read.Spot{Locator: protocol.Locator{Selector: p.Selector}}
	own, err := r.Capture(ctx, read.Options{Root: &root, MaxElements: read.MaxElements})
	if tab.ReasonOf(err) == read.ReasonNoMatch {
		return "", nil
	} else if err != nil {
		return "", r.Explain(ctx, p.Target, err)
	}
	if controls := own.Controls(); len(controls) > 0 {
		return unlessDisabled(controls[0]), nil
	}
	return "", nil
}

func unlessDisabled(control protocol.Item) client.Target {
	if slices.Contains(control.States, "disabled") {
		return ""
	}
	return read.RefTarget(control)
}
