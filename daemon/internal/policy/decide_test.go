package policy

import (
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) *Policy {
	t.Helper()
	p, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return p
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func sample(t testing.TB) *Policy { return mustParse(t, readFile(t, "testdata/policy.toml")) }

func TestDecide(t *testing.T) {
	p := sample(t)
	for _, tt := range []struct {
		principal, url string
		action         Action
		want           Verdict
		line           int
	}{
		{"host", "https://shop.example/", Evaluate, Allow, 3},
		{"sandbox", "https://shop.example/", Evaluate, Ask, 3},
		{"sidecar:other", "about:blank", Evaluate, Ask, 3},
		{"host", "https://shop.example/", Irreversible, Ask, 3},
		{"host", "https://shop.example/", "launch", Deny, 3},
		{"root", "https://shop.example/", Read, Deny, 0},
		{"host", "https://a.b.EVIL.example.:8443/", Read, Deny, 4},
		{"host", `https://evil.example\@shop.example/`, Read, Deny, 4},
		{"host", "blob:https://evil.example/1234", Read, Deny, 4},
		{"host", "https://evil.example@shop.example/", Read, Allow, 3},
		{"host", "https://notevil.example/evil.example", Read, Allow, 3},
		{"host", "https://xn--bcher-kva.example/", Read, Deny, 4},
		{"host", "ws://localhost:9000/", Read, Deny, 4},
		{"host", "http://localhost:9001/", Read, Allow, 3},
		{"host", "https://www.bank.example/", Click, Allow, 7},
		{"host", "https://www.bank.example/", Type, Deny, 7},
		{"host", "https://www.bank.example/", Upload, Deny, 7},
		{"host", "https://www.bank.example/", Post, Deny, 7},
		{"host", "https://www.bank.example/", Evaluate, Deny, 7},
		{"host", "https://www.bank.example/", Irreversible, Deny, 7},
		{"host", "https://sandbox.bank.example/", Irreversible, Allow, 10},
		{"sidecar:ci", "https://staging.example/", Irreversible, Allow, 14},
		{"sidecar:ci", "https://bank.example/", Type, Deny, 7},
		{"sidecar:ci", "https://shop.example/", Read, Deny, 15},
		{"sidecar:ci", "https://evil.example/", Read, Deny, 4},
		{"sidecar:ci", "https://admin.staging.example/", Read, Deny, 16},
		{"sidecar:ci", "http://169.254.7.7/", Read, Allow, 14},
		{"sidecar:reader", "https://sandbox.bank.example/", Type, Deny, 19},
		{"sidecar:reader", "https://wiki.example/", Type, Allow, 23},
	} {
		if d := p.Decide(tt.principal, tt.url, tt.action); d.Verdict != tt.want || d.Rule.Line != tt.line || d.Reason == "" {
			t.Errorf("%s %s %s: got %+v, want %s by line %d", tt.principal, tt.action, tt.url, d, tt.want, tt.line)
		}
	}
}

func TestUnlistedOverridesTheAllowList(t *testing.T) {
	p := mustParse(t, "allow = ['169.254.7.7']\nunlisted = 'allow'\n[principal.sandbox]\nunlisted = 'deny'")
	if d := p.Decide("host", "https://a.example", Read); d.Verdict != Allow {
		t.Errorf("host: %+v", d)
	}
	if d := p.Decide("sandbox", "https://a.example", Read); d.Verdict != Deny {
		t.Errorf("sandbox: %+v", d)
	}
}

func TestRefusedSchemes(t *testing.T) {
	p := mustParse(t, `preset = "open"`)
	for _, u := range []string{
		"file:///tmp/a", "FILE:a", "chrome://settings", " java\nscript:1", "view-source:https://a.example", "data:text/html,a",
		"chrome-extension://abc/a.html", "blob:chrome-extension://abc/1", "blob:null/1", "devtools://a", "about:settings", "a.example", "",
	} {
		if d := p.Decide("host", u, Navigate); d.Verdict != Deny {
			t.Errorf("%q: %+v", u, d)
		}
	}
}

// These are only matched, never requested.
func TestLinkLocalSpellings(t *testing.T) {
	p := mustParse(t, `preset = "open"`)
	for _, u := range []string{
		"http://169.254.1.2", "http://169.254.1.2.:81", "http://2851995906", "http://0xA9FE0102", "http://0xa9.0xfe.1.2",
		"http://0251.0376.01.02", "http://025177400402", "http://169.254.258", "http://169.16646402", "http://169.254.0x.2",
		"http://１６９。２５４．１｡２", "http://①⑥⑨.254.1.2", "http://%31%36%39.254.1.2", "http://169.2\t54.1.2", "http://16\u00ad9.254.1.2",
		"http:169.254.1.2", `HTTP:\\/169.254.1.2\a`, "http://a:b@c@169.254.1.2#@a.example", "\x01 wss://169.254.1.2:",
		"http://[::ffff:169.254.1.2]", "http://[0:0:0:0:0:FFFF:a9fe:102]", "http://[fe80::1]", "http://[FEBF:0::1]:8080",
	} {
		if d := p.Decide("host", u, Navigate); d.Verdict != Deny || !strings.Contains(d.Reason, "link-local") {
			t.Errorf("%q: %+v", u, d)
		}
	}
	for _, u := range []string{"http://169.253.1.2", "http://169.254.1.2.example", "http://[fec0::1]", "http://127.1", "http://my_host"} {
		if d := p.Decide("host", u, Navigate); d.Verdict != Allow {
			t.Errorf("%q: %+v", u, d)
		}
	}
}

func TestConfirmWords(t *testing.T) {
	p := sample(t)
	confirm, never := p.ConfirmWords("sidecar:reader", "https://sandbox.bank.example/")
	if !slices.Equal(confirm, []string{"freeze card"}) || !slices.Equal(never, []string{"Send test"}) {
		t.Errorf("got %q and %q", confirm, never)
	}
	if confirm, never = p.ConfirmWords("host", "https://bank.example/"); len(confirm)+len(never) > 0 {
		t.Errorf("rules leaked out of their scope: %q and %q", confirm, never)
	}
}

func TestBrowserRulesAgreeWithDecide(t *testing.T) {
	p := sample(t)
	hosts := strings.Fields(`evil.example a.evil.example. notevil.example localhost 10.0.0.1 [::ffff:a00:1] plain.example
		bank.example sandbox.bank.example staging.example admin.staging.example wiki.example
		169.254.7.7 169.254.1.2 169.254.1.2.example [::ffff:a9fe:102] [fe80::1] [fe8::1]`)
	for _, principal := range []string{"host", "sidecar:ci", "sidecar:reader", "root"} {
		rules := p.BrowserRules(principal, Granted{Write: []Site{{Host: "example"}, {Host: "localhost"}}})
		for _, host := range hosts {
			for _, form := range []string{"http://H/", "https://u:9000@H/a:9000/", "http://H:443/", "wss://H:9000/"} {
				u, err := url.Parse(strings.Replace(form, "H", host, 1))
				if err != nil {
					t.Fatal(err)
				}
				for _, action := range []Action{Navigate, Post} {
					if d := p.Decide(principal, u.String(), action); blocks(rules, probe{url: u, writes: action == Post}) != (d.Verdict == Deny) {
						t.Errorf("%s %s %s: the exported rules disagree with %+v", principal, action, u, d)
					}
				}
			}
		}
	}
}
