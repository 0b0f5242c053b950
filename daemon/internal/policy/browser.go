package policy

import (
	"fmt"
	"regexp"
	"slices"

	"bsk/extension/protocol"
)

// linkLocalFilter matches canonical URLs in 169.254.0.0/16 (also mapped into
// IPv6) and fe80::/10.
const linkLocalFilter = `^[a-z]+://([^/]*@)?(169\.254\.\d+\.\d+[:/]|\[(fe[89ab][0-9a-f]|::ffff:a9fe):)`

// BrowserRules returns the rules that the browser enforces on principal's tabs. They refuse the
// same requests as Decide, and those for which the session has no grant.
func (p *Policy) BrowserRules(principal string, granted Granted) protocol.Rules {
	if p.broken != nil || CheckPrincipal(principal) != nil {
		return protocol.Rules{Requests: []protocol.RequestRule{{}}, Strict: true}
	}
	var rules []protocol.RequestRule
	for _, denied := range p.denyList(principal) {
		rules = append(rules, denied.value.requestRule(false, false))
	}
	rules = append(rules, p.writeRules(principal, granted)...)
	allowed, unlisted := p.allowList(principal)
	strict := len(rules) > 0 || unlisted.value == Deny
	for _, site := range allowed {
		rules = append(rules, site.value.requestRule(true, false))
	}
	rest := protocol.RequestRule{Pattern: linkLocalFilter}
	if unlisted.value == Deny {
		rest.Pattern = ""
	}
	rules = append(rules, rest)
	if p.asksConsent(principal) {
		rules, strict = append(rules, p.consentRules(principal, granted)...), true
	}
	return protocol.Rules{Requests: rules, Strict: strict, Screens: p.Screens(principal), Selectors: p.RedactSelectors()}
}

// writeRules block the requests that the read-only preset refuses.
func (p *Policy) writeRules(principal string, granted Granted) (rules []protocol.RequestRule) {
	for _, site := range p.sitesWithPresets(principal) {
		if p.presetAt(principal, site).value == ReadOnly {
			rules = append(rules, site.requestRule(false, true))
			continue
		}
		// An exception to read-only must not also be one to the allow list, or to consent.
		for _, part := range p.writableParts(principal, granted, site) {
			rules = append(rules, part.requestRule(true, true))
		}
	}
	if p.presetAt(principal, Site{}).value == ReadOnly {
		rules = append(rules, protocol.RequestRule{Writes: true})
	}
	for len(rules) > 0 && rules[len(rules)-1].Allow { // an exception to nothing
		rules = rules[:len(rules)-1]
	}
	return rules
}

// sitesWithPresets lists the sites that have a preset, in the order in which they are consulted.
func (p *Policy) sitesWithPresets(principal string) (sites []Site) {
	for _, s := range []*scope{p.scopeOf(principal), &p.everyone} {
		sites = append(sites, slices.DeleteFunc(narrowestFirst(s.sites), func(site Site) bool { return s.sites[site].preset.value == "" })...)
	}
	return sites
}

// writableParts returns the parts of a site that the allow list lets through, or that have a grant to write.
func (p *Policy) writableParts(principal string, granted Granted, site Site) (parts []Site) {
	_, unlisted := p.allowList(principal)
	switch {
	case unlisted.value == Deny || site.addr().IsLinkLocalUnicast():
		granted = Granted{}
	case !p.needsConsent(principal, site):
		return []Site{site}
	}
	for _, listed := range p.writable(principal, granted) {
		part := Site{Host: site.Host, Port: max(site.Port, listed.Port), Alone: listed.Alone}
		if len(listed.Host) > len(site.Host) {
			part.Host = listed.Host
		}
		if site.Covers(part) && listed.Covers(part) {
			parts = append(parts, part)
		}
	}
	return parts
}

func (s Site) requestRule(allow, writes bool) protocol.RequestRule {
	c := protocol.RequestRule{Allow: allow, Writes: writes, Domains: []string{s.Host}}
	if addr := s.addr(); addr.Is4() {
		// The browser keeps this second spelling of the same address as it is.
		b := addr.As4()
		c.Domains = append(c.Domains, fmt.Sprintf("[::ffff:%x:%x]", int(b[0])<<8|int(b[1]), int(b[2])<<8|int(b[3])))
	}
	if s.Port != 0 {
		c.Pattern = fmt.Sprintf(`^[a-z]+://[^/]*:%d/`, s.Port)
	}
	// A canonical URL leaves out its scheme's default port.
	const withoutPort = `://([^/]*@)?([^/:]*|\[[^/]*\])/`
	switch s.Port {
	case 80:
		c.Pattern += `|^(http|ws)` + withoutPort
	case 443:
		c.Pattern += `|^(https|wss)` + withoutPort
	}
	if s.Alone {
		c.Pattern = `^[a-z]+://` + regexp.QuoteMeta(s.String()) + `/`
	}
	return c
}
