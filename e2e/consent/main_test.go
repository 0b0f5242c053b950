// Package consent tests, under the default policy, that an agent reads and changes only what the person has granted.
package consent

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// newAgent returns a sandboxed agent without any grant. Nobody can be asked until a test makes the person present.
func newAgent(t *testing.T) *rig.Agent {
	t.Helper()
	return agentOn(t, rig.Shared(t))
}

func agentOn(t *testing.T, h *rig.Host) *rig.Agent {
	t.Helper()
	h.WritePolicy(t, "version = 1\n")
	h.Bsk(t, "policy", "forget", "unlisted.example").OK() // an edit takes up the whole file before it returns
	return h.NewAgent(t)
}

// reading returns an agent that may read its site, on a page with the given markup.
func reading(t *testing.T, html string) *rig.Agent {
	t.Helper()
	a := newAgent(t)
	a.Host.Grant(t, a.Site.URL("/"))
	a.Load(html)
	return a
}

// withPerson gives a test a principal of its own, so that its refusals do not use up the patience of the others.
func withPerson(t *testing.T) (*rig.Agent, *rig.Person) {
	t.Helper()
	h := rig.Shared(t)
	h.WritePolicy(t, "version = 1\n")
	h.Bsk(t, "policy", "forget", "unlisted.example").OK()
	name := strings.ToLower(rig.NewSite(t).Hostname[:8])
	a := h.Through(h.AddSidecar(t, name).Dir).NewAgent(t)
	a.Site.Handle("POST /{path}", func(w http.ResponseWriter, _ *http.Request) { rig.WriteHTML(w, "Saved") })
	return a, h.Present(t)
}

func grant(t *testing.T, a *rig.Agent, site *rig.Site, flags ...string) {
	t.Helper()
	rig.Shared(t).Bsk(t, append([]string{"access", "grant", site.URL("/"), "--principal", a.Info.Principal}, flags...)...).OK()
}

// answered runs a command to which the person gives an answer. It returns how that ended, and the question's text.
func answered(t *testing.T, a *rig.Agent, p *rig.Person, choice string, args ...string) (rig.Result, string) {
	t.Helper()
	running := rig.Begin(t, a.Command(args...))
	question := p.Answer(choice)
	return running.Wait(), question
}

func needsConsent(a *rig.Agent, args ...string) client.Error {
	return *a.Fails(client.PermissionDenied, "consent_required", args...)
}

type record struct{ Kind, Principal, Session, URL, By, Rule, Reason, Outcome string }

// recorded waits for a record of a kind whose fields hold every part.
func recorded(t *testing.T, h *rig.Host, kind string, parts ...string) {
	t.Helper()
	rig.Eventually(t, "the audit trail has a "+kind+" with "+strings.Join(parts, ", "), func() bool {
		return slices.ContainsFunc(rig.JSON[[]record](h.Bsk(t, "audit", "--json", "--since", "2m")), func(r record) bool {
			text, _ := json.Marshal(r)
			return r.Kind == kind && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(string(text), part) })
		})
	})
}

func script(site *rig.Site, path, source string) {
	site.Handle("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write([]byte(source))
	})
}

// listen serves a WebSocket at /socket, and returns the messages that it gets, and "closed" for each end.
func listen(site *rig.Site) <-chan string {
	heard := make(chan string, 100)
	site.Handle("GET /socket", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		for err == nil {
			var message []byte
			if _, message, err = conn.Read(r.Context()); err != nil {
				message = []byte("closed")
			}
			heard <- string(message)
		}
	})
	return heard
}
