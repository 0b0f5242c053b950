package session

import (
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/ownership"
	"bsk/extension/protocol"
)

// Borrow claims one of the person's tabs, and makes it the current one. The extension asks the
// person, who has patience to answer. Borrowing a tab again changes nothing. If they
// were asked, agreed is the address that the tab showed.
func (s *Session) Borrow(ctx context.Context, id client.TabID, patience time.Duration) (none client.BorrowedTab, agreed string, _ error) {
	release, err := s.claims().Reserve(s.holder(), id)
	if err != nil {
		return none, "", err
	}
	defer release()
	if s.kind(id) == "" {
		if err := s.checkRoom(); err != nil {
			return none, "", err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience+browserTimeout)
	defer cancel()
	loan, err := link.Ask(ctx, s.Channel, protocol.TabBorrow, protocol.BorrowRequest{TabID: int(id), TimeoutMS: patience.Milliseconds()})
	if client.ReasonOf(err) == link.ReasonLost {
		return none, "", client.AsError(err).WithReason("borrow_outcome_unknown").WithHint("run the same command again, which is safe")
	} else if err != nil {
		return none, "", err
	}
	s.onBorrowed(id, loan.Kind)
	return client.BorrowedTab{
		TabID: id, OriginalWindowID: client.WindowID(loan.WindowID), OriginalIndex: loan.Index, AgentWindowID: s.Info.AgentWindowID,
	}, loan.Agreed, nil
}

func (s *Session) onBorrowed(id client.TabID, kind protocol.TabKind) {
	if tab := s.knownTab(id); tab != nil { // it has only read the tab so far
		tab.OnDetached()
	}
	s.mu.Change(func() { s.lost.forget(id) })
	s.setKind(id, kind)
	s.setCurrent(id)
}

// Return puts a borrowed tab back where it was.
func (s *Session) Return(ctx context.Context, id client.TabID) (none client.ReturnedTab, _ error) {
	back, err := link.Ask(ctx, s.Channel, protocol.TabReturn, protocol.TabRef{TabID: int(id)})
	if err != nil {
		return none, err
	}
	return client.ReturnedTab{
		TabID: id, ReturnedToWindowID: client.WindowID(back.WindowID), ReturnedToIndex: back.Index, Fallback: back.Fallback,
	}, nil
}

// onReturned hears of every return, asked for or not, before any reply that follows it.
func (s *Session) onReturned(back protocol.Returned) {
	s.setKind(client.TabID(back.TabID), back.Kind)
	s.dropTab(client.TabID(back.TabID))
}

func (m *Manager) onLoan(holder ownership.Holder, id client.TabID, outcome ownership.Outcome) {
	m.Log.Info("session loan", "session", holder.Session, "tab", id, "outcome", outcome)
	switch s := m.byID(holder.Session); {
	case s == nil:
	case outcome == ownership.Borrowed:
		s.Trail.Borrow(id)
	default:
		s.Trail.Return(id, string(outcome))
	}
}
