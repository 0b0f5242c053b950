package acting

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"bsk/client"
	"bsk/e2e/rig"
)

// receiptOf returns a command's output without its first line.
func receiptOf(a *rig.Agent, args ...string) string {
	_, receipt, _ := strings.Cut(a.Do(args...), "\n")
	return receipt
}

func TestUnchangedControlsKeepTheirRefsAndStayOutOfTheReceipt(t *testing.T) {
	a := rig.Visit(t, `<nav>`+strings.Repeat(`<div><button>Tool</button></div>`, 12)+`</nav>
		<button id="route" onclick="history.replaceState(0, '', '?post=5'); out.textContent = 'Could not publish'">Publish</button><p id="out"></p><h2>Flows</h2>
		<div><input placeholder="Filter nodes"></div>
		<div><div><input placeholder="Search flows"><a href="#">x</a></div><div><b id="node">node 1</b></div></div><div><a href="#">x</a></div>
		<p><button id="near" onclick="node.textContent = 'node 2'">Next</button>
		<button id="redraw" onclick="document.querySelector('nav').innerHTML += ''; out.textContent = 'Quota reached'">Redraw</button>`)
	tool := a.Ref(`button "Tool"`)
	rig.Equal(t, receiptOf(a, "click", "#route"), "navigated to /?post=5\n+ \"Could not publish\"")
	a.Do("click", tool)
	rig.Equal(t, receiptOf(a, "click", "#near"), "+ \"node 2\"\n- \"node 1\"")
	// Controls that were really replaced have new refs, which come after what is new.
	if receipt := receiptOf(a, "click", "#redraw"); !strings.HasPrefix(receipt, `+ "Quota reached"`) || strings.Contains(receipt, "- @") {
		t.Errorf("the receipt is:\n%s", receipt)
	}
}

func TestAReceiptShowsThePartOfALineThatChanged(t *testing.T) {
	a := rig.Visit(t, `<table role="grid"><tr><td>Part 7`+strings.Repeat(`<td role="gridcell" onclick="">In stock`, 9)+
		`<td id="last" role="gridcell" onclick="this.innerHTML = '<input aria-label=Editor>'">49</table>
		<p id="long">`+strings.Repeat("All is well. ", 20)+`<b id="sum">3</b> failed</p><button onclick="sum.textContent = 4">Run</button>`)
	receipt := receiptOf(a, "click", "#last")
	rig.Contains(t, receipt, `+ row "Part 7"`)
	rig.Equal(t, rig.RefIn(t, receipt, `textbox "Editor"`), a.Ref(`textbox "Editor"`))
	rig.Contains(t, receiptOf(a, "click", "button"), `4 failed"`, `3 failed"`)
}

func TestAStatusBarIsNoAlert(t *testing.T) {
	for _, live := range []string{`aria-live="off"`, ""} {
		a := rig.Visit(t, `<button onclick="bar.innerHTML = '<p><button>Ln 2</button><p><button>UTF-8</button>'">Move</button>
			<footer role="status" id="bar" `+live+`></footer>`)
		receipt := receiptOf(a, "click", `button "Move"`)
		rig.Contains(t, receipt, `button "Ln 2"`)
		rig.Lacks(t, receipt, "alert")
	}
}

func TestTheSameBackgroundRequestIsToldOnce(t *testing.T) {
	a := rig.Visit(t, `<button onclick="fetch('/beat', {method: 'POST'})">Send</button>`)
	a.Site.Handle("/beat", status(http.StatusOK))
	page, said := a.Host.Person(t).Find(a.Site.Hostname), ""
	for range 3 {
		page.Eval(`Promise.all([1, 2, 3].map(() => fetch("/beat", {method: "POST"}))).then(() => 0)`)
		said += a.Do("observe")
	}
	rig.Equal(t, strings.Count(said, "POST /beat 200"), 1)
	rig.Contains(t, a.Do("click", "button"), "\nPOST /beat 200") // this one is the action's own
}

func TestAWriteIsToldEvenIfItKeepsTimeWithAPoll(t *testing.T) {
	a := rig.Visit(t, `<button onclick="body = 'mutation'">Send</button>
		<script>var body = "query", poll = () => setInterval(() => fetch("/graphql", {method: "POST", body}), 200)</script>`)
	a.Site.Handle("/graphql", status(http.StatusOK))
	a.Eval("poll()")
	rig.Eventually(t, "the page has kept time", func() bool { return len(a.Site.Requests("POST", "/graphql")) > 3 })
	rig.Contains(t, a.Do("observe"), "earlier: POST /graphql 200")
	rig.Equal(t, strings.Count(a.Do("click", "button"), "\nPOST /graphql 200"), 1)
}

func TestAReceiptHasThePagesAnswerToATextThatGrew(t *testing.T) {
	a := rig.Visit(t, `<button onclick="port2.postMessage(0)">Grow</button>
		<p><span id="text" style="display: inline-block">a</span><p id="size">
		<script>var {port1, port2} = new MessageChannel();
		port1.onmessage = () => text.firstChild.data += "a";
		new ResizeObserver(() => size.textContent = text.textContent.length + " letters").observe(text)</script>`)
	for letters := 2; letters < 22; letters++ { // the frame and the receipt race
		rig.Contains(t, a.Do("click", "button"), fmt.Sprintf(`+ "%d letters"`, letters))
	}
}

func TestAReceiptTellsWhatNoLineShows(t *testing.T) {
	a := rig.Visit(
		t,
		`<button id="draw" onclick="svg.innerHTML = '<path d=\'M0 9H99\' stroke=\'black\'/>'">Connect</button><svg id="svg" height="20"></svg>
		<button id="style" onclick="this.className = 'on'">Bold</button>
		<canvas width="40" height="40" onclick="this.getContext('2d').fillRect(0, 0, 9, 9)"></canvas>
		<button id="plot" onclick="chart.getContext('2d').fillRect(300, 9, 1, 30)">Plot</button><canvas id="chart" width="900" height="60"></canvas>
		<ul role="menu" onkeydown="event.target.nextElementSibling?.focus()"><li role="menuitem" tabindex="0">Open<li role="menuitem" tabindex="-1">Delete</ul>
		<input aria-label="Name" value="Dune"><input aria-label="Secret" type="password" value="hunter22">
		<button id="edit" onclick="this.after(document.createElement('textarea')); this.nextSibling.focus()">Edit</button>
		<div id="box" style="height: 100px; overflow: auto"><div style="height: 400px">Long</div></div>`,
	)
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"click", "#draw"}, "style or drawing changed"},
		{[]string{"click", "#style"}, "style or drawing changed"},
		{[]string{"click", "canvas:not(#chart)"}, "the canvas's drawing changed"},
		{[]string{"click", "#plot"}, "style or drawing changed"},
		{[]string{"press", "ArrowDown", "--ref", `menuitem "Open"`}, a.Ref(`menuitem "Delete"`) + ` menuitem "Delete" [focused]`},
		{[]string{"click", `textbox "Name"`}, `textbox "Name" [focused]`},
		{[]string{"press", "Home"}, "the caret moved"},
		{[]string{"press", "Shift+End"}, "selected 4 characters"},
		{[]string{"press", "Tab"}, "textbox \"Secret\" [focused]\nselected text"},
		{[]string{"click", "#edit"}, "textbox [empty] [focused]"},
		{[]string{"wheel", "#box", "--delta-y", "120"}, "scrolled 120 px down"},
		{[]string{"wheel", "#box", "--delta-y", "900"}, "scrolled 180 px down, to the end"},
		{[]string{"wheel", "#box", "--delta-y", "900"}, "no change yet"},
	} {
		rig.Contains(t, receiptOf(a, c.args...), c.want)
	}
}

func TestAReceiptTellsOfEverythingThatThePageSentOrThrew(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	a.Site.Handle("/socket", func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			_, _, _ = conn.Read(t.Context())
			_ = conn.Write(t.Context(), websocket.MessageText, []byte("Order taken"))
		}
	})
	a.Site.Handle("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, `onmessage = (event) => event.waitUntil(fetch("/sync", {method: "POST"}))`)
	})
	a.Site.Handle("/sync", status(http.StatusCreated))
	a.Site.Handle("/beacon", status(http.StatusNoContent))
	a.Site.Handle("/broken", status(http.StatusInternalServerError))
	a.Load(`<p id="out"></p><button id="socket" onclick="connection.send('a private order')">A</button>
		<button id="beacon" onclick="navigator.sendBeacon('/beacon', 'x')">B</button>
		<button id="worker" onclick="active.postMessage(0)">C</button>
		<button id="read" onclick="fetch('/'); fetch('/broken')">D</button>
		<button id="throws" onclick="out.textContent = 'Saving'; saveOrder()">E</button>
		<button id="both" onclick="fetch('/sync', {method: 'POST'}).then(() => fetch('/broken', {method: 'PUT'}))">F</button>
		<script>var connection = new WebSocket("/socket"), active; connection.onmessage = ({data}) => out.textContent = data;
		navigator.serviceWorker.register("/worker.js"); navigator.serviceWorker.ready.then((worker) => active = worker.active); oldMistake()</script>`)
	rig.Eventually(
		t,
		"the page is ready",
		func() bool { return a.Eval("connection.readyState === 1 && active?.state === 'activated'") == "true" },
	)

	rig.Equal(t, receiptOf(a, "click", "#socket"), "sent a message by WebSocket\n+ \"Order taken\"")
	rig.Contains(t, receiptOf(a, "click", "#beacon"), "beacon: POST /beacon")
	rig.Contains(t, receiptOf(a, "click", "#worker"), "POST /sync 201 (by the site's service worker")
	rig.Equal(t, receiptOf(a, "click", "#read"), "GET /broken 500")
	rig.Contains(t, receiptOf(a, "click", "#throws"), "exception: \"ReferenceError: saveOrder is not defined\"\n+ \"Saving\"")
	rig.Equal(t, receiptOf(a, "click", "#both"), "PUT /broken 500\nPOST /sync 201")
}

func TestAnActionWaitsForTheTimersThatItSetOff(t *testing.T) {
	a := rig.Visit(t, `<p id="out"></p><p role="status" id="toast"></p><script>
		const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)), say = (text) => () => out.textContent = text;
		const kept = setTimeout.bind(window), native = setTimeout</script>
		<input aria-label="Search" oninput="setTimeout(say('Suggestion'), 400)">
		<button id="chain" onclick="out.textContent = 'Wait'; sleep(200).then(() => sleep(300)).then(say('Chained'))">A</button>
		<button id="interval" onclick="const id = setInterval(() => { clearInterval(id); say('Ticked')() }, 400)">B</button>
		<button id="early" onclick="kept(say('Through a kept function'), 300)">C</button>
		<button id="after" onclick="fetch('/').then(() => sleep(300)).then(say('After a request'))">D</button>
		<button id="write" onclick="setTimeout(() => fetch('/save', {method: 'POST'}), 400)">E</button>
		<button id="toasts" onclick="toast.textContent = 'Saved'; setTimeout(() => toast.textContent = '', 900)">F</button>
		<button id="copy" onclick="this.textContent = 'Copied'; setTimeout(() => this.textContent = 'Copy', 900)">Copy</button>
		<button id="far" onclick="setTimeout(say('Much later'), 600000)">G</button>
		<button id="menu" style="transition: opacity 0s 900ms" onmouseenter="this.style.opacity = 0.9" ontransitionend="say('Submenu')()">H</button>`)
	a.Site.Handle("/save", status(http.StatusUnprocessableEntity))
	rig.Contains(t, a.Do("fill", "input", "--value", "a"), `+ "Suggestion"`)
	copyButton := a.Ref(`button "Copy"`)
	for id, want := range map[string]string{
		"#chain": `+ "Chained"`, "#interval": `+ "Ticked"`, "#early": `+ "Through a kept function"`, "#after": `+ "After a request"`,
		"#write": "POST /save 422", "#toasts": `alert: "Saved"`, "#copy": `button "Copied"`, "#far": "no change yet",
	} {
		rig.Contains(t, receiptOf(a, "click", id), want)
	}
	rig.Contains(t, receiptOf(a, "hover", "#menu", "--settle", "2s"), `+ "Submenu"`)
	a.Host.Person(t).Find(a.Site.Hostname).Await(`copy.textContent === "Copy" && setTimeout === native`)
	rig.Equal(t, a.Ref(`button "Copy"`), copyButton)
}

func TestAnActionWaitsForWhatNoTimerAnnounces(t *testing.T) {
	a := rig.Visit(t, `<style>#sub { visibility: hidden; transition: visibility 0s 450ms } #menu:hover #sub { visibility: visible }</style>
		<p id="out"></p><script>const say = (text) => out.textContent = text;
		const frames = (until) => performance.now() > until ? say("Frames") : requestAnimationFrame(() => frames(until))</script>
		<button id="loop" onclick="frames(performance.now() + 300)">A</button>
		<button id="task" onclick="scheduler.postTask(() => say('Task'), {delay: 300})">B</button>
		<button id="turns" onclick="let n = 0; const id = setInterval(() => ++n === 3 && (clearInterval(id), say('Turns')), 100)">C</button>
		<button id="paint" onclick="this.animate({color: 'red'}, 300).finished.then(() => say('Painted'))">D</button>
		<div id="menu"><a href="#">Products</a> <a id="sub" href="#">Chairs</a></div>`)
	for id, want := range map[string]string{"#loop": "Frames", "#task": "Task", "#turns": "Turns", "#paint": "Painted"} {
		rig.Contains(t, receiptOf(a, "click", id), `+ "`+want)
	}
	rig.Contains(t, receiptOf(a, "hover", `link "Products"`), `link "Chairs"`)
}

func TestABrowserThatDiesDuringAnActionLeavesItUnknown(t *testing.T) {
	h := rig.Start(t)
	a := h.NewAgent(t)
	never, _ := held("")
	a.Site.Handle("/order", never)
	a.Load(`<form method="post" action="/order"><button>Order</button></form>`)
	type process struct {
		Type string
		ID   int
	}
	var info struct{ ProcessInfo []process }
	h.Person(t).Call("SystemInfo.getProcessInfo", nil, &info)
	browser, err := os.FindProcess(
		info.ProcessInfo[slices.IndexFunc(info.ProcessInfo, func(p process) bool { return p.Type == "browser" })].ID,
	)
	rig.Must(t, err)
	running := rig.Begin(t, a.Command("click", "button", "--json"))
	rig.Eventually(t, "the order is on its way", func() bool { return len(a.Site.Requests("POST", "/order")) > 0 })
	rig.Must(t, browser.Kill())
	rig.Equal(t, running.Wait().Fails(client.ProtocolError, "browser_disconnected").Effect(), client.EffectUnknown)
}
