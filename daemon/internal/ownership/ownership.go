// Package ownership is the daemon's record of which session holds which tab. A tab has at most one
// holder, and every loan that begins is reported to have ended.
package ownership

import (
	"sync"

	"bsk/client"
	"bsk/extension/protocol"
)

// Holder is a session, in the browser whose tab ids it uses.
type Holder struct {
	Browser client.BrowserID
	Session client.SessionID
}

// Outcome is a step in the life of a loan.
type Outcome string

// A loan begins as Borrowed, and ends in one of the other ways.
const (
	Borrowed Outcome = "borrowed"
	Returned Outcome = "returned"
	// Closed means that the person or the page closed the tab.
	Closed Outcome = "closed"
	// Unconfirmed means that the loan ended while the daemon could not see the browser.
	Unconfirmed Outcome = "unconfirmed"
)

type place struct {
	browser client.BrowserID
	tab     client.TabID
}

type claim struct {
	holder Holder
	kind   protocol.TabKind
}

// Table holds the claims of all sessions. The zero value is empty.
type Table struct {
	// OnLoan hears of each loan's beginning and end, in order. It must not use the table.
	OnLoan func(Holder, client.TabID, Outcome)

	mu       sync.Mutex
	claims   map[place]claim
	reserved map[place]Holder
}

// Reserve keeps other sessions from asking for a tab until release is called.
func (t *Table) Reserve(h Holder, tab client.TabID) (release func(), _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := place{h.Browser, tab}
	_, asked := t.reserved[at]
	if c, held := t.claims[at]; asked || held && c.holder != h {
		return nil, client.Errorf(client.PermissionDenied, "another session has tab %d, or is asking for it", tab).
			WithReason("borrow_conflict").WithHint("try later, or open the page with `bsk tab create --url`")
	}
	if t.reserved == nil {
		t.reserved = map[place]Holder{}
	}
	t.reserved[at] = h
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.reserved, at)
	}, nil
}

// Set records the browser's word on how a tab relates to a session. That ends any other session's
// claim, whose end the daemon must have missed. [protocol.UserTab] is no claim.
func (t *Table) Set(h Holder, tab client.TabID, kind protocol.TabKind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.setLocked(h, tab, kind, Returned)
}

func (t *Table) setLocked(h Holder, tab client.TabID, kind protocol.TabKind, ending Outcome) {
	at := place{h.Browser, tab}
	old := t.claims[at]
	if old == (claim{h, kind}) || kind == protocol.UserTab && old.holder != h {
		return
	}
	if old.holder != h {
		ending = Unconfirmed
	}
	if old.kind == protocol.BorrowedTab {
		t.OnLoan(old.holder, tab, ending)
	}
	if kind == protocol.UserTab {
		delete(t.claims, at)
		return
	}
	t.putLocked(h, tab, kind)
	if kind == protocol.BorrowedTab {
		t.OnLoan(h, tab, Borrowed)
	}
}

func (t *Table) putLocked(h Holder, tab client.TabID, kind protocol.TabKind) {
	if t.claims == nil {
		t.claims = map[place]claim{}
	}
	t.claims[place{h.Browser, tab}] = claim{h, kind}
}

// Close records that one of a session's tabs has closed.
func (t *Table) Close(h Holder, tab client.TabID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.setLocked(h, tab, protocol.UserTab, Closed)
}

// Replace makes kinds all that a session holds.
func (t *Table) Replace(h Holder, kinds map[client.TabID]protocol.TabKind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for at, c := range t.claims {
		if c.holder == h && kinds[at.tab] == "" {
			t.setLocked(h, at.tab, protocol.UserTab, Unconfirmed)
		}
	}
	for tab, kind := range kinds {
		t.setLocked(h, tab, kind, Returned)
	}
}

// Restore puts back the claims that an earlier daemon had, and has already reported.
func (t *Table) Restore(h Holder, kinds map[client.TabID]protocol.TabKind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for tab, kind := range kinds {
		t.putLocked(h, tab, kind)
	}
}

// Kind says how a session holds a tab, and is empty if it does not.
func (t *Table) Kind(h Holder, tab client.TabID) protocol.TabKind {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.claims[place{h.Browser, tab}]; c.holder == h {
		return c.kind
	}
	return ""
}

// HeldByOther reports whether a session other than h holds a tab.
func (t *Table) HeldByOther(h Holder, tab client.TabID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	c, held := t.claims[place{h.Browser, tab}]
	return held && c.holder != h
}

// Kinds returns all that a session holds.
func (t *Table) Kinds(h Holder) map[client.TabID]protocol.TabKind {
	t.mu.Lock()
	defer t.mu.Unlock()
	kinds := map[client.TabID]protocol.TabKind{}
	for at, c := range t.claims {
		if c.holder == h {
			kinds[at.tab] = c.kind
		}
	}
	return kinds
}
