package reading

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestAReceiptSaysWhatANewPageIsFor(t *testing.T) {
	a := rig.Visit(t, `<a href=/new>New</a>`)
	a.Site.Handle("/worker.js", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/javascript") })
	a.Site.Page("/new", numbered(`<p><a href=/%d>Section %[1]d</a>`, 20)+`<h1>New order</h1><input aria-label=Item>`+
		numbered(`<button>Tool %d</button>`, 10)+`<button>Place order</button><script>new SharedWorker("/worker.js")</script>`)
	receipt := a.Do("click", `link "New"`)
	rig.Contains(t, receipt, `heading "New order"`, `textbox "Item"`, "more lines changed", "also button: Place order")
	rig.Lacks(t, receipt, `link "Section`, "Tool", "still loading")
}

func TestAReceiptSaysThatRowsWereSorted(t *testing.T) {
	a := rig.Visit(t, `<button onclick="l.append(l.firstChild)">Sort</button><ul id=l><li>B<li>A</ul>`)
	rig.Contains(t, a.Do("click", `button "Sort"`), "1 lines changed places")
}

func TestEnterSubmitsAFormThatWatchesKeysForUnsavedChanges(t *testing.T) {
	const form = `<form method=post action=/save><input aria-label=Name></form><script>let dirty;
		onkeyup = oninput = () => dirty = true; onsubmit = () => { dirty = false };
		onbeforeunload = (event) => { if (dirty) event.preventDefault() }</script>`
	a := rig.Visit(t, form)
	a.Site.Page("/save", form)
	for range 3 {
		a.Do("click", `textbox "Name"`)
		rig.Equal(t, strings.Count(a.Do("fill", `textbox "Name"`, "--value", "x", "--submit"), "POST /save 200"), 1)
	}
}

func TestSelectConfirmsAChoiceThatShowsOnlyOnceTheDropdownCloses(t *testing.T) {
	const dropdown = `<div id=d role=combobox aria-label=Labels aria-expanded=false tabindex=0>Pick<div id=m hidden><div role=option>bug</div></div></div>
		<p id=out>None</p><script>let chosen;
		const show = (open) => { m.hidden = !open; d.ariaExpanded = open; if (chosen && !open) out.textContent = chosen };
		d.onclick = ({target}) => target === d ? show(true) : chosen = %s; onkeydown = () => show(false)</script>`
	a := rig.Visit(t, fmt.Sprintf(dropdown, "target.textContent"))
	rig.Contains(t, a.Do("select", "#d", "--value", "bug"), `+ "bug"`)
	a.Load(fmt.Sprintf(dropdown, "null"))
	a.Fails(client.CDPFailed, "select_value_mismatch", "select", "#d", "--value", "bug")
}

func TestAReceiptKnowsAListenerThatTheActionAdded(t *testing.T) {
	a := rig.Visit(t, `<button>Add</button><script>document.querySelector("button").onclick = () => requestAnimationFrame(() => {
		const card = document.body.appendChild(document.createElement("div"));
		card.textContent = "Card " + document.querySelectorAll("div").length;
		card.onclick = () => {};
	})</script>`)
	for _, card := range []string{"Card 1", "Card 2"} {
		rig.Contains(t, a.Do("click", "button"), `clickable "`+card+`"`)
	}
	a.Eval(`document.body.appendChild(Object.assign(document.createElement("p"), {textContent: "Late", onclick() {}})), 0`)
	rig.Contains(t, a.Do("observe"), `clickable "Late"`)
}
