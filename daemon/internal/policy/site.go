package policy

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Site is a host with all its subdomains, on one port or on any. It has no
// paths or wildcards, so that the browser can enforce exactly the same rule.
type Site struct {
	Host string // canonical: see canonicalHost
	Port int    // 0 for any
	// Alone leaves out the subdomains, in a grant for a host that is also a public suffix.
	Alone bool
}

// ParseSite reads a site as people write it: "Example.com", "*.example.com",
// "localhost:3000", an international name, or a pasted URL, whose path is dropped.
func ParseSite(text string) (Site, error) {
	s := strings.TrimSpace(text)
	scheme, rest, isURL := strings.Cut(s, "://")
	if isURL = isURL && !strings.ContainsAny(scheme, "/?#"); isURL {
		scheme, s = strings.ToLower(scheme), rest
		if defaultPorts[scheme] == 0 && scheme != "*" {
			return Site{}, fmt.Errorf("%q is not a site: %w", text, errScheme)
		}
	} else if address, bits, ok := strings.Cut(s, "/"); ok && isAddressRange(address, bits) {
		return Site{}, fmt.Errorf("%q is not a site: address ranges are not supported; list each address", text)
	}
	s = strings.TrimPrefix(strings.TrimPrefix(s, "*."), ".")
	if addr, err := netip.ParseAddr(s); err == nil && addr.Is6() {
		s = "[" + s + "]"
	}
	if strings.Contains(before(s, "/?#"), "*") {
		return Site{}, fmt.Errorf(`%q is not a site: write a host such as "example.com", which covers its subdomains; `+
			`for all other sites, set unlisted = "allow" or "deny"`, text)
	}
	site, err := parseAuthority(s)
	if err != nil {
		return Site{}, fmt.Errorf("%q is not a site: %w", text, err)
	}
	if isURL && site.Port == defaultPorts[scheme] {
		site.Port = 0
	}
	return site, nil
}

func isAddressRange(address, bits string) bool {
	_, err := netip.ParsePrefix(address + "/" + bits)
	return err == nil
}

func (s Site) String() string {
	if s.Port == 0 {
		return s.Host
	}
	return s.Host + ":" + strconv.Itoa(s.Port)
}

// URL is the address of the site's front page, as far as that can be told.
func (s Site) URL() string {
	if s.Port != 0 && s.Port != defaultPorts["https"] {
		return "http://" + s.String() + "/"
	}
	return "https://" + s.Host + "/"
}

// MarshalText writes the site as people do.
func (s Site) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the site of a stored grant.
func (s *Site) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSite(string(text))
	s.Alone = isPublicSuffix(s.Host)
	return err
}

// Contains reports whether rawURL leads to this site.
func (s Site) Contains(rawURL string) bool {
	at, err := locate(rawURL)
	return err == nil && s.Covers(at)
}

// Covers reports whether other is this site or a part of it.
func (s Site) Covers(other Site) bool {
	return (s.Port == 0 || s.Port == other.Port) &&
		(s.Host == other.Host || !s.Alone && strings.HasSuffix(other.Host, "."+s.Host))
}

func (s Site) addr() netip.Addr {
	addr, _ := netip.ParseAddr(strings.Trim(s.Host, "[]")) // the zero Addr for a name
	return addr
}

// narrowestFirst orders sites so that each comes before those that cover it.
func narrowestFirst[V any](sites map[Site]V) []Site {
	return slices.SortedFunc(maps.Keys(sites), func(a, b Site) int {
		return cmp.Or(len(b.Host)-len(a.Host), b.Port-a.Port, strings.Compare(a.Host, b.Host))
	})
}
