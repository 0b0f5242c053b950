package tab

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"bsk/client"
	"bsk/internal/printable"
)

// CheckURL returns the address that a session may be sent to, with a scheme added if it had none.
func CheckURL(address string) (string, error) {
	address = strings.TrimSpace(address)
	if address == "about:blank" {
		return address, nil
	}
	// "localhost:3000" is a host and a port, not a scheme.
	const hasScheme = `(?i)^((javascript|data|file|about|blob|mailto|tel):|[a-z][a-z0-9+.-]*:(\D|\d+[^\d/?#]|$))`
	if schemed, _ := regexp.MatchString(hasScheme, address); !schemed {
		scheme := "https://"
		if local, _ := regexp.MatchString(`^(localhost|127\.[\d.]+|\[::1\])([:/]|$)`, address); local {
			scheme = "http://"
		}
		address = scheme + address
	}
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme = strings.ToLower(scheme); scheme != "http" && scheme != "https" {
		return "", client.Errorf(client.PermissionDenied, "sessions are kept out of %s: addresses", scheme).
			WithReason("restricted_tab_url").WithHint("use an http or https address")
	}
	// Only up to the host: browsers take paths that Go's parser does not.
	authority, hasSlashes := strings.CutPrefix(rest, "//")
	if end := strings.IndexAny(authority, `/\?#`); end >= 0 {
		authority = authority[:end]
	}
	if parsed, err := url.Parse("//" + authority); err != nil || !hasSlashes || parsed.Hostname() == "" {
		return "", client.Errorf(client.InvalidParams, "%q is not an address", address).WithHint("write it as https://example.com/path")
	}
	return scheme + ":" + rest, nil
}

// ShortURL writes an address briefly: without its origin, if that is the origin of base.
func (t *Tab) ShortURL(address, base string) string {
	if from, err := url.Parse(base); err == nil && from.Host != "" {
		if path, same := strings.CutPrefix(address, from.Scheme+"://"+from.Host+"/"); same {
			address = "/" + path
		}
	}
	return strings.ReplaceAll(printable.Line(printable.Clip(t.Mask(address), 200)), " ", "%20")
}

// SameSite reports whether two addresses are under one registered domain.
func SameSite(a, b string) bool { return siteOf(a) != "" && siteOf(a) == siteOf(b) }

func siteOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(parsed.Hostname())
	return cmp.Or(site, parsed.Hostname())
}
