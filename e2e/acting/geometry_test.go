package acting

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"regexp"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// small is a target that any error of scale or offset misses.
const small = `<button id="t" style="margin: 300px 0 0 380px; width: 14px; height: 14px; padding: 0; border: 0; background: #00f"
	aria-label="Target" onclick="this.after('landed')"></button>`

func zoom(t *testing.T, a *rig.Agent, factor float64) {
	t.Helper()
	tab := rig.JSON[client.Observation](a.Run("observe", "--json")).TabID
	a.Host.Person(t).Worker().Eval(fmt.Sprintf("chrome.tabs.setZoom(%d, %g)", tab, factor))
	rig.Eventually(t, "the page is zoomed", func() bool { return a.Eval("devicePixelRatio.toFixed(1)") == fmt.Sprintf("%.1f", factor) })
}

func screenshot(t *testing.T, a *rig.Agent, args ...string) (image.Image, client.Screenshot) {
	t.Helper()
	result := rig.JSON[client.Screenshot](a.Run(append([]string{"screenshot", "--json", "--out", "shot.png"}, args...)...))
	content, err := os.ReadFile(result.Path)
	rig.Must(t, err)
	picture, err := png.Decode(bytes.NewReader(content))
	rig.Must(t, err)
	rig.Equal(t, picture.Bounds().Size(), image.Pt(result.Width, result.Height))
	rig.Equal(t, int64(len(content)), result.ByteSize)
	return picture, result
}

func colourAt(picture image.Image, x, y int) string {
	c := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

func TestClicksLandAndPicturesFitAtAnyScale(t *testing.T) {
	for name, scale := range map[string]func(*testing.T, *rig.Agent){
		"zoom 80%":      func(t *testing.T, a *rig.Agent) { zoom(t, a, 0.8) },
		"zoom 150%":     func(t *testing.T, a *rig.Agent) { zoom(t, a, 1.5) },
		"pixel ratio 2": func(_ *testing.T, a *rig.Agent) { a.Do("emulate", "--width", "800", "--height", "600", "--dpr", "2") },
		"a phone":       func(_ *testing.T, a *rig.Agent) { a.Do("emulate", "--device", "iphone-se") },
	} {
		t.Run(name, func(t *testing.T) {
			a := rig.Visit(t, `<div style="height: 3000px"></div>`+small)
			scale(t, a)
			picture, shot := screenshot(t, a, "--selector", "#t")
			rig.Equal(t, colourAt(picture, shot.Width/2, shot.Height/2), "#0000ff")
			a.Eval("scrollTo(0, 0)")
			rig.Contains(t, a.Do("click", `button "Target"`), `"landed"`)
		})
	}
}

func TestClicksLandInFrames(t *testing.T) {
	for name, style := range map[string]string{
		"scrolled":    "border: 9px solid; padding: 7px",
		"transformed": "transform: scale(0.6) rotate(20deg) translateX(90px)",
		"zoomed":      "zoom: 1.4; rotate: -8deg",
	} {
		t.Run(name, func(t *testing.T) {
			far, middle := rig.NewSite(t), rig.NewSite(t)
			inner := far.Page("/", `<div style="height: 900px"></div>`+small)
			outer := middle.Page("/", fmt.Sprintf(`<div style="height: 700px"></div><iframe width="450" height="250" src=%q></iframe>`, inner))
			a := rig.Visit(
				t,
				fmt.Sprintf(`<div style="height: 2000px"></div><iframe width="520" height="400" style=%q src=%q></iframe>`, style, outer),
			)
			rig.Contains(t, a.Do("click", `button "Target"`), `"landed"`)
			picture, shot := screenshot(t, a, "--ref", `button "Target"`)
			rig.Equal(t, colourAt(picture, shot.Width/2, shot.Height/2), "#0000ff")
		})
	}
}

func TestClicksLandInAwkwardLayouts(t *testing.T) {
	a := rig.Visit(t, recorder+`
		<header id="header" style="position: sticky; top: 0; height: 60vh; background: grey; z-index: 1"></header>
		<p style="width: 30ch; font: 16px/3 monospace">aaaaaaaaaaaaaaaaaaaaaaaaaa <a id="wrapped" href="#">one two</a> bbbbbbbbbbbbbbbbbbbbbbbb</p>
		<div id="card" style="cursor: pointer; display: grid; place-items: center; height: 80px; width: 200px"><button id="inner">Delete</button></div>
		<input type="checkbox" id="box" style="position: absolute; left: -999px"><label id="label" for="box">Agree</label>
		<div style="height: 50px; overflow: auto"><div style="height: 500px"></div><button id="scrolled">Deep</button></div>
		<div style="height: 200vh"></div><button id="under">Under</button><div style="height: 200vh"></div>`)
	for _, step := range [][2]string{
		{"#wrapped", "wrapped"}, {"#card", "card"}, {`checkbox "Agree"`, "label,box"}, {"#scrolled", "scrolled"}, {"#under", "under"},
	} {
		a.Do("click", step[0])
		rig.Equal(t, a.Eval("hits.splice(0).join()"), step[1])
	}
}

func TestAFullPagePictureHoldsLazyContent(t *testing.T) {
	a := rig.Visit(t, `<body style="margin: 0"><div style="height: 3000px; background: #f00"></div><div id="lazy" style="height: 100px"></div>
		<script>new IntersectionObserver(([e]) => e.isIntersecting && (lazy.style.background = "#0f0")).observe(lazy)</script>`)
	picture, shot := screenshot(t, a, "--full-page")
	rig.Equal(t, shot.Height, 3100)
	rig.Equal(t, shot.Scope, "follow")
	rig.Equal(t, colourAt(picture, 10, 10)+colourAt(picture, 10, 3050), "#ff0000#00ff00")
	rig.Equal(t, a.Eval("scrollY"), "0")
}

func TestAnnotationsAreInThePictureAndNotInThePage(t *testing.T) {
	a := rig.Visit(t, `<button style="position: fixed; left: 100px; top: 100px; width: 80px; height: 40px">Save</button>
		<div style="position: fixed; left: 300px; top: 100px; height: 40px; overflow: auto"><p style="height: 60px; margin: 0"></p>
			<button style="width: 80px; height: 40px">Scrolled away</button></div>
		<button style="position: fixed; left: 500px; top: 100px; width: 80px; height: 40px">Covered</button>
		<div style="position: fixed; left: 480px; top: 80px; width: 120px; height: 80px; background: white"></div>
		<script>var changes = 0; new MutationObserver(() => changes++).observe(document, {subtree: true, childList: true, attributes: true})</script>`)
	a.Eval("changes = 0")
	marked, _ := screenshot(t, a, "--annotate")
	plain, _ := screenshot(t, a)
	const ink = "#c8106e"
	rig.Equal(t, colourAt(marked, 140, 139)+colourAt(marked, 100, 88), ink+ink) // the frame and the tag
	rig.Equal(t, colourAt(marked, 340, 199)+colourAt(marked, 540, 139), "#ffffff#ffffff")
	rig.Equal(t, colourAt(plain, 100, 88), "#ffffff")
	rig.Equal(t, a.Eval("changes"), "0")
}

func TestACanvasIsClickedByThePixelsOfItsPicture(t *testing.T) {
	a := rig.Visit(
		t,
		`<canvas width="200" height="100" style="margin: 40px" onclick="document.title = event.offsetX + ',' + event.offsetY"></canvas>`,
	)
	a.Do("emulate", "--width", "800", "--height", "600", "--dpr", "2")
	ref := a.Ref("canvas")
	capture := regexp.MustCompile(`capture: (\S+)`).FindStringSubmatch(a.Do("screenshot", "--ref", ref, "--out", "canvas.png"))[1]
	click := []string{"click", ref, "--capture", capture, "--image-x", "300", "--image-y", "40"}
	a.Fails(client.InvalidParams, "", "click", ref, "--capture", capture, "--image-x", "400", "--image-y", "0")
	a.Do(click...)
	rig.Equal(t, a.Eval("document.title"), "150,20")
	a.Fails(client.InvalidParams, "visual_capture_stale", click...)
}

func TestDrag(t *testing.T) {
	a := rig.Visit(t, `<input type="range" id="range" value="0" style="width: 216px">
		<div id="card" draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'Dune')">Dune</div><div style="height: 150vh"></div>
		<div id="shelf" style="height: 80px" ondragover="event.preventDefault()"
			ondrop="event.preventDefault(); this.textContent = 'Shelved ' + event.dataTransfer.getData('text/plain')">Shelf</div>`)
	a.Do("drag", "#range", "--from-offset-x", "8", "--dx", "100", "--duration", "50")
	rig.Equal(t, a.Eval("range.value"), "50")
	rig.Equal(t, a.Fails(client.NotFound, "selector_not_found", "drag", "#card", "--to", "#none").Effect(), client.EffectNone)
	rig.Contains(t, a.Do("drag", "#card", "--to", "#shelf", "--duration", "50"), "Shelved Dune")
}

func TestHoverWheelAndScroll(t *testing.T) {
	a := rig.Visit(t, `<style>#menu a { display: none } #menu:hover a { display: inline }</style>
		<div id="menu"><button>Account</button><a href="/loans">Loans</a></div>
		<div id="list" style="height: 100px; overflow: auto"><div style="height: 900px"></div></div><div style="height: 300vh"></div><p id="end">End`)
	rig.RefIn(t, a.Do("hover", `button "Account"`), `link "Loans"`)
	a.Do("wheel", "#list", "--delta-y", "120")
	rig.Equal(t, a.Eval("[list.scrollTop, scrollY]"), "[120,0]")
	a.Do("wheel", "--delta-y", "300")
	rig.Equal(t, a.Eval("scrollY"), "300")
	bounds := rig.JSON[client.ScrollResult](a.Run("scroll-to", "#end", "--json"))
	rig.Equal(t, fmt.Sprintf("%.0f", bounds.Y), a.Eval("end.getBoundingClientRect().y.toFixed()"))
	rig.Equal(t, a.Eval("end.getBoundingClientRect().bottom <= innerHeight"), "true")
}
