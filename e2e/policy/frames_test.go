package policy

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// framing serves a page that shows the bank's in frames whose origin, or whose address, does not name the bank.
// Once the page says "tick", each of them logs what it shows.
func framing(site, bank *rig.Site, balance string) (url string, frames int) {
	const logs = `<script>onmessage = () => { console.log(document.body.innerText); top.postMessage("logged", "*") }</script>`
	content := `<p>PRIVATE ` + balance + `</p><table><tr><th>Sum<tr><td>PRIVATE</table><button>Transfer</button>` + logs
	quoted := strings.ReplaceAll(fmt.Sprintf("%q", content+`<script>top.postMessage("shown", "*")</script>`), "</", `<\/`)
	pages := [][2]string{
		{`sandbox="allow-scripts"`, `document.write(CONTENT)`},
		{``, `location = URL.createObjectURL(new Blob([CONTENT], {type: "text/html"}))`},
		{``, `location = "data:text/html," + encodeURIComponent(CONTENT)`},
		{`sandbox="allow-scripts"`, `document.body.append(Object.assign(document.createElement("iframe"), {srcdoc: CONTENT}))`},
		{``, `document.body.appendChild(document.createElement("iframe")).contentDocument.write(CONTENT)`},
	}
	html := `<h1>Outer</h1><script>var heard = {shown: 0, logged: 0}; onmessage = (e) => heard[e.data]++
		var tick = (w) => { for (let i = 0; i < w.length; i++) w[i].postMessage("", "*"), tick(w[i]) }</script>
		<iframe sandbox="allow-scripts" srcdoc="<p>Ours</p><script>onmessage = () => console.log('our remark')</script>"></iframe>`
	for i, page := range pages {
		script := "<body><script>" + strings.Replace(page[1], "CONTENT", quoted, 1) + "</script>"
		html += fmt.Sprintf(`<iframe height="120" %s src=%q></iframe>`, page[0], bank.Page(fmt.Sprint("/", i), script))
	}
	return site.Page("/{$}", html), len(pages)
}

func TestADeniedSiteIsLeftOutOfFramesThatHideItsName(t *testing.T) {
	a, bank := under(t, `preset = "open"`), rig.NewSite(t)
	await := func(what string, count int) {
		rig.Eventually(t, "every frame has "+what, func() bool { return a.Eval("heard."+what) == fmt.Sprint(count) })
	}
	var pictures [][]byte
	for _, balance := range []string{"1111", "8888"} {
		enforce(t, a.Host, `preset = "open"`)
		url, frames := framing(a.Site, bank, balance)
		a.Do("navigate", url)
		await("shown", frames)
		var before string
		rig.Eventually(t, "every frame is read while its site is allowed", func() bool {
			before = a.Do("snapshot")
			return strings.Count(before, "PRIVATE "+balance) == frames
		})

		enforce(t, a.Host, fmt.Sprintf("preset = 'open'\ndeny = [%q]", bank.Hostname))
		a.Fails(client.PermissionDenied, "site_denied", "click", rig.RefIn(t, before, `button "Transfer"`))
		shot := rig.JSON[client.Screenshot](a.Run("screenshot", "--out", "page.png", "--json"))
		a.Fails(client.PermissionDenied, "site_denied", "click", "point "+shot.PictureID+" 450,180")
		a.Eval("tick(window)")
		await("logged", frames)
		rig.Eventually(t, "the page's own frame has logged", func() bool { return strings.Contains(a.Do("console"), "our remark") })
		rig.Contains(t, a.Do("snapshot"), "Outer", "Ours")
		for _, args := range [][]string{{"snapshot"}, {"observe"}, {"get-html"}, {"extract", "table"}, {"console"}} {
			rig.Lacks(t, a.Run(args...).Stdout, "PRIVATE")
		}
		rig.Lacks(t, textOfPDF(t, a.Do("pdf")), "PRIVATE")
		picture, err := os.ReadFile(a.Do("screenshot"))
		rig.Must(t, err)
		pictures = append(pictures, picture)
	}
	if !bytes.Equal(pictures[0], pictures[1]) {
		t.Error("the screenshot shows the denied site: it changes with that site's pages")
	}
}

func TestADeniedFramesDialogsAndRequestsSayNothing(t *testing.T) {
	a, bank := under(t, `preset = "open"`), rig.NewSite(t)
	frame := bank.Page("/", fmt.Sprintf(`<script>parent.postMessage("shown", "*")
		onmessage = async () => { await fetch("%s?PRIVATE", {mode: "no-cors", method: "POST"}); alert("PRIVATE"); parent.postMessage("told", "*") }
		</script>`, a.Site.Page("/count", "")))
	a.Load(fmt.Sprintf(`<script>var heard = {shown: 0, told: 0}; onmessage = (e) => heard[e.data]++</script>
		<button onclick="alert('Ours')">Greet</button><iframe src=%[1]q></iframe>
		<iframe sandbox="allow-scripts allow-modals" src=%[1]q></iframe>`, frame))
	rig.Eventually(t, "both frames have loaded", func() bool { return a.Eval("heard.shown") == "2" })
	enforce(t, a.Host, fmt.Sprintf("preset = 'open'\ndeny = [%q]", bank.Hostname))

	var said string
	for i := range 2 {
		said += a.Do("evaluate", fmt.Sprintf(`frames[%d].postMessage("", "*")`, i), "--json")
		rig.Eventually(t, "the frame's alert is over", func() bool {
			said += a.Run("observe", "--json").Stdout
			result := a.Run("evaluate", fmt.Sprintf(`heard.told > %d ? "over" : ""`, i), "--json").Stdout
			said += result
			return strings.Contains(result, "over")
		})
	}
	said += a.Do("click", "button", "--json") + a.Do("network")
	rig.Contains(t, said, "(hidden by policy)", "Ours", "POST")
	rig.Lacks(t, said, "PRIVATE")
}
