// Package screen judges a session's requests: those that an action is about to cause, those that the
// browser has paused, and those that its rules have blocked. It never waits for the person.
package screen

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/risk"
	"bsk/extension/protocol"
)

const (
	// PassLife is how long a request that the person has allowed once may take to come.
	PassLife = 5 * time.Minute
	// approvalLife is how long an action's approval covers its requests. A page may offer "Undo" before it sends one.
	approvalLife = 30 * time.Second
	// ownRepeats is how often a page must have sent a request between actions for it to count as the page's own.
	ownRepeats = 2
	// These bound the tables against a page that floods them.
	maxStopped, maxBackground, maxGraphQL = 50, 500, 8
)

// Screen is one session's.
type Screen struct {
	policy    *policy.Store
	grants    *consent.Store
	principal string
	session   client.SessionID
	// changed hears that Granted has changed by itself. It must not wait.
	changed func()

	mu     sync.Mutex
	passes []*pass
	// graphQL are the endpoints to which pages have sent queries.
	graphQL []policy.Endpoint
	action  action
	// background counts, by their shape, the writes that came while no action ran.
	background map[string]int
}

// pass admits one request.
type pass struct {
	policy.Endpoint
	until time.Time
}

// Action is input that is about to be sent.
type Action struct {
	Tab client.TabID
	// Approved covers the requests that look irreversible.
	Approved bool
}

type action struct {
	Action
	began time.Time
	// running is true until the command's end, and left once its page has been replaced.
	running, left bool
	wrote         bool
	stopped       []Stop
}

// Stop is a request that did not leave.
type Stop struct {
	Request protocol.Outgoing
	Obstacle
	// Routine marks a request that the page sends by itself, or to a third party.
	// Noise is the part of those that looks like a heartbeat or analytics.
	Routine, Noise bool
	// Fetches marks a routine one whose answer the page would have shown.
	Fetches bool
	// Blocked says that a rule stopped it. For a page, that leaves the tab on an error page.
	Blocked bool
}

// New returns the screen of a session.
func New(rules *policy.Store, grants *consent.Store, principal string, session client.SessionID, changed func()) *Screen {
	return &Screen{policy: rules, grants: grants, principal: principal, session: session, changed: changed, background: map[string]int{}}
}

func (s *Screen) granted() policy.Granted { return s.grants.Granted(s.principal, s.session) }

// Level says how far the session may go at an address that the policy does not refuse.
func (s *Screen) Level(url string) policy.Level {
	return s.policy.Current().Level(s.principal, s.granted(), url)
}

// LevelOn is Level for the whole of a site.
func (s *Screen) LevelOn(site policy.Site) policy.Level {
	return s.policy.Current().LevelOn(s.principal, s.granted(), site)
}

// Granted is all that the browser's rules must let through.
func (s *Screen) Granted() policy.Granted {
	granted := s.granted()
	s.mu.Lock()
	defer s.mu.Unlock()
	granted.Screened = slices.Clone(s.graphQL)
	for _, p := range s.passes {
		if time.Now().Before(p.until) && p.Method != http.MethodGet { // no rule blocks that
			granted.Screened = append(granted.Screened, p.Endpoint)
		}
	}
	return granted
}

// Pass admits one request to an endpoint. One without a method is for the next action alone.
func (s *Screen) Pass(endpoint policy.Endpoint) {
	life := PassLife
	if endpoint.Method == "" {
		life = approvalLife
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passes = slices.DeleteFunc(s.passes, func(p *pass) bool { return p.Endpoint == endpoint || time.Now().After(p.until) })
	s.passes = append(s.passes, &pass{endpoint, time.Now().Add(life)})
	time.AfterFunc(life, s.changed)
}

// Spend ends the pass for an endpoint, and any that was for the last action alone.
func (s *Screen) Spend(endpoint policy.Endpoint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passes = slices.DeleteFunc(s.passes, func(p *pass) bool { return p.Endpoint == endpoint || p.Method == "" })
}

// DropPasses takes back what the person has allowed once.
func (s *Screen) DropPasses() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passes = nil
}

func (s *Screen) passLocked(r protocol.Outgoing) int {
	return slices.IndexFunc(s.passes, func(p *pass) bool {
		return time.Now().Before(p.until) && p.Admits(policy.EndpointOf(r.Method, r.URL)) && (p.Method != "" || !s.isRoutineLocked(r))
	})
}

// Foresee judges a request that an action will cause. Passed says that the person has already allowed it.
func (s *Screen) Foresee(r protocol.Outgoing) (_ Obstacle, passed bool) {
	o := s.judge(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.passLocked(r); i >= 0 && s.passes[i].Method != "" && o.Denied == nil && o.Level != policy.MayRead {
		return Obstacle{}, true
	}
	return o, false
}

// Begin notes an action. Until End, the requests of its tab are put down to it.
func (s *Screen) Begin(a Action) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passes = slices.DeleteFunc(s.passes, func(p *pass) bool { return p.Method == "" })
	next := action{Action: a, began: time.Now(), running: true}
	if s.action.running { // a command may send several inputs
		next.stopped = s.action.stopped
	}
	s.action = next
}

// End returns the requests that the command's actions set off, and that were stopped.
func (s *Screen) End() (stopped []Stop) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stopped, s.action.stopped, s.action.running = s.action.stopped, nil, false
	return stopped
}

// Wrote reports whether a write has left since the last action began.
func (s *Screen) Wrote() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.action.wrote
}

// OnVisit notes a tab's new document. What that sends as it loads is not the action's.
func (s *Screen) OnVisit(visit protocol.Visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if client.TabID(visit.TabID) == s.action.Tab {
		s.action.left = true
	}
}

// OnPaused decides on a request that waits in the browser. It returns nil if that may leave.
func (s *Screen) OnPaused(r protocol.Outgoing) *Stop {
	o := s.judge(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.action; a.Approved && !a.left && time.Since(a.began) < approvalLife && len(o.Sites) == 0 {
		o.Finding = risk.Finding{}
	}
	writes := Writes(r) && !risk.OnlyQueries(judged(r)) || o.ActsOnGet.Kind != ""
	if i := s.passLocked(r); i >= 0 && writes && o.Denied == nil {
		s.passes, o = slices.Delete(s.passes, i, i+1), Obstacle{}
		s.changed()
	}
	if o.Stops() {
		return s.stopLocked(Stop{Request: r, Obstacle: o})
	}
	s.action.wrote = s.action.wrote || writes && !s.isRoutineLocked(r)
	s.countLocked(r)
	return nil
}

// OnBlocked takes a request that the browser's rules have stopped. It has no obstacle if they only lagged behind.
func (s *Screen) OnBlocked(r protocol.Outgoing) *Stop {
	o := s.judge(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.learnLocked(r)
	return s.stopLocked(Stop{Request: r, Obstacle: o, Blocked: true})
}

// OnUnprompted takes a write that a page has sent before any input.
func (s *Screen) OnUnprompted(r protocol.Outgoing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.learnLocked(r)
	s.countLocked(r)
}

func (s *Screen) stopLocked(stop Stop) *Stop {
	r, a := stop.Request, &s.action
	tracks := r.Kind == protocol.ForBeacon && !policy.SameOwner(r.Page, r.URL)
	stop.Routine = s.isRoutineLocked(r)
	stop.Noise = stop.Routine && (tracks || risk.IsRoutine(judged(r)))
	stop.Fetches = stop.Noise && !tracks && risk.Fetches(judged(r))
	if a.running && (!a.left || r.Kind == protocol.ForPage) && !stop.Routine && len(a.stopped) < maxStopped {
		a.stopped = append(a.stopped, stop)
	}
	s.countLocked(r)
	return &stop
}

func (s *Screen) isRoutineLocked(r protocol.Outgoing) bool {
	switch {
	case r.Kind == protocol.ForPage:
		return false
	case r.Kind == protocol.ForSocket, r.Kind == protocol.ForFrame && !Writes(r), risk.IsRoutine(judged(r)):
		return true
	}
	_, irreversible := risk.JudgeRequest(judged(r), risk.Rules{})
	thirdParty := policy.IsOnSite(r.Page) && !policy.SameOwner(r.Page, r.URL)
	return thirdParty && (!irreversible || s.Level(r.Page) < policy.MayWrite) || s.background[shapeOf(r)] >= ownRepeats && !irreversible
}

func (s *Screen) countLocked(r protocol.Outgoing) {
	if !Writes(r) || s.action.running && !s.action.left {
		return
	}
	if len(s.background) >= maxBackground {
		clear(s.background)
	}
	s.background[shapeOf(r)]++
}

// shapeOf tells apart the requests of an application that sends all of them to one address.
func shapeOf(r protocol.Outgoing) string {
	parts := []string{policy.EndpointOf(r.Method, r.URL).String(), r.Operation}
	for _, field := range r.Fields {
		parts = append(parts, field.Name)
	}
	return strings.Join(parts, " ")
}

// learnLocked has the rules let later requests to a GraphQL endpoint as far as this screen.
func (s *Screen) learnLocked(r protocol.Outgoing) {
	endpoint := policy.EndpointOf(r.Method, r.URL)
	if len(s.graphQL) < maxGraphQL && !slices.Contains(s.graphQL, endpoint) && risk.OnlyQueries(judged(r)) {
		s.graphQL = append(s.graphQL, endpoint)
		s.changed()
	}
}
