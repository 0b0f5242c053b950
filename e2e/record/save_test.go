package record

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const ticketForm = `<form onsubmit="event.preventDefault(); send(this)"><input name=title placeholder=Title>
	<textarea name=body placeholder="Say more"></textarea><label>PIN <input name=pin type=password></label>
	<label>Size <select name=size><option>Small<option>Large</select></label><label>Remark <input id=remark></label><label><input name=urgent type=checkbox>Urgent</label>
	<fieldset><legend>Draft</legend><button type=button>Save</button></fieldset><fieldset><legend>Ticket</legend><button>Save</button></fieldset></form>
	<script>async function send(form) {
		if (form.title.value === "quiet") return
		const answer = await fetch("/tickets", {method: "POST", body: new URLSearchParams(new FormData(form))})
		if (answer.ok) location = "/"
	}</script>`

// tracker serves a list of tickets, and a form that refuses a title that is taken.
func tracker(site *rig.Site) (start string, filed func() []string) {
	filed = func() (bodies []string) {
		seen := map[string]bool{"taken": true}
		for _, request := range site.Requests("POST", "/tickets") {
			if title, _, _ := strings.Cut(strings.TrimPrefix(request.Body, "title="), "&"); !seen[title] {
				bodies, seen[title] = append(bodies, request.Body), true
			}
		}
		return bodies
	}
	site.Page("/new", ticketForm)
	site.Handle("POST /tickets", func(w http.ResponseWriter, r *http.Request) {
		if title := "title=" + r.FormValue("title") + "&"; title == "title=taken&" || strings.Count(posted(site, "/tickets"), title) > 1 {
			http.Error(w, "Choose another title", http.StatusUnprocessableEntity)
		}
	})
	site.Handle("/ticket/{title}", func(w http.ResponseWriter, r *http.Request) {
		rig.WriteHTML(w, "<h1>About "+html.EscapeString(r.PathValue("title"))+"</h1>")
	})
	return site.Handle("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		page := fmt.Sprintf(`<a href=/new>New (%d so far)</a>`, len(filed()))
		for _, body := range filed() {
			title, _, _ := strings.Cut(strings.TrimPrefix(body, "title="), "&")
			page += fmt.Sprintf(`<li><a href="/ticket/%s">%[1]s</a>`, html.EscapeString(title))
		}
		rig.WriteHTML(w, page)
	}), filed
}

func TestASavedSessionIsRepeatedWithOtherValues(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	start, filed := tracker(a.Site)
	a.Fails(client.NotFound, "nothing_to_save", "session", "save")
	a.Do("navigate", a.Site.URL("/nowhere"))
	form := a.Do("click", rig.RefIn(t, a.Do("open", start), "link"), "--observe")
	a.Do("fill", "[name=title]", "--value", "taken")
	a.Do("fill", "#remark", "--value", "4111 1111 1111 1111")
	a.Do("plan", "--steps", `[{"action": "fill", "target": "textarea", "value": "It <b>broke</b>"},
		{"action": "fill", "target": "[name=pin]", "value": "opensesame"}, {"action": "select", "target": "select", "value": "Large"},
		{"action": "click", "target": "checkbox \"Urgent\""}]`)
	a.Fails(client.NotFound, "", "click", "@e9999")
	const save = `button "Save" [ctx: Ticket]`
	rig.Contains(t, a.Do("click", save), "422")
	title := rig.RefIn(t, form, `textbox [empty] placeholder="Title"`)
	a.Do("fill", title, "--value", "First")
	a.Do("click", save, "--expect", `[{"target": "`+title+`", "field": "value", "equals": "First"}]`)
	a.Do("click", `link "First"`)
	a.Do("read", "--selector", "h1", "--fields-json", `[{"key": "heading", "read": "text"}]`)

	said, dir := a.Do("session", "save", "--output", "task"), filepath.Join(a.Dir, "task")
	rig.Contains(
		t,
		said,
		"saved 10 steps",
		"start_url="+start+"\n",
		`title="First"`,
		`say_more="It <b>broke</b>"`,
		"left out: click",
		"--set-env pin=",
	)
	rig.Lacks(t, said+bundle(t, dir), "opensesame", "title_2", "4111")
	rig.Equal(t, readTrace(t, dir).Version, client.SavedTraceVersion)
	a.Fails(client.Local, "", "session", "save", "--output", "task")
	rig.Contains(t, a.Do("session", "save", "--output", "end", "--from", "9"), "saved 2 steps", "start_url="+start+"\n")

	b := a.Host.NewAgent(t)
	b.Fails(client.InvalidParams, "value_required", "replay", dir)
	again := func(title string, flags ...string) rig.Result {
		return b.Run(
			append([]string{"replay", dir, "--set", "title=" + title, "--set", "pin=letmein77", "--set", "remark=", "--wait", "1s"}, flags...)...)
	}
	rig.Contains(t, again("Second", "--set", "size=Small").OK(), "replay ok completed=10/10", `{"heading":"About Second"}`)
	rig.Equal(t, filed()[1], "title=Second&body=It+%3Cb%3Ebroke%3C%2Fb%3E&pin=letmein77&size=Small&urgent=on")
	rig.Contains(t, b.Do("session", "save"), "saved 10 steps", `title="Second"`)

	refused := again("Second").Exits(3)
	rig.Contains(
		t,
		refused.Stdout,
		"replay stopped completed=7/10",
		`remaining: 9 click link "Second"`,
		`textbox "Remark"`,
		"POST /tickets 422",
	)
	rig.Contains(t, again("quiet").Exits(3).Stderr, "has now sent none")

	a.Site.Page("/new", strings.Replace(ticketForm, "Say more", "Details", 1))
	var stopped client.PlanResult
	changed := again("Third", "--json")
	changed.Exits(1).Decode(&stopped)
	rig.Equal(t, [2]int{stopped.Stopped.Index, len(stopped.Remaining)}, [2]int{3, 8})
	rig.Contains(t, stopped.Observation, "Details")
	rig.Lacks(t, changed.Stdout, "letmein77")
	rig.Equal(t, len(filed()), 2)
}

func TestEveryKindOfStepIsSaved(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	a.Site.Page("/did", "")
	const tell = `<script>tell = (what) => fetch("/did", {method: "POST", body: what})</script>`
	a.Site.Page("/beside", tell+`<button onclick="tell('beside')">Go</button>`)
	a.Load(tell + `<input aria-label=Note onkeydown="event.key == 'Enter' && tell(this.value)"><a href=/beside target=_blank>More</a>
		<p><span onmouseup="tell('text')">Plain words</span></p><button id=card>Card</button> <button onmouseup="tell('drop')">Bin</button>
		<button onclick="confirm('Sure?') && tell('sure')">Ask</button>
		<input type=file hidden onchange="tell(this.files[0])">
		<table><tr><th>Book<th>Due<tr><td>Dune<td><button onclick="tell('dune')">Renew</button><tr><td>Emma<td><button>Renew</button></table>`)
	a.Do("focus", `textbox "Note"`)
	a.Do("type", "--value", "one")
	a.Do("type", `textbox "Note"`, "--value", " two")
	a.Do("press", "Enter")
	a.Do("click", `text "Plain words"`)
	a.Do("drag", "#card", "--to", `button "Bin"`, "--duration", "50")
	a.Do("click", "tr:nth-child(2) button")
	a.Fails(client.DialogPending, "", "click", `button "Ask"`)
	a.Do("dialog", "accept")
	card := filepath.Join(a.Dir, "card.txt")
	rig.Must(t, os.WriteFile(card, []byte("file"), 0o600))
	a.Do("upload", "[type=file]", "--file", card)
	a.Do("extract", "table")
	a.Do("wait-for-element", "#never", "--timeout", "20")
	var opened client.PointerResult
	a.Run("click", "a", "--json").Decode(&opened)
	for _, effect := range opened.Effects {
		if id := fmt.Sprint(effect.TabID); effect.Kind == client.EffectNewTab {
			a.Do("tab", "borrow", id)
			a.Do("click", "button", "--tab-id", id)
		}
	}
	a.Do("tab", "create", "--url", a.Site.Page("/third", "<p>The end"))
	a.Do("find", "end")
	const once = "one two\ntext\ndrop\ndune\nsure\nfile\nbeside"
	awaitPosted(t, a.Site, "/did", once)

	rig.Contains(t, a.Do("session", "save"), "saved 15 steps", "--file file=PATH")
	a.Fails(client.InvalidParams, "value_required", "replay", "trace")
	rig.Contains(t, a.Host.NewAgent(t).Do("replay", filepath.Join(a.Dir, "trace"), "--file", "file="+card), `"Book":"Emma"`, "The end")
	awaitPosted(t, a.Site, "/did", once+"\n"+once)

	// A trace may name only what a session saves.
	for step, message := range map[string]string{
		`{"op": "session stop"}`:                                "cannot be replayed",
		`{"op": "observe", "params": {"colour": 1}}`:            `unknown field "colour"`,
		`{"op": "fetch", "params": {"url": "/", "save": true}}`: "belongs elsewhere",
	} {
		path := filepath.Join(a.Dir, "bad.json")
		rig.Must(t, os.WriteFile(path, []byte(`{"version": 4, "entry": {"start_url": "about:blank"}, "steps": [`+step+`]}`), 0o600))
		rig.Contains(t, a.Fails(client.InvalidParams, "step_not_replayable", "replay", path).Message, message)
	}
}
