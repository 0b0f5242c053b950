package link

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

const (
	notAllowed = "method_not_allowed"
	notClaimed = "agent_window_scope"
	noSuchTab  = "tab_not_found"
	restricted = "restricted_tab_url"
)

func TestTheExtensionRelaysOnlyItsAllowlist(t *testing.T) {
	s := misbehave(t).Open("abcd", "host")
	s.Navigate(rig.NewSite(t).Page("/", "<title>Untouched</title>"))

	s.CDP(s.TabID, "Network.getAllCookies", `{}`).RefusedAt(notAllowed, protocol.NotSent)
	s.CDP(s.TabID, "Runtime.evaluate", `{"expression": "document.title = 'Touched'"}`).Refused(notAllowed)
	s.Ask(protocol.CDP.Name, protocol.Commands{TabID: s.TabID, Commands: []protocol.Command{{Method: "Input.insertText"}}}).
		Refused(notAllowed)
	s.CDP(s.TabID, "Page.navigate", `{"url": "`+rig.ExtensionOrigin+`/config.json"}`).Refused(restricted)
	s.Ask(protocol.OpenUserTabs.Name, protocol.Pages{URLs: []string{"file:///notes.txt"}}).Refused(restricted)

	// A script cannot choose its world, or pass for the person's gesture.
	script := map[string]any{
		"tabId": s.TabID, "operation": s.Operation(), "document": s.Document(s.TabID, ""),
		"expression":            "[typeof bskPage, typeof $$, navigator.userActivation.isActive].join()",
		"includeCommandLineAPI": true, "userGesture": true, "contextId": 2, "uniqueContextId": "x",
	}
	rig.Contains(t, s.Ask(protocol.Evaluate.Name, script).OK(), "undefined,undefined,false")

	// One refused command keeps the whole batch from running.
	s.Ask(protocol.CDP.Name, protocol.Commands{TabID: s.TabID, Commands: []protocol.Command{
		{Method: "Page.navigate", Params: map[string]string{"url": "about:blank"}},
		{Method: "Network.getAllCookies"},
	}}).Refused(notAllowed)
	rig.Contains(t, s.Evaluate(s.TabID, "document.title").OK(), "Untouched")
}

func TestTheExtensionGuardsTabsThatASessionHasNotClaimed(t *testing.T) {
	link, site, person := misbehave(t), rig.NewSite(t), rig.Shared(t).Person(t)
	host, sidecar := link.Open("host", "host"), link.Open("side", "sidecar:ci")
	mine := person.Open(site.Page("/mine", `<p>Dear diary<script>onmousedown = onkeydown = () => window.touched = true</script>`))
	defer mine.Close()
	userTab := host.Tab(site.URL("/mine")).TabID

	rig.Contains(t, host.Page(userTab, "html", `{"maxBytes": 1000}`).OK(), "Dear diary")
	rig.Contains(t, host.CDP(userTab, "Page.captureScreenshot", `{}`).OK(), `"data"`)
	sidecar.Page(userTab, "html", `{"maxBytes": 1000}`).Refused(notClaimed)
	sidecar.CDP(userTab, "Page.captureScreenshot", `{}`).Refused(notClaimed)

	host.Navigate(site.Page("/home", `<a href="/opened" target="_blank" style="position: fixed; inset: 0"></a>`))
	site.Page("/opened", "<p>Opened")
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		host.CDP(host.TabID, "Input.dispatchMouseEvent", `{"type": "`+kind+`", "x": 9, "y": 9, "button": "left", "clickCount": 1}`).OK()
	}
	opened := host.Tab(site.URL("/opened")).TabID
	front := person.Worker().Eval(fmt.Sprintf(`chrome.tabs.query({windowId: %d, index: 0}).then(([tab]) => tab.id)`, host.WindowID))
	var frontTab int
	_, err := fmt.Sscan(front, &frontTab)
	rig.Must(t, err)

	for tab, reason := range map[int]string{userTab: notClaimed, opened: notClaimed, sidecar.TabID: noSuchTab, frontTab: noSuchTab} {
		for _, command := range [][2]string{
			{"Input.dispatchMouseEvent", `{"type": "mousePressed", "x": 9, "y": 9, "button": "left"}`},
			{"Input.dispatchKeyEvent", `{"type": "keyDown", "key": "a"}`},
			{"Input.insertText", `{"text": "a"}`},
			{"Page.navigate", `{"url": "about:blank"}`},
			{"Page.reload", `{}`},
			{"Page.getNavigationHistory", `{}`},
			{"Page.printToPDF", `{}`},
			{"Emulation.setUserAgentOverride", `{"userAgent": "x"}`},
		} {
			host.CDP(tab, command[0], command[1]).Refused(reason)
		}
		host.Evaluate(tab, "window.touched = true").RefusedAt(reason, protocol.NotSent)
		link := protocol.LinkToOpen{TabID: tab, Operation: host.Operation(), Link: protocol.Link{URL: site.URL("/opened")}}
		host.Ask(protocol.OpenLink.Name, link).RefusedAt(reason, protocol.NotSent)
		for _, function := range []string{"aim", "focus", "moveFocus", "writeValue", "chooseOptions"} {
			host.Page(tab, function, `{"selector": "p"}`).Refused(reason)
		}
		host.Ask(protocol.TabSelect.Name, protocol.TabRef{TabID: tab}).Refused(reason)
		host.Ask(protocol.DownloadAwait.Name, protocol.DownloadRef{TabID: tab}).Refused(reason)
		if tab != userTab {
			host.Page(tab, "html", `{"maxBytes": 1000}`).Refused(reason)
			host.CDP(tab, "Page.captureScreenshot", `{}`).Refused(reason)
		}
		if tab != opened {
			host.Ask(protocol.TabClose.Name, protocol.TabRef{TabID: tab}).Refused(reason)
		}
	}
	link.As("none").CDP(host.TabID, "Page.reload", `{}`).Refused("session_not_found")
	rig.Equal(t, mine.Eval(`location.pathname + " " + window.touched`), "/mine undefined")

	// Reading a user tab lets none of its events out.
	host.Page(userTab, "html", `{"maxBytes": 1000}`).OK()
	mine.Eval(`console.log("a private remark")`)
	host.Evaluate(host.TabID, "console.log('a public remark')").OK()
	rig.Eventually(t, "the claimed tab's event is out", func() bool { return strings.Contains(link.Heard(), "a public remark") })
	rig.Lacks(t, link.Heard(), "a private remark")
}

func TestEventsCarryNoCredentials(t *testing.T) {
	link, site := misbehave(t), rig.NewSite(t)
	s := link.Open("abcd", "host")
	site.Handle("/account", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "again", Value: "secret-redirect", HttpOnly: true})
		http.Redirect(w, r, "/done", http.StatusSeeOther)
	})
	site.Page("/done", "")
	s.Navigate(site.Handle("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "id", Value: "secret-cookie", HttpOnly: true})
		w.Header().Set("X-Token", "secret-header")
		rig.WriteHTML(w, `<script>
			fetch("/account", {method: "POST", headers: {Authorization: "Bearer secret-bearer"}, body: "secret-body"})
				.then((response) => response.text()).then(() => console.log("all fetched"))
		</script>`)
	}))
	rig.Eventually(t, "the page's requests are over", func() bool { return strings.Contains(link.Heard(), "all fetched") })

	sent := site.Requests("POST", "/account")[0].Header
	rig.Equal(t, sent.Get("Cookie")+" "+sent.Get("Authorization"), "id=secret-cookie Bearer secret-bearer")
	rig.Contains(t, link.Heard(), "Network.requestWillBeSent", "Network.responseReceived", site.URL("/account"), `"status":303`)
	rig.Lacks(t, strings.ToLower(link.Heard()), "secret-", "extrainfo", "cookie", "authorization", "headers")
}
