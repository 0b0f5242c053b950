package session

import (
	"cmp"
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/internal/command"
)

// The bounds of --ttl.
const (
	minTTL = time.Second
	// maxTTL is the longest --ttl of a session.
	//
	//bsk:limit quota
	maxTTL = 7 * 24 * time.Hour
)

// longestStep is the most by which a lease may end late. Shorter steps would keep waking an idle daemon.
const longestStep = 15 * time.Second

// Where nobody has chosen a lease, an idle session first rests, and ends much later.
const (
	restAfter  = 5 * time.Minute
	defaultTTL = time.Hour
)

func (m *Manager) ttlFor(p client.StartSessionParams) (time.Duration, error) {
	if p.TTL == nil {
		return *cmp.Or(m.IdleLimit, new(defaultTTL)), nil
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
	for rested := false; ; {
		select {
		case <-s.life.Done():
			return
		case <-ticker.C:
		}
		switch idle := s.spend(step); {
		case idle > ttl:
			s.manager.expire(s)
			return
		case idle <= restAfter:
			rested = false
		case s.rests && !rested:
			rested = s.rest()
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
