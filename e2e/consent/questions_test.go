package consent

import (
	"net/http"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestWithNobodyToAskTheErrorHasTheCommandThatAllowsIt(t *testing.T) {
	a := newAgent(t)
	page := a.Site.Page("/{$}", `<form method=post><button id=go>Go</button></form>`)
	obey := func(failure client.Error) {
		a.Host.Bsk(t, strings.Fields(strings.Split(failure.Hint, "`")[1])[1:]...).OK()
	}
	failure := needsConsent(a, "navigate", page)
	rig.Equal(t, len(a.Site.Requests("GET", "/")), 0)
	recorded(t, a.Host, "refusal", page, "consent_required")
	rig.Contains(t, a.Do("policy", "explain", page), "ask: ")
	obey(failure)
	a.Do("navigate", page)
	recorded(t, a.Host, "grant", page, `"read"`, "always")
	rig.Contains(t, a.Do("policy", "explain", page), "allow: ", "grant: read "+a.Site.Hostname)
	rig.Contains(t, a.Host.Bsk(t, "policy", "show").OK(), "grant: read "+a.Site.Hostname)

	needsConsent(a, "evaluate", "1")
	failure = needsConsent(a, click...)
	rig.Equal(t, failure.Data["effect_state"], "none")
	obey(failure)
	a.Do(click...)
	rig.Equal(t, len(a.Site.Requests("POST", "/")), 1)

	a.Fails(client.PermissionDenied, "host_only", "access", "revoke", page, "--principal", "sandbox")
	a.Host.Bsk(t, "access", "revoke", page, "--principal", "sandbox").OK()
	needsConsent(a, "observe")
	rig.Lacks(t, a.Do("access", "list"), a.Site.Hostname)
	recorded(t, a.Host, "revoke", page, `"write"`)
}

func TestOneQuestionCoversATaskAndEndsWithItsSession(t *testing.T) {
	a, person := withPerson(t)
	docs := rig.NewSite(t)
	docs.Page("/{$}", "Manual")
	result, question := answered(t, a, person, "task",
		"access", "request", "--read", docs.URL("/a/page?x"), "--write", a.Site.URL("/"), "--for", "30m", "--reason", "File the <b>bug</b>")
	rig.Contains(t, question, docs.Hostname, a.Site.Hostname, "File the <b>bug</b>", "30m")
	rig.Contains(t, result.OK(), "read "+docs.Hostname, "write "+a.Site.Hostname)
	a.Do("access", "request", "--read", a.Site.URL("/")) // nothing new, so no question
	a.Do("navigate", docs.URL("/"))
	a.Load(`<form method=post action=/save><button id=go>Go</button></form>`)
	rig.Contains(t, a.Do(click...), "Saved")

	a.Do("session", "stop")
	rig.Contains(t, a.Host.Client(t, "access", "list").OK(), "no grants")
}

func TestARefusalIsNotAskedAgainInItsSession(t *testing.T) {
	a, person := withPerson(t)
	result, _ := answered(t, a, person, "refuse", "navigate", a.Site.URL("/"), "--json")
	result.Fails(client.Cancelled, "user_denied")
	rig.Contains(t, a.Fails(client.Cancelled, "user_denied", "navigate", a.Site.URL("/other")).Message, "already refused")
	a.Fails(client.Cancelled, "user_denied", "access", "request", "--write", a.Site.Hostname)
	rig.Equal(t, len(a.Site.Requests("GET", "/")), 0)
}

func TestARedirectToAnotherSiteAsksForThatSite(t *testing.T) {
	a, person := withPerson(t)
	idp := rig.NewSite(t)
	grant(t, a, a.Site)
	login := idp.Page("GET /login", "<h1>Sign in</h1>")
	start := a.Site.Handle("GET /start", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, login, http.StatusFound) })
	result, question := answered(t, a, person, "always", "open", start)
	rig.Contains(t, question, idp.Hostname)
	rig.Contains(t, result.OK(), "Sign in")
	rig.Equal(t, len(idp.Requests("GET", "/login")), 1)
}

func TestAFormIsShownBeforeItIsSentAndThisOnceAdmitsItOnce(t *testing.T) {
	a, person := withPerson(t)
	grant(t, a, a.Site)
	const form = `<form method=post action=/profile><input name=bio id=bio><input type=password name=word value=tulip-orbit>
		<input type=hidden name=csrf_token value=f00dfeed77><button id=go>Go</button></form>`
	a.Load(form)
	a.Do("fill", "#bio", "--value", "<i>Hello</i>")
	result, question := answered(t, a, person, "once", click...)
	rig.Contains(t, question, "POST", "/profile", "bio", "<i>Hello</i>", "•••")
	rig.Lacks(t, question, "tulip-orbit", "f00dfeed77")
	rig.Contains(t, result.OK(), "Saved")

	a.Load(form)
	result, _ = answered(t, a, person, "refuse", append(click, "--json")...)
	rig.Equal(t, result.Fails(client.Cancelled, "user_denied").Data["effect_state"], "none")
	rig.Equal(t, len(a.Site.Requests("POST", "/profile")), 1)
}

func TestAStoppedRequestCanBeAllowedOnceOrMarkedAsReading(t *testing.T) {
	a, person := withPerson(t)
	grant(t, a, a.Site)
	a.Load(`<script>post = (path) => fetch(path, {method: 'POST', body: JSON.stringify({note: {text: 'Hi there'}, token: 'abc123'})})</script>
		<button id=go onclick="post('/notes'); post('/notes')">Go</button><button id=find onclick="post('/lookup')">Find</button>`)
	result, question := answered(t, a, person, "once", append(click, "--json")...)
	rig.Contains(t, question, "POST", "/notes", "note.text", "Hi there")
	rig.Lacks(t, question, "abc123")
	failure := result.Fails(client.PermissionDenied, "request_stopped")
	rig.Equal(t, failure.Data["effect_state"], "committed")
	rig.Contains(t, failure.Hint, "repeat")
	rig.Equal(t, len(a.Site.Requests("POST", "/notes")), 0)

	result, _ = answered(t, a, person, "refuse", append(click, "--json")...)
	result.Fails(client.Cancelled, "user_denied")
	rig.Equal(t, len(a.Site.Requests("POST", "/notes")), 1)

	result, _ = answered(t, a, person, "reads", "click", "#find", "--json")
	result.Fails(client.PermissionDenied, "request_stopped")
	a.Do("click", "#find")
	a.Do("click", "#find")
	rig.Equal(t, len(a.Site.Requests("POST", "/lookup")), 2)
	rig.Contains(t, a.Do("access", "list"), "POST "+a.Site.URL("/lookup")+" counts as reading")
}

func TestAnIrreversibleRequestAsksAtTheWriteLevelWhateverItsLabel(t *testing.T) {
	a, person := withPerson(t)
	grant(t, a, a.Site, "--write")
	a.Load(button(`fetch('/items/7', {method: 'DELETE'})`) + `
		<button id=save onclick="fetch('/items/7', {method: 'PUT'})">Save</button>
		<form method=post action=/items/8><input type=hidden name=_method value=delete><button id=next>Next</button></form>
		<button id=open onclick="d.showModal()">Delete</button>
		<dialog id=d><p>Delete this item?</p><button id=yes onclick="fetch('/items/9', {method: 'DELETE'}); d.close()">Yes</button></dialog>`)
	a.Do("click", "#save")
	rig.Equal(t, len(a.Site.Requests("PUT", "/items/7")), 1)

	result, question := answered(t, a, person, "once", append(click, "--json")...)
	rig.Contains(t, question, "DELETE", "/items/7", "may not be possible to undo")
	result.Fails(client.PermissionDenied, "request_stopped")
	rig.Equal(t, len(a.Site.Requests("DELETE", "/items/7")), 0)
	a.Do(click...)
	rig.Equal(t, len(a.Site.Requests("DELETE", "/items/7")), 1)

	// One step, one question.
	result, _ = answered(t, a, person, "once", "click", "#open")
	result.OK()
	a.Do("click", "#yes")
	rig.Equal(t, len(a.Site.Requests("DELETE", "/items/9")), 1)

	result, _ = answered(t, a, person, "refuse", "click", "#next", "--json")
	rig.Equal(t, result.Fails(client.Cancelled, "user_denied").Data["effect_state"], "none")
}

func TestTheHostNeedsNoGrantButItsIrreversibleRequestsAsk(t *testing.T) {
	a := newAgent(t)
	host := func(args ...string) rig.Result { return a.Host.Bsk(t, args...) }
	host("open", a.Site.Page("/{$}", button(`fetch('/items/7', {method: 'DELETE'})`))).OK()
	defer host("session", "stop")
	host("click", "#go", "--json").Fails(client.Unsupported, "confirmation_ui_unavailable")
	rig.Equal(t, len(a.Site.Requests("DELETE", "/items/7")), 0)
}

func TestThePersonsTabsShowOnlyTheirHostAndARefusedOneStaysUnread(t *testing.T) {
	a := newAgent(t)
	person := a.Host.Present(t)
	page := a.Site.Page("GET /inbox/42", "<title>Salary</title>Private words")
	theirs := person.Open(page)
	defer theirs.Close()
	tab := person.TabID(page)
	list := a.Do("tab", "list", "--scope", "user")
	rig.Contains(t, list, tab, a.Site.Hostname)
	rig.Lacks(t, list, "Salary", "inbox")

	result, _ := answered(t, a, person, "task", "observe", "--tab-id", tab)
	rig.Contains(t, result.OK(), "Private words")
	result, _ = answered(t, a, person, "refuse", "tab", "borrow", tab, "--json")
	result.Fails(client.Cancelled, "user_denied")
	a.Fails(client.Cancelled, "user_denied", "observe", "--tab-id", tab)
	rig.Lacks(t, a.Do("tab", "list", "--scope", "user"), "Salary")
}

func TestNoRouteRequestsAPageOfASiteWithoutAGrant(t *testing.T) {
	other := rig.NewSite(t)
	to := func(name string) string { return other.Page("/"+name, "Private words") }
	a := newAgent(t)
	a.Host.Grant(t, a.Site.URL("/"), "--write")
	page := `<iframe src="` + to("frame") + `"></iframe><object data="` + to("object") + `"></object>
		<link rel=prefetch href="` + to("prefetch") + `">
		<script type=speculationrules>{"prefetch": [{"urls": ["` + to("speculation") + `"]}], "prerender": [{"urls": ["` + to("prerender") + `"]}]}</script>
		<a id=link href="` + to("link") + `">Link</a><a id=blank target=_blank href="` + to("blank") + `">Blank</a>
		<form action="` + to("get") + `"><button id=get>Go</button></form>
		<button id=popup onclick="window.open('` + to("popup") + `')">Popup</button>
		<button id=assign onclick="location = '` + to("assign") + `'">Assign</button>`
	a.Load(page)
	rig.Lacks(t, a.Do("observe"), "Private words")
	for _, target := range []string{"#link", "#blank", "#get"} {
		rig.Equal(t, needsConsent(a, "click", target).Data["effect_state"], "none")
	}
	a.Run("click", "#popup")
	recorded(t, a.Host, "refusal", other.URL("/popup"))
	needsConsent(a, "click", "#assign")
	needsConsent(a, "observe")
	for _, name := range strings.Fields("frame object prefetch speculation prerender link blank get popup assign") {
		if len(other.Requests("GET", "/"+name)) > 0 {
			t.Errorf("%s was requested", name)
		}
	}
}

// A popup leaves the Agent Window focused, which in a headless browser does not mean that the person is there.
func TestALateIrreversibleRequestIsStoppedAfterAPopup(t *testing.T) {
	a := newAgent(t)
	a.Host.Grant(t, a.Site.URL("/"), "--write")
	a.Load(button(`window.open('/other');
		setTimeout(() => fetch('/items/7', {method: 'DELETE'}).catch(() => {}).then(() => fetch('/tried')), 5500)`))
	a.Do(click...)
	rig.Eventually(t, "the page has tried", func() bool { return len(a.Site.Requests("GET", "/tried")) > 0 })
	rig.Equal(t, len(a.Site.Requests("DELETE", "/items/7")), 0)
}

func TestTheServiceWorkerOfAFrameCarriesNoRequestPastTheCheck(t *testing.T) {
	a, widget := newAgent(t), rig.NewSite(t)
	script(widget, "/worker.js", `onactivate = (e) => e.waitUntil(clients.claim()); onfetch = (e) => e.respondWith(fetch(e.request))`)
	frame := widget.Page("GET /frame", `<button hidden onclick="fetch('/items/7', {method: 'DELETE'})">Go</button><script>
		navigator.serviceWorker.register('/worker.js');
		navigator.serviceWorker.oncontrollerchange = () => document.querySelector('button').hidden = false</script>`)
	a.Host.Grant(t, a.Site.URL("/"), "--write")
	a.Host.Grant(t, frame, "--write")
	a.Load(`<iframe src="` + frame + `"></iframe>`)
	rig.Contains(t, a.Do("wait-for-element", `button "Go"`), "satisfied=true")
	a.Run("click", `button "Go"`)
	recorded(t, a.Host, "refusal", widget.URL("/items/7"))
	rig.Equal(t, len(widget.Requests("DELETE", "/items/7")), 0)
}
