package policy

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bsk/extension/protocol"
)

// probe is a request, and the situation of what sends it.
type probe struct {
	url          *url.URL
	writes, page bool
	from         string
	when         protocol.Situation
}

// blocks applies exported rules to a canonical URL as their documentation says.
func blocks(rules protocol.Rules, p probe) bool {
	host := strings.TrimSuffix(strings.TrimSuffix(p.url.Host, ":"+p.url.Port()), ".")
	under := func(name string, domains []string) bool {
		return slices.ContainsFunc(domains, func(d string) bool { return strings.HasSuffix("."+name, "."+d) })
	}
	first := slices.IndexFunc(rules.Requests, func(r protocol.RequestRule) bool {
		return (r.When == nil || slices.Contains(r.When, p.when)) && (!r.Writes || p.writes) && (!r.Reads || !p.writes) &&
			(!r.Pages || p.page) && r.Method == "" && (r.Domains == nil || under(host, r.Domains)) &&
			(r.From == nil || under(p.from, r.From)) && !under(p.from, r.NotFrom) && regexp.MustCompile(r.Pattern).MatchString(p.url.String())
	})
	return first >= 0 && !rules.Requests[first].Allow
}

func TestBrowserRulesHoldEachSiteToItsLevel(t *testing.T) {
	sites := strings.Fields("a.example x.a.example y.x.a.example b.example localhost:3000 localhost:4000 a.example:8080")
	presets := []string{"open", "standard", "standard", "read-only"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 13))
		text := fmt.Sprintf("preset = %q\n", presets[random.IntN(4)])
		if random.IntN(4) == 0 {
			text += fmt.Sprintf("allow = [%q]\nunlisted = %q\n", sites[random.IntN(len(sites))], []string{"allow", "deny"}[random.IntN(2)])
		}
		var granted Granted
		for _, name := range sites {
			site, _ := ParseSite(name)
			switch random.IntN(7) {
			case 0, 1:
				granted.Read = append(granted.Read, site)
			case 2:
				granted.Write = append(granted.Write, site)
			case 3:
				text += fmt.Sprintf("[site.%q]\npreset = %q\n", name, presets[random.IntN(4)])
			}
		}
		p := mustParse(t, text)
		rules := p.BrowserRules("sandbox", granted)
		for _, name := range append(sites, "other.example", "10.0.0.1") {
			u, _ := url.Parse("http://" + name + "/path")
			level := p.Level("sandbox", granted, u.String())
			allows := func(action Action) bool { return p.Decide("sandbox", u.String(), action).Verdict != Deny }
			for what, wrong := range map[string]bool{
				"its page":        blocks(rules, probe{url: u, page: true, when: protocol.Untouched}) == (allows(Read) && level >= MayRead),
				"its image":       blocks(rules, probe{url: u, when: protocol.Confined}) == allows(Read),
				"the person's":    blocks(rules, probe{url: u, page: true}) == allows(Read),
				"its own write":   level > NoAccess && blocks(rules, probe{u, true, false, u.Hostname(), protocol.Confined}) == (allows(Post) && level == MayWrite),
				"its worker's":    level > NoAccess && blocks(rules, probe{u, true, false, u.Hostname(), protocol.Worker}) == (allows(Post) && level == MayWrite),
				"a stranger's":    level < MayWrite && !blocks(rules, probe{u, true, false, "stranger.example", protocol.Confined}),
				"a form to there": level == NoAccess && !blocks(rules, probe{u, true, true, "b.example", protocol.Untouched}),
			} {
				if wrong {
					t.Fatalf("seed %d: the rules are wrong about %s on %s, at level %s\n%s%+v", seed, what, name, level, text, granted)
				}
			}
		}
	}
}

func TestTheSiteOfAGrant(t *testing.T) {
	for text, want := range map[string]string{
		"Docs.Example.com": "docs.example.com", " https://git.example/a/b?c#d\n": "git.example", "*.example.com": "example.com",
		"https://git.example:8443/": "git.example:8443", "localhost": "localhost:80", "localhost:3000": "localhost:3000",
		"https://localhost/": "localhost:443", "http://0x7f.1:81/": "127.0.0.1:81", "192.168.1.1": "192.168.1.1:80", "::1": "[::1]:80",
		"buildbox": "buildbox", "bücher.example": "xn--bcher-kva.example", "alice.github.io": "alice.github.io",
		"com": "", "co.uk": "", "*.github.io": "", "https://*.co.uk/": "", "*": "", "": "", "file:///etc": "", "a.example, b.example": "",
	} {
		if site, err := ParseGrantSite(text); (err != nil) != (want == "") || err == nil && site.String() != want {
			t.Errorf("%q: got %s and %v, want %q", text, site, err, want)
		}
	}
	alone, _ := ParseGrantSite("https://github.io/")
	if !alone.Contains("https://github.io/a") || alone.Contains("https://alice.github.io/") {
		t.Errorf("a host that is a public suffix must be granted alone: %+v", alone)
	}
}
