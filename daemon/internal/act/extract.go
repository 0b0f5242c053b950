package act

import (
	"context"
	"fmt"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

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
		switch {
		case err != nil && e.Result.Pages == 1:
			return none, err
		case err != nil:
		case next == "" && e.Result.Pages == 1:
			e.Result.Stopped = fmt.Sprintf("%s is missing or disabled on the first page, so only that was read", pager.Text)
			return e.Result, nil
		case next == "":
			return e.Result, nil
		case e.Result.Pages == p.MaxPages:
			err = fmt.Errorf("there are more than %d pages; raise --max-pages", p.MaxPages)
		default:
			if err = click(ctx, next); err == nil {
				err = e.AddFollowing(ctx, pager.Text)
			}
		}
		if err != nil {
			e.Stop("%v", err)
		}
	}
	return e.Result, nil
}

// pager is the control that leads to the next page.
type pager struct {
	read.Target
	// A ref dies with its page, so it becomes a role and a name: the one at index, among namesakes.
	index, namesakes int
}

// find returns what to click, or nothing on the last page.
func (p *pager) find(ctx context.Context, r *read.Reader) (client.Target, error) {
	page, err := r.Look(ctx, client.View{})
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
	found := p.Matches(page)
	switch {
	case len(found) == 0 && page.Cut:
		return "", fmt.Errorf("the page is too large to look for %s", p.Text)
	case len(found) == 0:
		return "", nil
	case len(found) == p.namesakes:
		found = found[p.index:]
	case len(found) > 1:
		return "", r.NoSingleMatch(p.Target, page, found)
	}
	return unlessDisabled(found[0]), nil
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
