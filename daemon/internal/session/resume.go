package session

import (
	"context"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

// Connected brings the sessions into line with a browser that has just connected. The extension's record ends
// with the browser, as tab ids do, so a session that it does not name must not be used again.
func (m *Manager) Connected(browser client.BrowserID, hello protocol.Hello) {
	m.Holds.Connected(browser)
	ours := m.where(func(s *Session) bool { return s.Channel.Browser == browser })
	for _, s := range ours {
		if !slices.Contains(hello.Sessions, string(s.ID())) {
			m.finish(s, audit.Leaked, "its browser was restarted, or its Agent Window was closed, or bsk was upgraded")
			continue
		}
		for _, tab := range s.openTabs() {
			tab.OnDetached()
		}
		s.mu.Change(func() { s.behind = true })
		go m.resume(s)
	}
	for _, id := range hello.Sessions {
		if !slices.ContainsFunc(ours, func(s *Session) bool { return string(s.ID()) == id }) {
			go m.closeOrphan(link.Channel{Hub: m.Hub, Browser: browser, Session: client.SessionID(id)})
		}
	}
}

// Wake starts the dedicated browsers of a scope's sessions, if they are closed. Those sessions then end, so that a
// command that can start a session does not join one that a reboot has left behind.
func (m *Manager) Wake(ctx context.Context, who sidecar.Principal, scope string) error {
	for _, s := range m.inScope(who, scope) {
		if err := m.Hub.Wake(ctx, s.Channel.Browser); client.ReasonOf(err) == link.ReasonClosed {
			m.Abandon(s, "the person closed its browser")
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) resume(s *Session) {
	ctx, cancel := context.WithTimeout(s.life, browserTimeout)
	defer cancel()
	if s.CatchUp(ctx) != nil {
		return
	}
	s.refreshRules() // a grant may have ended meanwhile
	if m.Resumed != nil {
		m.Resumed(ctx, s)
	}
}

// CatchUp waits for the session's browser, and learns what happened there while the two were apart.
func (s *Session) CatchUp(ctx context.Context) error {
	for {
		if _, err := s.Channel.Hub.Await(ctx, s.Channel.Browser); err != nil {
			return err
		}
		if err := context.Cause(s.life); err != nil {
			return err
		}
		s.mu.Lock()
		behind := s.behind
		s.mu.Unlock()
		if !behind {
			return nil
		}
		if _, err := link.Ask(ctx, s.Channel, protocol.SessionReport, protocol.Empty{}); client.ReasonOf(err) != link.ReasonLost {
			return err
		}
	}
}

func (s *Session) onChanged(state protocol.SessionState) {
	if s.life.Err() != nil {
		return
	}
	kinds := map[client.TabID]protocol.TabKind{}
	for _, tab := range state.Tabs {
		kinds[client.TabID(tab.TabID)] = tab.Kind
	}
	before := s.claims().Kinds(s.holder())
	s.claims().Replace(s.holder(), kinds)
	for id, kind := range before {
		if kind.Claimed() && !kinds[id].Claimed() {
			s.dropTab(id)
		}
	}
	s.mu.Change(func() { s.behind = false })
}

// closeOrphan closes the window of a session that has ended. If a tab cannot be returned now, the
// browser offers the session again when it next connects.
func (m *Manager) closeOrphan(channel link.Channel) {
	ctx, cancel := context.WithTimeout(context.Background(), browserTimeout)
	defer cancel()
	closed, err := link.Ask(ctx, channel, protocol.SessionClose, protocol.Closing{Leaked: true})
	if err != nil || len(closed.Failures) > 0 {
		m.Log.Warn("close a window whose session has ended", "session", channel.Session, "error", err, "unreturned", closed.Failures)
	}
}
