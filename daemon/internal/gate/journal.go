package gate

import (
	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/journal"
)

// operation is a command's entry in the journal. A plan and its steps share one.
type operation struct {
	id  string
	tab client.TabID
}

// Operation is the id of the command's entry in the journal. It is empty for a step, and until there is one.
func (g *Gate) Operation() string { return g.operation.id }

// Begin writes the command into the journal, once, and returns the id that its input travels under.
func (g *Gate) Begin(action string) (string, error) { return g.begin(action, func(string) {}) }

func (g *Gate) begin(action string, announce func(id string)) (_ string, err error) {
	root := g
	for root.Parent != nil {
		root = root.Parent
	}
	op := &root.operation
	if g.Tab != 0 && g.Tab != op.tab {
		op.tab = g.Tab
		g.Journal.Update(op.id, func(e *journal.Entry) { e.Tab = g.Tab })
	}
	if op.id != "" {
		return op.id, nil
	}
	if g != root {
		action = root.Command + ", from " + action
	}
	op.id, err = g.Journal.Begin(journal.Entry{
		Principal: string(g.Caller.Principal), Session: g.Session.Info.SessionID, Tab: op.tab,
		Command: root.Command, Action: action, Key: root.Key, Fingerprint: root.Fingerprint,
	}, announce)
	return op.id, err
}

// EntriesOf picks a session's entries from the journal. An id may be used again after a long time.
func EntriesOf(s client.SessionInfo) func(*journal.Entry) bool {
	return func(e *journal.Entry) bool {
		return e.Session == s.SessionID && e.Principal == s.Principal && e.At.UnixMilli() >= s.CreatedAtMS
	}
}

func (g *Gate) unseen() []journal.Entry {
	ours := EntriesOf(g.Session.Info)
	return g.Journal.Where(func(e *journal.Entry) bool { return e.Unseen && e.Tab == g.Tab && ours(e) })
}

// NoteObserved lifts the block that actions of unknown effect have put on the tab.
func (g *Gate) NoteObserved() {
	for _, entry := range g.unseen() {
		g.Journal.Update(entry.ID, func(e *journal.Entry) { e.Unseen = false })
	}
}

// refuseIfUncertain keeps an agent from repeating blindly what may have been done. Leaving the page
// and answering a dialog stay possible, since a page may not be observable until then.
func (g *Gate) refuseIfUncertain(in intent.Intent) error {
	unseen := g.unseen()
	if len(unseen) == 0 || !in.Kind.ReachesDocument() {
		return nil
	}
	last, outcome := unseen[len(unseen)-1], "may or may not have landed"
	if last.Effect == client.EffectCommitted {
		outcome = "did land, but you never got its receipt"
	}
	return client.Errorf(client.PermissionDenied, "an earlier action in tab %d (%s) %s", last.Tab, last.Action, outcome).
		WithReason("uncertain_prior_effect").With("operation_id", last.ID).
		WithHint("see what happened with `bsk observe`, or run `bsk ledger resolve`")
}
