package reading

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"bsk/client"
	"bsk/e2e/rig"
)

// rows returns count rows of 30 pixels. The format counts them from 1.
func rows(format string, count int) string {
	return `<style>.row { height: 30px } table { border-spacing: 0 }</style>` + numbered(format, count)
}

func scrolling(content string) string {
	return `<div style="height:300px;overflow:auto;position:relative">` + content + `</div>`
}

const (
	plainRow  = `<div class=row>Item %d</div>`
	placedRow = `<div class=row style="position:absolute;top:calc((%d - 1) * 30px)">Item %[1]d</div>`
	tableRow  = `<tr class=row><td>Item %d<td>x`
	gridRow   = `<div role=row><b role=gridcell>Item %d</b></div>`
)

func TestAVirtualListSaysThatItIsAPart(t *testing.T) {
	const head = `<div role=row><b role=columnheader>Name</b></div>`
	a := rig.Shared(t).NewAgent(t)
	for _, c := range []struct{ kind, html, want string }{
		{"table", `<div role=grid aria-label=Parts aria-rowcount=10001>` + head + rows(gridRow, 3), `grid "Parts" has only 3 of 10000 rows`},
		{"table", `<div role=grid aria-rowcount=-1>` + rows(gridRow, 3), "only 3 of its rows"},
		{"table", `<div role=grid aria-colcount=40>` + rows(gridRow, 3), "only 1 of 40 columns"},
		{"table", scrolling(`<table>` + rows(tableRow, 12) + `<tr><td style="height:2640px"></table>`), "only 12 of about 100 rows"},
		{"list", `<ul>` + rows(`<li aria-setsize=80>Item %d`, 4) + `</ul>`, "list [ctx: Item 1] has only 4 of 80 rows"},
		{"list", scrolling(`<div style="height:3000px">` + rows(placedRow, 12) + `</div>`), "only 12 of about 100 rows"},
		{"list", scrolling(`<div style="padding-bottom:2640px">` + rows(plainRow, 12) + `</div>`), "only 12 of about 100 rows"},
		{"list", scrolling(`<div style="height:2640px"></div>` + rows(plainRow, 12)), "only 12 of about 100 rows"},
		{"list", scrolling(`<div style="height:420px">` + rows(placedRow, 12) + `</div>`), "only 12 of about 14 rows"},
		{
			"list", scrolling(`<div style="position:absolute">` + rows(plainRow, 12) + `</div><div style="height:3000px"></div>`),
			"only 12 of about 100 rows",
		},
		{"list", `<div style="height:30000px;position:relative">` + rows(placedRow, 30) + `</div>`, "only 30 of about 1000 rows"},
	} {
		a.Load(c.html)
		seen := rig.JSON[client.Observation](a.Run("observe", "--json"))
		rig.Contains(t, seen.Text, "\n@warning ", c.want)
		extracted := rig.JSON[client.Extraction](a.Run("extract", c.kind, "--json"))
		rig.Contains(t, extracted.Stopped, c.want)
		rig.Equal(t, seen.Truncated && extracted.Truncated, true)
	}
}

func TestAnOrdinaryPageIsWhole(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	for _, html := range []string{
		scrolling(rows(plainRow, 40)),
		scrolling(`<div style="height:1200px">` + rows(placedRow, 40) + `</div>`),
		scrolling(`<div style="padding-bottom:80px">` + rows(plainRow, 40) + `</div>`),
		scrolling(rows(plainRow, 40) + `<div style="height:100px"></div>`),
		scrolling(`<div style="height:1440px">` + rows(`<div style="position:absolute;top:%d00px">Meeting %[1]d</div>`, 9) + `</div>`),
		scrolling(rows(plainRow, 12) + `<canvas style="height:2000px"></canvas>`),
		`<div style="height:600px">` + rows(plainRow, 4) + `</div>`,
		`<aside style="min-height:5000px">` + rows(plainRow, 30) + `</aside>`,
		`<main>` + rows(`<p>Paragraph %d</p>`, 30) + `<div style="height:3000px"></div></main>`,
		`<div role=grid aria-rowcount=3 aria-colcount=1>` + rows(gridRow, 3),
		`<ul><li aria-setsize=3>Slide 1<li aria-setsize=3 hidden>Slide 2<li aria-setsize=3 hidden>Slide 3</ul>`,
	} {
		a.Load(html)
		rig.Lacks(t, a.Do("snapshot"), "@warning")
		rig.Equal(t, rig.JSON[client.Extraction](a.Run("extract", "list", "--json")).Stopped, "")
	}
}

func TestASearchOfAPartSaysSo(t *testing.T) {
	const gap = "only 3 of 50 rows"
	a := rig.Shared(t).NewAgent(t)
	grid := `<div role=grid aria-rowcount=50>` + rows(gridRow, 3) + `</div><ul><li>A<li>B</ul>`
	a.Load(`<iframe src="` + a.Site.Page("/grid", grid) + `"></iframe>`)
	rig.Contains(t, a.Do("snapshot"), gap)
	a.Load(grid)
	for _, args := range [][]string{
		{"find", "Item 40"}, {"find", "Item"}, {"get-html"}, {"observe", "--selector", "[role=grid]"},
		{"click", `link "Item 40"`}, {"click", "#item40"},
		{"wait-for-element", `link "Item 40"`, "--timeout", "1s"}, {"wait-for-element", "#item40", "--state", "detached"},
	} {
		result := a.Run(args...)
		rig.Contains(t, fmt.Sprint(args, result.Stdout, result.Stderr), gap)
	}
	for _, args := range [][]string{
		{"observe", "--selector", "ul"}, {"get-html", "--selector", "ul"}, {"extract", "list", "ul"}, {"wait-for-element", "ul"},
	} {
		result := a.Run(args...).Exits(0)
		rig.Lacks(t, result.Stdout+result.Stderr, "warning")
	}

	a.Load(strings.Repeat(`<iframe height=20 srcdoc=x></iframe>`, 51))
	rig.Contains(t, a.Fails(client.NotFound, "selector_not_found", "click", `link "Far"`).Message, "1 frames were not read")
}

func TestAPartOfAValueSaysSo(t *testing.T) {
	a := rig.Visit(t, `<div class=cm-editor><div style="height:200px;overflow:auto;line-height:20px">
		<div class=cm-content contenteditable aria-label=Code>`+numbered(`<div class=cm-line>v%d</div>`, 20)+`
		<div class=cm-gap contenteditable=false style="height:11600px"></div></div></div></div>
		<textarea aria-label=Note>`+strings.Repeat("long ", 60)+`needle</textarea>
		<select aria-label=Room>`+numbered(`<option>Room %d`, 40)+`</select><input type=password value=`+strings.Repeat("x", 300)+`>`)
	const lines = `textbox "Code" has only 20 of about 600 lines in the page`
	page := a.Do("observe")
	note := rig.RefIn(t, page, `textbox "Note"`)
	rig.Contains(t, page, `textbox "Code" [filled] [partial]`, lines, "@warning "+note+` textbox "Note" shows only 200 of 306 characters`)
	rig.Equal(t, strings.Count(page, "@warning"), 2)
	rig.Contains(t, a.Do("observe", "--ref", `textbox "Code"`), lines)
	rig.Lacks(t, a.Do("observe", "--ref", note), "@warning")
	rig.Contains(t, a.Do("find", "v500"), "(no matches)", lines)
	rig.Contains(t, a.Run("get-html").Stderr, lines)
	rig.Contains(t, a.Do("find", "needle"), note)
	rig.Contains(t, a.Do("find", "Room 39"), "[option: Room 39]")
}

func TestExtractTakesNoStandInForAPage(t *testing.T) {
	const (
		table = `<table><thead><tr><th>Item<th>Sum<tbody id=t></table><script>const row = (s) => "<tr><td>" + s + "<td>1"</script>`
		list  = `<ul id=t></ul><script>const row = (s) => "<li>" + s</script>`
		pager = `<button id=n>Next</button><script>let p = 1;
			const draw = () => { t.innerHTML = row(p + "a") + row(p + "b"); n.disabled = p == 3 };
			const slow = () => fetch("/slow"), fail = () => fetch("/fail");
			draw(); n.onclick = async () => { p++; %s }</script>`
		all = "1a 1b 2a 2b 3a 3b false"
	)
	a := rig.Shared(t).NewAgent(t)
	a.Site.Handle("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(1500 * time.Millisecond) })
	a.Site.Handle("/fail", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	for _, c := range []struct{ html, script, want string }{
		{table, `t.innerHTML = "<tr><td colspan=2>Loading…"; await slow(); draw()`, all},
		{table, `t.innerHTML = "<tr><td>-<td>-".repeat(2); n.disabled = true; await slow(); draw()`, all},
		{table, `t.innerHTML = row("x") + row("y"); t.ariaBusy = true; await slow(); t.ariaBusy = false; draw()`, all},
		{table, `draw(); n.disabled = true; setTimeout(draw, 400)`, all},
		{list, `t.innerHTML = row("One moment"); await slow(); draw()`, all},
		{table, `draw(); if (p == 3) t.lastChild.remove()`, "1a 1b 2a 2b 3a false"},
		{table, `await fail(); t.innerHTML = "<tr><td colspan=2>Could not load"; n.remove()`, `1a 1b true`},
		{list, `await fail(); t.innerHTML = row("Could not load"); n.remove()`, `1a 1b true`},
		{table, `t.parentNode.ariaRowCount = 7; draw()`, all},
		{table, `t.parentNode.ariaRowCount = 9; draw()`, "1a 1b 2a 2b 3a 3b true"},
	} {
		a.Load(c.html + fmt.Sprintf(pager, c.script))
		kind, column := "table", 0
		if c.html == list {
			kind, column = "list", 1
		}
		got := rig.JSON[client.Extraction](a.Run("extract", kind, "--json", "--next", `button "Next"`))
		var cells []string
		for _, row := range got.Rows {
			cells = append(cells, row[column])
		}
		if read := fmt.Sprint(strings.Join(cells, " "), " ", got.Truncated); read != c.want {
			t.Errorf("%s: got %s (%s), want %s", c.script, read, got.Stopped, c.want)
		}
	}
}
