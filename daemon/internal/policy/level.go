package policy

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Level is how far the person has let a principal go on a site.
type Level int

// The levels, each of which includes those before it.
const (
	NoAccess Level = iota
	MayRead
	MayWrite
)

var levelNames = []string{"none", "read", "write"}

func (l Level) String() string { return levelNames[l] }

// MarshalText writes the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a level's name.
func (l *Level) UnmarshalText(name []byte) error {
	i := slices.Index(levelNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown level %q", name)
	}
	*l = Level(i)
	return nil
}

// Granted is what the person has allowed one session, beside what the policy file does.
type Granted struct {
	Read, Write []Site
	// Reading are requests that only read, whatever their method.
	Reading []Endpoint
	// Screened are requests that may leave if the daemon agrees to each.
	Screened []Endpoint
	// WritesUntilMS is the first end of a grant to write, in Unix milliseconds, or zero if none has one.
	WritesUntilMS int64
}

// Endpoint is a method and an address without a query. Without a method it is any write under that address.
type Endpoint struct {
	Method  string `json:"method"`
	Address string `json:"address"`
}

// EndpointOf returns the endpoint of a request.
func EndpointOf(method, rawURL string) Endpoint {
	return Endpoint{strings.ToUpper(method), before(rawURL, "?#")}
}

func (e Endpoint) String() string { return strings.TrimSpace(e.Method + " " + e.Address) }

// Admits reports whether a request to other is one to this endpoint.
func (e Endpoint) Admits(other Endpoint) bool {
	return e == other || e.Method == "" && strings.HasPrefix(other.Address, e.Address)
}

// Level says how far a principal may go at an address that the policy does not refuse.
func (p *Policy) Level(principal string, granted Granted, rawURL string) Level {
	if isBlank(rawURL) {
		return MayWrite
	}
	at, err := locate(rawURL)
	if err != nil {
		return NoAccess
	}
	return p.LevelOn(principal, granted, at)
}

// LevelOn is Level for the whole of a site.
func (p *Policy) LevelOn(principal string, granted Granted, site Site) Level {
	covers := func(s Site) bool { return s.Covers(site) }
	switch {
	case !p.needsConsent(principal, site), slices.ContainsFunc(p.writable(principal, granted), covers):
		return MayWrite
	case slices.ContainsFunc(granted.Read, covers):
		return MayRead
	default:
		return NoAccess
	}
}

// NeedsConsent reports whether a principal may use an address only as far as the person has granted.
func (p *Policy) NeedsConsent(principal, rawURL string) bool {
	at, _ := locate(rawURL)
	return p.needsConsent(principal, at)
}

// Screens reports whether a principal's requests are judged on any site.
func (p *Policy) Screens(principal string) bool {
	judges := func(site Site) bool { return p.presetAt(principal, site).value != Open }
	return slices.ContainsFunc(append(p.sitesWithPresets(principal), Site{}), judges)
}

func (p *Policy) needsConsent(principal string, at Site) bool {
	return principal != hostPrincipal && p.presetAt(principal, at).value != Open
}

// writable counts an entry of the allow list as a standing grant.
func (p *Policy) writable(principal string, granted Granted) []Site {
	allowed, _ := p.allowList(principal)
	sites := slices.Clone(granted.Write)
	for _, listed := range allowed {
		sites = append(sites, listed.value)
	}
	return sites
}

// ParseGrantSite is ParseSite for a grant, which covers one port of an address or of localhost, and no public suffix.
func ParseGrantSite(text string) (Site, error) {
	site, err := ParseSite(text)
	if err != nil {
		return site, err
	}
	if strings.Contains(text, "://") && !strings.Contains(text, "*") {
		return SiteOf(text)
	}
	if isPublicSuffix(site.Host) {
		return Site{}, fmt.Errorf("%q is a public suffix, under which anyone can have a site: name one of those, "+
			"or write https://%s/ for that host alone", text, site)
	}
	if site.Port == 0 && (site.addr().IsValid() || site.Host == "localhost") {
		site.Port = defaultPorts["http"]
	}
	return site, nil
}

// SiteOf returns the site that a grant for an address covers.
func SiteOf(rawURL string) (Site, error) {
	site, err := locate(rawURL)
	local := site.addr().IsValid() || strings.HasSuffix("."+site.Host, ".localhost")
	if !local && (site.Port == defaultPorts["http"] || site.Port == defaultPorts["https"]) {
		site.Port = 0
	}
	site.Alone = isPublicSuffix(site.Host)
	return site, err
}

// isPublicSuffix does not count a name of one label that the list lacks, such as that of an intranet's wiki.
func isPublicSuffix(host string) bool {
	suffix, listed := publicsuffix.PublicSuffix(host)
	return suffix == host && !(Site{Host: host}).addr().IsValid() && (listed || strings.Contains(host, "."))
}

// privateDomains are those that public name servers do not resolve.
var privateDomains = []string{"localhost", "local", "internal", "intranet", "lan", "corp", "home", "home.arpa"}

// IsPrivate reports whether an address may lie in the person's own network, where a request often
// needs no sign-in. Any numeric address counts, and any name of one label.
func IsPrivate(rawURL string) bool {
	site, err := locate(rawURL)
	return err != nil || site.isPrivate()
}

func (s Site) isPrivate() bool {
	under := func(domain string) bool { return Site{Host: domain}.Covers(s) }
	return s.addr().IsValid() || !strings.Contains(s.Host, ".") || slices.ContainsFunc(privateDomains, under)
}

// IsOnSite is false for blank pages, and for the browser's own, which the extension keeps sessions out of.
func IsOnSite(rawURL string) bool {
	return strings.HasPrefix(strings.TrimPrefix(rawURL, "blob:"), "http")
}

// SameOwner reports whether two addresses are under one registered domain or, on this machine and for a numeric address, on one port.
func SameOwner(a, b string) bool {
	owner := func(rawURL string) Site {
		site, _ := SiteOf(rawURL)
		if domain, err := publicsuffix.EffectiveTLDPlusOne(site.Host); err == nil && !site.addr().IsValid() {
			site.Host = domain
		}
		if !site.isPrivate() {
			site.Port = 0
		}
		return site
	}
	return owner(a) == owner(b)
}
