package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// maxProbes is how many likely menus --probe-hover tries.
	//
	//bsk:limit page
	maxProbes     = 20
	maxHoverItems = 12
)

// Hoverer moves the pointer onto an element, as a command of its own.
type Hoverer func(ctx context.Context, target client.Target) error

// ObserveHovering is Observe after hovering over likely menus, whose items it adds to their lines.
func (actor *Actor) ObserveHovering(ctx context.Context, p client.ObserveParams, hover Hoverer) (none client.Observation, _ error) {
	var titles []protocol.Item
	err := actor.reader.OnTarget(ctx, "", func(*read.Spot) (err error) {
		var doc *tab.Document
		if titles, doc, err = tab.Run(ctx, actor.tab, tab.Frame{}, protocol.HoverTitles, protocol.Empty{}); err == nil {
			doc.Publish(titles)
		}
		return err
	})
	if err != nil {
		return none, err
	}
	var warnings []string
	if len(titles) > maxProbes {
		warnings = append(warnings, fmt.Sprintf("only %d of %d likely menus were probed", maxProbes, len(titles)))
		titles = titles[:maxProbes]
	}
	debug := &client.ObserveDebug{SurfaceProbes: []client.SurfaceProbe{}}
	for i, title := range titles {
		titles[i].Hover, err = actor.probe(ctx, read.RefTarget(title), hover)
		passing := []string{read.ReasonRefNotFound, "element_not_visible", "element_covered", "element_moving", "target_changed"}
		if slices.Contains(passing, tab.ReasonOf(err)) {
			warnings = append(warnings, "not probed: "+err.Error())
			continue
		} else if err != nil {
			return none, err
		}
		debug.SurfaceProbes = append(debug.SurfaceProbes, client.SurfaceProbe{Ref: string(read.RefTarget(title)), Items: titles[i].Hover})
	}

	page, err := actor.reader.Look(ctx, p.View)
	if err != nil {
		return none, err
	}
	page.Warnings = append(page.Warnings, warnings...)
	for _, title := range titles {
		if len(title.Hover) > 0 && !attachMenu(page.Lines, title) && p.Target == "" {
			title.Name, title.Value = cmp.Or(title.Name, title.Value), ""
			page.Lines = append(page.Lines, protocol.Line{Items: []protocol.Item{title}})
		}
	}
	result := actor.reader.Present(page, p.View, *p.MaxTokens)
	if p.DebugSurfaces {
		result.Debug = debug
	}
	return result, nil
}

// probe returns the names of the controls that appear while the pointer is on a target.
func (actor *Actor) probe(ctx context.Context, target client.Target, hover Hoverer) ([]string, error) {
	before, err := actor.reader.Look(ctx, client.View{})
	if err == nil {
		err = hover(ctx, target)
	}
	if err != nil {
		return nil, err
	}
	after, err := actor.reader.Look(ctx, client.View{})
	if err != nil {
		return nil, err
	}
	return revealed(before, after), actor.withdrawPointer(ctx)
}

func revealed(before, after outline.Page) []string {
	usable := func(item protocol.Item) bool { return !slices.Contains(item.States, "transparent") }
	known := map[int]bool{}
	for _, item := range before.Controls() {
		known[item.Node] = usable(item)
	}
	names := []string{}
	for _, item := range after.Controls() {
		if !known[item.Node] && usable(item) && item.Name != "" {
			names = append(names, printable.Clip(item.Name, 60))
		}
	}
	if more := len(names) - maxHoverItems; more > 0 {
		names = append(names[:maxHoverItems], fmt.Sprintf("… %d more", more))
	}
	return names
}

// withdrawPointer takes the pointer off the page, so that a menu closes before the next is tried.
func (actor *Actor) withdrawPointer(ctx context.Context) error {
	a := actor.newAction(intent.Hover)
	_, doc, err := tab.Run(ctx, actor.tab, tab.Frame{}, protocol.Watch, protocol.Empty{})
	if err != nil {
		return err
	}
	if err := a.getPermit(ctx, doc); err != nil {
		return err
	}
	// Beside the page: many take a pointer that leaves by the top for a visitor who is leaving.
	if err := a.input(ctx, mouse{at: protocol.Point{X: -1, Y: 100}}.move()); err != nil {
		return err
	}
	_, _, err = tab.Run(ctx, actor.tab, tab.Frame{}, protocol.Settle, protocol.SettleArgs{PatienceMS: int(clickPatience.Milliseconds())})
	return err
}

// attachMenu adds a title's menu to its line. A title that is no control takes the place of its text.
func attachMenu(lines []protocol.Line, title protocol.Item) bool {
	var texts []*protocol.Item
	for _, line := range lines {
		for i, item := range line.Items {
			if item.Node == title.Node {
				line.Items[i].Hover = title.Hover
				return true
			}
			if item.Role == "" && item.Name == title.Value {
				texts = append(texts, &line.Items[i])
			}
		}
	}
	if len(texts) != 1 {
		return false
	}
	texts[0].Node, texts[0].Role, texts[0].Hover = title.Node, title.Role, title.Hover
	return true
}
