package act

import (
	"context"
	"math"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// maxSliderKeys is how many steps are taken by keys at a time. A longer way is dragged.
	maxSliderKeys = 100
	// maxSliderTries bounds the rounds of keys, and the moves of a drag.
	maxSliderTries = 30
)

// sliding moves a slider that the page draws itself. How far a key or a pixel takes it is learnt from what it then says.
type sliding struct {
	*entry
	protocol.Slider
}

func (actor *Actor) fillSlider(ctx context.Context, target client.Target, args protocol.FillArgs) (*entry, []client.Effect, error) {
	s := &sliding{entry: &entry{action: actor.newAction(intent.Fill)}}
	err := s.ready(ctx, target, func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		args.Locator = at.Locator
		s.Slider, doc, err = runCheck(ctx, s.action, at.Frame, protocol.BeginSlider, args)
		return s.Element, doc, err
	})
	if err != nil {
		return nil, nil, err
	}
	if err := s.slide(ctx); err != nil {
		return nil, nil, partWay(err, "")
	}
	reading := tab.NewCall(s.handle.Doc.Frame, protocol.ReadSlider, protocol.SliderArgs{}, &s.Slider)
	effects, err := s.conclude(ctx, ending{unwitnessed: true, also: []*tab.Call{reading}})
	if err != nil {
		return nil, nil, err
	}
	if effects = s.withoutOwnLine(effects); !s.isThere() {
		return nil, nil, client.Errorf(client.CDPFailed, "%s did not take the value: it is at %s", s.target.Text, printable.Quote(s.Element.Value)).
			WithReason("fill_value_mismatch").
			With("value", s.Element.Value).
			With("effects", effects).
			WithHint("the slider may move in larger steps, or be stopped by another")
	}
	return s.entry, effects, nil
}

func (s *sliding) isThere() bool { return math.Abs(s.Now-s.Wanted) <= 1e-9*max(math.Abs(s.Wanted), 1) }

func (s *sliding) slide(ctx context.Context) error {
	far, err := s.byKeys(ctx, maxSliderKeys)
	if err != nil || !far {
		return err
	}
	if err := s.byPointer(ctx); err != nil && !isObstructed(err) {
		return err
	}
	_, err = s.byKeys(ctx, maxSliderKeys*maxSliderTries)
	return err
}

// look reads the slider after input, and returns how far that has moved it.
func (s *sliding) look(ctx context.Context) (moved float64, _ error) {
	was := s.Now
	now, _, err := tab.Run(ctx, s.tab, s.handle.Doc.Frame, protocol.ReadSlider, protocol.SliderArgs{Was: &was})
	if err != nil {
		return 0, s.reader.Explain(ctx, s.target, err)
	}
	s.Slider = now
	return now.Now - was, nil
}

// byKeys steps as near to the value as it can. far says that keys do nothing, or that it is over most steps away.
func (s *sliding) byKeys(ctx context.Context, most float64) (far bool, _ error) {
	keys := map[bool]string{true: "ArrowRight", false: "ArrowLeft"}
	if s.Vertical {
		keys = map[bool]string{true: "ArrowUp", false: "ArrowDown"}
	}
	count, stride, worked, turned := 1, maxSliderKeys, false, false
	for try := 0; try < maxSliderTries && !s.isThere() && s.Focused; try++ {
		up := s.Wanted > s.Now
		if err := s.input(ctx, slices.Repeat(strokeOf(keys[up]), count)...); err != nil {
			return false, err
		}
		moved, err := s.look(ctx)
		if err != nil || moved == 0 && (worked || turned) {
			return !worked, err
		}
		if moved == 0 || moved > 0 != up { // it may run the other way, and then be at that end
			keys[true], keys[false], turned = keys[false], keys[true], true
		}
		if moved == 0 {
			continue
		}
		if s.Wanted > s.Now != up { // its steps are not all alike
			stride = max(count/2, 1)
		}
		steps := math.Abs((s.Wanted - s.Now) / moved * float64(count))
		if steps > most || steps <= 0.5+1e-9 && count == 1 {
			return steps > most, nil
		}
		count, worked = max(min(int(math.Round(steps)), stride), 1), true
	}
	return !worked && !s.isThere(), nil
}

// byPointer drags the slider, and lets go where it was nearest to the value.
func (s *sliding) byPointer(ctx context.Context) (err error) {
	g := &dragging{action: s.newAction(intent.Drag)}
	if g.mouse, err = g.point(ctx, s.ref(), protocol.AimArgs{Gesture: protocol.Press}, client.Held{}); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			g.abort(ctx, false)
		}
	}()
	if err := g.pickUp(ctx); err != nil {
		return err
	}
	if _, err := s.look(ctx); err != nil { // a press on its track moves it
		return err
	}
	start, search := g.at, newSeeker(s.Wanted, s.Now)
	moveTo := func(offset float64) error {
		if g.at = start; s.Vertical {
			g.at.Y -= offset
		} else {
			g.at.X += offset
		}
		return g.input(ctx, g.carrying())
	}
	for range maxSliderTries {
		offset, more := search.next()
		if !more || s.isThere() {
			break
		}
		if err := moveTo(offset); err != nil {
			return err
		}
		if _, err := s.look(ctx); err != nil {
			return err
		}
		search.note(offset, s.Now)
	}
	if err := moveTo(search.best.offset); err != nil {
		return err
	}
	if err := g.input(ctx, g.mouse.release(1)); err != nil {
		return err
	}
	_, err = s.look(ctx)
	return err
}

// seeker looks for the offset of the pointer at which a slider has a value.
type seeker struct {
	wanted float64
	// short is the last sample on the side of the start, and past the last beyond the value.
	start, short, best sample
	past               *sample
}

type sample struct{ offset, value float64 }

func newSeeker(wanted, now float64) *seeker {
	start := sample{value: now}
	return &seeker{wanted: wanted, start: start, short: start, best: start}
}

func (k *seeker) note(offset, value float64) {
	now := sample{offset, value}
	if math.Abs(value-k.wanted) < math.Abs(k.best.value-k.wanted) {
		k.best = now
	}
	if value > k.wanted == (k.start.value > k.wanted) {
		k.short = now
	} else {
		k.past = &now
	}
}

func (k *seeker) next() (offset float64, more bool) {
	const firstPx, finestPx, widestPx = 8, 0.25, 4000
	switch short := k.short; {
	case k.past != nil:
		return (short.offset + k.past.offset) / 2, math.Abs(short.offset-k.past.offset) > finestPx
	case short.value == k.start.value:
		offset = math.Copysign(max(2*math.Abs(short.offset), firstPx), k.wanted-short.value)
	default:
		ahead := (k.wanted - short.value) * short.offset / (short.value - k.start.value)
		offset = short.offset + math.Copysign(max(math.Abs(ahead), 1), ahead)
	}
	return offset, math.Abs(offset) < widestPx
}
