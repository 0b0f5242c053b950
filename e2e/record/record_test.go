package record

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/internal/command"
)

const renewScript = `<script>function renew(book) { fetch("/renew", {method: "POST", body: book}) }</script>`

func loansTable(books ...string) string {
	page := "<title>Loans</title>" + renewScript + "<table>"
	for _, book := range books {
		page += fmt.Sprintf(`<tr><td>%s<td>due soon<td><button id=%s onclick="renew('%[1]s')">Renew</button>`, book, strings.Fields(book)[0])
	}
	return page + "</table>"
}

func loansCards(books ...string) string {
	page := "<title>Your loans</title>" + renewScript + "<h1>Loans</h1><div style='display: flex; margin-top: 900px'>"
	for i, book := range books {
		page += fmt.Sprintf(`<div class=card><h2>%s</h2><p><button id=x%d onclick="renew('%[1]s')">Renew</button></div>`, book, i)
	}
	return page + "</div>"
}

func TestARecordedTaskReplaysOnAChangedSiteAndStopsWhereItsTargetIsGone(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	start := site.Page("/{$}", `<title>Sign in</title><form method=post action=/loans>
		<label>Reader <input id=reader name=reader></label>
		<label>Branch <select id=branch name=branch><option value=1>North<option value=2>South</select></label>
		<label id=remind><input type=checkbox name=remind> Remind me</label>
		<label>Password <input id=word name=word type=password></label><button>Sign in</button></form>`)
	site.Page("/loans", loansTable("Emma", "Dune", "Ulysses"))

	r := begin(t, h, "--url", start, "--purpose", "Renew <b>Dune</b>")
	rig.Contains(t, r.notice().Eval("document.body.innerText"), "sandbox", "Renew <b>Dune</b>")
	tab := r.person.Find(start)
	tab.Click("#reader")
	typeKeys(tab, "Ann")
	press(tab, "Tab", 9, "")
	press(tab, "ArrowDown", 40, "")
	tab.Click("#remind")
	tab.Click("#word")
	typeKeys(tab, "tulip-orbit")
	tab.Eval(`document.querySelector("#reader").dispatchEvent(new InputEvent("input", {bubbles: true}))`) // not the person's
	press(tab, "Enter", 13, "\r")
	r.on("Loans", "/loans").Click("#Dune")
	awaitPosted(t, site, "/renew", "Dune")
	trace := r.finish()

	rig.Equal(t, outline(trace), `fill textbox Reader = Ann
select combobox Branch
click checkbox Remind me
fill textbox Password = •••
press Enter textbox Password
click button Renew in Dune`)
	rig.Equal(t, trace.StoppedBy, "user_finish")
	rig.Lacks(t, bundle(t, r.dir), "tulip")
	last := trace.Steps[len(trace.Steps)-1]
	state, err := os.ReadFile(filepath.Join(r.dir, "states", last.State+".txt"))
	rig.Must(t, err)
	rig.Contains(t, string(state), "Dune", "@"+last.Target.Ref+` button "Renew"`)
	rig.Equal(t, len(h.Status(t).Sessions), 0)

	// Other ids, order, markup and option values, and the box is now ticked from the start.
	site.Page("/{$}", `<title>Welcome</title><form method=post action=/loans style="display: grid; padding: 200px">
		<button>Sign in</button><label for=c>Password</label><input id=c name=word type=password>
		<input id=d type=checkbox name=remind checked><label for=d>Remind me</label>
		<select aria-label=Branch name=branch><option value=2>North<option value=s>South</select>
		<label for=a>Reader</label><input id=a name=reader></form>`)
	site.Page("/loans", loansCards("Dune Messiah", "Ulysses", "Dune"))
	a := h.NewAgent(t)
	replay := func() rig.Result {
		cmd := a.Command("replay", r.dir, "--set", "reader=Bob", "--set-env", "password=WORD", "--wait", "500ms")
		cmd.Env = append(cmd.Env, "WORD=maple-comet")
		return rig.Run(t, cmd)
	}
	rig.Contains(t, a.Fails(client.InvalidParams, "value_required", "replay", r.dir).Message, "password")
	output := replay().OK()
	rig.Contains(t, output, "replay ok completed=6/6")
	rig.Lacks(t, output, "maple")
	rig.Equal(t, site.Requests("POST", "/loans")[1].Body, "word=maple-comet&remind=on&branch=s&reader=Bob")
	awaitPosted(t, site, "/renew", "Dune\nDune")

	// The one Renew that is left is another book's.
	site.Page("/loans", loansCards("Dune Messiah"))
	stopped := replay().Exits(1)
	rig.Contains(t, stopped.Stdout, "replay stopped completed=5/6")
	rig.Contains(t, stopped.Stderr, "step 6 (click)", `has no button "Renew" [ctx: Dune]`, "Dune Messiah")
	rig.Equal(t, posted(site, "/renew"), "Dune\nDune")
}

func TestARecordingFollowsFramesTabsDialogsAndTheAddressBar(t *testing.T) {
	h, site, other := rig.Shared(t), rig.NewSite(t), rig.NewSite(t)
	const post = `fetch('/did', {method: 'POST', body: %s})`
	frame := other.Page(
		"/frame",
		`<body style="margin: 0"><button style="width: 200px; height: 100px" onclick="`+fmt.Sprintf(post, "'frame'")+`">Accept</button>`,
	)
	start := site.Page("/{$}", `<title>Desk</title><style>li ul { display: none; position: absolute } li:hover ul { display: block }</style>
		<iframe src="`+frame+`" style="position: absolute; left: 400px; top: 0; border: 0"></iframe>
		<ul><li><a id=more href="#">More</a><ul><li><a id=next href=/second target=_blank>Second</a></ul></ul>`)
	site.Page("/second", `<title>Second</title><button onclick="if (confirm('Sure?')) `+fmt.Sprintf(post, "'sure'")+`">Archive</button>`)
	third := site.Page("/third", `<title>Third</title><div id=host></div><script>
		host.attachShadow({mode: "closed"}).innerHTML = '<textarea aria-label=Note style="position: fixed; inset: 0; width: 300px; height: 99px"></textarea>'
		</script>`)

	r := begin(t, h, "--url", start)
	tab := r.person.Find(start)
	tab.Call("Emulation.setFocusEmulationEnabled", map[string]bool{"enabled": true}, nil)
	inner := r.person.Find(frame)
	inner.Click("button")
	awaitPosted(t, other, "/did", "frame")
	tab.Call("Input.dispatchMouseEvent", map[string]any{"type": "mouseMoved", "x": 60, "y": 25}, nil)
	tab.Click("#next")
	second := r.on("Second", "/second")
	answering := h.Person(t).Find("/second")
	answering.Call("Page.enable", nil, nil)
	var clicking sync.WaitGroup
	clicking.Go(func() { second.Click("button") }) // returns only once the dialog is answered
	rig.Eventually(t, "the dialog is accepted", func() bool {
		return answering.Try("Page.handleJavaScriptDialog", map[string]bool{"accept": true}, nil) == nil
	})
	clicking.Wait()
	awaitPosted(t, site, "/did", "sure")
	second.Call("Page.navigate", map[string]string{"url": third, "transitionType": "typed"}, nil)
	r.on("Third", "/third")
	clickAt(t, second, 50, 50)
	typeKeys(second, "one")
	press(second, "Enter", 13, "\r")
	typeKeys(second, "two")

	// From another terminal, while the text is still being typed.
	elsewhere := filepath.Join(t.TempDir(), "copy")
	result := h.Client(t, "record", "stop", "--output", elsewhere, "--json")
	rig.Equal(t, strings.Count(result.Stdout, "\n"), 1)
	saved := rig.JSON[command.SavedTrace](result)
	rig.Equal(t, saved.TraceJSON, filepath.Join(elsewhere, "trace.json"))
	rig.Equal(t, saved.Trace.StoppedBy, "cli_stop")
	rig.Equal(t, outline(r.saved()), `click button Accept
hover link More
click link Second in More
click button Archive
dialog Sure?
navigate typed
fill textbox Note = one two`)
	rig.Equal(t, bundle(t, elsewhere), bundle(t, r.dir))

	a := h.NewAgent(t)
	rig.Contains(t, a.Do("replay", r.dir), "replay ok completed=7/7")
	awaitPosted(t, other, "/did", "frame\nframe")
	awaitPosted(t, site, "/did", "sure\nsure")
	rig.Contains(t, a.Do("observe"), `textbox "Note"`, `one\ntwo`)
}

func TestARecordingFollowsARuleThatWasEditedInPlace(t *testing.T) {
	start := rig.NewSite(t).Page("/{$}", `<style>a {} #step::before {} b {}</style><button id=step>1</button>
		<button id=edit onclick="document.styleSheets[0].cssRules[1].style.content = '&quot;-&quot;'">Edit</button>`)
	r := begin(t, rig.Shared(t), "--url", start)
	tab := r.person.Find(start)
	tab.Click("#edit")
	tab.Click("#step")
	r.await("recorded 2 steps")
	rig.Must(t, r.Process.Signal(os.Interrupt))
	rig.Contains(t, outline(r.saved()), "-1")
}

func TestSecretsStayInThePage(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	start := site.Page(
		"/{$}",
		`<title>Pay</title><label>Reference <input id=a></label><label>Code <input id=b autocomplete=one-time-code></label>
		<label>Word <input id=c type=password></label><button id=show onclick="c.type = 'text'">Show</button><label>City <input id=d></label>`,
	)
	fillIn := func(flags ...string) (string, string) {
		r := begin(t, h, append(flags, "--url", start)...)
		tab := r.person.Find(start)
		tab.Type("#a", "411111111111111")
		r.await("recorded 1 steps") // the page is read while the number lacks a digit
		typeKeys(tab, "1")
		tab.Type("#b", "730155")
		tab.Type("#c", "tulip")
		tab.Click("#show")
		tab.Type("#c", "-orbit")
		tab.Type("#d", "Lisbon")
		rig.Must(t, r.Process.Signal(os.Interrupt))
		return outline(r.saved()), bundle(t, r.dir)
	}
	steps, all := fillIn()
	rig.Equal(t, strings.Count(steps, "= •••"), 4)
	rig.Contains(t, steps, "City = Lisbon")
	rig.Lacks(t, all, "41111", "730155", "tulip", "orbit")
	steps, all = fillIn("--redact-values")
	rig.Equal(t, strings.Count(steps, "= •••"), 5)
	rig.Lacks(t, all, "Lisbon")
}

func TestARecordingOutlivesItsWindowAndItsClient(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	start := site.Page("/{$}", `<title>Twins</title><p id=text>Plain</p><p><button id=a>Save</button><button>Save</button>`)

	r := begin(t, h, "--url", start)
	h.Client(t, "record", "start", "--url", "about:blank", "--json").Fails(client.InvalidParams, "recording_in_progress")
	tab := r.person.Find(start)
	tab.Click("#text")
	tab.Click("#a")
	r.await("recorded 1 steps")
	r.person.Worker().Eval(fmt.Sprintf("chrome.windows.remove(%d)", h.Status(t).Sessions[0].AgentWindowID))
	rig.Equal(t, outline(r.saved()), "click button Save (unmatched)")
	rig.Contains(t, r.said(), "step 1 (click) cannot be replayed")
	h.Client(t, "replay", r.dir, "--json").Fails(client.InvalidParams, "step_not_replayable")
	rig.Equal(t, len(h.Status(t).Sessions), 0)
	rig.Contains(t, h.Client(t, "record", "start", "--output", r.dir).Exits(2).Stderr, "already holds a trace")
	rig.Contains(t, h.Client(t, "record", "start", "--output", "a.json").Exits(1).Stderr, "names a directory")

	r = begin(t, h, "--url", start)
	r.person.Find(start).Click("#a")
	r.await("recorded 1 steps")
	rig.Must(t, r.Process.Kill())
	rig.Equal(t, len(rig.JSON[command.SavedTrace](h.Client(t, "record", "stop", "--output", r.dir, "--json")).Trace.Steps), 1)
	h.Client(t, "session", "stop", "--all").OK()
	h.Bsk(t, "record", "stop", "--json").Fails(client.NotFound, "recording_not_found") // another principal's
}
