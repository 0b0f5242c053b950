package screen

import (
	"fmt"
	"net/http"
	"slices"

	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/risk"
	"bsk/extension/protocol"
)

// Obstacle is why a request may not leave. The zero value is none.
type Obstacle struct {
	// Denied is the policy's refusal, which no answer of the person's can lift.
	Denied *policy.Decision
	// Sites lack a grant at Level.
	Sites []policy.Site
	Level policy.Level
	// Finding is why the request looks irreversible, and ActsOnGet why a GET counts as a write.
	Finding, ActsOnGet risk.Finding
}

// Stops reports whether there is an obstacle.
func (o Obstacle) Stops() bool { return o.Denied != nil || len(o.Sites) > 0 || o.Finding.Kind != "" }

// Writes reports whether a request's method is one that changes things.
func Writes(r protocol.Outgoing) bool {
	return r.Kind == protocol.ForSocket || !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method)
}

// MayBeMarkedReading reports whether one request can stand for all to its path. It cannot where the body names the operation.
func MayBeMarkedReading(r protocol.Outgoing) bool {
	return r.Method == http.MethodPost && len(r.GraphQL) == 0 && r.Operation == "" && !risk.Dispatches(judged(r))
}

func loadsDocument(r protocol.Outgoing) bool {
	return r.Kind == protocol.ForPage || r.Kind == protocol.ForFrame
}

func judged(r protocol.Outgoing) risk.Request {
	request := risk.Request{Method: r.Method, URL: r.URL, GraphQL: r.GraphQL, Operation: r.Operation}
	for _, field := range r.Fields {
		request.Fields = append(request.Fields, risk.Field(field))
	}
	return request
}

// judge applies the policy and the grants. What the person has allowed for a moment is left to its callers.
func (s *Screen) judge(r protocol.Outgoing) (o Obstacle) {
	rules, granted := s.policy.Current(), s.granted()
	refuses := func(url string, action policy.Action) bool {
		if decision := rules.Decide(s.principal, url, action); decision.Verdict == policy.Deny {
			o.Denied = &decision
		}
		return o.Denied != nil
	}
	lacks := func(url string, level policy.Level) {
		if site, _ := policy.SiteOf(url); rules.Level(s.principal, granted, url) < level && !slices.Contains(o.Sites, site) {
			o.Sites, o.Level = append(o.Sites, site), level
		}
	}
	// A page that is opened acts on its own site, whichever page led there.
	page := r.Page
	if !policy.IsOnSite(page) || loadsDocument(r) && !Writes(r) {
		page = r.URL
	}
	// Elsewhere, a request does nothing in the person's name.
	matters := loadsDocument(r) || r.SignedIn || policy.SameOwner(page, r.URL) || policy.IsPrivate(r.URL) ||
		rules.Level(s.principal, granted, r.URL) == policy.MayRead

	if refuses(r.URL, policy.Read) {
		return o
	}
	if !Writes(r) {
		if found, acts := risk.ActsOnGet(r.URL, loadsDocument(r)); acts && matters {
			o.ActsOnGet = found
		} else {
			if loadsDocument(r) {
				lacks(r.URL, policy.MayRead)
			}
			return o
		}
	}
	if refuses(r.URL, policy.Post) || !loadsDocument(r) && risk.OnlyQueries(judged(r)) {
		return o
	}
	if !slices.Contains(granted.Reading, policy.EndpointOf(r.Method, r.URL)) {
		if lacks(page, policy.MayWrite); matters {
			lacks(r.URL, policy.MayWrite)
		}
	}
	if rules.Decide(s.principal, page, policy.Irreversible).Verdict != policy.Allow {
		if found := s.irreversible(r, page); matters || found.Kind == risk.Pay && !risk.IsRoutine(judged(r)) {
			o.Finding = found
		}
	}
	if o.Finding.Kind != "" {
		refuses(page, policy.Irreversible)
	}
	return o
}

func (s *Screen) irreversible(r protocol.Outgoing, page string) (found risk.Finding) {
	var rules risk.Rules
	rules.Confirm, rules.Never = s.policy.Current().ConfirmWords(s.principal, page)
	switch {
	case r.Kind == protocol.ForSocket:
	case Writes(r):
		found, _ = risk.JudgeRequest(judged(r), rules)
	default:
		found, _ = risk.ActsOnGet(r.URL, false) // a nonce alone makes it a write, and no more
	}
	return found
}

// Why names the rule behind an obstacle, and says what it means.
func (o Obstacle) Why() (rule, reason string) {
	switch {
	case o.Denied != nil:
		return o.Denied.Rule.String(), o.Denied.Reason
	case len(o.Sites) > 0:
		return "no grant", fmt.Sprintf("there is no grant to %s on %s", o.Level, o.Sites[0])
	case o.Finding.Kind != "":
		return "not approved", "it looks irreversible: " + o.Finding.Reason
	default:
		return "not screened", "it could not be checked"
	}
}
