package gate

import (
	"slices"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/extension/protocol"
)

// Permit allows the input of one intent, in one document. It is told what became of that input,
// and a command's effect follows from its permits alone.
type Permit struct {
	intent    intent.Intent
	operation string
	approved  bool
	secret    string

	// unanswered counts the pieces of input that were sent, and of which nothing has been heard.
	unanswered               int
	landed, doubted, stopped bool
}

// Intent is what the permit allows.
func (p *Permit) Intent() intent.Intent { return p.intent }

// Operation is the name under which the journal and the extension record the input.
func (p *Permit) Operation() string { return p.operation }

// Approved reports whether the person was asked for this very permit.
func (p *Permit) Approved() bool { return p.approved }

// Secret is the text of the intent's stored secret.
func (p *Permit) Secret() string { return p.secret }

// Use runs send, which sends one piece of input and returns how far it got.
func (p *Permit) Use(send func() protocol.Dispatch) {
	if p.operation == "" {
		panic("input with a permit that the gate did not issue")
	}
	p.unanswered++
	if dispatch := send(); dispatch == protocol.NotSent || dispatch == protocol.Acknowledged {
		p.unanswered--
		p.landed = p.landed || dispatch == protocol.Acknowledged
	}
}

// Landed notes that the input is known to have arrived, though the browser has not said so.
func (p *Permit) Landed() { p.landed, p.unanswered = true, 0 }

// Stopped notes that the page script kept all of the input from the page.
func (p *Permit) Stopped() { p.stopped = true }

// WasStopped reports whether none of the input has reached the page, though it was sent.
func (p *Permit) WasStopped() bool { return p.stopped }

// Doubt notes that the page does not show whether input that the browser took has reached it.
func (p *Permit) Doubt() { p.doubted = true }

// Effect is the most that its input may have done.
func (p *Permit) Effect() client.EffectState {
	switch {
	case p.stopped:
		return client.EffectNone
	case p.unanswered > 0 || p.landed && p.doubted:
		return client.EffectUnknown
	case p.landed:
		return client.EffectCommitted
	default:
		return client.EffectNone
	}
}

// Effect is the most that the command and its steps may have done.
func (g *Gate) Effect() client.EffectState {
	if g.settled != "" {
		return g.settled
	}
	most := client.EffectNone
	for _, permit := range g.permits {
		if effect := permit.Effect(); effect != client.EffectNone && most != client.EffectUnknown {
			most = effect
		}
	}
	return most
}

// AwaitsBrowser reports whether the effect is unknown only because the browser has not answered,
// so that the extension's record may yet settle it.
func (g *Gate) AwaitsBrowser() bool {
	return g.Effect() == client.EffectUnknown && !slices.ContainsFunc(g.permits, func(p *Permit) bool { return p.landed && p.doubted })
}

// NoteBrowserLost notes that the browser went away before the command could see what its last input did.
func (g *Gate) NoteBrowserLost() {
	if last := len(g.permits) - 1; last >= 0 && g.permits[last].landed {
		g.permits[last].unanswered++
	}
}

// Settle makes the journal's word the command's effect: what the extension's record has shown, or
// what an earlier use of the idempotency key did. An empty one leaves it to the permits again.
func (g *Gate) Settle(effect client.EffectState) { g.settled = effect }
