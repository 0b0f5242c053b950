package act

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// verify checks the command's expectations. They describe the page before its first input, which may well change that.
func (actor *Actor) verify(ctx context.Context) error {
	if len(actor.expected) == 0 || actor.gate.Effect() != client.EffectNone {
		return nil
	}
	return actor.reader.Verify(ctx, actor.expected)
}

// expecting has a check begin with the expectations, so that at a mismatch the focus stays where it is and nobody is
// asked. A target that has yet to appear is still waited for, since what is expected may come with it.
func (a *action) expecting(check check) check {
	return func(ctx context.Context, at read.Spot) (protocol.Element, *tab.Document, error) {
		mismatch := a.verify(ctx)
		if mismatch != nil && at.Selector != "" {
			presence, _, err := runCheck(ctx, a, at.Frame, protocol.Probe, at.Locator)
			switch {
			case tab.ReasonOf(err) == read.ReasonNoMatch:
				mismatch = err
			case err != nil:
			case !presence.Visible:
				mismatch = tooEarly{mismatch}
			default: // it may have come only just now
				mismatch = a.verify(ctx)
			}
		}
		if mismatch != nil {
			return protocol.Element{}, nil, mismatch
		}
		return check(ctx, at)
	}
}

// tooEarly is a mismatch while the target is still hidden.
type tooEarly struct{ error }

func (e tooEarly) Unwrap() error { return e.error }
