package acting

import (
	"fmt"
	"net/http"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestATextThatIsALabelAndAnotherValueIsRefused(t *testing.T) {
	a := rig.Visit(
		t,
		`<label>Guests <select id=s onchange="changes++"><option value=0>1<option value=1>2<option value=2>3<option value=3>4</select></label>
		<select id=m multiple><option value=0>1<option value=1>2<option value=2>3<option>x</select><script>var changes = 0</script>`,
	)
	failure := a.Fails(client.InvalidParams, "option_ambiguous", "select", `combobox "Guests"`, "--value", "2")
	rig.Contains(t, failure.Message, `option "2" ="1"`, `option "3" ="2"`)
	rig.Contains(t, failure.Hint, "--label", "--option-value")
	rig.Equal(t, failure.Effect(), client.EffectNone)
	rig.Equal(t, a.Eval("changes"), "0")

	rig.Contains(t, a.Do("select", "#s", "--label", "2"), "values=[1] labels=[2]")
	rig.Contains(t, a.Do("select", "#s", "--option-value", "2"), "values=[2] labels=[3]")
	rig.Contains(t, a.Do("select", "#s", "--value", "4"), "values=[3] labels=[4]")
	rig.Contains(t, a.Do("select", "#s", "--value", "0"), "values=[0] labels=[1]")
	rig.Contains(t, a.Do("select", "#m", "--label", "1", "--option-value", "2", "--value", "x"), "labels=[1, 3, x]")
	a.Do("plan", "--steps", `[{"action": "select", "target": "#s", "label": 3}, {"action": "select", "target": "#m", "option_values": [1]}]`)
	rig.Equal(t, a.Eval("[s.value, m.value].join()"), "2,1")
	a.Fails(client.InvalidParams, "option_not_found", "select", "#s", "--label", "0")
	a.Fails(client.InvalidParams, "option_not_found", "select", "#s", "--option-value", "4")
	a.Fails(client.InvalidParams, "", "select", "#s")
}

func TestAChoiceThatThePageUndoesIsAFailure(t *testing.T) {
	for name, undo := range map[string]string{
		"by a timer":        `setTimeout(() => this.value = 'Single', 60)`,
		"by a new form":     `setTimeout(() => box.innerHTML = '<p><select name=room><option>Single<option>Double</select>', 60)`,
		"after a 422":       `fetch('/refuse', {method: 'POST'}).then(() => this.value = 'Single')`,
		"by a new element":  `this.outerHTML = '<select id=s><option>Single<option>Double</select>'`,
		"by choosing twice": `this.multiple = true; for (const option of this.options) option.selected = true`,
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, fmt.Sprintf(`<div id=box><select id=s name=room onchange="%s"><option>Single<option>Double</select></div>`, undo))
			a.Site.Handle("/refuse", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnprocessableEntity) })
			failure := a.Fails(client.CDPFailed, "select_value_mismatch", "select", "#s", "--value", "Double")
			rig.Contains(t, failure.Message, `now has ["Single"`)
			rig.Equal(t, failure.Effect(), client.EffectCommitted)
		})
	}
}

func TestAChoiceIsFollowedThroughARedraw(t *testing.T) {
	const rows = `<table id=t></table><script>var state = {Ann: "Open", Bob: "Open"};
		const draw = () => t.innerHTML = Object.keys(state).sort((a, b) => state[a].localeCompare(state[b])).map((who) =>
			"<tr><td>" + who + "<td><select aria-label=State data-who=" + who + "><option>Open<option " + (state[who] == "Done" ? "selected" : "") + ">Done</select>").join("");
		t.onchange = ({target}) => { state[target.dataset.who] = target.value; draw() }; draw()</script>`
	a := rig.Visit(t, rows)
	rig.Contains(t, a.Do("select", "[data-who=Bob]", "--value", "Done"), "labels=[Done]")

	a.Site.Page("/next", "Next")
	const choice = `<select onchange="%s"><option>Single<option>Double</select>`
	for _, kept := range []string{"location = '/next'; this.selectedIndex = 0", "this.replaceWith(this.value)", "history.pushState(0, '', '/x'); this.remove()"} {
		a.Load(fmt.Sprintf(choice, kept))
		rig.Contains(t, a.Do("select", "select", "--value", "Double"), "labels=[Double]")
	}
	a.Load(fmt.Sprintf(choice, "this.remove()"))
	rig.Contains(t, a.Fails(client.CDPFailed, "select_value_mismatch", "select", "select", "--value", "Double").Message, "went away")
}

// extras is a dropdown of several choices, which holds Ice and Lime. It draws its face and each
// option by the two expressions that it is given.
const extras = `<style>.chip { background: #ddd; margin: 2px } .off { visibility: hidden }</style>
	<div id=c role=combobox aria-label=Extras aria-expanded=false tabindex=0 style="width: 400px; padding: 9px; border: 1px solid"></div>
	<ul id=l role=listbox hidden></ul><script>
	var chosen = new Set(["Ice", "Lime"]), flips = [];
	const draw = () => {
		const all = [...chosen];
		c.innerHTML = %s;
		l.innerHTML = ["Ice", "Mint", "Lime", "Salt, coarse"].map((x) => { const on = chosen.has(x); return %s }).join("");
	};
	const show = (open) => { l.hidden = !open; c.ariaExpanded = open };
	const flip = (x) => { flips.push(x); chosen.delete(x) || chosen.add(x); draw() };
	c.onclick = ({target}) => target.dataset.x ? flip(target.dataset.x) : show(l.hidden);
	l.onclick = (event) => { event.preventDefault(); flip(event.target.closest("li").textContent) };
	onkeydown = () => show(false); draw()</script>`

func TestADropdownEndsWithExactlyTheWantedChoices(t *testing.T) {
	const plain, selected = `"<li role=option>" + x`, `"<li role=option aria-selected=" + on + ">" + x`
	for name, parts := range map[string][2]string{
		"selected options": {`all.join(", ")`, selected},
		"only a text":      {`"Extras: " + all.join(", ")`, plain},
		"only a count":     {`all.length + " selected"`, selected},
		"a shortened text": {`all[0] + (all.length > 1 ? " +" + (all.length - 1) : "")`, selected},
		"checkboxes":       {`"Extras"`, `"<li role=option><label><input type=checkbox " + (on ? "checked" : "") + ">" + x + "</label>"`},
		"a class":          {`"Extras"`, `"<li role=option class=" + (on ? "checked" : "plain") + ">" + x`},
		"chips, and a list without them": {
			`all.map((x) => "<span class=chip>" + x + "<button aria-label=Drop data-x='" + x + "'>×</button></span>").join("")`,
			`on ? "" : ` + plain,
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, fmt.Sprintf(extras, parts[0], parts[1]))
			rig.Contains(t, a.Do("select", "#c", "--value", "Ice", "--value", "Salt, coarse"), "multiple=true", "labels=[Ice, Salt, coarse]")
			rig.Equal(t, a.Eval("[...chosen].join() + '/' + flips.splice(0)"), "Ice,Salt, coarse/Salt, coarse,Lime")
			rig.Contains(t, a.Do("select", "#c", "--value", "mint"), "labels=[Mint]")
			rig.Equal(t, a.Eval("[...chosen].join()"), "Mint")
			rig.Equal(t, a.Eval("c.ariaExpanded"), "false")
		})
	}
}

func TestAChoiceThatCannotBeTakenBackIsAFailure(t *testing.T) {
	for _, face := range []string{`all.join(" ")`, `all.map((x) => "<span class=chip>" + x + "</span>").join("")`} {
		a := rig.Visit(t, fmt.Sprintf(extras, face, `on ? "" : "<li role=option>" + x`))
		rig.Contains(t, a.Fails(client.CDPFailed, "select_value_mismatch", "select", "#c", "--value", "Mint").Message, "Ice", "Lime")
	}
}

func TestAWrongNameAmongSeveralChoosesNothing(t *testing.T) {
	a := rig.Visit(t, fmt.Sprintf(extras, `all.join(", ")`, `"<li role=option data-value=v" + x + ">" + x`))
	a.Fails(client.InvalidParams, "option_not_found", "select", "#c", "--value", "Mint", "--value", "Rum")
	rig.Equal(t, a.Eval("flips.length"), "0")
	rig.Contains(t, a.Do("select", "#c", "--option-value", "vMint"), "values=[vMint] labels=[Mint]")
}

// room is a dropdown of one choice, whose highlight follows the pointer.
const room = `<button id=d aria-haspopup=listbox aria-expanded=false onclick="show(l.hidden)">%s</button>
	<ul id=l role=listbox hidden><li role=option>Single<li role=option>Double<li role=option>Double deluxe</ul><script>
	const show = (open) => { l.hidden = !open; d.ariaExpanded = open };
	l.onmouseover = ({target}) => { for (const li of l.children) li.ariaSelected = li == target };
	l.onclick = ({target}) => { const x = target.textContent, was = d.textContent; show(false); %s }; onkeydown = () => show(false)</script>`

func TestADropdownIsJudgedByHowItEnds(t *testing.T) {
	for name, c := range map[string]struct{ face, answer, failure string }{
		"kept":               {"Single", `d.textContent = x`, ""},
		"kept in a sentence": {"Room: any", `d.textContent = "Sleep in a " + x.toLowerCase() + " room"`, ""},
		"kept and redrawn":   {"Single", `d.outerHTML = "<button id=d aria-haspopup=listbox>" + x + "</button>"`, ""},
		"navigates":          {"Single", `location = "/next"`, ""},
		"undone by a timer":  {"Single", `d.textContent = x; setTimeout(() => d.textContent = was, 60)`, `now has ["Single"]`},
		"undone to nothing":  {"Choose", `d.textContent = x; fetch("/next").then(() => d.textContent = was)`, `now shows "Choose"`},
		"another one taken":  {"Single", `d.textContent = "Double deluxe"`, `now has ["Double deluxe"]`},
		"ignored":            {"Double deluxe", ``, `now has ["Double deluxe"]`},
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, fmt.Sprintf(room, c.face, c.answer))
			a.Site.Page("/next", "Next")
			if c.failure == "" {
				rig.Contains(t, a.Do("select", "#d", "--value", "Double"), "labels=[Double]")
				return
			}
			rig.Contains(t, a.Fails(client.CDPFailed, "select_value_mismatch", "select", "#d", "--value", "Double").Message, c.failure)
		})
	}
}

func TestASearchIsNotTakenForAChoice(t *testing.T) {
	a := rig.Visit(t, `<input id=d role=combobox aria-label=Fruit autocomplete=new-password aria-expanded=false
		onclick="this.ariaExpanded = true" oninput="l.innerHTML = this.value && '<p role=option>Pear'"
		onkeydown="if (event.key == 'Escape') { l.innerHTML = ''; this.ariaExpanded = false }">
		<div id=l role=listbox onmousedown="return false"></div>`)
	a.Fails(client.InvalidParams, "option_not_found", "select", "#d", "--value", "Plum")
	rig.Equal(t, a.Eval("d.value.length"), "0")
	rig.Contains(t, a.Fails(client.CDPFailed, "select_value_mismatch", "select", "#d", "--value", "Pear").Message, `now shows "Pear"`)
}

func TestTakingChoicesBackLeavesOtherControlsAlone(t *testing.T) {
	a := rig.Visit(
		t,
		recorder+`<button id=d aria-haspopup=menu aria-expanded=false onclick="this.ariaExpanded = !(m.hidden = !m.hidden)">View</button>
		<div id=m role=menu hidden><div id=grid role=menuitemcheckbox aria-checked=true>Grid</div>
		<div role=group onclick="for (const one of this.children) one.ariaChecked = one == event.target; d.click()">
		<div id=small role=menuitemradio aria-checked=true>Small</div><div id=large role=menuitemradio aria-checked=false>Large</div></div></div>
		<ul><li>Large <button id=first>×</button><li>Small <button id=second>×</button></ul>`,
	)
	rig.Contains(t, a.Do("select", "#d", "--value", "Large"), "labels=[Large]")
	rig.Equal(t, a.Eval("hits.filter((id) => id != 'd').join()"), "large")
}

func TestChipsBesideADropdownAreItsOwnOnlyIfItsListHasThem(t *testing.T) {
	a := rig.Visit(
		t,
		`<div id=d role=combobox aria-label=Colour aria-expanded=false onclick="this.ariaExpanded = !(l.hidden = !l.hidden)">Add</div>
		<ul id=l role=listbox hidden onclick="add(event.target.textContent); d.click()"><li role=option>Red<li role=option>Blue</ul>
		<p id=chips></p><script>onkeydown = () => d.click();
		const add = (x) => chips.insertAdjacentHTML("beforeend", "<span>" + x + "<button onclick='this.parentNode.remove()'>×</button></span>");
		add("In stock"); add("Blue")</script>`,
	)
	rig.Contains(t, a.Do("select", "#d", "--value", "Red"), "labels=[Red]")
	rig.Equal(t, a.Eval("chips.textContent"), "In stock×Red×")
}

func TestAnOptionWhoseRowChangesUnderThePointerIsChosen(t *testing.T) {
	a := rig.Visit(
		t,
		`<div id=d role=combobox aria-label=Fruit aria-expanded=false onclick="this.ariaExpanded = !(l.hidden = !l.hidden)">None</div>
		<ul id=l role=listbox hidden><li><i id=tip>Ripe</i>
		<p role=option onmouseover="tip.textContent = 'Take it'" onclick="d.textContent = 'Pear'; d.click()">Pear</ul>`,
	)
	rig.Contains(t, a.Do("select", "#d", "--value", "Pear"), "labels=[Pear]")
}
