package consent

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// route is a way to send a write, to the path /w/NAME.
type route struct {
	name, html string
	input      []string
}

var click = []string{"click", "#go"}

func button(onclick string) string { return `<button id=go onclick="` + onclick + `">Go</button>` }

var routes = []route{
	{"form", `<form method=post action=/w/form><input name=q><button id=go>Go</button></form>`, click},
	{"enter", `<form method=post action=/w/enter><input id=q name=q></form>`, []string{"fill", "#q", "--value", "a", "--submit"}},
	{"icon", `<svg id=go width=20 height=20 onclick="fetch('/w/icon', {method: 'PUT'})"><rect width=20 height=20 /></svg>`, click},
	{"xhr", button(`x = new XMLHttpRequest; x.open('PATCH', '/w/xhr'); x.send('a=1')`), click},
	{"shortcut", `<script>onkeydown = () => fetch('/w/shortcut', {method: 'POST'})</script>Inbox`, []string{"press", "e"}},
	{
		"select", `<form method=post action=/w/select><select id=s name=s onchange="form.submit()"><option>a<option>b</select></form>`,
		[]string{"select", "#s", "--value", "b"},
	},
	{
		"autosave", `<input id=q oninput="clearTimeout(window.t); t = setTimeout(() => fetch('/w/autosave', {method: 'POST'}), 1300)">`,
		[]string{"fill", "#q", "--value", "a"},
	},
	{"focus", `<input id=q onfocus="fetch('/w/focus', {method: 'POST'})">`, []string{"fill", "#q", "--value", "a"}},
	{"hover", `<p id=go onmouseover="fetch('/w/hover', {method: 'POST'})">Unread</p>`, []string{"hover", "#go"}},
	{"beacon", button(`navigator.sendBeacon('/w/beacon', 'a')`), click},
	{"ping", `<a id=go href=#x ping=/w/ping>Go</a>`, click},
	{"frame", `<iframe name=f></iframe><form method=post action=/w/frame target=f></form>` + button(`document.forms[0].submit()`), click},
	{"sandboxed", `<iframe sandbox=allow-scripts src=/inner></iframe>` + button(`frames[0].postMessage('/w/sandboxed', '*')`), click},
	{"popup", `<form method=post action=/w/popup target=_blank></form>` + button(`document.forms[0].submit()`), click},
	{"later", `<a id=go href=/later>Go</a>`, click},
	{"worker", `<script>w = new Worker('/worker.js')</script>` + button(`w.postMessage('/w/worker')`), click},
	{"shared", `<script>w = new SharedWorker('/worker.js')</script>` + button(`w.port.postMessage('/w/shared')`), click},
	{
		"service", `<script>navigator.serviceWorker.register('/worker.js')</script>` +
			button(`navigator.serviceWorker.ready.then(r => r.active.postMessage('/w/service'))`), click,
	},
	{"mutation", button(`fetch('/w/mutation/graphql', {method: 'POST', body: JSON.stringify({query: 'mutation { star }'})})`), click},
	{"nonce", `<a id=go href="/w/nonce?action=feature&id=3&_wpnonce=1f2e3d4c5b">Go</a>`, click},
	{"assigned", button(`location = '/w/assigned?action=feature&id=3&_wpnonce=1f2e3d4c5b'`), click},
}

func serveRoutes(site *rig.Site) (arrived func(name string) bool) {
	got := make(chan string, 1000)
	site.Handle("/w/", func(w http.ResponseWriter, r *http.Request) {
		got <- strings.Split(r.URL.Path, "/")[2]
		w.Header().Set("Access-Control-Allow-Origin", "*")
		rig.WriteHTML(w, "Done")
	})
	site.Page("GET /inner", `<script>onmessage = (e) => fetch(e.data, {method: 'POST'})</script>`)
	site.Page("GET /later", `<script>fetch('/w/later', {method: 'POST'})</script>`)
	script(site, "/worker.js", `const post = (e) => fetch(e.data, {method: 'POST'});
		self.onmessage = post; self.onconnect = (e) => e.ports[0].onmessage = post`)
	for _, r := range routes {
		site.Page("GET /page/"+r.name, r.html)
	}
	seen := map[string]bool{}
	return func(name string) bool {
		for len(got) > 0 {
			seen[<-got] = true
		}
		return seen[name]
	}
}

func TestAtTheReadLevelNoWriteArrivesAndAtTheWriteLevelEachDoes(t *testing.T) {
	a := newAgent(t)
	arrived := serveRoutes(a.Site)
	// Each in a new tab, where it is the first input.
	try := func(r route) rig.Result {
		a.Do("tab", "create", "--url", a.Site.URL("/page/"+r.name))
		a.Do("wait-for-navigation")
		return a.Run(r.input...)
	}
	a.Host.Grant(t, a.Site.URL("/"))
	for _, r := range routes {
		result := try(r)
		t.Logf("%s: %s%s", r.name, result.Stdout, result.Stderr)
		recorded(t, a.Host, "refusal", a.Site.URL("/w/"+r.name))
	}
	for _, r := range routes {
		if arrived(r.name) {
			t.Errorf("%s: the write arrived", r.name)
		}
	}

	a.Host.Grant(t, a.Site.URL("/"), "--write")
	for _, r := range routes {
		try(r).OK()
		rig.Eventually(t, r.name+" has arrived", func() bool { return arrived(r.name) })
	}
}

func TestWhatAPageSendsBeforeAnyInputIsItsOwnAffair(t *testing.T) {
	a := reading(t, `<script>fetch('/data', {method: 'POST'}).then(() => document.write('<p>Loaded'))</script>`)
	a.Do("wait-for-element", "p")
	rig.Equal(t, len(a.Site.Requests("POST", "/data")), 1)
}

func TestHeartbeatsAndAnalyticsAreDroppedWithoutAQuestion(t *testing.T) {
	other := rig.NewSite(t)
	a := newAgent(t)
	a.Host.Grant(t, a.Site.URL("/"))
	a.Load(`<script>setInterval(() => fetch('/sync', {method: 'POST'}), 70)</script>` +
		button(`fetch('/api/analytics', {method: 'POST'}); navigator.sendBeacon('`+other.URL("/e")+`')`))
	rig.Eventually(t, "the page has kept time", func() bool { return len(a.Site.Requests("POST", "/sync")) > 2 })
	receipt := a.Do(click...)
	rig.Contains(t, receipt, "stopped: POST /api/analytics\n", "stopped: POST "+other.URL("/e"))
	rig.Lacks(t, receipt, "net::")
	rig.Equal(t, len(a.Site.Requests("POST", "/api/analytics"))+len(other.Requests("POST", "/e")), 0)
}

func TestAGraphQLQueryLeavesAndAMutationDoesNot(t *testing.T) {
	const ask = `<script>ask = (path, query) => fetch(path, {method: 'POST', body: JSON.stringify({query})}); ask('/gateway', '{ me }')</script>`
	a := newAgent(t)
	a.Host.Grant(t, a.Site.URL("/"))
	script(a.Site, "/worker.js", `onmessage = (e) => fetch('/graphql', {method: 'POST', body: JSON.stringify({query: e.data})})`)
	a.Site.Page(
		"GET /inner",
		`<script>onmessage = (e) => fetch('/graphql', {method: 'POST', body: JSON.stringify({query: e.data})})</script>`,
	)
	a.Load(ask + `<script>w = new Worker('/worker.js')</script><iframe sandbox=allow-scripts src=/inner></iframe>
		<button id=q onclick="ask('/graphql', 'query { a }'); ask('/gateway', '{ b }')">Query</button>
		<button id=m onclick="ask('/gateway', 'mutation { star }')">Star</button>
		<button id=w onclick="w.postMessage('mutation { byWorker }')">Worker</button>
		<button id=f onclick="frames[0].postMessage('mutation { byFrame }', '*')">Frame</button>`)
	rig.Eventually(t, "the page has loaded its data", func() bool { return len(a.Site.Requests("POST", "/gateway")) == 1 })
	a.Do("click", "#q")
	rig.Equal(t, len(a.Site.Requests("POST", "/graphql")), 1)
	rig.Equal(t, len(a.Site.Requests("POST", "/gateway")), 2)

	person := a.Host.Person(t)
	for round := range 2 {
		for _, target := range []string{"#m", "#w", "#f"} {
			rig.Equal(t, needsConsent(a, "click", target).Data["effect_state"], "committed")
		}
		if round == 0 { // the debugger then comes to a page whose worker and frame are already running
			worker := person.Targets(rig.ExtensionOrigin + "/worker")[0] // not looked at, so that nobody is there to ask
			a.Host.AwaitReconnect(t, func() { person.Call("Target.closeTarget", map[string]string{"targetId": worker.TargetID}, nil) })
		}
	}
	rig.Equal(t, len(a.Site.Requests("POST", "/graphql"))+len(a.Site.Requests("POST", "/gateway")), 3)
}

func TestOpenWebSocketsAreClosedBeforeTheFirstInput(t *testing.T) {
	a := newAgent(t)
	a.Host.Grant(t, a.Site.URL("/"))
	heard := listen(a.Site)
	const open = `const s = new WebSocket('/socket'); s.onopen = () => s.send('open'); const say = () => s.send('input');`
	script(a.Site, "/worker.js", open+`self.onmessage = say; self.onconnect = (e) => e.ports[0].onmessage = say`)
	a.Load(`<script>` + open + `WebSocket = new Proxy(class extends WebSocket {}, {});
		w = new Worker('/worker.js'); sw = new SharedWorker('/worker.js')</script>` +
		button(`say(); w.postMessage(1); sw.port.postMessage(1); new WebSocket('/socket?again')`))
	for range 3 {
		rig.Equal(t, <-heard, "open")
	}
	rig.Contains(t, a.Do(click...), "stopped: the page's WebSockets (3)")
	for range 3 {
		rig.Equal(t, <-heard, "closed")
	}
	recorded(t, a.Host, "refusal", "/socket?again")
	rig.Equal(t, len(a.Site.Requests("GET", "/socket")), 3)
}

func TestInputNeedsTheWriteLevelWhereAChannelCannotBeClosed(t *testing.T) {
	a := reading(t, `<script>pc = new RTCPeerConnection; dc = pc.createDataChannel('a')</script>`+button(`document.title = 'clicked'`))
	failure := needsConsent(a, click...)
	rig.Contains(t, failure.Message, "WebRTC")
	rig.Equal(t, failure.Data["effect_state"], "none")

	// The worker of a site that the person has open may be sending for them.
	script(a.Site, "/worker.js", `onconnect = (e) => e.ports[0].onmessage = () => fetch('/save', {method: 'POST'})`)
	page := a.Site.Page("GET /shared", `<script>w = new SharedWorker('/worker.js')</script>`+button(`w.port.postMessage(1)`))
	theirs := a.Host.Person(t).Open(page + "?theirs")
	theirs.Leave()
	defer theirs.Close()
	a.Do("navigate", page)
	rig.Contains(t, needsConsent(a, click...).Message, "a worker that also serves a tab of the person's")
	a.Host.Grant(t, page, "--write")
	a.Do(click...)
	rig.Eventually(t, "the worker has saved", func() bool { return len(a.Site.Requests("POST", "/save")) == 1 })
}

func TestAWorkerThatInputStartsCannotWriteOnASiteThatThePersonHasOpen(t *testing.T) {
	a := reading(t, button(`new SharedWorker('/worker.js').port.onmessage = (e) => document.body.append(e.data)`))
	script(
		a.Site,
		"/worker.js",
		`onconnect = (e) => fetch('/save', {method: 'POST'}).then(() => 'sent', () => 'failed').then((r) => e.ports[0].postMessage(r))`,
	)
	theirs := a.Host.Person(t).Open(a.Site.Page("GET /theirs", "Mine"))
	defer theirs.Close()
	theirs.Leave()
	a.Run(click...) // which fails if the worker is quick enough to be put down to it
	rig.Eventually(t, "the worker has tried", func() bool { return strings.Contains(a.Do("observe"), "failed") })
	rig.Equal(t, len(a.Site.Requests("POST", "/save")), 0)
	a.Host.Person(t).Find(a.Site.URL("/theirs")).Eval(`fetch('/own', {method: 'POST'}).then(() => 1)`)
}

// restless keeps trying to save once it has been typed into, and tells of each try by a GET.
const restless = `<input id=q oninput="setTimeout(() => setInterval(save, 20), 1100)"><script>
	save = () => fetch('/save', {method: 'POST', keepalive: true}).catch(() => {}).then(() => fetch('/tried'));
	onpagehide = () => q.value && navigator.sendBeacon('/save')</script>`

func TestWritesStayBlockedWhateverDies(t *testing.T) {
	h := rig.Start(t)
	a, person := agentOn(t, h), h.Person(t)
	h.Grant(t, a.Site.URL("/"))
	a.Load(restless)
	a.Do("fill", "#q", "--value", "a")
	keepsTrying := func(after string) {
		t.Helper()
		tries := len(a.Site.Requests("GET", "/tried"))
		rig.Eventually(t, "the page has tried again after "+after, func() bool { return len(a.Site.Requests("GET", "/tried")) > tries+2 })
		if sent := len(a.Site.Requests("POST", "/save")); sent > 0 {
			t.Fatalf("%d writes arrived after %s", sent, after)
		}
	}
	keepsTrying("the input")

	h.AwaitReconnect(t, person.Worker().Close)
	keepsTrying("the worker's death")

	a.Do("observe")
	worker := person.Worker()
	worker.Eval(
		`chrome.debugger.getTargets().then((all) => Promise.allSettled(all.map(({tabId}) => tabId && chrome.debugger.detach({tabId}))))`,
	)
	keepsTrying("the debugger has left")

	help := rig.Begin(t, a.Command("request-help", "--prompt", "Look", "--json"))
	person.Prompt()
	keepsTrying("a request for help")
	person.Answer("refuse")
	help.Wait().OK()

	h.KillDaemon(t)
	keepsTrying("the daemon's death")

	worker.Eval(fmt.Sprintf(`chrome.windows.remove(%d)`, a.Info.AgentWindowID))
	rig.Eventually(t, "the rules have gone with the session", func() bool {
		return worker.Eval(`chrome.declarativeNetRequest.getSessionRules().then((rules) => rules.length)`) == "0"
	})
	rig.Equal(t, len(a.Site.Requests("POST", "/save")), 0)
	h.StartDaemon(t)
}

func TestAReturnedTabSendsNothingUntilThePersonUsesIt(t *testing.T) {
	a, person := withPerson(t)
	page := a.Site.Page("GET /draft", restless)
	theirs := person.Open(page)
	defer theirs.Close()
	tab := person.TabID(page)
	a.Borrow(person, tab)
	rig.Contains(t, a.Do("access", "list"), "read "+a.Site.Hostname)
	a.Do("fill", "#q", "--value", "a")
	a.Do("session", "stop")
	tries := len(a.Site.Requests("GET", "/tried"))
	rig.Eventually(t, "the page has tried", func() bool { return len(a.Site.Requests("GET", "/tried")) > tries+2 })
	rig.Equal(t, len(a.Site.Requests("POST", "/save")), 0)

	theirs.Click("#q")
	rig.Eventually(t, "the page saves for the person", func() bool { return len(a.Site.Requests("POST", "/save")) > 0 })
}

func TestThePersonCanSignInThroughAnotherSiteWhileTheyHelp(t *testing.T) {
	a, person := withPerson(t)
	idp := rig.NewSite(t)
	grant(t, a, a.Site)
	a.Load(`<form method=post action="` + idp.Page("POST /login", "Welcome") + `"><input id=user name=user><button id=go>Go</button></form>`)
	a.Do("click", "#user")
	help := rig.Begin(t, a.Command("request-help", "--prompt", "Sign in"))
	person.Prompt()
	page := person.Find(a.Site.URL("/"))
	page.Type("#user", "me")
	rig.Eventually(
		t,
		"the rules have let go",
		func() bool { return page.Eval(`fetch('/probe', {method: 'POST'}).then(() => 1, () => 0)`) == "1" },
	)
	page.Click("#go")
	page.Await(`document.body.innerText === "Welcome"`)
	person.Answer("done")
	help.Wait().OK()

	result, _ := answered(t, a, person, "refuse", "observe", "--json")
	result.Fails(client.Cancelled, "user_denied")
}

func TestAWriteToAnotherSiteNeedsItsGrantIfThatIsPrivateOrSignedIn(t *testing.T) {
	a, private := newAgent(t), rig.NewSite(t)
	a.Host.Grant(t, a.Site.URL("/"), "--write")
	a.Load(button(`fetch('` + private.URL("/reboot") + `', {method: 'POST', mode: 'no-cors'})`))
	rig.Contains(t, a.Do(click...), "stopped: POST "+private.URL("/reboot"), "--write "+private.Hostname)
	rig.Equal(t, len(private.Requests("POST", "/reboot")), 0)

	a.Host.Grant(t, private.URL("/"), "--write")
	a.Do(click...)
	rig.Equal(t, len(private.Requests("POST", "/reboot")), 1)

	// The level is that of the page's site.
	reader := rig.NewSite(t)
	a.Host.Grant(t, reader.URL("/"))
	a.Do("navigate", reader.Page("/{$}", button(`fetch('`+private.URL("/reboot")+`', {method: 'POST', mode: 'no-cors'})`)))
	rig.Contains(t, a.Do(click...), "stopped: POST")
	rig.Equal(t, len(private.Requests("POST", "/reboot")), 1)
}

func TestAnUploadThatWasStoppedIsKnownNotToHaveLeft(t *testing.T) {
	a := reading(t, `<input type=file onchange="fetch('/files', {method: 'POST', body: files[0]}); value = ''">`)
	rig.Must(t, os.WriteFile(filepath.Join(a.Dir, "note.txt"), []byte("note"), 0o600))
	rig.Equal(t, needsConsent(a, "upload", "input", "--file", "note.txt").Data["effect_state"], "committed")
	rig.Equal(t, len(a.Site.Requests("POST", "/files")), 0)
}
