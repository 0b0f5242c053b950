package session

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/sidecar"
)

// MaxSessions is how many sessions one principal may have.
//
//bsk:limit quota
const MaxSessions = 64

// starts are the sessions whose windows are being opened. None waits for another principal's or
// another scope's, whose browser may be stuck.
type starts struct {
	// mu is taken before the manager's.
	mu       watch.Mutex
	sessions map[*Session]bool
	scopes   map[ownScope]bool
}

type ownScope struct {
	who  sidecar.Principal
	name string
}

// takeScope keeps two commands from both starting a scope's implicit session.
func (st *starts) takeScope(ctx context.Context, who sidecar.Principal, name string) (release func(), _ error) {
	scope := ownScope{who, name}
	err := st.mu.Until(ctx, func() bool {
		if st.scopes == nil {
			st.scopes = map[ownScope]bool{}
		}
		free := !st.scopes[scope]
		st.scopes[scope] = true
		return free
	})
	return func() { st.mu.Change(func() { delete(st.scopes, scope) }) }, err
}

// reserve counts a session against its principal's quota while it starts, so that many starts at
// once cannot pass that together.
func (m *Manager) reserve(s *Session) (release func(), _ error) {
	st := &m.starts
	st.mu.Lock()
	defer st.mu.Unlock()
	count := len(m.where(func(other *Session) bool { return other.Principal == s.Principal && !st.sessions[other] }))
	for other := range st.sessions {
		if other.Principal == s.Principal {
			count++
		}
	}
	if count >= MaxSessions {
		return nil, client.Errorf(client.PermissionDenied, "%s already has %d sessions", s.Principal, MaxSessions).
			WithReason("too_many_sessions").WithHint("stop some with `bsk session stop`")
	}
	if st.sessions == nil {
		st.sessions = map[*Session]bool{}
	}
	st.sessions[s] = true
	return func() { st.mu.Change(func() { delete(st.sessions, s) }) }, nil
}
