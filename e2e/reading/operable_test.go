package reading

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// picture is the address of a blank picture.
var picture = "data:image/svg+xml," + url.PathEscape(`<svg xmlns="http://www.w3.org/2000/svg" width="300" height="150"/>`)

func TestItemsUnderASharedListener(t *testing.T) {
	month := strings.Repeat("<tr><td>1<td>2<td>3", 3)
	checkShown(t, []shown{
		{"a list", `<ul onclick=""><li>North<li>South <b>bank</b></ul>`, `@ listitem "North" [clickable]
@ listitem "South bank" [clickable]`},
		{"an item goes by its first line, unless it has namesakes",
			`<ul ondblclick=""><li><div>a.txt</div>1 kB<li><div>b.txt</div>old<li><div>b.txt</div>new</ul>`,
			`@ listitem "a.txt" [clickable] ="1 kB"
@ listitem "b.txt old" [clickable]
@ listitem "b.txt new" [clickable]`},
		{"like boxes under one cursor", `<div style="cursor:pointer"><div class="o">Red</div><div class="o on">Blue</div></div>`,
			`@ clickable "Red"
@ clickable "Blue"`},
		{
			"chips",
			`<style>.c{padding:4px}</style><div onclick=""><span class="c">red</span><span class="c">tan</span><span class="c">blue</span></div>
			<p onclick=""><span class="c">Ctrl</span> or <span class="c">Alt</span> or <span class="c">Tab</span></p>`,
			`@ clickable "red"
@ clickable "tan"
@ clickable "blue"
@ clickable "Ctrl or Alt or Tab"`,
		},
		{"rows", `<table onclick=""><tr><th>Name<th>Size<tr><td>Alpha<td>1 kB</table>`, `table
  row "Name" | "Size"
  @ row [clickable] "Alpha" | "1 kB"`},
		{"days", `<table onmousedown="">` + month + `</table>`,
			"table" + strings.Repeat("\n"+`  row @ cell [clickable] "1" | @ cell [clickable] "2" | @ cell [clickable] "3"`, 3)},
		{
			"days in a grid",
			`<div onclick=""><button>Next</button><div style="display:grid;grid-template-columns:repeat(7,30px)"><b class="w">Mo</b>
			<b class="d">1</b><b class="d">2</b><b class="d on">3</b></div></div>`,
			`@ button "Next"
"Mo"
@ clickable "1"
@ clickable "2"
@ clickable "3"`,
		},
		{"branches, and icons that name an action", `<style>i{display:inline-block;width:16px;height:16px}</style>
			<ul onclick=""><li><i class="icon-folder"></i>Docs <i class="trash"></i><ul><li>Plan</ul><li>Pictures of the harbour</ul>`,
			`@ listitem "Docs" [clickable]
  @ clickable [guess: trash]
  @ listitem "Plan" [clickable]
@ listitem "Pictures of the harbour" [clickable]`},
		{
			"tiles",
			`<style>i{display:inline-block;width:16px;height:16px}</style><div onclick=""><i title="Red"></i><i title="Blue"></i><i title="Tan"></i></div>`,
			`@ clickable "Red"
@ clickable "Blue"
@ clickable "Tan"`,
		},
		{"records that light up under the pointer", `<style>.f:hover{background:gold}</style>
			<div><div class="f" data-id="1">a.txt</div><div class="f" data-id="2">b.txt</div></div><ul><li data-id="3">c.txt</ul>`, `@ clickable "a.txt"
@ clickable "b.txt"
"c.txt"`},
		{"a submenu", `<ul role="menu"><li tabindex="0" aria-haspopup="true"><div>Export as</div><li role="menuitem">Print</ul>`, `menu
  @ listitem "Export as" [has-submenu] [clickable]
  @ menuitem "Print"`},
		{"a card is one thing", `<div onclick=""><h3>Basic</h3><div>Five seats</div><div>Support</div></div>`,
			`@ clickable "Basic Five seats Support"`},
		{"a list in an article is text", `<div onclick=""><p>A long sentence about <a href="/">this</a> and that.<ul><li>One<li>Two</ul></div>`,
			`"A long sentence about" @ link "this" "and that."
"One"
"Two"`},
		{"a framework's root hears everything", `<div id="r"><ul><li>One<li>Two</ul><button>Go</button></div>
			<script>for (const key in r) if (key.startsWith("on")) r.addEventListener(key.slice(2), () => {})</script>`, `"One"
"Two"
@ button "Go"`},
	})
}

func TestAnItemsRefMeansThatItemOnly(t *testing.T) {
	a := rig.Visit(t, `<ul id="l" onclick="o.value = event.target.textContent"><li>North<li>South<li>River</ul><output id="o"></output>
		<table onclick=""><tr><td id="c">Alpha<td>1<tr><td>Beta<td>2</table>`)
	page := a.Do("snapshot")
	north, row := rig.RefIn(t, page, `listitem "North"`), rig.RefIn(t, page, "row")
	rig.Contains(t, a.Do("click", north), `"North"`)
	a.Fails(client.InvalidParams, "ambiguous_target", "click", "#l")
	a.Eval(`l.firstChild.textContent = "West"; c.textContent = "Gamma"`)
	a.Fails(client.NotFound, "ref_not_found", "click", north)
	a.Fails(client.NotFound, "ref_not_found", "click", row)
}

func TestZonesPicturesAndIcons(t *testing.T) {
	const icon = `<style>i,.i{display:inline-block;width:16px;height:16px}</style>`
	checkShown(t, []shown{
		{"a box that scrolls", `<div style="height:100px;overflow:auto"><div style="height:400px">Terms</div></div>
			<div style="height:100px;overflow:auto">Short</div>`, `@ group [scrolls: 300 px down]
  "Terms"
"Short"`},
		{"a box that a script scrolls", `<div onwheel="" style="height:100px;overflow:hidden"><div style="position:relative;top:-50px;
			height:400px"></div></div>`, `@ group [scrolls: 50 px up, 250 px down]`},
		{"drop zones", `<div style="height:50px" ondrop=""></div><div role="toolbar" ondrop=""><button>Cut</button></div>
			<div class="lane"><div draggable="true">Card</div></div><div class="lane" style="height:50px"></div>`, `@ group [drop zone]
@ button "Cut"
@ group [drop zone]
  @ clickable "Card"
@ group [drop zone]`},
		{"a handle in a toolbar", `<div role="toolbar"><div class="set"><button draggable="true">Drag</button></div>
			<div class="set"><button>Bold</button></div></div>`, `@ button "Drag"
@ button "Bold"`},
		{"the parts of a diagram", `<svg><g class="fx-node"><text y="20">Pump</text><g class="fx-port-input"><rect class="fx-port"
			cursor="pointer" width="10" height="10"/></g></g></svg>`, `"Pump" @ clickable [guess: port input]`},
		{"a tick over its box", `<input type="checkbox" aria-label="Ask"><svg width="20" height="20" style="cursor:pointer;
			pointer-events:none"><path d="M0 0h9v9z"/></svg>`, `@ checkbox "Ask"`},
		{"a form in a row", `<table><tr><td><fieldset><legend>Quick edit</legend><input aria-label="Title"><button>Save</button>
			</fieldset></td></tr></table>`, `table
  group "Quick edit"
    @ textbox "Title" [empty]
    @ button "Save"`},
		{"a link to the same site in a blank frame", `<iframe srcdoc="<a href='/next'>Next</a>"></iframe>`, `iframe
  @ link "Next"`},
		{"pictures without a text", `<p><img src="` + picture + `"><p><img width="20" src="` + picture + `">
			<p><img alt="" width="100" src="` + picture + `"><p><svg width="200" height="200"></svg>`, `@ img [visual:screenshot]
@ img [visual:screenshot]`},
		{
			"icons",
			icon + `<button data-tooltip="Pin it"><i></i></button><button><svg width="9" height="9"><use href="#icon-rocket"/></svg></button>
			<button class="p-2 flex"><i class="fa fa-fw fa-paper-plane"></i></button><button><i data-testid="CloseIcon"></i></button>
			<button class="ed-bold"><i></i></button><button><img width="9" height="9" src="/img/zoom_in.png?v=2"></button>
			<button class="css-1x9k flex"><i></i></button><button class="trash">Keep</button>`,
			`@ button [guess: Pin it]
@ button [guess: rocket]
@ button [guess: paper plane]
@ button [guess: close]
@ button [guess: bold]
@ button [guess: zoom in]
@ button
@ button "Keep"`,
		},
		{"repeated icons", icon + `<p>Invoice 7 <span class="i trash" onclick=""></span><p>Invoice 8 <span class="i trash" onclick=""></span>`,
			`"Invoice 7" @ clickable [guess: trash] [ctx: Invoice 7]
"Invoice 8" @ clickable [guess: trash] [ctx: Invoice 8]`},
		{"an input in a wrapper that hides it", `<div onclick="" style="width:20px;height:20px;background:blue"><div style="position:absolute;
			width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)"><input type="range" aria-label="Volume"></div></div>`, `@ slider "Volume" ="50"`},
		{
			"twins",
			icon + `<div role="button" aria-label="Upload" style="display:inline-flex"><button role="none"><i onclick=""></i></button></div>
			<div role="tab">Notes <i class="close" onclick=""></i></div>`,
			`@ button "Upload"
@ tab "Notes"
  @ clickable [guess: close]`,
		},
		{"a row says its text once", `<table><tr onclick="" aria-label="Dune 1965"><td>Dune<td>1965</table>
			<div role="tab" aria-label="a.txt, preview"><div>a.txt</div><button>Close</button></div>`, `table
  @ row [clickable] "Dune" | "1965"
@ tab "a.txt, preview"
  @ button "Close"`},
	})
}

func TestControlsBehindTheirDrawingCanBeUsed(t *testing.T) {
	a := rig.Visit(t, `<style>.sr{position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)}</style>
		<div onclick="o.value = 'Chosen'"><button class="sr">Choose</button>Basic plan</div>
		<div><span onclick="k.checked = true" style="display:inline-block;width:20px;height:20px;background:blue"><input id="k" class="sr"
			type="checkbox" aria-label="Agree"></span></div>
		<img usemap="#m" alt="Plan" src="`+picture+`"><map name="m"><area shape="circle" coords="240,75,40" href="#hall" alt="Hall">
		<area shape="poly" coords="0,0,150,0,150,12,12,12,12,150,0,150" href="#wall" alt="Wall"></map>
		<textarea id="t" aria-label="Terminal, whose label goes on for longer than any button's" style="opacity:0;position:absolute;left:-999px"></textarea>
		<output id="o"></output><script>t.focus()</script>`)
	page := a.Do("snapshot")
	rig.Contains(t, page, `button's" [empty] [transparent] [focused]`)
	rig.Contains(t, a.Do("click", rig.RefIn(t, page, `clickable "Choose Basic plan"`)), "Chosen")
	rig.Contains(t, a.Do("click", `checkbox "Agree"`), "[checked]")
	rig.Contains(t, a.Do("click", `link "Hall"`), "#hall")
	rig.Contains(t, a.Do("click", `link "Wall"`), "#wall")
}

func TestTheFocusIsMarkedAndIsNoChange(t *testing.T) {
	a := rig.Visit(t, `<input aria-label="A"><input aria-label="B"><iframe srcdoc="<input aria-label=C>"></iframe>`)
	for _, name := range []string{`textbox "C"`, `textbox "B"`} {
		a.Do("click", name)
		page := a.Do("observe")
		if rig.Contains(t, page, name+" [empty] [focused]"); strings.Count(page, "[focused]") != 1 {
			t.Errorf("more than one element has the focus:\n%s", page)
		}
	}
	a.Do("click", `textbox "A"`)
	rig.Contains(t, a.Do("observe", "--diff"), "(no change)")
}

func TestFindSearchesWhatAppearsOnHover(t *testing.T) {
	a := rig.Visit(t, `<style>.far{position:relative;left:-9999em} tr:hover .far{position:static}
		.off,.shut{display:none} li:hover > .off{display:inline}</style>
		<table><tr><td><a href="/1">Hello</a><div class="far"><button>Quick Edit</button> <button>Trash</button></div></table>
		<ul><li>Milk <button class="off">Remove</button> <button class="shut">Purge</button>
		<li>Tea <span class="off"><i class="fa fa-star" style="cursor:pointer"></i><b title="Share" onclick="">S</b></span></ul>`)
	rig.Contains(t, a.Do("find", "star"), `listitem "Tea" [hover first: star]`)
	rig.Contains(t, a.Do("find", "share"), `listitem "Tea" [hover first: Share]`)
	rig.Contains(t, a.Do("find", "quick edit"), `link "Hello" [hover first: Quick Edit]`)
	rig.Contains(t, a.Do("find", "Purge"), "(no matches)")
	rig.Contains(t, a.Do("hover", rig.RefIn(t, a.Do("find", "Remove"), `listitem "Milk" [hover first: Remove]`)), `button "Remove"`)
	rig.Contains(t, a.Do("observe", "--probe-hover"), `link "Hello" [hover first: Quick Edit | Trash]`)
}

func TestAFrameThatLacksItsServiceWorkerIsTold(t *testing.T) {
	host := rig.NewHost(t)
	host.KeepDefaultPolicy(t)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	a := host.NewAgent(t)
	host.Grant(t, a.Site.Hostname, "--write")
	a.Site.Handle("/worker.js", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/javascript") })
	a.Site.Page("/preview", `<script>if (navigator.serviceWorker.controller) document.write("Served")</script>`)
	a.Load(`<script>navigator.serviceWorker.register("/worker.js"); navigator.serviceWorker.ready.then(() =>
		document.body.innerHTML = '<iframe title="Preview" src="/preview"></iframe>')</script><body>`)
	rig.Eventually(t, "the frame is told of", func() bool {
		return strings.Contains(a.Do("snapshot"), `iframe "Preview" is empty, and may need its site's service worker`)
	})
}

func TestAllThatLiesOverABackdropIsPrinted(t *testing.T) {
	behind := strings.Repeat("<button>File</button>", 25)
	const backdrop = `<div style="position:fixed;inset:0;z-index:-1"></div>`
	a := rig.Shared(t).NewAgent(t)
	for name, overlay := range map[string]string{
		"a menu beside its backdrop": `<div style="position:absolute;top:200px;z-index:9">` + backdrop + `<div><div role="menuitem">Keep</div></div></div>`,
		"a control that is raised": `<div style="position:fixed;inset:0;z-index:1"></div>
			<p style="position:relative;z-index:2;width:99px"><button>Keep</button>`,
		"a dialog in a shadow root": `<div id="h" style="display:contents"><button>Keep</button></div><script>h.attachShadow({mode: "closed"})
			.innerHTML = '<div style="position:fixed;inset:0;display:grid;place-items:center">` + backdrop + `<div role="dialog"><slot></slot></div></div>'</script>`,
	} {
		a.Load(behind + overlay)
		if page := a.Do(
			"snapshot",
		); !strings.Contains(page, "L1 modal") || !strings.Contains(page, `"Keep"`) ||
			strings.Contains(page, "File") {
			t.Errorf("%s:\n%s", name, page)
		}
	}
}
