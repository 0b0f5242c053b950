package consent

import (
	"net/http"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestFetchReadsAtTheReadLevelAndAsksForAnAddressThatActs(t *testing.T) {
	a, person := withPerson(t)
	grant(t, a, a.Site)
	a.Load("Mail")
	a.Site.Page("GET /api/messages", "answered")
	a.Site.Page("GET /star", "answered")
	rig.Contains(t, a.Do("fetch", "/api/messages?page=2"), "answered")
	recorded(t, rig.Shared(t), "action", a.ID(), "/api/messages")

	const toggle = "/star?id=7&_wpnonce=4f2a9c81d3"
	result, question := answered(t, a, person, "once", "fetch", toggle)
	rig.Contains(t, result.OK(), "answered")
	rig.Contains(t, question, "nonce")
	result, _ = answered(t, a, person, "refuse", "fetch", toggle, "--json")
	result.Fails(client.Cancelled, "user_denied")
	rig.Equal(t, len(a.Site.Requests("GET", "/star")), 1)
}

func TestDataIsReadOnlyFromGrantedSites(t *testing.T) {
	other := rig.NewSite(t)
	other.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		_, _ = w.Write([]byte("the other site's"))
	})
	a := reading(t, `<button onclick="fetch('`+other.URL("/data")+`').then(r => r.text())">Load</button>`)
	a.Site.Handle("/next", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/messages/7/delete", http.StatusFound)
	})
	for _, path := range []string{"/messages/7/delete", "/next"} {
		rig.Contains(t, needsConsent(a, "fetch", path).Message, "GET /messages/7/delete")
	}
	rig.Equal(t, len(a.Site.Requests("GET", "/messages/7/delete")), 0)

	a.Do("debug", "start")
	a.Do("click", "button")
	a.Fails(client.PermissionDenied, "site_denied", "debug", "request", "d1:n1", "--part", "response")
	a.Host.Grant(t, other.URL("/"))
	rig.Eventually(t, "the body has come", func() bool {
		return rig.JSON[client.Debugged](
			a.Run("debug", "request", "d1:n1", "--part", "response", "--json"),
		).Request.ResponseBody.Text == "the other site's"
	})

	a.Host.Bsk(t, "access", "revoke", a.Site.URL("/"), "--principal", "sandbox").OK()
	for _, args := range [][]string{{"fetch", "/"}, {"read"}, {"observe", "--format", "markdown"}, {"debug", "request", "d1:n1"}} {
		rig.Contains(t, needsConsent(a, args...).Hint, "bsk access grant")
	}
}
