package session

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/screen"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// sentRules are what a browser's rules were made from.
type sentRules struct {
	policy  *policy.Policy
	granted policy.Granted
}

// SendRules gives the session's browser the policy and the grants that are in force, unless it has those.
func (s *Session) SendRules(ctx context.Context) error {
	s.sendingRules.Lock()
	defer s.sendingRules.Unlock()
	current := sentRules{s.manager.Gate.Policy.Current(), s.Screen.Granted()}
	if s.rules.policy == current.policy && reflect.DeepEqual(s.rules.granted, current.granted) {
		return nil
	}
	s.rules = sentRules{}
	rules := current.policy.BrowserRules(string(s.Principal), current.granted)
	if end := current.granted.WritesUntilMS; end != 0 && rules.Screens {
		rules.LastsMS = max(end-time.Now().UnixMilli(), 1) // a remote browser has another clock
	}
	_, err := link.Ask(ctx, s.Channel, protocol.SessionRules, rules)
	if err == nil {
		s.rules = current
	}
	return err
}

// refreshRules is for a change that no command waits for. If it fails, they go with the next connection or command.
func (s *Session) refreshRules() {
	ctx, cancel := context.WithTimeout(s.life, browserTimeout)
	defer cancel()
	_ = s.SendRules(ctx)
}

func (m *Manager) forgetGrants(ended func(client.SessionID) bool) {
	if err := m.Gate.Grants.Forget(ended); err != nil {
		m.Log.Error("drop the grants of a session that has ended", "error", err)
	}
}

func (s *Session) onRequestEvent(message protocol.Message) {
	link.On(message, protocol.TabVisited, s.Screen.OnVisit)
	link.On(message, protocol.RequestUnprompted, s.Screen.OnUnprompted)
	link.On(message, protocol.RequestBlocked, func(r protocol.Outgoing) { s.onStopped(s.Screen.OnBlocked(r)) })
	link.On(message, protocol.RequestPaused, func(paused protocol.PausedRequest) {
		stop := s.Screen.OnPaused(paused.Outgoing)
		if stop != nil {
			s.onStopped(stop)
		}
		go link.Tell(s.Channel, protocol.RequestRelease, protocol.Release{ID: paused.ID, Send: stop == nil})
	})
}

// onStopped puts a request that did not leave on record, and in a receipt.
func (s *Session) onStopped(stop *screen.Stop) {
	r := stop.Request
	rule, reason := stop.Why()
	s.Trail.OnStopped(r, rule, reason)
	if stop.Denied != nil && stop.Blocked { // the receipt has the browser's own line, with the rule
		return
	}
	text := "stopped: " + s.manager.Gate.Describe(r)
	switch {
	case len(stop.Sites) > 0 && stop.Fetches:
		text += fmt.Sprintf(" (the page may lack data: read it in a new tab, before any input, or ask with `bsk access request --%s %s`)",
			stop.Level, stop.Sites[0])
	case stop.Noise:
	case len(stop.Sites) > 0:
		text += fmt.Sprintf(" (needs `bsk access request --%s %s`)", stop.Level, stop.Sites[0])
	default:
		text += " (" + reason + ")"
	}
	tab := s.knownTab(client.TabID(r.TabID))
	if tab == nil { // a worker's, or a popup's
		tab = watch.Read(&s.mu, func() *Tab { return s.tabs[s.current] })
	}
	if tab != nil {
		tab.OnStopped(r.Method, r.URL, text, stop.Routine)
	}
}
