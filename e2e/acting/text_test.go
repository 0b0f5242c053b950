package acting

import (
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestVisibleTextIsATarget(t *testing.T) {
	a := rig.Visit(t, recorder+`
		<div><span id="cities">cities.csv</span> <span>2 KB</span></div>
		<div><mark>towns.csv</mark>.bak</div>
		<ul><li id="fruits">Fruits<ul><li>Apple<li>Pear<li>Plum</ul></ul>
		<ol><li id="first">Wake up</ol>
		<p id="gone"><s id="struck">Old price</s></p>
		<p id="split">Total <b>due</b> today</p>
		<pre id="long">Top<br>`+"\n\n"+`<span style="display: block; height: 300vh"></span>Bottom</pre>
		<div role="menuitem" style="display: flex; gap: 2em"><span id="rename">Rename</span><span>F2</span></div>
		<button id="all">Erase <b>all</b></button> <button id="icon" aria-label="Star"></button>
		<div role="treeitem" aria-label="data"><button id="inner">data</button> today</div>
		<p id="lower">open</p><p id="upper">Open</p>
		<p style="opacity: 0">Ghost</p>
		<div id="host"></div><script>host.attachShadow({mode: "closed"}).innerHTML = "<p>In shadow</p>"</script>
		<table><tr><td>Dune<td id="dune">lent<tr><td>Emma<td id="emma">lent</table>
		<label>Email <input id="email"></label>
		<div tabindex="0" onkeydown="hits.push(event.key)"><span>notes.txt</span></div>
		<iframe srcdoc="<p>Outer</p><p onclick=&quot;parent.hits.push('framed')&quot;>In frame</p>"></iframe>`)
	for target, want := range map[string]string{
		`text "cities.csv"`: "cities", `"CITIES.csv"`: "cities", `text "Fruits"`: "fruits", `text "1. Wake up"`: "first", `text "Wake up"`: "first",
		`text "~~Old price~~"`: "struck", `text "Total due today"`: "split", `text "Bottom"`: "long", `text "Rename"`: "rename", `text "Star"`: "icon",
		`text "data"`: "inner", `text "open"`: "lower", `text "Open"`: "upper", `text "In shadow"`: "host", `text "lent" [ctx: Emma]`: "emma", `text "In frame"`: "framed",
	} {
		a.Do("click", target)
		rig.Equal(t, target+a.Eval("hits.splice(0).join()"), target+want)
	}

	// The start of a text is offered, and never taken for it.
	for target, whole := range map[string]string{
		`text "towns.csv"`: `text "towns.csv.bak"`, `text "Erase"`: `button "Erase all"`, `text "Total"`: `text "Total due today"`, `button "Erase"`: `button "Erase all"`,
	} {
		rig.Contains(t, a.Fails(client.NotFound, "selector_not_found", "click", target).Hint, whole)
	}
	a.Fails(client.NotFound, "selector_not_found", "observe", "--ref", `text "Ghost"`)
	both := a.Fails(client.InvalidParams, "ambiguous_target", "click", `text "lent"`).Message
	rig.Equal(t, hits(a), "")
	dune := rig.RefIn(t, both, `text "lent" [ctx: Dune]`)
	a.Do("click", dune)
	a.Do("press", "F2", "--ref", `text "notes.txt"`)
	a.Do("plan", "--steps", `[{"action": "fill", "target": "text \"Email\"", "value": "a@b.c"}]`)
	rig.Equal(t, hits(a)+" "+a.Eval("email.value"), "dune,F2 a@b.c")

	a.Eval(`dune.textContent = "lost"`)
	a.Fails(client.NotFound, "ref_not_found", "click", dune)
}

func TestAnyPrintedRoleAndNameIsATarget(t *testing.T) {
	a := rig.Visit(t, recorder+`<h2 id="title">Settings</h2>
		<div role="dialog" aria-label="Share"><p>Anyone with the link</div>
		<div role="tabpanel" aria-label="General"><p>Language</div>
		<ul><li id="milk" draggable="true">Milk<li>Eggs</ul>
		<section aria-label="Done" style="height: 60px" ondragover="event.preventDefault()" ondrop="hits.push('dropped')"><p>Nothing yet</section>
		<table><tr><td>Dune<td>May<tr><td>Emma<td>June</table><div role="alert">Saved</div>`)
	for target, text := range map[string]string{
		`dialog "Share"`: "Anyone with the link", `tabpanel "General"`: "Language", `listitem "Eggs"`: "Eggs", `row "Emma"`: "June", `alert: "Saved"`: "Saved",
	} {
		part := a.Do("observe", "--ref", target)
		rig.Contains(t, part, text)
		rig.Lacks(t, part, "Settings", "Milk", "Dune")
	}
	a.Do("click", `heading "Settings"`)
	a.Do("drag", `listitem "Milk"`, "--to", `region "Done"`, "--duration", "1")
	a.Do("drag", `text "Milk"`, "--to", `text "Nothing yet"`, "--duration", "1")
	rig.Equal(t, hits(a), "title,dropped,dropped")

	rig.Contains(t, a.Fails(client.InvalidParams, "unknown_role", "wait-for-element", `buton "Save"`).Hint, `text "Save"`)
	rig.Contains(t, a.Fails(client.InvalidParams, "unknown_role", "click", `input "Name"`).Hint, `textbox "Name"`)
}

func TestADragReachesATextUnderThePagesOwnShield(t *testing.T) {
	a := rig.Visit(t, `<p id="file">notes.txt<p id="folder">data</p><div id="shield" hidden style="position: fixed; inset: 0"></div><script>
		file.onpointerdown = () => shield.hidden = false;
		onpointerup = ({x, y}) => { shield.hidden = true; window.dropped = document.elementFromPoint(x, y).id }</script>`)
	a.Do("drag", `text "notes.txt"`, "--to", `text "data"`, "--duration", "1")
	rig.Equal(t, a.Eval("dropped"), "folder")
}

func TestAWaitSeesATextWithinALongerOne(t *testing.T) {
	a := rig.Visit(t, `<pre id="log">unfinished</pre><p id="busy">Loading…</p>`)
	satisfied := func(args ...string) bool {
		return rig.JSON[client.ElementWait](a.Run(append([]string{"wait-for-element", "--json"}, args...)...)).Satisfied
	}
	rig.Equal(t, satisfied(`text "finished"`, "--state", "hidden"), true)
	rig.Equal(t, satisfied(`text "Loading"`, "--state", "hidden", "--timeout", "300ms"), false)
	a.Eval(`void setTimeout(() => { log.append("\nJob finished in 3 s"); busy.remove() }, 1200)`)
	rig.Equal(t, satisfied(`text "finished"`), true)
	rig.Equal(t, satisfied(`text "Loading"`, "--state", "hidden"), true)
}

func TestATextTargetCannotTestAGuessAtASecret(t *testing.T) {
	const key = "ghp_" + "Zq81mXv0Lr5TnB7cYd2KfW9sHa4JpE6uGi3O"
	a := rig.Visit(t, `<p>Use <code><span>`+key[:12]+`</span><span>`+key[12:]+`</span></code></p><label>Note <input></label>`)
	rig.Lacks(t, a.Do("observe"), key[:12])
	for _, guess := range []string{key, key[:12]} {
		rig.Lacks(t, a.Fails(client.NotFound, "selector_not_found", "observe", "--ref", `text "`+guess+`"`).Message, "Similar")
		rig.Contains(t, a.Do("wait-for-element", `text "`+guess+`"`, "--state", "hidden"), "satisfied=true")
	}
	rig.Lacks(t, a.Do("click", `text "Use •••"`), key[:12], key[12:])
}
