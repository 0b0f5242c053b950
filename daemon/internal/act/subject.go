package act

import (
	"slices"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
)

// Subject is what a command acted on, in terms that hold on a later visit.
type Subject struct {
	// Target is nil if it had none, and Drop is where a drag ended.
	Target, Drop *client.TraceTarget
	// Ref is the target's, for as long as its page lasts.
	Ref int
	// Held says that the target had a value already.
	Held bool
	// Sensitive says that any of its input went to a field for a secret.
	Sensitive bool
	// Checked is how the command left a box that it has turned.
	Checked *bool
	// Dialog is the question that it answered.
	Dialog string

	action *action
	was    *bool
}

// Subject describes the element for which the command got its first permit. It asks nothing of the page.
func (actor *Actor) Subject() Subject {
	s := *actor.subject
	if a := s.action; a != nil && a.receipt != nil {
		if now := checkedIn(a.receipt.after, a.element.Node); now != nil && s.was != nil && *now != *s.was {
			s.Checked = now
		}
		// The page script also knows a secret by what the field now holds, such as a card's number.
		before, _ := read.ControlOn(a.before, a.element.Node)
		after, _ := read.ControlOn(a.receipt.after, a.element.Node)
		s.Held = before.Value != ""
		s.Sensitive = s.Sensitive || client.CountMasks(after.Value) > client.CountMasks(before.Value)
	}
	return s
}

func (a *action) noteSubject() {
	s := a.subject
	if s.Sensitive = s.Sensitive || a.element.Sensitive; s.action == nil {
		s.action, s.Ref, s.Target, s.was = a, a.element.Node, a.describe(), checkedIn(a.before, a.element.Node)
	}
}

func (a *action) describe() *client.TraceTarget {
	if a.element.Node == 0 {
		return nil
	}
	return new(a.reader.Describe(a.target, a.element, a.before))
}

// Lasting is [read.Reader.Lasting] for a ref that a receipt may have shown.
func (actor *Actor) Lasting(target client.Target) (_ client.Target, lasts bool) {
	if a := actor.subject.action; a != nil {
		return actor.reader.Lasting(target, a.before)
	}
	return actor.reader.Lasting(target, actor.memory.left.page)
}

func checkedIn(page *outline.Page, node int) *bool {
	item, _ := read.ControlOn(page, node)
	if !slices.Contains([]string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}, item.Role) {
		return nil
	}
	return new(slices.Contains(item.States, "checked"))
}
