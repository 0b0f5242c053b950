package acting

import (
	"fmt"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestAnOldRefIsRefusedAndItsReplacementNamed(t *testing.T) {
	const page = recorder + `<title>Orders</title><div id="box"><button id="old">Save</button></div><a href="/other">Other</a>`
	for name, change := range map[string]func(*rig.Agent){
		"after a link":          func(a *rig.Agent) { a.Do("click", `link "Other"`) },
		"after a script":        func(a *rig.Agent) { a.Eval(`location = "/other"`); a.Do("wait-for-navigation") },
		"after history":         func(a *rig.Agent) { a.Do("click", `link "Other"`); a.Do("navigate-back") },
		"after a reload":        func(a *rig.Agent) { a.Do("reload") },
		"after it was replaced": func(a *rig.Agent) { a.Eval(`box.innerHTML = "<button id=fresh>Save</button>"`) },
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, page)
			a.Site.Page("/other", recorder+`<button id="wipe">Wipe all</button><button id="fresh">Save</button>`)
			old := a.Ref(`button "Save"`)
			change(a)
			a.Eval("hits.length = 0")

			failure := a.Fails(client.NotFound, "ref_not_found", "click", old)
			rig.Equal(t, failure.Effect(), client.EffectNone)
			rig.Equal(t, hits(a), "")
			fresh := a.Ref(`button "Save"`)
			if fresh == old {
				t.Errorf("%s was used again", old)
			}
			rig.Contains(t, failure.Hint, fresh+` button "Save"`)
		})
	}
}

func TestARefFromAnotherRouteIsRefusedUntilTheAgentHasBeenShownTheNewOne(t *testing.T) {
	a := rig.Visit(
		t,
		recorder+`<button id="wipe">Delete</button><button onclick="history.pushState(null, '', '/orders/' + history.length)">Next</button>`,
	)
	wipe, page := a.Ref(`button "Delete"`), a.Host.Person(t).Find(a.Site.Hostname)
	for i, show := range [][]string{{"observe"}, {"find", "Delete"}, {"hover", `button "Next"`, "--settle", "1"}} {
		page.Eval(fmt.Sprintf(`hits.length = 0; history.pushState(null, "", "?order=%d")`, i))
		for range 2 {
			failure := a.Fails(client.NotFound, "ref_not_found", "click", wipe)
			rig.Contains(t, failure.Message+failure.Hint, "another address", "bsk observe")
			rig.Equal(t, failure.Effect(), client.EffectNone)
		}
		rig.Equal(t, page.Eval("hits.join()"), "")
		a.Do(show...)
		a.Do("click", wipe)
		rig.Equal(t, hits(a), "wipe")
	}
	// Between the steps of a plan, the agent is shown nothing.
	steps := fmt.Sprintf(`[{"action": "click", "target": "button \"Next\""}, {"action": "click", "target": %q}]`, wipe)
	rig.Contains(t, a.Run("plan", "--steps", steps).Exits(1).Stderr, "step 2", "another address")
}

func TestARefOutlivesObservationsAndUnrelatedChanges(t *testing.T) {
	a := rig.Visit(t, `<table><tr><td>Dune<td id="count">1<td><button onclick="count.textContent++">More</button>
		<tr><td>Emma<td>1<td><button>More</button></table>`)
	ref := a.Ref(`button "More" [ctx: Dune]`)
	a.Do("click", ref)
	a.Eval(`document.body.prepend(Object.assign(document.createElement("button"), {textContent: "New"}))`)
	rig.Equal(t, a.Ref(`button "More" [ctx: Dune]`), ref)
	rig.Contains(t, a.Do("click", ref), `"Dune" | "3"`)
}

func TestARecycledRowIsRefused(t *testing.T) {
	for name, rows := range map[string]string{
		"table":                       `<table><tr><td id="who">Ann<td><button id="b">Approve</button><tr><td>Cy<td><button>Approve</button></table>`,
		"the only item of a list":     `<ul><li><span id="who">Ann</span> <button id="b">Approve</button></ul>`,
		"plain boxes that open alike": `<div class="r"><i>Leave</i><b id="who">Ann</b><button id="b">Approve</button></div><div class="r"><i>Leave</i><b>Cy</b><button>Approve</button></div>`,
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, recorder+rows)
			ref := a.Ref(`button "Approve"`)
			a.Eval(`who.textContent = "Bob"`)
			rig.Contains(t, a.Fails(client.NotFound, "ref_not_found", "click", ref).Message, "now stands for something else", "Bob")
			rig.Equal(t, hits(a), "")
		})
	}
}

func TestARowRecycledUnderThePointerGetsNoClick(t *testing.T) {
	a := rig.Visit(t, recorder+`<ul><li><span id="who">Ann</span> <button onmouseover="who.textContent = 'Bob'">Approve</button></ul>`)
	rig.Equal(t, a.Fails(client.PermissionDenied, "target_changed", "click", `button "Approve"`).Effect(), client.EffectNone)
	rig.Equal(t, hits(a), "")
}

func TestATargetThatMeansSeveralElementsIsRefused(t *testing.T) {
	a := rig.Visit(
		t,
		recorder+`<ul><li>Dune <button id="d">Delete</button><li>Emma <button id="e">Delete</button></ul><button>Delete all</button>`,
	)
	for _, target := range []string{"li button", `button "Delete"`} {
		failure := a.Fails(client.InvalidParams, "ambiguous_target", "click", target)
		rig.Contains(t, failure.Message, `button "Delete" [ctx: Dune]`, `button "Delete" [ctx: Emma]`)
	}
	// A part of a name is never taken for the whole.
	rig.Contains(t, a.Fails(client.NotFound, "selector_not_found", "click", `button "all"`).Message, `button "Delete all"`)
	a.Fails(client.InvalidParams, "invalid_selector", "click", "Delete!")
	a.Fails(client.NotFound, "ref_not_found", "click", "@e9999")
	rig.Equal(t, hits(a), "")

	a.Do("click", `button "Delete" [ctx: Emma]`)
	rig.Equal(t, hits(a), "e")
}

func TestAnUnusableTargetNamesItsObstacle(t *testing.T) {
	t.Parallel() // it mostly waits
	a := rig.Visit(t, recorder+`
		<style>@keyframes roam { to { margin-left: 400px } }</style>
		<div style="position: relative"><button id="covered">Covered</button>
			<div role="dialog" aria-label="Cookies" style="position: absolute; inset: 0; background: grey"></div></div>
		<button id="disabled" disabled>Disabled</button> <button id="hidden" hidden>Hidden</button>
		<p><button id="moving" style="animation: roam 1s linear infinite">Moving</button>`)
	for id, reason := range map[string]string{
		"covered": "element_covered", "disabled": "element_disabled", "hidden": "element_not_visible", "moving": "element_moving",
	} {
		failure := a.Fails(client.PermissionDenied, reason, "click", "#"+id)
		rig.Equal(t, failure.Effect(), client.EffectNone)
		if id == "covered" {
			rig.RefIn(t, failure.Message, `dialog "Cookies"`)
		}
	}
	rig.Equal(t, hits(a), "")
}

func TestAPulsingButtonCanBeClicked(t *testing.T) {
	a := rig.Visit(t, recorder+`<style>@keyframes pulse { to { scale: 1.2 } }</style>
		<button id="b" style="animation: pulse 1s infinite alternate">Go</button>`)
	a.Do("click", "#b")
	rig.Equal(t, hits(a), "b")
}

func TestAnActionWaitsForAnObstacleToGo(t *testing.T) {
	// The cover goes only once the action has scrolled to its target, and so has met it.
	a := rig.Visit(t, recorder+`<div style="height: 200vh"></div><button id="b">Go</button>
		<div id="cover" style="position: fixed; inset: 0"></div>
		<script>addEventListener("scroll", () => setTimeout(() => cover.remove(), 200), {once: true})</script>`)
	a.Do("click", "#b")
	rig.Equal(t, hits(a), "b")
}

func TestInputIsTrustedAndSentOnce(t *testing.T) {
	a := rig.Visit(t, `<button id="b">Go</button><script>var seen = [];
		for (const type of ["mousedown", "click", "dblclick", "auxclick", "contextmenu"])
			b.addEventListener(type, (e) => seen.push(type + (e.isTrusted ? "" : " forged") + (e.shiftKey ? "+shift" : "")))</script>`)
	for args, want := range map[string]string{
		"":                  "mousedown,click",
		"--count 2":         "mousedown,click,mousedown,click,dblclick",
		"--modifiers Shift": "mousedown+shift,click+shift",
		"--button middle":   "mousedown,auxclick",
		"--button right":    "mousedown,contextmenu,auxclick",
	} {
		a.Do(append([]string{"click", "#b"}, strings.Fields(args)...)...)
		rig.Equal(t, a.Eval("seen.splice(0).join()"), want)
	}
}

func TestInputThatThePageSwallowsIsUnknown(t *testing.T) {
	a := rig.Visit(t, `<button>Go</button><script>addEventListener("pointerdown", (e) => e.stopImmediatePropagation(), true)</script>`)
	rig.Equal(t, a.Fails(client.CDPFailed, "input_outcome_unknown", "click", "button").Effect(), client.EffectUnknown)
}

func TestAPressWithoutAClickSaysSo(t *testing.T) {
	a := rig.Visit(t, `<button onmousedown="this.style.marginTop = '200px'">Go</button>`)
	rig.Contains(t, a.Do("click", "button"), "no click event")
	a.Load(`<button onmouseup="this.remove()">Rename</button>`) // as menus do
	rig.Lacks(t, a.Do("click", "button"), "no click event")
}
