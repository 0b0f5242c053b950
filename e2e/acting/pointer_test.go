package acting

import (
	"fmt"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestHoverTellsOfTheMenuThatItOpened(t *testing.T) {
	for name, menu := range map[string]string{
		"inside its target": `<style>#m { display: inline-block; position: relative } #p { display: none; position: absolute; top: 100% }
			#m:hover #p { display: block }</style><div id=m><button>Account</button><div id=p><a href=#x>Profile</a></div></div>`,
		"over its target": `<button id=m onmouseover="p.hidden = false">Account</button>
			<div id=p hidden style="position: absolute; inset: 0 auto auto 0; padding: 30px; background: white"><a href=#x>Profile</a></div>`,
		"in place of its target": `<div id=m onmouseenter="this.outerHTML = '<div><a href=#x>Profile</a></div>'">Account</div>`,
	} {
		t.Run(name, func(t *testing.T) {
			rig.RefIn(t, rig.Visit(t, menu).Do("hover", "#m"), `link "Profile"`)
		})
	}
}

func TestTheFirstClickOnAnAnchorWithOnlyAListenerLands(t *testing.T) {
	a := rig.Visit(t, `<a onclick="out.textContent = 'Got'">Get</a><p id="out"></p>`)
	rig.Contains(t, a.Do("click", "a"), `+ "Got"`)
}

func TestAClickOnAWrapperIsOneOnTheControlThatFillsIt(t *testing.T) {
	a := rig.Visit(t, recorder+`<style>div { display: inline-flex; position: relative } #p { display: none; position: absolute; top: 100% }
		#m:hover #p { display: block }</style><div id=m><button id=account>Account</button><div id=p><a href=#x>Profile</a></div></div>
		<p></p><div id=pair><button>Keep</button><button>Discard</button></div> <div id=off><button disabled>Off</button></div>
		<div id=row style="width: 99px"><label for=box style="margin: 0 30px; flex: 1">On</label></div><input id=box type=checkbox>`)
	a.Do("click", "#m")
	rig.Equal(t, a.Eval("hits.splice(0).join()"), "account")
	rig.Contains(t, a.Fails(client.InvalidParams, "ambiguous_target", "click", "#pair").Message, `button "Keep"`, `button "Discard"`)
	a.Fails(client.PermissionDenied, "element_disabled", "click", "#off")
	a.Do("click", "#row")
	rig.Equal(t, hits(a), "row")
}

const (
	grey = `src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'/>"`
	star = `<svg width=20 height=20><rect width=20 height=20 /></svg>`
)

func TestTheFirstClickOnWhatChangesUnderThePointerLands(t *testing.T) {
	for name, icon := range map[string]string{
		"its image":        `<img id=t alt=Star ` + grey + ` onmouseover="this.src += ' '; this.alt = 'Star (lit)'">`,
		"its element":      `<span onmouseenter="this.innerHTML += ''"><img id=t alt=Star ` + grey + `></span>`,
		"its twin":         `<style>b:hover #t, b:not(:hover) #u { display: none }</style><b><img id=t alt=Star ` + grey + `><img id=u alt=Star ` + grey + `></b>`,
		"its title":        `<button id=t title=Star onmouseover="this.removeAttribute('title')">` + star + `</button>`,
		"a button of text": `<span onmouseenter="this.innerHTML += ''"><button id=t>Star</button></span>`,
		"its icon, a little later": `<button id=t aria-label=Star onmouseenter="let done; const swap = () => done ||= this.innerHTML += ' ';
			requestAnimationFrame(swap); this.onmousedown = swap">` + star + `</button>`,
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, recorder+icon)
			rig.Lacks(t, a.Do("click", "#t"), "no click event")
			rig.Equal(t, a.Eval("hits.length"), "1")
		})
	}
}

func TestWhatBecomesAnotherControlUnderThePointerGetsNoClick(t *testing.T) {
	for name, page := range map[string]string{
		"other words":  `<button id=t onmouseover="this.textContent = 'Save and send'">Save</button>`,
		"another icon": `<span onmouseenter="this.innerHTML = this.innerHTML.replace('Star', 'Archive')"><button id=t aria-label=Star>` + star + `</button></span>`,
		"the next one": `<button id=t aria-label=Star onmouseover="this.remove()">` + star + `</button><button aria-label=Star>` + star + `</button>`,
		"another row":  `<ul><li><span id=who>Ann</span> <button id=t aria-label=Star onmouseover="who.textContent = 'Bob'">` + star + `</button></ul>`,
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, recorder+page)
			rig.Equal(t, a.Fails(client.PermissionDenied, "target_changed", "click", "#t").Effect(), client.EffectNone)
			rig.Equal(t, hits(a), "")
		})
	}
}

// folders is a file and a list to drag it to. It runs a script as the file is picked up.
const folders = `<body style="user-select: none"><p><span id=a>a.txt</span></p>
	<ol><li><i>1</i> <b role=button>Inbox</b><li><i id=rank>2</i> <b id=f role=button>Folder</b><li><i>3</i> <b role=button>Spam</b></ol>
	<div id=zone>Shelf</div><script>var dropped = "nowhere"; const [folder, shelf] = [f, zone];
	a.onmousedown = () => { %s; onmouseup = ({target}) => dropped = target.id || "nowhere" }</script>`

func TestADragGoesOnThroughWhatItChanges(t *testing.T) {
	for name, c := range map[string][2]string{
		"the role":          {"f", `f.removeAttribute("role")`},
		"the name":          {"f", `f.textContent = "Move to Folder"`},
		"the row":           {"f", `rank.textContent = 1; rank.before("Here: ")`},
		"the state":         {"f", `f.ariaDisabled = f.ariaPressed = true`},
		"all the names":     {"f", `for (const li of f.closest("ol").children) { li.firstChild.remove(); li.lastElementChild.textContent = "Drop here" }`},
		"the reach":         {"f", `f.style.pointerEvents = "none"; f.parentNode.id = "f"`},
		"a lone zone":       {"zone", `zone.textContent = "Drop here"`},
		"a name on arrival": {"f", `f.onmouseover = () => f.firstChild.data = "Let go now"`},
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, fmt.Sprintf(folders, c[1]))
			a.Do("drag", "#a", "--to", "#"+c[0], "--duration", "50")
			rig.Equal(t, a.Eval("dropped"), c[0])
		})
	}
}

func TestADragToWhatHasGoneOrBeenRecycledIsGivenUp(t *testing.T) {
	for name, script := range map[string]string{
		"gone":                `f.parentNode.remove()`,
		"recycled":            `f.textContent = "Trash"`,
		"recycled on the way": `let moves = 0; onmousemove = () => ++moves == 6 && (folder.textContent = "Trash")`,
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, fmt.Sprintf(folders, script))
			failure := a.Fails(client.NotFound, "ref_not_found", "drag", "#a", "--to", `button "Folder"`, "--duration", "50")
			rig.Contains(t, failure.Message, "the drag was begun")
			rig.Lacks(t, failure.Hint, "nothing was done")
			rig.Equal(t, failure.Effect(), client.EffectUnknown)
			a.Do("observe") // which settles an unknown outcome
			rig.Equal(t, a.Eval("dropped"), "nowhere")
		})
	}
}
