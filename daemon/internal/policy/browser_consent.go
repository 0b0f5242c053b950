package policy

import (
	"slices"

	"bsk/extension/protocol"
)

const (
	// privateFilter matches a numeric address and a name of one label.
	privateFilter = `^[a-z]+://([^/]*@)?([0-9.:]+|[^./]+)/`
	// graphQLFilter matches the usual names of a GraphQL endpoint. Others are learnt from what pages send.
	graphQLFilter = `^[^?]*/(graphql|gql)([/?.]|$)`
)

// The situations in which a rule of consent holds. None does while the person works in the session's tabs.
var (
	untouched    = []protocol.Situation{protocol.Untouched}
	screened     = []protocol.Situation{protocol.Screened}
	confinedTabs = []protocol.Situation{protocol.Confined, protocol.Screened}
	confined     = []protocol.Situation{protocol.Confined, protocol.Screened, protocol.Worker}
	agentsWork   = slices.Concat(untouched, confined)
)

// asksConsent reports whether there is a site that the policy lets a principal use only with a grant.
// On an allowlist there is none: its entries are grants, and all else is refused.
func (p *Policy) asksConsent(principal string) bool {
	_, unlisted := p.allowList(principal)
	needs := func(site Site) bool { return p.needsConsent(principal, site) }
	return unlisted.value != Deny && slices.ContainsFunc(append(p.sitesWithPresets(principal), Site{}), needs)
}

// consentRules come after the policy's own. They know a request by its destination and by the host
// that made it, so they are the part of the gate's decision that holds without the daemon.
func (p *Policy) consentRules(principal string, granted Granted) (rules []protocol.RequestRule) {
	type rule = protocol.RequestRule
	add := func(when []protocol.Situation, r rule, sites ...Site) {
		r.When = when
		for _, site := range sites {
			rules = append(rules, site.narrow(r))
		}
	}
	anywhere, write := Site{}, p.writable(principal, granted)
	presets := p.sitesWithPresets(principal)
	// A grant on a site that needs none still counts for a stricter part of it.
	read := slices.DeleteFunc(slices.Concat(granted.Read, presets), func(s Site) bool { return p.LevelOn(principal, granted, s) != MayRead })
	// A rule cannot name the port that a request comes from, so a host counts as a writer if any of its ports is one.
	writers := hostsOf(write, slices.DeleteFunc(slices.Concat(presets, read), func(s Site) bool {
		return p.needsConsent(principal, s) && p.needsConsent(principal, Site{Host: s.Host})
	}))

	rules = endpointRules(granted)
	if len(read) > 0 {
		add(confined, rule{Writes: true, From: hostsOf(read), NotFrom: writers}, anywhere)
	}
	add(agentsWork, rule{Allow: true}, write...)
	for _, site := range read { // what a page sends before any input is its own affair
		own := rule{Allow: true, Writes: true}
		if site.isPrivate() {
			own.From = []string{site.Host}
		}
		add(untouched, own, site)
	}
	add(agentsWork, rule{Allow: true, Pages: true, Reads: true}, read...)

	keepOut := func(site Site) {
		add(agentsWork, rule{Pages: true, Reads: true}, site)
		add(agentsWork, rule{Pages: true, Writes: true}, site)
	}
	for _, site := range presets {
		if p.needsConsent(principal, site) {
			keepOut(site)
			add(confined, rule{Writes: true}, site)
		} else {
			add(agentsWork, rule{Allow: true}, site)
		}
	}
	if !p.needsConsent(principal, anywhere) {
		return rules
	}
	keepOut(anywhere)
	add(agentsWork, rule{Writes: true, Domains: privateDomains}, anywhere)
	add(agentsWork, rule{Writes: true, Pattern: privateFilter}, anywhere)
	if len(writers) > 0 { // such a page may use a third party, as for an upload; the daemon sees whether the person is signed in there
		add(confinedTabs, rule{Writes: true}, read...)
		add(confinedTabs, rule{Allow: true, Writes: true, From: writers}, anywhere)
	}
	add(confined, rule{Writes: true}, anywhere)
	return rules
}

// endpointRules let single requests past the rules of consent.
func endpointRules(granted Granted) []protocol.RequestRule {
	rules := []protocol.RequestRule{{Allow: true, Method: "POST", Scripted: true, Pattern: graphQLFilter, When: screened}}
	for _, endpoint := range granted.Screened {
		rules = append(rules, endpoint.rule(screened))
	}
	for _, endpoint := range granted.Reading {
		rules = append(rules, endpoint.rule(agentsWork))
	}
	return rules
}

func (e Endpoint) rule(when []protocol.Situation) protocol.RequestRule {
	return protocol.RequestRule{Allow: true, Writes: true, Method: e.Method, Address: e.Address, When: when}
}

// narrow limits a rule to the site. The zero Site leaves it as it is.
func (s Site) narrow(rule protocol.RequestRule) protocol.RequestRule {
	if s.Host == "" {
		return rule
	}
	own := s.requestRule(false, false)
	rule.Domains, rule.Pattern = own.Domains, own.Pattern
	return rule
}

func hostsOf(lists ...[]Site) (hosts []string) {
	for _, site := range slices.Concat(lists...) {
		hosts = append(hosts, site.Host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
