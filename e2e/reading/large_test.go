package reading

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// filler has ten elements for each paragraph, and takes no room to draw.
func filler(paragraphs int) string {
	return `<div style="height: 20px; overflow: auto">` +
		numbered(`<p>Line %d <b></b><b></b><b></b><b></b><b></b><b></b><b></b><b></b><a href=/%[1]d>Link %[1]d</a>`, paragraphs) + `</div>`
}

func TestAReceiptIsCompleteOnAPageOfAnySize(t *testing.T) {
	a := rig.Visit(t, `<style>.menu:not(:hover) ul, #tick:not(:checked) ~ * #ticked, body:not(:has(.on)) #far { visibility: hidden }
		#edited { opacity: 0 } @media screen { #unused { color: navy } } #price::before {} `+
		numbered(`.unused%d { color: navy } `, 3000)+`</style>
		<input type=checkbox id=tick aria-label=Details><div class=menu>Account<ul><li><a href=/out>Leave</a></ul></div>
		<button id=go onclick="count.textContent++; act()">Go</button><p id=count>0</p>`+filler(2100)+
		`<footer><p id=ticked>Ticked</p><p id=far>Far away</p><p id=edited>Edited rule</p><p id=last>Last line</p>
		<label for=field id=label>Old name</label><div id=host></div><p id=price>5</p>
		<div id=open style="height: 50px"><b>Loading</b></div><div id=shut style="height: 50px"></div>
		<p id=plain style="height: 50px">Plain</p><input id=field></footer>
		<dialog id=box><p>Sure?</p><button onclick="box.close(); last.textContent = 'Closed'">Yes</button></dialog>
		<script>const inner = host.attachShadow({mode: "closed"}); inner.innerHTML = "<p>Inside</p>"</script>`)
	rig.Contains(t, a.Do("hover", ".menu"), `link "Leave"`)
	rig.Contains(t, a.Do("click", `checkbox "Details"`), `+ "Ticked"`, `- @e`, `link "Leave"`)
	for _, c := range []struct{ script, want string }{
		{`last.textContent = "New last line"`, `+ "New last line"`},
		{`go.className = "on"`, `+ "Far away"`},
		{`document.styleSheets[0].cssRules[1].style.opacity = 1`, `+ "Edited rule"`},
		{`document.styleSheets[0].cssRules[2].insertRule("#far { opacity: 0 }")`, `- "Far away"`},
		{`document.styleSheets[0].cssRules[3].style.content = '"-"'`, `+ "-5"`},
		{`document.querySelector("#open").attachShadow({mode: "open"}).append("Open widget")`, `+ "Open widget"`},
		{`shut.attachShadow({mode: "closed"}).append("Closed widget")`, `+ "Closed widget"`},
		{`plain.attachShadow({mode: "closed"}).append("In its place")`, `+ "In its place"`},
		{`field.value = "By script"`, `="By script"`},
		{`label.textContent = "New name"`, `textbox "New name"`},
		{`inner.firstChild.textContent = "Changed inside"`, `+ "Changed inside"`},
		{`last.after(Object.assign(document.createElement("p"), {textContent: "Card", onclick() {}}))`, `clickable "Card"`},
		{`box.showModal()`, `+ "Sure?"`},
	} {
		a.Eval("window.act = () => {" + c.script + "}, 0")
		receipt := a.Do("click", "#go")
		rig.Contains(t, receipt, c.want)
		rig.Lacks(t, receipt, "Line ", "more lines")
	}
	rig.Contains(t, a.Do("click", `button "Yes"`), "the dialog has closed", `+ "Closed"`)
}

// linesReused has the page script follow a change of its own, and returns how many lines it did not read again.
const linesReused = `chrome.tabs.query({url: %q}).then(([tab]) => chrome.scripting.executeScript({target: {tabId: tab.id}, func: async () => {
	const capture = async (since) => JSON.parse(await bskPage.call(JSON.stringify(
		{calls: [{function: "capture", args: {maxElements: 100000, keep: "changes", since}}], selectors: []})))[0].value;
	const { edition } = await capture();
	go.classList.toggle("other");
	return (await capture(edition)).reused.reduce((sum, { count }) => sum + count, 0);
}})).then(([{ result }]) => result > 80)`

func TestTheRulesOfAnotherOriginsSheetAreFollowed(t *testing.T) {
	a, styles := rig.Shared(t).NewAgent(t), rig.NewSite(t)
	serve := func(path, css string) string {
		return styles.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/css")
			_, _ = io.WriteString(w, css)
		})
	}
	serve("/inner.css", `#go:not(.on) ~ footer p { visibility: hidden }`)
	html := fmt.Sprintf(`<link rel=stylesheet href=%q><link rel=stylesheet href=%q>
		<button id=go onclick="className = 'on'">Go</button>%s<footer><p>Far away</footer>`,
		serve("/outer.css", `@import url("inner.css"); p { color: navy }`), styles.URL("/missing.css"), filler(100))
	url := a.Site.Handle("/styled", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		rig.WriteHTML(w, html)
	})
	a.Do("navigate", url)
	a.Do("observe")
	worker := rig.Shared(t).Person(t).Worker()
	defer worker.Leave()
	worker.Await(fmt.Sprintf(linesReused, url))
	rig.Contains(t, a.Do("click", "#go"), `+ "Far away"`)
	// The browser may ask for a sheet again to tell its text, but never for the page.
	rig.Equal(t, len(a.Site.Requests(http.MethodGet, "/styled")), 1)
}

func TestALargePageIsMaskedAsASmallOneIs(t *testing.T) {
	const typed, shown, listed = "Xk7-pQ92-mmZ4rT", "b7Kq2mZx9Lw4Rt6YpV3n", "Zt5Hn8Jc2Wd7Qa4Lm9Xe"
	a := rig.Visit(t, `<input type=password id=password><button id=go onclick="act()">Go</button>`+filler(300)+
		`<p id=echo>Copied `+typed+`</p>`+filler(30)+`<p id=spot></p>`+filler(30)+
		`<h2>API keys</h2><table id=keys><tr><th>Made<th>Value`+numbered(`<tr><td>Day %d<td>none`, 80)+`</table>`)
	act := func(script string) string {
		a.Eval("window.act = () => {" + script + "}, 0")
		return a.Do("click", "#go")
	}
	act(`go.title = "read once"`)
	// The line was read, and kept, before its text was known for a secret.
	act(`password.value = "` + typed + `"`)
	rig.Contains(t, act(`echo.remove()`), `- "Copied `+client.Mask+`"`)
	for secret, script := range map[string]string{
		shown:  `spot.innerHTML = "<b>Access token</b> <code>` + shown + `</code>"`,
		listed: `keys.rows[79].cells[1].textContent = "` + listed + `"`,
	} {
		receipt := act(script)
		rig.Contains(t, receipt, client.Mask)
		rig.Lacks(t, receipt, secret)
	}
}

func TestALongPageIsShownBeforeItsRestIsRead(t *testing.T) {
	a := rig.Visit(t, `<section aria-label=Draft><button onclick="out.textContent = 'First'">Keep</button></section>
		<section aria-label=Final><button>Keep</button></section><p id=out></p>`+filler(900)+
		`<section aria-label=Draft><p>Older</p><button>Keep</button></section><p id=last>Last line</p><p style="opacity: 0">Unseen</p>`)
	observe := func(args ...string) client.Observation {
		return rig.JSON[client.Observation](a.Run(append([]string{"observe", "--json", "--max-tokens", "2000"}, args...)...))
	}
	part := observe()
	rig.Contains(t, part.Text, "lines left (estimated)", `button "Keep" [ctx: Draft]`)
	a.Eval(`last.textContent = "Changed"`)
	text := part.Text
	for part.Truncated {
		part = observe("--cursor", part.NextCursor)
		text += part.Text
	}
	rig.Equal(t, strings.Count(text, `"Line `), 900)
	rig.Contains(t, part.Text, `"Last line"`, "@warning 1 hidden texts")

	observe()
	a.Eval(`last.textContent = "Again"`)
	rig.Equal(
		t,
		observe("--diff").Text,
		"@vom 1\n@diff since the last observation\n+ \"Again\"\n- \"Changed\"\n@warning 1 hidden texts left out; --hidden shows them",
	)
	observe()
	rig.Contains(t, a.Do("click", `button "Keep" [ctx: Draft]`), `+ "First"`)
}
