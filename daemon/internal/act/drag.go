package act

import (
	"context"
	"math"
	"time"

	"github.com/chromedp/cdproto/input"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func init() { command.Bind(Commands, command.Drag, (*Actor).drag) }

const (
	dragStep = 16 * time.Millisecond
	// minDragSteps is enough for a page to notice that a drag has begun, and where it is going.
	minDragSteps = 5
)

// dragging is a drag under way. Once the page starts a native drag, the browser would hand it to
// the desktop, so that is intercepted and played on as drag events.
type dragging struct {
	*action
	mouse
	native *input.DragData
	// towards is where the destination was before the drag.
	towards protocol.Point
}

// drag drags an element onto another, or by a distance.
func (actor *Actor) drag(ctx context.Context, p client.DragParams) (none client.DragResult, err error) {
	if (p.To == "") == (p.DX == 0 && p.DY == 0) {
		return none, client.Errorf(client.InvalidParams, "give either --to, or --dx and --dy")
	}
	destination := actor.newAction(intent.Drag)
	if destination.target, err = read.ParseTarget(p.To); err != nil {
		return none, err
	}
	drag := &dragging{action: actor.newAction(intent.Drag)}
	if p.Source, err = actor.pinned(ctx, p.Source); err != nil {
		return none, err
	}
	if p.To != "" {
		if drag.towards, err = destination.findDropPoint(ctx, p, false); err != nil {
			return none, err
		}
		actor.subject.Drop = destination.describe()
		destination.target.Ref, destination.target.Role = destination.element.Node, "" // that very element
		if doc := destination.handle.Doc; doc.Frame.ID != "" {
			drag.intent.URLs = []string{doc.Source()}
		}
	}
	grab := protocol.AimArgs{Gesture: protocol.Press, OffsetX: p.FromOffsetX, OffsetY: p.FromOffsetY}
	if drag.mouse, err = drag.point(ctx, p.Source, grab, p.Held); err != nil {
		return none, err
	}
	drag.button = p.Button
	result := client.DragResult{TabID: actor.tab.ID, Source: reported(drag.at)}
	if err := drag.perform(ctx, p, destination); err != nil {
		return none, err
	}
	result.Target = reported(drag.at)
	result.Effects, err = drag.conclude(ctx, ending{patience: clickPatience, unwitnessed: true})
	return result, err
}

// pinned turns a point into a ref, before looking for another element scrolls the page.
func (actor *Actor) pinned(ctx context.Context, text client.Target) (client.Target, error) {
	target, err := read.ParseTarget(text)
	if err != nil || target.Point == nil {
		return text, err
	}
	ref, err := actor.reader.Pin(ctx, *target.Point)
	return read.RefTarget(protocol.Item{Node: ref}), actor.reader.Explain(ctx, target, err)
}

// findDropPoint checks the destination. Once the drag has begun, that may have changed its looks.
func (a *action) findDropPoint(ctx context.Context, p client.DragParams, begun bool) (protocol.Point, error) {
	var aimed protocol.Aimed
	args := protocol.AimArgs{Gesture: protocol.Drop, OffsetX: p.ToOffsetX, OffsetY: p.ToOffsetY, Again: begun}
	a.underWay = begun
	err := a.persist(ctx, a.target, a.aiming(args, &aimed))
	return aimed.Point, err
}

func (g *dragging) perform(ctx context.Context, p client.DragParams, destination *action) (err error) {
	source := g.at
	if err := g.tab.InterceptDrags(ctx, true); err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseLimit)
		defer cancel()
		if err != nil {
			g.abort(ctx, g.at == source || p.To != "")
		}
		_ = g.tab.InterceptDrags(ctx, false)
	}()
	if err := g.pickUp(ctx); err != nil {
		return err
	}
	if err := g.carry(ctx, p, destination); err != nil {
		return partWay(err, "the drag was begun, and given up: ")
	}
	if g.native != nil {
		return g.input(ctx, g.dragEvent("drop"), g.mouse.release(1))
	}
	return g.input(ctx, g.mouse.release(1))
}

// pickUp presses the button, and fails unless that reached the source.
func (g *dragging) pickUp(ctx context.Context) error {
	if err := g.input(ctx, g.move(), g.press(1)); err != nil {
		return err
	}
	var pressed receipt
	if err := g.settle(ctx, &pressed, ending{}, true); err != nil {
		return g.explainInput(ctx, err)
	}
	return g.confirm(&pressed, ending{})
}

// carrying is a move with the button down.
func (g *dragging) carrying() protocol.Command {
	return g.event(mouseEvent{Type: "mouseMoved", Button: g.button, Buttons: g.buttons()})
}

// carry takes what has been picked up to where it is to be dropped.
func (g *dragging) carry(ctx context.Context, p client.DragParams, destination *action) (err error) {
	if err := watch.Sleep(ctx, p.Hold.Duration()); err != nil {
		return err
	}
	from, to := g.at, protocol.Point{X: g.at.X + p.DX, Y: g.at.Y + p.DY}
	if p.To != "" {
		// The drag must have begun before looking for the destination scrolls the source away.
		if err := g.glide(ctx, firstStep(from, g.towards), 0); err != nil {
			return err
		}
		if to, err = destination.findDropPoint(ctx, p, true); err != nil {
			return err
		}
	}
	if err := g.glide(ctx, to, p.Duration.Duration()); err != nil || p.To == "" {
		return err
	}
	_, _, err = tab.Run(ctx, g.tab, destination.handle.Doc.Frame, protocol.CheckDrop, protocol.Empty{})
	return g.reader.Explain(ctx, destination.target, err)
}

// firstStep goes towards the destination, so that a line which is drawn on a canvas has no kink.
func firstStep(from, to protocol.Point) protocol.Point {
	const length = 12
	angle := math.Atan2(to.Y-from.Y, to.X-from.X)
	return protocol.Point{X: from.X + length*math.Cos(angle), Y: from.Y + length*math.Sin(angle)}
}

func (g *dragging) glide(ctx context.Context, to protocol.Point, duration time.Duration) error {
	from, start := g.at, time.Now()
	steps := max(int(duration/dragStep), minDragSteps)
	for i := 1; i <= steps; i++ {
		part := float64(i) / float64(steps)
		g.at = protocol.Point{X: math.FMA(to.X-from.X, part, from.X), Y: math.FMA(to.Y-from.Y, part, from.Y)}
		step := []protocol.Command{g.carrying()}
		if g.native != nil {
			step[0] = g.dragEvent("dragOver")
		} else if g.native = g.tab.NativeDrag(); g.native != nil {
			step = []protocol.Command{g.dragEvent("dragEnter"), g.dragEvent("dragOver")}
		}
		if i == steps && g.native != nil { // an element accepts a drop only after a dragover of its own
			step = append(step, g.dragEvent("dragOver"))
		}
		if err := g.input(ctx, step...); err != nil {
			return err
		}
		if err := watch.Sleep(ctx, time.Until(start.Add(time.Duration(part*float64(duration))))); err != nil {
			return err
		}
	}
	return nil
}

func (g *dragging) dragEvent(kind string) protocol.Command {
	data := map[string]any{"items": append([]*input.DragDataItem{}, g.native.Items...), "dragOperationsMask": g.native.DragOperationsMask}
	return protocol.Command{
		Method: input.CommandDispatchDragEvent,
		Params: map[string]any{"type": kind, "x": g.at.X, "y": g.at.Y, "modifiers": g.modifiers, "data": data},
	}
}

// abort puts down what was picked up. With outside, it is let go outside the page, since a release
// where the pointer is would be a click, or a drop on the wrong element.
func (g *dragging) abort(ctx context.Context, outside bool) {
	g.permit.Doubt() // the page may take that for a drop
	if g.native != nil {
		g.letGo(ctx, g.dragEvent("dragCancel"))
	}
	if outside {
		g.at = protocol.Point{X: -1, Y: -1}
	}
	g.letGo(ctx, g.mouse.release(1))
}
