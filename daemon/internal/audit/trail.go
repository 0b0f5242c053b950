package audit

import (
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/policy"
	"bsk/sidecar"
)

// Trail turns what happens in the daemon into records of a [Log].
type Trail struct {
	*Log
	Policy *policy.Store
	// Errors hears of records that were lost.
	Errors *slog.Logger
}

// By begins a record of something that a caller did.
func By(caller sidecar.Caller, id client.SessionID) Record {
	return Record{Principal: string(caller.Principal), PID: caller.PID, Container: caller.Container, Session: string(id)}
}

// Note writes a record that nothing waits for.
func (t *Trail) Note(r Record) {
	if err := t.Append(r); err != nil {
		t.Errors.Error("an audit record was lost", "kind", r.Kind, "session", r.Session, "error", err)
	}
}

// OnPolicy records a change of the policy.
func (t *Trail) OnPolicy(change policy.Change) {
	author := change.Author
	r := Record{Kind: PolicyChange, Principal: author.Principal, PID: author.PID, Command: author.Command}
	r.Added, r.Removed = change.Added, change.Removed
	if author == (policy.Author{}) {
		r.Reason = "the file was saved"
	}
	t.Note(r)
}

// SessionTrail is one session's part of the trail. It remembers the last action, so that a request
// can be put down to the action, the agent and the approval behind it.
type SessionTrail struct {
	trail *Trail

	mu sync.Mutex
	// who is the session, and the process that last used it.
	who      Record
	attached map[client.TabID]bool
	// borrowing holds the addresses of tabs that the session has asked to borrow.
	borrowing map[client.TabID]string

	// action is the last one, and running says that its result is not on record yet.
	action   Record
	running  bool
	requests []Request
	omitted  int
	flush    *time.Timer
	blocked  allowance
	// revisits counts, for each host, the visits since the last action.
	revisits map[string]int
}

// ForSession returns the trail of a session.
func (t *Trail) ForSession(caller sidecar.Caller, id client.SessionID) *SessionTrail {
	return &SessionTrail{
		trail: t, who: By(caller, id), attached: map[client.TabID]bool{}, borrowing: map[client.TabID]string{}, revisits: map[string]int{},
	}
}

func (s *SessionTrail) recordLocked(kind Kind, tab client.TabID, url string) Record {
	r := s.who
	r.Kind, r.Tab, r.URL = kind, int(tab), url
	return r
}

// Start records the session's start.
func (s *SessionTrail) Start(browser client.BrowserID, harness string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.recordLocked(SessionStart, 0, "")
	r.Browser, r.Harness = string(browser), harness
	s.trail.Note(r)
}

// End records the session's end.
func (s *SessionTrail) End(release Release, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.concludeLocked("unknown", "the session ended")
	r := s.recordLocked(SessionEnd, 0, "")
	r.Release, r.Reason = release, reason
	s.trail.Note(r)
}

// Use notes who is using the session.
func (s *SessionTrail) Use(caller sidecar.Caller) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.who = By(caller, client.SessionID(s.who.Session))
}

// Attach notes that a command enters a tab: the first in a claimed tab, and each in one of the person's.
func (s *SessionTrail) Attach(tab client.TabID, url, command string, claimed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if claimed && s.attached[tab] {
		return
	}
	r := s.recordLocked(Attach, tab, url)
	if s.attached[tab] = claimed; !claimed {
		r.Command, r.Reason = command, "a tab of the person's"
	}
	s.trail.Note(r)
}

// Detach notes that the debugger has left a tab.
func (s *SessionTrail) Detach(tab client.TabID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.attached, tab)
}

// Borrowing notes the address of a tab that the session is about to borrow.
func (s *SessionTrail) Borrowing(tab client.TabID, url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.borrowing[tab] = url
}

// Borrow records that the session has borrowed a tab.
func (s *SessionTrail) Borrow(tab client.TabID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.recordLocked(Borrow, tab, s.borrowing[tab])
	r.Asked = true
	s.trail.Note(r)
}

// Return records how a loan ended.
func (s *SessionTrail) Return(tab client.TabID, outcome string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.recordLocked(Return, tab, s.borrowing[tab])
	r.Outcome = outcome
	delete(s.borrowing, tab)
	delete(s.attached, tab)
	s.trail.Note(r)
}

// Act records an action that is about to be sent, and must not be if this fails. With approved, the
// person has just agreed to it.
//
// Only an approval waits for the disk. Any other record is with the kernel before the input leaves,
// so it survives a crash of the daemon, and is synced within a second.
func (s *SessionTrail) Act(action Record, approved bool) error {
	action.Call = rand.Text()[:10]
	if approved {
		action.Kind = Approval
		if err := s.trail.AppendDurable(action); err != nil {
			return err
		}
	}
	action.Kind = Action
	s.mu.Lock()
	defer s.mu.Unlock()
	s.concludeLocked("ok", "") // a command may send several inputs
	if err := s.trail.Append(action); err != nil {
		return err
	}
	s.action, s.running = action, true
	clear(s.revisits)
	return nil
}

// Conclude records how the running action ended.
func (s *SessionTrail) Conclude(outcome, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.concludeLocked(outcome, reason)
}

// concludeLocked also writes out the requests that have come since the last result.
func (s *SessionTrail) concludeLocked(outcome, reason string) {
	r := s.action
	switch {
	case s.running:
		r.Outcome, r.Reason = outcome, reason
	case len(s.requests) == 0:
		return
	case r.Kind == "":
		r = s.who
		r.Outcome = "sent by the page, before any action"
	default:
		r.Outcome = "sent by the page, after this action had ended"
	}
	r.Kind, r.Asked, r.Requests, r.Omitted = Result, false, s.requests, s.omitted
	s.running, s.requests, s.omitted = false, nil, 0
	s.trail.Note(r)
}
