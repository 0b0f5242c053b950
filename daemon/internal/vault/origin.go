package vault

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

var (
	// hostNames are as browsers write them, which allow an underscore.
	hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false))
	hostName  = regexp.MustCompile(`^([a-z0-9_-]+\.)*[a-z_][a-z0-9_-]*\.?$`)
	authority = regexp.MustCompile(`(?i)^(?:blob:)?(https?)://(?:[^/\\?#]*@)?([^/\\?#]*)`)

	usualPorts = map[string]string{"http": "80", "https": "443"}
)

// OriginOf returns the origin of an address that a browser has written, or "" if it is not a web address.
func OriginOf(address string) string {
	parts := authority.FindStringSubmatch(address)
	if parts == nil {
		return ""
	}
	return strings.ToLower(parts[1] + "://" + parts[2])
}

// ParseSite returns the origin of an address that a person has written, as a browser would write it.
// It must be one that a secret can safely travel to. The error goes on from "the site".
func ParseSite(address string) (origin string, _ error) {
	address = strings.TrimSpace(address)
	hasScheme := strings.Contains(address, "://")
	if !hasScheme {
		address = "https://" + address
	}
	site, err := url.Parse(OriginOf(address))
	if err != nil || site.Hostname() == "" {
		return "", errors.New("is not a web address such as https://shop.example")
	}
	host, loopback, err := parseHost(site.Hostname())
	if err != nil {
		return "", err
	}
	if !hasScheme && loopback {
		site.Scheme = "http"
	}
	if site.Scheme != "https" && !loopback {
		return "", errors.New("must use https, unless it is on this machine")
	}
	if site.Port() != "" {
		number, err := strconv.ParseUint(site.Port(), 10, 16)
		if err != nil || number == 0 {
			return "", errors.New("has a port that is not from 1 to 65535")
		}
		if port := strconv.Itoa(int(number)); port != usualPorts[site.Scheme] {
			host += ":" + port
		}
	}
	return site.Scheme + "://" + host, nil
}

func parseHost(written string) (host string, loopback bool, _ error) {
	if ip, err := netip.ParseAddr(written); err == nil && ip.Is4() {
		return ip.String(), ip.IsLoopback(), nil
	} else if err == nil && !ip.Is4In6() && ip.Zone() == "" {
		return "[" + ip.String() + "]", ip.IsLoopback(), nil
	}
	host, err := hostNames.ToASCII(written)
	if err != nil || !hostName.MatchString(host) {
		return "", false, errors.New("must name one host, without a wildcard; repeat --site for several")
	}
	return host, host == "localhost" || strings.HasSuffix(host, ".localhost"), nil
}
