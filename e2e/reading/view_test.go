package reading

import (
	"fmt"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func numbered(format string, count int) string {
	var out strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestACursorFinishesTheSameCaptureAndDiesWithItsDocument(t *testing.T) {
	a := rig.Visit(t, numbered(`<p>Paragraph %d. <a href="/%[1]d">more</a></p>`, 1500))
	observe := func(args ...string) client.Observation {
		return rig.JSON[client.Observation](a.Run(append([]string{"observe", "--json"}, args...)...))
	}
	part := observe()
	a.Eval(`document.body.lastElementChild.textContent = "Changed"`)
	text, refs, first := part.Text, part.RefCount, part.NextCursor
	for part.Truncated {
		if len(part.Text) > 4*5000 {
			t.Errorf("a part has %d bytes", len(part.Text))
		}
		rig.Contains(t, part.Text, "\n@more observe --cursor "+part.NextCursor+";")
		cursor := part.NextCursor
		part = observe("--cursor", cursor)
		rig.Equal(t, observe("--cursor", cursor).Text, part.Text)
		text, refs = text+"\n"+part.Text, refs+part.RefCount
	}
	rig.Equal(t, refs, 1500)
	rig.Equal(t, strings.Count(text, `"Paragraph `), 1500)
	rig.Contains(t, text, "@continued", `"Paragraph 1500."`)
	a.Fails(client.InvalidParams, "cursor_stale", "observe", "--cursor", first)

	cursor := observe("--max-tokens", "200").NextCursor
	a.Fails(client.InvalidParams, "", "observe", "--cursor", cursor, "--probe-hover")
	a.Do("reload")
	a.Fails(client.InvalidParams, "cursor_stale", "observe", "--cursor", cursor)
	rig.Equal(t, observe("--max-tokens", "0").RefCount, 1500)
}

func TestAHugePageIsCutAndSaysSo(t *testing.T) {
	a := rig.Visit(t, `<div id=list></div><p id=end>The end</p>`)
	// Rows that are out of view are not laid out, as on a real page of this size.
	a.Eval(`list.innerHTML = Array.from({length: 70}, (_, i) => "<div style='content-visibility:auto;height:20000px'>" +
		Array.from({length: 1000}, (_, j) => "<div><b>Row " + i + "." + j + "</b><i></i><u></u><button>Drop</button></div>").join("") + "</div>").join(""), 0`)
	seen := rig.JSON[client.Observation](a.Run("observe", "--json", "--timeout", "3m"))
	rig.Contains(t, seen.Text, `button "Drop" [ctx: Row 0.1]`, "@more")
	if len(seen.Text) > 4*5000 || !seen.Truncated {
		t.Errorf("%d bytes, truncated=%t", len(seen.Text), seen.Truncated)
	}
	rest := rig.JSON[client.Observation](a.Run("observe", "--cursor", seen.NextCursor, "--max-tokens", "0", "--json", "--timeout", "3m"))
	rig.Contains(t, rest.Text[len(rest.Text)-1000:], "only its first part was read")
	rig.Equal(t, rest.Truncated, true)
	rig.Equal(t, body(a.Do("observe", "--selector", "#end")), `"The end"`)
}

// The page script asks about elements in batches, whose ends fall in each kind of content here.
func TestLongContentThatIsPassedOverLosesNothingAfterIt(t *testing.T) {
	many := func(html string) string { return strings.Repeat(html, 700) }
	a := rig.Visit(t, `<button style="visibility:hidden">`+many("<b>unseen</b>")+`</button><p>One</p>
		<div role="img" aria-label="Chart">`+many("<i>tick </i>")+`</div><p>Two</p>
		<svg><g>`+many("<g></g>")+`<text y="20">Three</text></g><text y="40">Four</text></svg>
		<p>`+many("<u>x</u>")+`</p><p style="opacity:0">unseen</p><a href="/five">Five</a>`)
	text := a.Do("snapshot")
	rig.Contains(t, text, `"One"`, `img "Chart"`, `"Two"`, `"Three"`, `"Four"`, `"`+many("x")+`"`, `link "Five"`, "1 hidden text")
	rig.Lacks(t, text, "unseen", "tick")
}

func TestDeepNestingAndEndlessTextAreCutAndSaySo(t *testing.T) {
	a := rig.Visit(t, `<p>Top</p><div id=deep></div><p id=end>Bottom</p><script>
		let node = deep;
		for (let i = 0; i < 10000; i++) {
			node = node.appendChild(document.createElement("div"));
			node.hidden = i === 700; // the browser itself cannot lay out much more
		}</script>`)
	rig.Equal(t, body(a.Do("observe")), "\"Top\"\n\"Bottom\"\n@warning some elements are nested too deep to read")

	a.Eval(`deep.replaceChildren("x".repeat(5e6)), 0`)
	text := a.Do("observe", "--max-tokens", "500", "--timeout", "2m")
	rig.Contains(t, text, "xxx", "only its first part was read")
	if len(text) > 4*500 {
		t.Errorf("the observation has %d bytes", len(text))
	}
}

func TestAPageTooDeepForTheBrowserDoesNotHangTheSession(t *testing.T) {
	a := rig.Visit(t, `<p>Top</p><div id=deep></div>`)
	// Laying this out may crash the tab, before or after either command has its answer.
	a.Run("evaluate", `let node = deep; for (let i = 0; i < 10000; i++) node = node.appendChild(document.createElement("div")); 0`)
	if seen := a.Run("observe", "--json"); seen.Exit == 0 {
		rig.Contains(t, seen.Stdout, "nested too deep")
	} else {
		t.Log(seen.Stdout)
		seen.Fails(client.CDPFailed, "tab_crashed")
	}
	a.Load(`<p>Shallow</p>`)
	rig.Contains(t, a.Do("observe"), "Shallow")
}

func TestViewsOfAPage(t *testing.T) {
	a := rig.Visit(t, `<h1>Shop</h1><nav id=n><a href=/a>Tea</a><p>Menu</p></nav><main><p>Buy <a href=/b>now</a></p>
		<textarea aria-label=Note>`+strings.Repeat("long ", 60)+`end</textarea></main>`)
	rig.Equal(t, body(a.Do("observe", "--selector", "#n")), "navigation\n  @ link \"Tea\"\n  \"Menu\"")
	rig.Equal(t, body(a.Do("observe", "--ref", a.Ref(`link "now"`))), `@ link "now"`)
	controls := body(a.Do("observe", "--interactive"))
	rig.Contains(t, controls, "@ link \"Tea\"\n@ link \"now\"\n@ textbox \"Note\"")
	rig.Lacks(t, controls, "Shop", "Buy", "end")
	rig.Contains(t, a.Do("observe", "--ref", a.Ref("textbox")), `long end"`)
	shallow := rig.JSON[client.Observation](a.Run("snapshot", "--max-depth", "1", "--json"))
	rig.Equal(t, body(shallow.Text), "heading \"Shop\"\nnavigation\nmain\n@warning 4 lines lie deeper than --max-depth")
	rig.Equal(t, shallow.Truncated, true)
	a.Fails(client.NotFound, "selector_not_found", "observe", "--selector", "#none")
}

func TestDiffShowsWhatChanged(t *testing.T) {
	a := rig.Visit(t, `<input type=checkbox id=c aria-label=Tea><p id=p>Old</p><ul id=l><li>A<li>B<li>C</ul>`)
	diff := func() string {
		return refNumber.ReplaceAllString(strings.TrimPrefix(a.Do("observe", "--diff"), "@vom 1\n@diff since the last observation\n"), "@")
	}
	rig.Contains(t, diff(), `"Old"`, "no earlier observation")
	rig.Equal(t, diff(), "(no change)")
	a.Eval(`c.checked = true, p.textContent = "New"`)
	rig.Equal(t, diff(), "+ @ checkbox \"Tea\" [checked]\n+ \"New\"\n- \"Old\"")
	a.Eval(`l.append(l.firstChild)`)
	rig.Equal(t, diff(), `~ "A"`)
	a.Do("reload")
	rig.Contains(t, diff(), `"Old"`, "no earlier observation")
}

func TestFindPrintsALineAHit(t *testing.T) {
	a := rig.Visit(t, `<table>`+numbered(`<tr><td>Order %d<td><button onclick="this.after('gone')">Cancel</button>`, 30)+`</table>
		<p>`+strings.Repeat("filler ", 100)+`the needle, <a href=/n>a link</a>.</p>`)
	hit := a.Do("find", "ORDER 17")
	rig.Equal(t, refNumber.ReplaceAllString(hit, "@"), `row "Order 17" | @ button "Cancel" [ctx: Order 17]`)
	rig.Contains(t, a.Do("click", rig.RefIn(t, hit, "button")), `"Order 17"`, "gone")
	rig.Contains(t, a.Do("find", "needle"), `"…`, `the needle,"`, `link "a link"`)
	rig.Contains(t, a.Do("find", "order", "--limit", "2"), "(28 more: raise --limit)")
	rig.Equal(t, a.Do("find", "absent"), "(no matches)")
	a.Fails(client.InvalidParams, "", "find", " ")
}

const menus = `<style>li{display:inline-block;padding:9px} li ul{display:none;position:absolute} li:hover ul{display:block}</style>
	<ul><li><a href=/a>Account</a><ul><li><a href=/l>Loans</a><li><a href=/o>Sign out</a></ul><li>Help<ul><li><a href=/f>FAQ</a></ul></ul>
	<button id=b>Share</button><button aria-haspopup=menu>Inert</button><script>
	b.addEventListener("mouseenter", () => b.insertAdjacentHTML("afterend", "<a id=m href=/m>Mail</a>"));
	b.addEventListener("mouseleave", () => m.remove())</script>`

func TestProbeHoverFindsMenus(t *testing.T) {
	a := rig.Visit(t, menus)
	rig.Lacks(t, a.Do("observe"), "Loans", "hover first")
	seen := rig.JSON[client.Observation](a.Run("observe", "--probe-hover", "--debug-surfaces", "--json"))
	rig.Equal(t, body(seen.Text), `@ link "Account" [hover first: Loans | Sign out] @ listitem "Help" [hover first: FAQ]
@ button "Share" [hover first: Mail]
@ button "Inert" [has-submenu]`)
	rig.Equal(t, len(seen.Debug.SurfaceProbes), 4)
	rig.Contains(t, a.Do("hover", rig.RefIn(t, seen.Text, `listitem "Help"`)), `link "FAQ"`)
}

func TestReadingSendsNoInputToATabOfThePersons(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	url := a.Site.Page("/mine", menus+`<table><tr><td>Cell</table><script>onmousemove = onclick = () => document.title = "Touched"</script>`)
	person := a.Host.Person(t)
	view := person.Open(url)
	defer view.Close()
	tab := fmt.Sprint(person.TabID(url))
	rig.Contains(t, a.Do("extract", "table", "--tab-id", tab), "Cell")
	a.Fails(client.PermissionDenied, "agent_window_scope", "observe", "--probe-hover", "--tab-id", tab)
	a.Fails(client.PermissionDenied, "agent_window_scope", "extract", "table", "--next", `button "Share"`, "--tab-id", tab)
	rig.Equal(t, view.Eval("document.title"), "")
}
