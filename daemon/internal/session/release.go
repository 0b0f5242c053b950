package session

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

// Stop returns a session's borrowed tabs, closes its own and ends it. If a return cannot be
// confirmed, the session goes on, and can be stopped again.
func (m *Manager) Stop(ctx context.Context, s *Session, reason string) (protocol.Closed, error) {
	var borrowed []int
	for id, kind := range s.claims().Kinds(s.holder()) {
		if kind == protocol.BorrowedTab {
			borrowed = append(borrowed, int(id))
		}
	}
	var closed protocol.Closed
	var err error
	// With nothing to return, there is no need to wait for a browser: it closes the window when it is back.
	if len(borrowed) > 0 || m.isConnected(ctx, s) {
		closed, err = link.Ask(ctx, s.Channel, protocol.SessionClose, protocol.Closing{})
	}
	switch {
	case err != nil && client.ReasonOf(err) != "session_not_found":
		for _, id := range borrowed {
			closed.Failures = append(closed.Failures, protocol.FailedTab{TabID: id, Message: "the browser did not confirm it"})
		}
		return closed, err
	case len(closed.Failures) > 0:
		return closed, client.Errorf(client.ProtocolError, "it still has a borrowed tab; stop it again").WithReason("cleanup_failed")
	}
	m.finish(s, audit.Clean, reason)
	return closed, nil
}

func (m *Manager) isConnected(ctx context.Context, s *Session) bool {
	return slices.ContainsFunc(m.Hub.Browsers(ctx, 0), func(b *link.Browser) bool { return b.ID == s.Channel.Browser })
}

// Abandon ends a session whose browser will not be back. The extension cleans up by itself.
func (m *Manager) Abandon(s *Session, reason string) { m.finish(s, audit.Leaked, reason) }

func endedError(id client.SessionID, how, reason string) error {
	now := time.Now()
	return noSession(fmt.Sprintf("session %s ended at %s: %s", id, now.Format(time.DateTime), reason)).
		With("ended", how).With("ended_at_ms", now.UnixMilli())
}

// ending is all that is kept of a session that has ended.
type ending struct {
	id          client.SessionID
	principal   sidecar.Principal
	scope       string
	createdAtMS int64
	why         error
}

func (s *Session) ending() ending {
	return ending{s.ID(), s.Principal, s.Scope, s.Info.CreatedAtMS, context.Cause(s.life)}
}

// finish forgets a session, and cancels its commands.
func (m *Manager) finish(s *Session, how audit.Release, reason string) {
	s.end(endedError(s.ID(), string(how), reason))
	m.claims.Replace(s.holder(), nil)
	_ = s.Save() // logged; a later daemon would learn from the browser that it has ended
	m.forgetGrants(func(id client.SessionID) bool { return id == s.ID() })
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[s.ID()] != s {
		return
	}
	delete(m.sessions, s.ID())
	for ; len(m.endings) >= rememberedEndings; m.endings = m.endings[1:] {
		_ = os.Remove(m.pathOf(m.endings[0].id))
	}
	m.endings = append(m.endings, s.ending())
	s.Trail.End(how, reason)
	m.Log.Info("session release", "session", s.ID(), "principal", s.Principal, "outcome", how, "reason", reason)
}
