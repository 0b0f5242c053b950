package session

import (
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/internal/command"
)

// The bounds of --ttl.
const (
	minTTL = time.Second
	maxTTL = 7 * 24 * time.Hour
)

// longestStep is the most by which a lease may end late. Shorter steps would keep waking an idle daemon.
const longestStep = 15 * time.Second

func (m *Manager) ttlFor(p client.StartSessionParams) (time.Duration, error) {
	if p.TTL == nil {
		return m.IdleLimit, nil
	}
	if *p.TTL < minTTL || *p.TTL > maxTTL {
		least, most := command.FormatDuration(minTTL), command.FormatDuration(maxTTL)
		return 0, client.Errorf(client.InvalidParams, "--ttl must be between %s and %s", least, most)
	}
	return *p.TTL, nil
}

// keepLease ends the session once it has been idle for its time to live. It counts ticks, not
// time: a ticker drops those that the machine sleeps through, whatever its clock does meanwhile.
func (s *Session) keepLease() {
	ttl := s.Info.TTLMS.Duration()
	if ttl == 0 {
		return
	}
	step := min(max(ttl/20, time.Millisecond), longestStep)
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for {
		select {
		case <-s.life.Done():
			return
		case <-ticker.C:
		}
		if s.spend(step) > ttl {
			s.manager.expire(s)
			return
		}
	}
}

// spend uses up some of the lease, unless a command runs or the person holds the session.
func (s *Session) spend(d time.Duration) time.Duration {
	held := s.Held()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle += d
	if s.commands > 0 || held {
		s.idle = 0
	}
	return s.idle
}

func (s *Session) countCommand(change int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commands, s.idle = s.commands+change, 0
	return s.commands
}

// expire cleans up after an agent that has gone. A browser that is away does so when it is back.
func (m *Manager) expire(s *Session) {
	idle := command.FormatDuration(s.Info.TTLMS.Duration())
	s.end(endedError(s.ID(), "lease_expired", "its lease expired after "+idle+" without a command"))
	if m.isConnected(context.Background(), s) {
		m.closeOrphan(s.Channel)
	}
	m.finish(s, audit.Leaked, "its lease expired")
}
