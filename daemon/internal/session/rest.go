package session

import (
	"context"
	"fmt"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

// losses are what an idle session has given up, and its agent has not been told of.
type losses struct {
	Returned []client.TabID `json:"returned,omitempty"`
	// Current is the one of those that the agent still takes for its current tab.
	Current client.TabID `json:"current,omitempty"`
	// Emptied are the tabs whose secret fields were emptied.
	Emptied []client.TabID `json:"emptied,omitempty"`
}

// rest gives the person back their tabs, and empties secret fields. It reports whether that is done.
func (s *Session) rest() bool {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	default:
		return false
	}
	ctx, cancel := context.WithTimeout(s.life, browserTimeout)
	defer cancel()
	if !s.manager.isConnected(ctx, s) {
		return false
	}
	current := watch.Read(&s.mu, func() client.TabID { return s.current })
	rested, err := link.Ask(ctx, s.Channel, protocol.SessionRest, protocol.Empty{})
	s.mu.Change(func() {
		for _, id := range rested.Returned {
			if s.lost.Returned = append(s.lost.Returned, client.TabID(id)); client.TabID(id) == current {
				s.lost.Current = current
			}
		}
		for _, id := range rested.Emptied {
			s.lost.Emptied = append(s.lost.Emptied, client.TabID(id))
		}
	})
	_ = s.Save() // logged
	return err == nil && len(rested.Failures) == 0
}

func whenIdle() string { return "after " + command.FormatDuration(restAfter) + " without a command" }

// checkNotReturnedLocked fails, once, a command that was meant for a tab that has gone back. It would otherwise run in another.
func (s *Session) checkNotReturnedLocked(id client.TabID) error {
	if id == 0 {
		id = s.lost.Current
	}
	if !slices.Contains(s.lost.Returned, id) {
		return nil
	}
	s.lost.forget(id)
	return client.Errorf(client.NotFound, "borrowed tab %d went back to the person %s", id, whenIdle()).
		WithReason("tab_returned").With("tab_id", id).
		WithHint("borrow it again with `bsk tab borrow %d`; without that, commands go to a tab of the session's own", id)
}

func (l *losses) forget(returned client.TabID) {
	l.Returned = slices.DeleteFunc(slices.Clone(l.Returned), func(id client.TabID) bool { return id == returned })
	if l.Current == returned {
		l.Current = 0
	}
}

func (s *Session) drainLosses(into *client.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	note := func(id client.TabID, format string) {
		into.Earlier = append(into.Earlier, client.Effect{Kind: client.EffectNote, TabID: id, Text: fmt.Sprintf(format, id, whenIdle())})
	}
	for _, id := range s.lost.Returned {
		note(id, "borrowed tab %d went back to the person %s")
	}
	for _, id := range s.lost.Emptied {
		note(id, "the password, card and code fields that you filled in tab %d were emptied %s")
	}
	s.lost = losses{}
}
