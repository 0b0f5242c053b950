// Package policy tests what holds an agent in: site rules, confirmation, redaction and the audit trail.
package policy

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// under returns a new agent in the shared browser, with a policy in force. Its sites are the test's own,
// and it has a grant to change the first, so that what stops it there is the policy.
func under(t *testing.T, policy string) *rig.Agent {
	t.Helper()
	h := rig.Shared(t)
	enforce(t, h, "")
	a := h.NewAgent(t)
	h.Grant(t, a.Site.URL("/"), "--write")
	enforce(t, h, policy)
	return a
}

func enforce(t *testing.T, h *rig.Host, policy string) {
	t.Helper()
	h.WritePolicy(t, "version = 1\n"+policy)
	// An edit takes up the whole file before it returns.
	h.Bsk(t, "policy", "forget", "unlisted.example").OK()
}

// record is the part of an audit record that the tests read.
type record struct {
	Kind, Principal, Session, Command, URL, Element, By, Rule, Reason, Outcome, Release string
	PID, Tab                                                                            int
	Added, Removed                                                                      []string
	Requests                                                                            []struct {
		Method, URL string
		Status      int
	}
}

func trail(t *testing.T, h *rig.Host, flags ...string) []record {
	t.Helper()
	return rig.JSON[[]record](h.Bsk(t, append([]string{"audit", "--json"}, flags...)...))
}

// recorded waits for a record of a kind whose fields hold every part.
func recorded(t *testing.T, h *rig.Host, kind string, parts ...string) (found record) {
	t.Helper()
	rig.Eventually(t, "the audit trail has a "+kind+" with "+strings.Join(parts, ", "), func() bool {
		return slices.ContainsFunc(trail(t, h), func(r record) bool {
			text, _ := json.Marshal(r)
			found = r
			return r.Kind == kind && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(string(text), part) })
		})
	})
	return found
}

func denied(t *testing.T, a *rig.Agent, reason string, args ...string) client.Error {
	t.Helper()
	return *a.Fails(client.PermissionDenied, reason, args...)
}

func untouched(t *testing.T, site *rig.Site, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if len(site.Requests("GET", path))+len(site.Requests("POST", path)) > 0 {
			t.Errorf("%s was requested", site.URL(path))
		}
	}
}
