package act

import (
	"context"
	"reflect"

	"bsk/client"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// clickAt sends a click, and concludes it. A page may change a target just because the pointer has
// come onto it. So the pointer goes first to an icon, and a press that the page script has kept from
// the page is aimed once more. Any other click costs no round trip for this.
func (a *action) clickAt(ctx context.Context, m *mouse, args protocol.AimArgs, count int) ([]client.Effect, error) {
	if m.overIcon {
		if err := a.input(ctx, m.move()); err != nil {
			return nil, err
		}
		if err := a.aimAgain(ctx, m, args, false); err != nil {
			return nil, err
		}
	}
	for last := false; ; last = true {
		if err := a.input(ctx, m.clicks(count)...); err != nil {
			return nil, err
		}
		effects, err := a.conclude(ctx, ending{patience: clickPatience})
		if last || client.ReasonOf(err) != "target_changed" || !a.permit.WasStopped() {
			return effects, err
		}
		if err := a.aimAgain(ctx, m, args, true); err != nil {
			return nil, err
		}
	}
}

// aimAgain aims at the target as the pointer has left it. The gate decides anew if the permit is
// spent, or if a click would now set off something else.
func (a *action) aimAgain(ctx context.Context, m *mouse, args protocol.AimArgs, spent bool) error {
	target, judged := a.target, a.element.Control
	defer func() { a.target = target }()
	a.underWay = true
	var aimed protocol.Aimed
	again := args
	again.Again = true
	err := a.persist(ctx, read.Target{Ref: a.element.Node, Text: target.Text}, a.aiming(again, &aimed))
	if err != nil || spent || !reflect.DeepEqual(judged, a.element.Control) {
		a.permit.Stopped() // only the pointer has moved
		if code := client.AsError(err); err != nil && (code.Code == client.NotFound || code.Code == client.PermissionDenied) {
			return targetChanged("%s moved, changed or was covered at the last moment, so the input was stopped", target.Text)
		}
		if err == nil {
			err = a.ready(ctx, a.ref(), a.aiming(args, &aimed))
		}
	}
	m.at = aimed.Point
	return err
}

// partWay rewords the failure of a step that came after others had reached the page, so that it
// does not say that nothing was done.
func partWay(err error, done string) error {
	failure := client.AsError(err)
	switch client.ReasonOf(err) {
	case read.ReasonRefNotFound, read.ReasonNoMatch, "target_changed", tab.ReasonDocumentGone:
		failure.Hint = "the page has had a part of the input: see `bsk observe` before you repeat it"
	}
	failure.Message = done + failure.Message
	return failure
}
