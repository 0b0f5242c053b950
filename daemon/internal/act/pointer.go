package act

import (
	"context"
	"math"

	"github.com/chromedp/cdproto/input"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/keys"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func init() {
	command.Bind(Commands, command.Click, (*Actor).click)
	command.Bind(Commands, command.Hover, (*Actor).hover)
	command.Bind(Commands, command.Wheel, (*Actor).wheel)
	command.Bind(Commands, command.ScrollTo, (*Actor).scrollTo)
}

// mouseEvent is Input.dispatchMouseEvent. The library's type leaves out a delta of zero, which a
// wheel event must have.
type mouseEvent struct {
	Type       string         `json:"type"`
	X          float64        `json:"x"`
	Y          float64        `json:"y"`
	Modifiers  keys.Modifiers `json:"modifiers,omitempty"`
	Button     string         `json:"button,omitempty"`
	Buttons    int            `json:"buttons,omitempty"`
	ClickCount int            `json:"clickCount,omitempty"`
	DeltaX     *float64       `json:"deltaX,omitempty"`
	DeltaY     *float64       `json:"deltaY,omitempty"`
}

// mouse is a pointer at a point, with the button that it would press.
type mouse struct {
	at        protocol.Point
	modifiers keys.Modifiers
	button    string
	overIcon  bool
}

func (m mouse) event(e mouseEvent) protocol.Command {
	e.X, e.Y, e.Modifiers = m.at.X, m.at.Y, m.modifiers
	return protocol.Command{Method: input.CommandDispatchMouseEvent, Params: e}
}

func (m mouse) buttons() int { return map[string]int{"left": 1, "right": 2, "middle": 4}[m.button] }

func (m mouse) move() protocol.Command { return m.event(mouseEvent{Type: "mouseMoved"}) }

func (m mouse) press(count int) protocol.Command {
	return m.event(mouseEvent{Type: "mousePressed", Button: m.button, Buttons: m.buttons(), ClickCount: count})
}

func (m mouse) release(count int) protocol.Command {
	return m.event(mouseEvent{Type: "mouseReleased", Button: m.button, ClickCount: count})
}

func (m mouse) clicks(count int) []protocol.Command {
	commands := []protocol.Command{m.move()}
	for i := 1; i <= count; i++ {
		commands = append(commands, m.press(i), m.release(i))
	}
	return commands
}

func rounded(value float64) float64 { return math.Round(value*10) / 10 }

func reported(p protocol.Point) client.Point { return client.Point{X: rounded(p.X), Y: rounded(p.Y)} }

// aiming returns the check for pointer input. It leaves, in aimed, a point of the top viewport.
func (a *action) aiming(args protocol.AimArgs, aimed *protocol.Aimed) check {
	return func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		*aimed, doc, err = a.reader.Aim(ctx, at, args, a.takeBatched()...)
		for owner := at.Frame.Owner; owner != nil; owner = owner.Doc.Frame.Owner {
			a.witnesses = append(a.witnesses, owner.Doc.Frame)
		}
		return aimed.Element, doc, err
	}
}

// point readies pointer input on a target, and returns the pointer there.
func (a *action) point(ctx context.Context, target client.Target, args protocol.AimArgs, held client.Held) (mouse, error) {
	keyboard, err := a.keyboard(ctx)
	if err != nil {
		return mouse{}, err
	}
	modifiers, err := keyboard.ParseModifiers(held.Modifiers)
	if err != nil {
		return mouse{}, err
	}
	var aimed protocol.Aimed
	err = a.ready(ctx, target, a.aiming(args, &aimed))
	return mouse{at: aimed.Point, modifiers: modifiers, button: "left", overIcon: aimed.OverIcon}, err
}

// click clicks an element.
func (actor *Actor) click(ctx context.Context, p client.ClickParams) (none client.PointerResult, _ error) {
	x, y, err := actor.reader.AimAtPixel(ctx, p)
	if err != nil {
		return none, err
	}
	a := actor.newAction(intent.Click)
	args := protocol.AimArgs{Gesture: protocol.Press, OffsetX: x, OffsetY: y}
	m, err := a.point(ctx, p.Target, args, p.Held)
	if err != nil {
		return none, err
	}
	m.button = p.Button
	effects, err := a.clickAt(ctx, &m, args, p.ClickCount)
	result := client.PointerResult{Used: a.used(), Point: reported(m.at)}
	result.Effects = effects
	return result, err
}

// hover moves the pointer onto an element.
func (actor *Actor) hover(ctx context.Context, p client.HoverParams) (none client.PointerResult, _ error) {
	a := actor.newAction(intent.Hover)
	m, err := a.point(ctx, p.Target, protocol.AimArgs{Gesture: protocol.Move}, p.Held)
	if err == nil {
		err = a.input(ctx, m.move())
	}
	if err != nil {
		return none, err
	}
	result := client.PointerResult{Used: a.used(), Point: reported(m.at)}
	result.Effects, err = a.conclude(ctx, ending{wait: p.Settle.Duration()})
	return result, err
}

// wheel turns the wheel over an element, or over the middle of the viewport.
func (actor *Actor) wheel(ctx context.Context, p client.WheelParams) (none client.WheelResult, _ error) {
	if p.DeltaX == 0 && p.DeltaY == 0 {
		return none, client.Errorf(client.InvalidParams, "give --delta-x or --delta-y")
	}
	a := actor.newAction(intent.Wheel)
	m, err := a.point(ctx, p.Target, protocol.AimArgs{Gesture: protocol.Wheel}, p.Held)
	if err == nil {
		err = a.input(ctx, m.move(), m.event(mouseEvent{Type: "mouseWheel", DeltaX: &p.DeltaX, DeltaY: &p.DeltaY}))
	}
	if err != nil {
		return none, err
	}
	result := client.WheelResult{Used: a.used(), Point: reported(m.at), DeltaX: p.DeltaX, DeltaY: p.DeltaY}
	// The middle of the viewport may lie in a frame, where no witness is.
	result.Effects, err = a.conclude(ctx, ending{patience: clickPatience, unwitnessed: p.Target == ""})
	return result, err
}

// scrollTo brings an element into view.
func (actor *Actor) scrollTo(ctx context.Context, p client.TargetParams) (none client.ScrollResult, _ error) {
	a := actor.newAction(intent.Scroll)
	var aimed protocol.Aimed
	if err := a.ready(ctx, p.Target, a.aiming(protocol.AimArgs{Gesture: protocol.Look}, &aimed)); err != nil {
		return none, err
	}
	a.permit.Landed() // looking for it has scrolled
	box := aimed.Box
	result := client.ScrollResult{Used: a.used(), Width: rounded(box.Width), Height: rounded(box.Height)}
	result.Point = reported(protocol.Point{X: box.X, Y: box.Y})
	effects, err := a.conclude(ctx, ending{unwitnessed: true})
	result.Effects = tab.WithoutNoChange(effects)
	return result, err
}
