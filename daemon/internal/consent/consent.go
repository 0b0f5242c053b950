// Package consent keeps what the person has granted to agents, and what they have refused.
package consent

import (
	"slices"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/policy"
)

// Grant lets a principal read a site, or also change it.
type Grant struct {
	Principal string       `json:"principal"`
	Site      policy.Site  `json:"site"`
	Level     policy.Level `json:"level"`
	// Request, if set, narrows the grant to one method and path, which the person has marked as reading.
	Request policy.Endpoint `json:"request,omitzero"`
	// Session limits the grant to one task, and Until to a time. With neither it lasts for good.
	Session client.SessionID `json:"session,omitempty"`
	Until   time.Time        `json:"until,omitzero"`
	// Reason is in the agent's words.
	Reason string `json:"reason,omitempty"`
}

func (g Grant) expired() bool { return !g.Until.IsZero() && !time.Now().Round(0).Before(g.Until) }

// Refusal is something that the person is not asked about again in a session: a level on a site,
// or one request, tab or stored secret.
type Refusal struct {
	Session client.SessionID `json:"session"`
	Site    policy.Site      `json:"site,omitzero"`
	Level   policy.Level     `json:"level,omitzero"`
	Request policy.Endpoint  `json:"request,omitzero"`
	Tab     client.TabID     `json:"tab,omitempty"`
	Secret  string           `json:"secret,omitempty"`
}

// answers reports whether the refusal also answers a new question. Asking for a part of a site, or for more of it, is asking again.
func (r Refusal) answers(asked Refusal) bool {
	if r.Session != asked.Session {
		return false
	}
	if r.Level == policy.NoAccess || asked.Level == policy.NoAccess {
		return r == asked
	}
	return r.Level <= asked.Level && (r.Site.Covers(asked.Site) || asked.Site.Covers(r.Site))
}

// Store holds the grants and refusals, and keeps them in a file.
type Store struct {
	path     string
	onChange func()

	mu     sync.Mutex
	stored stored
	// unreadable is why the file cannot be used. There are then no grants, and it is left as it is.
	unreadable error
	expiry     *time.Timer
}

// Err says what is wrong with the file, if anything.
func (s *Store) Err() error { return s.unreadable }

// All returns the grants that are in force, oldest first.
func (s *Store) All() []Grant {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.stored.Grants), Grant.expired)
}

// Of returns a principal's grants that hold in a session. With no session, those are the ones that hold in every one.
func (s *Store) Of(principal string, session client.SessionID) []Grant {
	return slices.DeleteFunc(s.All(), func(g Grant) bool { return g.Principal != principal || g.Session != "" && g.Session != session })
}

// Granted is Of, in the form that the policy decides with.
func (s *Store) Granted(principal string, session client.SessionID) (granted policy.Granted) {
	for _, g := range s.Of(principal, session) {
		switch {
		case g.Request != policy.Endpoint{}:
			granted.Reading = append(granted.Reading, g.Request)
		case g.Level == policy.MayWrite:
			granted.Write = append(granted.Write, g.Site)
			if end := g.Until.UnixMilli(); !g.Until.IsZero() && (granted.WritesUntilMS == 0 || end < granted.WritesUntilMS) {
				granted.WritesUntilMS = end
			}
		default:
			granted.Read = append(granted.Read, g.Site)
		}
	}
	return granted
}

// Add puts grants in force. Each takes the place of one that differs only in its end and its reason.
func (s *Store) Add(grants ...Grant) error {
	return s.change(func(next *stored) {
		for _, g := range grants {
			next.Grants = append(slices.DeleteFunc(next.Grants, func(old Grant) bool {
				old.Until, old.Reason = g.Until, g.Reason
				return old == g
			}), g)
		}
	})
}

// Revoke ends a principal's grants on a site and its parts, at both levels and in every session, and returns them.
func (s *Store) Revoke(principal string, site policy.Site) (revoked []Grant, _ error) {
	err := s.change(func(next *stored) {
		next.Grants = slices.DeleteFunc(next.Grants, func(g Grant) bool {
			ends := g.Principal == principal && site.Covers(g.Site)
			if ends {
				revoked = append(revoked, g)
			}
			return ends
		})
	})
	return revoked, err
}

// Refuse remembers refusals until their session ends.
func (s *Store) Refuse(refusals ...Refusal) error {
	return s.change(func(next *stored) { next.Refusals = append(next.Refusals, refusals...) })
}

// Refused reports whether the person has already said no to a question.
func (s *Store) Refused(asked Refusal) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.stored.Refusals, func(r Refusal) bool { return r.answers(asked) })
}

// Forget drops the grants and refusals of the sessions that have ended.
func (s *Store) Forget(ended func(client.SessionID) bool) error {
	return s.change(func(next *stored) {
		next.Grants = slices.DeleteFunc(next.Grants, func(g Grant) bool { return g.Session != "" && ended(g.Session) })
		next.Refusals = slices.DeleteFunc(next.Refusals, func(r Refusal) bool { return ended(r.Session) })
	})
}
