package policy

import (
	"fmt"
	"slices"
)

// Action is a kind of thing that a principal does on a page.
type Action string

// The actions that policy tells apart.
const (
	Read         Action = "read" // also seeing a tab's title and URL
	Navigate     Action = "navigate"
	Borrow       Action = "borrow"
	Click        Action = "click" // any input that enters no text
	Type         Action = "type"
	Upload       Action = "upload"
	Evaluate     Action = "evaluate"
	Post         Action = "post"         // a request other than GET, HEAD or OPTIONS
	Irreversible Action = "irreversible" // using a control that looks irreversible
)

var actions = []Action{Read, Navigate, Borrow, Click, Type, Upload, Evaluate, Post, Irreversible}

// Verdict is the answer to a request.
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

// Decision is a verdict with its explanation.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	Site    string  `json:"site,omitempty"` // the URL's canonical host
	Rule    Rule    `json:"rule"`
	Reason  string  `json:"reason"`
}

// Decide says whether principal may do action at rawURL.
func (p *Policy) Decide(principal, rawURL string, action Action) Decision {
	if p.broken != nil {
		return refusal("fail closed", "everything is refused until the policy is fixed: "+p.broken.Error())
	}
	if err := CheckPrincipal(principal); err != nil {
		return refusal("known principals only", err.Error())
	}
	var at Site
	if !isBlank(rawURL) {
		var err error
		if at, err = locate(rawURL); err != nil {
			return refusal("web pages only", err.Error())
		}
		if d, refused := p.refuseSite(principal, at); refused {
			return d
		}
	}
	preset := p.presetAt(principal, at)
	verdict, reason := preset.value.judge(principal, action)
	return Decision{verdict, at.Host, preset.rule, reason}
}

func refusal(rule, reason string) Decision {
	return Decision{Verdict: Deny, Rule: Rule{Text: rule}, Reason: reason}
}

func (p *Policy) refuseSite(principal string, at Site) (d Decision, refused bool) {
	for _, denied := range p.denyList(principal) {
		if denied.value.Covers(at) {
			return Decision{Deny, at.Host, denied.rule, fmt.Sprintf("%s is on the deny list", denied.value)}, true
		}
	}
	allowed, unlisted := p.allowList(principal)
	switch {
	case slices.ContainsFunc(allowed, func(s setting[Site]) bool { return s.value.Covers(at) }):
		return Decision{}, false
	case at.addr().IsLinkLocalUnicast():
		return Decision{Deny, at.Host, Rule{Text: "no link-local addresses"},
			fmt.Sprintf("%s is a link-local address, which is refused unless the allow list names it", at.Host)}, true
	case unlisted.value == Deny:
		return Decision{Deny, at.Host, unlisted.rule, fmt.Sprintf("%s is not on the allow list for %s", at, principal)}, true
	}
	return Decision{}, false
}

func (p *Policy) denyList(principal string) []setting[Site] {
	return slices.Concat(p.everyone.deny, p.scopeOf(principal).deny)
}

// allowList returns the principal's allowed sites and what happens to the rest.
func (p *Policy) allowList(principal string) (allowed []setting[Site], unlisted setting[Verdict]) {
	for _, s := range []*scope{&p.everyone, p.scopeOf(principal)} {
		if len(s.allow) > 0 {
			allowed, unlisted = s.allow, setting[Verdict]{Deny, s.allow[0].rule}
		}
		if s.unlisted.value != "" {
			unlisted = s.unlisted
		}
	}
	return allowed, unlisted
}

// presetAt picks the preset in force. A principal's rule for the site comes
// first. Between a site's rule for everyone and a principal's general rule
// neither is the more specific, so the stricter holds.
func (p *Policy) presetAt(principal string, at Site) setting[Preset] {
	own := p.scopeOf(principal)
	if preset := own.sitePreset(at); preset.value != "" {
		return preset
	}
	preset := p.everyone.sitePreset(at)
	if own.preset.value.stricterThan(preset.value) {
		preset = own.preset
	}
	if preset.value == "" {
		return p.everyone.preset
	}
	return preset
}

func (s *scope) sitePreset(at Site) setting[Preset] {
	for _, site := range narrowestFirst(s.sites) {
		if preset := s.sites[site].preset; preset.value != "" && site.Covers(at) {
			return preset
		}
	}
	return setting[Preset]{}
}

func (p Preset) judge(principal string, action Action) (Verdict, string) {
	switch {
	case !slices.Contains(actions, action):
		return Deny, fmt.Sprintf("%q is not an action that policy knows", action)
	case p == ReadOnly && !slices.Contains([]Action{Read, Navigate, Borrow, Click}, action):
		return Deny, fmt.Sprintf("the read-only preset refuses %s actions", action)
	case p == Standard && action == Irreversible:
		return Ask, "the standard preset asks the person before an action that looks irreversible"
	case p == Standard && action == Evaluate && principal != hostPrincipal:
		return Ask, fmt.Sprintf("the standard preset asks the person before %s runs scripts, once per session and site", principal)
	}
	return Allow, fmt.Sprintf("no site rule refuses it, and the %s preset allows %s actions", p, action)
}
