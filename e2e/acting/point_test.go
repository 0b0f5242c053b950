package acting

import (
	"fmt"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// shoot takes a screenshot, and returns what makes targets of its pixels.
func shoot(a *rig.Agent, flags ...string) func(x, y int) string {
	shot := rig.JSON[client.Screenshot](a.Run(append([]string{"screenshot", "--out", "shot.png", "--json"}, flags...)...))
	return func(x, y int) string { return fmt.Sprintf("point %s %d,%d", shot.PictureID, x, y) }
}

const placed = `<style>body { margin: 0; height: 3000px } body > * { position: absolute; margin: 0; padding: 0; border: 0 }</style>`

func TestAPointOfAScreenshotIsATarget(t *testing.T) {
	a := rig.Visit(t, placed+`<canvas id="c" width="400" height="200" style="left: 20px; top: 10px; background: #eee"></canvas>
		<iframe id="f" style="left: 500px; top: 0; width: 200px; height: 200px; scale: 0.5"></iframe>
		<button id="far" style="left: 300.4px; top: 2500.6px; width: 100px; height: 40px">Far</button>
		<script>var seen = [];
			for (const type of ["mousedown", "mouseup", "wheel"]) c.addEventListener(type, (e) => { seen.push(type + " " + e.offsetX + "," + e.offsetY); e.preventDefault() });
			c.onmousemove = (e) => window.over = e.offsetX + "," + e.offsetY;
			far.onclick = () => seen.push("far");
			onmessage = (e) => seen.push(e.data)</script>`)
	framed := rig.NewSite(t).
		Page("/frame", `<body style="margin: 0; height: 200px" onclick="parent.postMessage('frame ' + event.x + ',' + event.y, '*')">`)
	a.Eval(fmt.Sprintf(`new Promise((loaded) => { f.onload = () => loaded(); f.src = %q })`, framed))
	seen := func() string { return a.Eval("seen.splice(0).join()") }

	rig.Contains(t, a.Run("screenshot", "--out", "shot.png").Stderr, `"point `)
	at := shoot(a, "--annotate")
	a.Do("click", at(120, 60))
	a.Do("wheel", at(30, 20), "--delta-y", "100")
	a.Do("drag", at(40, 40), "--to", at(320, 110), "--duration", "1")
	a.Do("hover", at(25, 15), "--settle", "1")
	rig.Equal(t, seen()+" "+a.Eval("over"), "mousedown 100,50,mouseup 100,50,wheel 10,10,mousedown 20,30,mouseup 300,100 5,5")
	a.Do("click", at(560, 70))
	rig.Equal(t, seen(), "frame 20,40")

	part, whole := shoot(a, "--ref", "#far"), shoot(a, "--full-page", "--scope", "current")
	for _, target := range []string{whole(350, 2520), part(50, 20)} {
		a.Eval("scrollTo(0, 0)")
		a.Do("click", target)
		rig.Equal(t, seen(), "far")
	}
	a.Fails(client.InvalidParams, "", "click", part(500, 20))
	a.Fails(client.InvalidParams, "", "click", "point 10,10")
	a.Fails(client.InvalidParams, "visual_capture_stale", "click", "point aaaa 10,10")
}

func TestAPointIsRefusedOnceWhatLiesThereHasChanged(t *testing.T) {
	a := rig.Visit(t, "")
	for change, y := range map[string]int{
		`b.textContent = "Keep"`: 10, `who.textContent = "Bob"`: 10, `scrollBy(0, 1)`: 10, `history.pushState(null, "", "?order=2")`: 10,
		`document.body.insertAdjacentHTML("beforeend", "<div style='inset: 0'></div>")`: 10, `c.getContext("2d").fillRect(105, 5, 4, 4)`: 110,
	} {
		a.Load(
			recorder + placed + `<ul><li><span id="who" style="display: inline-block; width: 100px">Ann</span><button id="b" style="width: 90px">Send</button></ul>
			<canvas id="c" style="top: 100px"></canvas><p id="clock" style="top: 300px">12:00`,
		)
		point := shoot(a)(110, y)
		a.Eval(`clock.textContent = "12:01"`)
		a.Do("hover", point, "--settle", "1")
		a.Do("hover", point, "--settle", "1") // the pointer's own shade is no change
		a.Eval(change)
		rig.Equal(t, a.Fails(client.InvalidParams, "visual_capture_stale", "click", point).Effect(), client.EffectNone)
		rig.Equal(t, hits(a), "")
	}
}

func TestControlsOfOneNameAreToldApart(t *testing.T) {
	a := rig.Visit(t, recorder+`<fieldset><legend>Billing</legend><label>City <input id="billing"></label></fieldset>
		<fieldset><legend>Shipping</legend><label>City <input id="shipping"></label></fieldset>
		<h2>Profile</h2><button id="profile">Edit</button><h2>Password</h2><p>Changed in May</p><button id="password">Edit</button>
		<p><button id="first">More</button> <button id="second">More</button>`)
	page := a.Do("observe")
	for target, id := range map[string]string{
		`textbox "City" [ctx: Billing]`: "billing", `textbox "City" [ctx: Shipping]`: "shipping", `button "Edit" [ctx: Profile]`: "profile",
		`button "Edit" [ctx: Password]`: "password", `button "More" [ctx: #1]`: "first", `button "More" [ctx: #2]`: "second",
	} {
		rig.Contains(t, page, target)
		a.Do("click", target)
		rig.Equal(t, a.Eval("hits.splice(0).join()"), id)
	}
	rig.Contains(t, a.Fails(client.InvalidParams, "ambiguous_target", "click", `button "More"`).Message, "#1", "#2")
}

func TestTheCaptionsAndLinesOfADiagramAreTargets(t *testing.T) {
	a := rig.Visit(t, placed+`<svg width="400" height="200" onclick="seen.push(event.target.id)">
		<line id="level" x1="0" x2="400" y1="150" y2="150" stroke="grey" stroke-width="4"/>
		<path id="upright" d="M 350 0 v 100" stroke="grey" stroke-width="4"/>
		<g><rect id="pump" width="100" height="40" fill="pink"/><g pointer-events="none"><text x="10" y="25">Pump</text></g></g>
		<g><text x="160" y="25" pointer-events="none">Valve</text><rect id="lid" x="150" width="100" height="40" fill="#8884"/></g>
		</svg><script>var seen = []</script>`)
	at := shoot(a)
	for _, target := range []string{at(200, 150), at(350, 50), `text "Pump"`} {
		a.Do("click", target)
	}
	a.Fails(client.PermissionDenied, "element_covered", "click", `text "Valve"`)
	rig.Equal(t, a.Eval("seen.join()"), "level,upright,pump")
}
