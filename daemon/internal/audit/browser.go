package audit

import (
	"time"

	"bsk/client"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
)

// Limits that keep a page from filling the disk through us.
const (
	// lateDelay gathers the requests that come between actions into one record.
	lateDelay = time.Second
	// maxBlockedPerMinute is how many of a session's blocked requests get an audit record each, in a minute.
	//
	//bsk:limit kept
	maxBlockedPerMinute = 100
	// maxRevisits is how many visits to one host get an audit record each, between two actions.
	//
	//bsk:limit kept
	maxRevisits = 100
)

// OnVisit records a tab's arrival. It counts by host, so that a page cannot hide a visit to another site behind its own reloads.
func (s *SessionTrail) OnVisit(visit protocol.Visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	site, _ := policy.ParseSite(visit.URL) // addresses that have no host count as one
	s.revisits[site.Host]++
	r := s.recordLocked(Visit, client.TabID(visit.TabID), visit.URL)
	switch count := s.revisits[site.Host]; {
	case count > maxRevisits:
		return
	case count == maxRevisits:
		r.Reason = "further visits to this host are not recorded until the next action"
	}
	s.trail.Note(r)
}

// OnRequest records a request that may have changed something.
func (s *SessionTrail) OnRequest(request protocol.EndedRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.requests) == maxRequests {
		s.omitted++
		return
	}
	s.requests = append(s.requests, Request{Method: request.Method, URL: request.URL, Status: request.Status})
	if s.running || s.flush != nil {
		return
	}
	s.flush = time.AfterFunc(lateDelay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.flush = nil; !s.running {
			s.concludeLocked("", "")
		}
	})
}

// OnStopped records a request that did not leave, with the rule that stopped it.
func (s *SessionTrail) OnStopped(request protocol.Outgoing, rule, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := s.blocked.take()
	if left < 0 {
		return
	}
	r := s.recordLocked(Refusal, client.TabID(request.TabID), request.URL)
	r.By, r.Rule, r.Reason, r.Outcome = "policy", rule, reason, request.Method+" request blocked"
	if left == 0 {
		r.Outcome += "; more in this minute are blocked but not recorded"
	}
	s.trail.Note(r)
}

// allowance counts records in a minute.
type allowance struct {
	since time.Time
	used  int
}

// take uses up one record, and returns how many are left.
func (a *allowance) take() int {
	if time.Since(a.since) > time.Minute {
		*a = allowance{since: time.Now()}
	}
	a.used++
	return maxBlockedPerMinute - a.used
}
