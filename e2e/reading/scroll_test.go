package reading

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// scrolled returns the texts of a list's items, and why there are no more if there might be.
func scrolled(a *rig.Agent, args ...string) (texts, stopped string) {
	result := rig.JSON[client.Extraction](a.Run(append([]string{"extract", "list", "--scroll", "--json"}, args...)...))
	var all []string
	for _, row := range result.Rows {
		all = append(all, row[1])
	}
	return strings.Join(all, ","), result.Stopped
}

func series(count int, text func(i int) string) string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = text(i)
	}
	return strings.Join(texts, ",")
}

func TestExtractScrollsThroughAVirtualList(t *testing.T) {
	t.Parallel() // it waits at the end of each list
	// Rows are reused out of order, come after a stand-in, and often read the same.
	a := rig.Visit(
		t,
		`<div id="box" style="height: 300px; overflow: auto"><div id="sheet" style="height: 2400px; position: relative"></div></div><script>
		const rows = Array.from({length: 12}, () => sheet.appendChild(Object.assign(document.createElement("div"), {className: "row"})));
		(box.onscroll = () => {
			const first = Math.min(Math.floor(box.scrollTop / 30), 68);
			for (let i = first; i < first + 12; i++) {
				const row = rows[i % 12];
				if (row.index === i) continue;
				Object.assign(row, {index: i, textContent: "Loading…", style: "position: absolute; height: 30px; top: " + i * 30 + "px"});
				setTimeout(() => row.textContent = "Entry " + Math.floor(row.index / 15), 60);
			}
		})();
		box.scrollTop = 900</script>`,
	)
	rig.Contains(t, a.Do("observe"), "extract --scroll")
	entry := func(i int) string { return fmt.Sprint("Entry ", i/15) }
	texts, stopped := scrolled(a)
	rig.Equal(t, texts+stopped, series(80, entry))
	texts, stopped = scrolled(a, "--max-rows", "20")
	rig.Equal(t, texts, series(20, entry))
	rig.Contains(t, stopped, "raise --max-rows")
}

func TestExtractTurnsTheWheelOfAListThatScrollsItself(t *testing.T) {
	t.Parallel()
	a := rig.Visit(
		t,
		`<div id="box" style="height: 200px; overflow: hidden"><div id="sheet" style="height: 1000px; position: relative"></div></div><script>
		let at = 0;
		box.onscroll = () => box.scrollTop = 0;
		(box.onwheel = ({wheelDeltaY}) => {
			at = Math.min(Math.max(at - wheelDeltaY / 3, 0), 800);
			sheet.style.top = -at + "px";
			sheet.innerHTML = Array.from({length: 10}, (_, i) => Math.floor(at / 20) + i)
				.map((i) => '<div role="listitem" aria-setsize="50" style="position: absolute; height: 20px; top: ' + i * 20 + 'px">File ' + i + "</div>").join("");
		})({wheelDeltaY: -3000})</script>`,
	)
	texts, stopped := scrolled(a)
	rig.Equal(t, texts+stopped, series(50, func(i int) string { return fmt.Sprint("File ", i) }))
	rig.Equal(t, a.Eval("at"), "800")
}

func TestExtractScrollsThroughAnEndlessList(t *testing.T) {
	t.Parallel()
	a := rig.Shared(t).NewAgent(t)
	a.Site.Handle("/more", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("from") == r.FormValue("fails") {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	page := a.Site.Page("/feed", `<main id="feed"></main><p id="end">Loading…</p><footer style="height: 1500px">About</footer><script>
		let count = 0, busy = false;
		async function more() {
			if (busy) return;
			busy = true;
			if (!(await fetch("/more" + location.search + "&from=" + count)).ok) return end.remove();
			feed.insertAdjacentHTML("beforeend", '<div class="batch">' + Array.from({length: 20}, () => '<article style="height: 70px">Post ' + count++ + "</article>").join("") + "</div>");
			busy = count === 60;
			if (busy) end.remove();
		}
		new IntersectionObserver(([{isIntersecting}]) => isIntersecting && more()).observe(end)</script>`)
	post := func(i int) string { return fmt.Sprint("Post ", i) }
	a.Do("navigate", page+"?fails=no")
	a.Do("wait-for-element", `text "Post 0"`)
	texts, stopped := scrolled(a)
	rig.Equal(t, texts+stopped, series(60, post))

	a.Do("navigate", page+"?fails=40")
	a.Do("wait-for-element", `text "Post 0"`)
	texts, stopped = scrolled(a)
	rig.Equal(t, texts, series(40, post))
	rig.Contains(t, stopped, "a request failed")
}

func TestOpenWaitsForAnApplicationThatStartsEmpty(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	late := a.Site.Page(
		"/late",
		`<div id="root">Loading…</div><script>setTimeout(() => root.innerHTML = "<button>Run</button>", 1200)</script>`,
	)
	page := a.Do("open", late, "--timeout-ms", "20000")
	rig.Contains(t, page, `button "Run"`)
	rig.Lacks(t, page, "@warning")
	rig.Contains(
		t,
		a.Do("open", a.Site.Page("/never", `<div></div><script></script>`), "--timeout-ms", "100"),
		"@warning the page is still empty",
	)

	const splash = `<title>Flows</title><h1>Flows</h1><script></script>`
	rig.Lacks(t, a.Do("open", a.Site.Page("/short", splash)), "@warning")
	a.Site.Page("/part", "")
	loading := a.Site.Page("/splash", splash+`<script>onload = async () => {
		for (const end = Date.now() + 1500; Date.now() < end; ) await (await fetch("/part?" + Math.random())).text();
		document.body.innerHTML = "<button>Deploy</button>" }</script>`)
	rig.Contains(t, a.Do("open", loading, "--timeout-ms", "20000"), `button "Deploy"`)
}
