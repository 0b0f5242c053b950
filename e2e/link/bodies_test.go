package link

import (
	"net/http"
	"strings"
	"testing"

	"bsk/e2e/mock"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

func TestNoCookieOrAuthorizationLeavesWithACaptureOrAFetch(t *testing.T) {
	const cookie, bearer = "h7Tq2Lm9Xv4Rb8Nc1Zk6", "b6Mx2Pf8Ly4Sg9Tn3Wc7"
	link, site, other := misbehave(t), rig.NewSite(t), rig.NewSite(t)
	s := link.Open("abcd", "host")
	site.Handle("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Set-Cookie", "sid="+cookie+"; HttpOnly")
		w.Header().Add("Set-Cookie", "flavour=plain")
		_, _ = w.Write([]byte("echo " + r.Header.Get("Authorization") + " " + strings.ReplaceAll(r.Header.Get("Cookie"), "flavour=plain", "")))
	})
	site.Handle("/away", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL("/"), http.StatusFound) })
	s.Navigate(site.Page("/{$}", `<script>
		const send = () => fetch("/echo", {headers: {Authorization: "Bearer `+bearer+`"}}).then(r => r.text()).then(() => {})</script>`))

	s.Ask(protocol.CaptureStart.Name, protocol.NewCapture{TabID: s.TabID}).OK()
	s.Evaluate(s.TabID, "void send().then(send)").OK()
	read := func(id, part string) mock.Reply {
		return s.Ask(protocol.CaptureRead.Name, protocol.CapturedPart{TabID: s.TabID, ID: id, Part: part})
	}
	rig.Eventually(
		t,
		"the second answer is captured",
		func() bool { return strings.Contains(string(read("d1:n2", "response").Data), "echo Bearer •••") },
	)
	for _, id := range []string{"d1:n1", "d1:n2"} {
		rig.Contains(t, read(id, "headers").OK(), `"authorization":"•••"`)
		for _, part := range []string{"metadata", "request", "response", "timing", "all"} {
			read(id, part).OK()
		}
	}
	for _, method := range []string{"Network.getResponseBody", "Network.getRequestPostData", "Network.streamResourceContent"} {
		s.CDP(s.TabID, method, `{"requestId": "1"}`).Refused(notAllowed)
	}

	fetch := func(url string) mock.Reply {
		return s.Ask(
			protocol.Fetch.Name,
			protocol.FetchRequest{TabID: s.TabID, Operation: s.Operation(), Document: s.Document(s.TabID, ""), URL: url},
		)
	}
	rig.Contains(t, fetch(site.URL("/echo")).OK(), "sid=•••")
	rig.Contains(t, fetch(site.URL("/away")).OK(), `"redirects":true`)
	fetch(other.URL("/")).Refused("other_origin")
	rig.Equal(t, len(other.Requests("GET", "/")), 0)
	rig.Contains(t, site.Requests("GET", "/echo")[1].Header.Get("Cookie"), cookie)
	rig.Lacks(t, link.Heard(), cookie, bearer, "flavour")
}
