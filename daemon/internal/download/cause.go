package download

import (
	"slices"
	"time"

	"bsk/client"
	"bsk/extension/protocol"
)

const (
	// promptly is how soon after its input, or after the answer to a request of its own, a file is plainly an action's.
	promptly = 500 * time.Millisecond
	// mayYieldFor is how long a click without a file so far may still yield one, which makes a later download ambiguous.
	//
	//bsk:limit wait
	mayYieldFor = 2 * time.Minute
	// owedFor is how long a `download` that ran out of time may still yield its file.
	//
	//bsk:limit wait
	owedFor   = 10 * time.Minute
	maxCauses = 32
)

// Prospect is how likely an action is to yield a file yet.
type Prospect int

// The prospects.
const (
	// None is for an action that has had its file, or has left nothing running.
	None Prospect = iota
	// Possible is for one that the page has answered in some other way.
	Possible
	// Likely is for one that has left something running, and shown nothing for it.
	Likely
	// Owed is for a download that has not got its file.
	Owed
)

// Input is what a [Cause] knows of its action.
type Input struct {
	Tab client.TabID
	// Page is the address of the tab's document, and Link that of the link that was used, if any.
	Page, Link string
	Target     protocol.Item
	Prospect   Prospect
	// Continues marks the answer to a dialog, which goes on with the action that opened it.
	Continues bool
}

// Cause is an action that a file may be put down to. The table's lock guards it.
type Cause struct {
	Input
	began time.Time
	// sent is when its input had arrived, and is zero until then.
	sent time.Time
	// promptUntil is until when a file would follow directly from it.
	promptUntil time.Time
	// waiting says that a command waits for its file, and served that one has come.
	waiting, served bool
	// announced counts its files that are in the receipt.
	announced int
	// passive marks input that is not meant to yield files, such as a field's.
	passive bool
	// asked says that the browser is already fetching a file for it, which it does whatever becomes of the page.
	asked bool
	// mixed says that a file has come which was either its or another's, so that the next may be either too.
	mixed bool
	// repeats is the action just before it, if that was on the same control. Either one's file will do.
	repeats *Cause
	// offers reports whether the action brought a control onto the page.
	offers func(protocol.Item) bool
	// failure is the line of its latest request, if that failed.
	failure string
	popups  []*popup
}

// popup is a tab that an action opened.
type popup struct {
	id client.TabID
	// sure says that no other action can have opened it, and showsPage that it has become more than a way to a file.
	sure, showsPage bool
}

func (c *Cause) isPrompt() bool { return c.sent.IsZero() || time.Now().Before(c.promptUntil) }

func (c *Cause) isOpen() bool {
	age := time.Since(c.began)
	return c.Prospect != None && (c.waiting || age < mayYieldFor || c.Prospect == Owed && age < owedFor)
}

func (t *Table) causesIn(tab client.TabID) []*Cause {
	return slices.DeleteFunc(slices.Clone(t.causes), func(c *Cause) bool { return c.Tab != tab })
}

// Begin notes input that is about to be sent.
func (t *Table) Begin(in Input) *Cause {
	c := &Cause{Input: in, began: time.Now(), passive: in.Prospect == None}
	t.mu.Lock()
	defer t.mu.Unlock()
	earlier := t.causesIn(in.Tab)
	for i, other := range earlier {
		switch isLast := i == len(earlier)-1; {
		case !other.isOpen() || in.Prospect == None:
		case isLast && in.Continues || other.offers != nil && other.offers(in.Target): // a menu and its item are one action
			c.Prospect, c.mixed, other.Prospect = max(c.Prospect, other.Prospect), other.mixed, None
		case isLast && in.Target.Node != 0 && isSame(in.Target, other.Target):
			c.repeats, c.mixed = other, other.mixed
		}
		if other.promptUntil = (time.Time{}); in.Prospect != None {
			other.offers = nil // it holds two captures of the page
		}
	}
	for _, other := range t.causes {
		if !slices.Contains(t.causes, other.repeats) {
			other.repeats = nil
		}
		// A popup in which the agent acts answers for itself.
		other.popups = slices.DeleteFunc(other.popups, func(p *popup) bool { return p.id == in.Tab })
	}
	t.causes = slices.DeleteFunc(
		t.causes,
		func(other *Cause) bool { return other.Tab == in.Tab && !other.isOpen() && len(other.popups) == 0 },
	)
	if len(t.causes) >= maxCauses {
		i := max(slices.IndexFunc(t.causes, func(other *Cause) bool { return other.Prospect < Likely }), 0)
		t.causes = slices.Delete(t.causes, i, i+1)
	}
	t.causes = append(t.causes, c)
	return c
}

func isSame(a, b protocol.Item) bool {
	return a.Node == b.Node && a.Name == b.Name && a.Context == b.Context
}

// Sent notes that a piece of the input has arrived, or that it never left.
func (t *Table) Sent(c *Cause, left bool) {
	t.mu.Change(func() {
		if !left && c.sent.IsZero() {
			c.Prospect = None
		}
		c.sent, c.promptUntil = time.Now(), time.Now().Add(promptly)
	})
}

// Conclude notes what the action's receipt says of its prospect, whether it has asked for a file, and which controls it has brought.
func (t *Table) Conclude(c *Cause, prospect Prospect, asked bool, offers func(protocol.Item) bool) {
	t.mu.Change(func() {
		if c.asked = asked; c.Prospect == Possible {
			c.Prospect = prospect
		}
		if c.Prospect != None {
			c.offers = offers
		}
	})
}

// OnAnswer notes the answer to a request of a tab's page. failure is empty unless it failed.
func (t *Table) OnAnswer(tab client.TabID, requested time.Time, failure string) {
	t.mu.Change(func() {
		for _, c := range slices.Backward(t.causesIn(tab)) {
			if requested.Before(c.began) {
				continue
			}
			if c.sent.IsZero() || requested.Before(c.sent.Add(promptly)) {
				c.promptUntil = time.Now().Add(promptly)
			}
			c.failure = failure
			return
		}
	})
}

// OnNewDocument notes that whatever a tab's page was working on has gone with it.
func (t *Table) OnNewDocument(tab client.TabID) {
	t.mu.Change(func() {
		for _, c := range t.causesIn(tab) {
			if c.offers = nil; !c.waiting && !c.asked {
				c.Prospect = None
			}
		}
	})
}

// OnOpened notes that a tab's page has opened another.
func (t *Table) OnOpened(opener, id client.TabID, url string) {
	t.mu.Change(func() {
		if _, known := t.popup(id); known != nil {
			return
		}
		if c, sure := t.attribute(opener, url); c != nil && len(c.popups) < maxCauses {
			c.popups = append(c.popups, &popup{id: id, sure: sure})
		}
	})
}

// OnLinkOpened notes a tab that was made for the link that an action used.
func (t *Table) OnLinkOpened(c *Cause, id client.TabID) {
	if c != nil {
		t.mu.Change(func() { c.popups = append(c.popups, &popup{id: id, sure: true}) })
	}
}

// OnPage notes that a tab shows a page, or the error in place of one.
func (t *Table) OnPage(id client.TabID) {
	t.mu.Change(func() {
		if _, p := t.popup(id); p != nil {
			p.showsPage = true
		}
	})
}

// OnClosed forgets a tab's actions. Its files stay.
func (t *Table) OnClosed(tab client.TabID) {
	t.mu.Change(func() { t.causes = slices.DeleteFunc(t.causes, func(c *Cause) bool { return c.Tab == tab }) })
}

func (t *Table) popup(id client.TabID) (*Cause, *popup) {
	for _, c := range t.causes {
		if i := slices.IndexFunc(c.popups, func(p *popup) bool { return p.id == id }); i >= 0 {
			return c, c.popups[i]
		}
	}
	return nil, nil
}

// attribute returns the action that has made a tab ask for an address just now. If it cannot be told, that is the latest one that may have.
func (t *Table) attribute(tab client.TabID, url string) (_ *Cause, sure bool) {
	causes := t.causesIn(tab)
	if len(causes) == 0 {
		return nil, true
	}
	latest := causes[len(causes)-1]
	for _, c := range slices.Backward(causes) {
		if c.Link != "" && c.Link == url && (c.isOpen() || c == latest) {
			return c, true
		}
	}
	suspects := slices.DeleteFunc(causes, func(c *Cause) bool { return !c.isOpen() && !c.isPrompt() })
	for c := latest.repeats; c != nil && latest.isOpen(); c = c.repeats {
		suspects = slices.DeleteFunc(suspects, func(other *Cause) bool { return other == c })
	}
	switch len(suspects) {
	case 0:
		return latest, !latest.mixed
	case 1:
		return suspects[0], !suspects[0].mixed
	}
	// Being prompt is no proof against an action whose file is expected at any moment.
	prompt := slices.DeleteFunc(slices.Clone(suspects), func(c *Cause) bool { return !c.isPrompt() })
	if len(prompt) == 1 && !slices.ContainsFunc(suspects, func(c *Cause) bool { return c != prompt[0] && c.Prospect >= Likely }) {
		return prompt[0], !prompt[0].mixed && (!prompt[0].passive || prompt[0].waiting)
	}
	for _, c := range suspects {
		c.mixed = true
	}
	return suspects[len(suspects)-1], false
}
