package gate_test

import (
	"errors"
	"fmt"
	"testing"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
)

// entering stores a password for the page, and returns the intent to enter it there.
func entering(t *testing.T, g *gate.Gate, principals ...string) intent.Intent {
	t.Helper()
	stored := client.Secret{
		Name:       "shop",
		Kind:       client.Password,
		Sites:      []string{"https://page.test"},
		Principals: principals,
		Store:      client.InFile,
	}
	_, added := g.Vault.Add(t.Context(), stored, "word", "")
	secret, found := g.FindSecret("shop")
	if err := errors.Join(added, found); err != nil {
		t.Fatal(err)
	}
	in := on(intent.Fill, field)
	in.Source, in.Secret = page, &secret
	return in
}

func script(source string) intent.Intent {
	in := on(intent.Evaluate, field)
	in.Source, in.URLs = source, []string{source}
	return in
}

func expectOutcome(t *testing.T, g *gate.Gate, in intent.Intent, want string) {
	t.Helper()
	if got := outcome(g, in); got != want {
		t.Errorf("%s at %s: got %q, want %q", in.Kind, in.Source, got, want)
	}
}

func TestThePersonsAnswerCoversOneSecretAndOneSession(t *testing.T) {
	g, who := newGate(t, `preset = "open"`)
	in := entering(t, g, "host")
	for _, who.choice = range []string{"once", "site", ""} {
		expectOutcome(t, g, in, "allowed")
	}
	if len(who.asked) != 2 {
		t.Errorf("the person was asked %d times", len(who.asked))
	}
	in = entering(t, g)
	expectOutcome(t, g, in, "user_denied")
	who.choice = "once"
	expectOutcome(t, g, in, "user_denied") // a refusal is not asked again
	who.meanwhile = func() { entering(t, g) }
	expectOutcome(t, g, entering(t, g), "secret_changed")
}

func TestAYesToASecretLetsNoWriteOut(t *testing.T) {
	g, who := newStranger(t, `preset = "standard"`)
	grant(t, g, policy.MayRead, "page.test", "frame.test")
	who.choice = "once"
	expectOutcome(t, g, entering(t, g), "allowed")
	if g.Session.Screen.OnPaused(protocol.Outgoing{TabID: 1, Method: "POST", URL: page + "save", Page: page}) == nil {
		t.Error("a write may leave")
	}
}

func TestANamedPrincipalIsStillUnderThePolicy(t *testing.T) {
	g, _ := newGate(t, `preset = "read-only"`)
	expectOutcome(t, g, entering(t, g, "sandbox"), "action_denied")
}

func TestNoScriptRunsWhereASecretWent(t *testing.T) {
	g, _ := newGate(t, `preset = "open"`)
	expectOutcome(t, g, entering(t, g, "sandbox"), "allowed")
	for source, want := range map[string]string{
		page + "other": "script_after_secret", "blob:" + page + "id": "script_after_secret", "https://ann@page.test/": "script_after_secret",
		"https://page.test:8443/": "allowed", frame: "allowed",
	} {
		expectOutcome(t, g, script(source), want)
	}
	masked := script(frame)
	masked.Source = "https://ann@•••/"
	expectOutcome(t, g, masked, "origin_unknown")
}

func TestNoSecretGoesOutUnlessItsOriginIsStored(t *testing.T) {
	g, _ := newGate(t, `preset = "open"`)
	g.Session.Secrets.Save = func() error { return client.Errorf(client.ProtocolError, "full").WithReason("store_unavailable") }
	expectOutcome(t, g, entering(t, g, "sandbox"), "store_unavailable")
	expectOutcome(t, g, script(frame), "store_unavailable")
}

func TestAnAgentIsToldOnlyOfSitesThatConcernIt(t *testing.T) {
	for _, c := range []struct {
		rules      string
		principals []string
		want       string
	}{
		{`preset = "open"`, nil, "[https://page.test]"},
		{`preset = "open"`, []string{"sidecar:other"}, "[]"},
		{`preset = "standard"`, nil, "[]"},
		{`allow = ["page.test"]`, nil, "[https://page.test]"},
		{`preset = "standard"`, []string{"sandbox"}, "[https://page.test]"},
		{`deny = ["page.test"]`, []string{"sandbox"}, "[]"},
		{`allow = ["frame.test"]`, nil, "[]"},
	} {
		g, _ := newStranger(t, c.rules)
		entering(t, g, c.principals...)
		if stored, _ := g.Vault.Find("shop"); fmt.Sprint(g.SitesToList(stored)) != c.want {
			t.Errorf("under %s, for %v: got %v, want %s", c.rules, c.principals, g.SitesToList(stored), c.want)
		}
	}
}
