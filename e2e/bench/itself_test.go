package bench

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// cost is a row that compares bsk with itself: what something adds to the same work without it.
type cost struct {
	name, baseline, target string
	rounds                 int
	sides                  func(b *testing.B, site *rig.Site) (with, without side)
}

var costs = []cost{
	{"evaluate through the mailbox", "the socket", "5 ms more", 64, throughMailbox("evaluate")},
	{"click through the mailbox", "the socket", "5 ms more", 256, throughMailbox("click, small page")},
	{"navigate, 200 requests, under a read grant", "the preset `open`", "1.15", 48, underReadGrant},
	{"fill, 2,000 lines", "a script", "10", 7, longFill(2000)},
	{"fill, 1 MB", "a script", "10", 3, longFill(25_000)},
	{"click, 1,000 frames", "a script's, until it is drawn", "", 7, clickAmongFrames},
	{"screenshot, 1,000 frames", "no frames", "", 7, pictureAmongFrames},
}

// at opens a page, and returns the tool's side of a row of [works] there.
func (t tool) at(b *testing.B, site *rig.Site, page, row string) side {
	all := works(b, site)
	t.do(b, "navigate", site.URL(page))
	return all[slices.IndexFunc(all, func(w work) bool { return w.name == row })].by(t)
}

func throughMailbox(row string) func(*testing.B, *rig.Site) (with, without side) {
	return func(b *testing.B, site *rig.Site) (with, without side) {
		host := rig.Shared(b)
		mailbox := host.Through(host.AddSidecar(b, "bench", "--mailbox", "--dir", b.TempDir()).Dir)
		rig.Contains(b, mailbox.Client(b, "whoami").OK(), "mailbox")
		return bskOf(mailbox.NewAgent(b)).at(b, site, "/form", row), bsk(b).at(b, site, "/form", row)
	}
}

// busyPage makes 200 requests, of the kinds that an application makes as it loads. Its load event waits for all of them.
func busyPage(site *rig.Site) string {
	serve := func(kind, contentType, body string) {
		site.Handle("/"+kind+"/", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, body)
		})
	}
	serve("script", "text/javascript", "")
	serve("style", "text/css", "")
	serve("image", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>`)
	serve("data", "application/json", "{}")
	// A frame whose document is still open holds up the load event, as a fetch does not.
	return site.Page("/busy", `<body><iframe></iframe><script>
		let loaded = 0;
		const held = frames[0].document.open();
		const count = () => ++loaded === 200 && (document.body.prepend("All 200 have loaded"), held.close());
		const add = (name, properties) => document.body.append(Object.assign(document.createElement(name), { onload: count }, properties));
		for (let i = 0; i < 200; i++) {
			const name = i + location.search;
			if (i < 20) add("link", { rel: "stylesheet", href: "/style/" + name });
			else if (i < 80) add("script", { src: "/script/" + name });
			else if (i < 160) add("img", { src: "/image/" + name });
			else fetch("/data/" + name).then((answer) => answer.json()).then(count);
		}</script>`)
}

func underReadGrant(b *testing.B, site *rig.Site) (with, without side) {
	granted := rig.NewHost(b)
	granted.KeepDefaultPolicy(b)
	granted.StartDaemon(b)
	granted.Launch(b, "--headless")
	granted.Grant(b, site.URL(""))
	page := busyPage(site)
	loading := func(t tool) side {
		return side{
			every: 1,
			start: func(i int) *exec.Cmd { return t.prepare("navigate", fmt.Sprintf("%s?round=%d", page, i)) },
			check: func(int, string) { rig.Contains(b, t.do(b, "snapshot"), "All 200 have loaded") },
		}
	}
	return loading(bskOf(granted.NewAgent(b))), loading(bskOf(rig.Start(b).NewAgent(b))) // both browsers are new
}

const notes = `<textarea id="notes" aria-label="Notes" rows="20" cols="80" onkeyup="" oninput="count.textContent = value.length"></textarea>
	<p>Length: <span id="count">0</span></p>`

// longFill compares a fill with a script that sets the same value, tells the page, and has the browser lay it out.
func longFill(lines int) func(*testing.B, *rig.Site) (with, without side) {
	return func(b *testing.B, site *rig.Site) (with, without side) {
		t, file := bsk(b), filepath.Join(b.TempDir(), "text")
		t.do(b, "navigate", site.Page("/notes", notes))
		line := func(i int) string { return fmt.Sprintf("Round %03d, a line of forty characters..\n", i) }
		text := func(i int) string { return fmt.Sprintf("%q.repeat(%d)", line(i), lines) }
		empty := func() { t.do(b, "evaluate", `notes.value = count.textContent = ""; notes.scrollHeight`) }
		check := func(i int, _ string) {
			rig.Equal(b, t.do(b, "evaluate", "notes.value === "+text(i)+" && +count.textContent"), strconv.Itoa(lines*len(line(i))))
		}
		with = side{every: 1, check: check, start: func(i int) *exec.Cmd {
			empty()
			rig.Must(b, os.WriteFile(file, []byte(strings.Repeat(line(i), lines)), 0o600))
			return t.prepare("fill from", "#notes", file)
		}}
		without = side{every: 1, check: check, start: func(i int) *exec.Cmd {
			empty()
			return t.prepare("evaluate", "notes.value = "+text(i)+`; notes.dispatchEvent(new Event("input")); notes.scrollHeight`)
		}}
		return with, without
	}
}

const aboveFrames = form + `<div style="height: 100vh"></div>`

// drawn gives the form's count once the page has been drawn.
const drawn = `new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(+count.textContent))))`

// framesPage is the form with frames below it, out of the picture.
func framesPage(site *rig.Site) string {
	const frame = `<iframe width="60" height="30" srcdoc="<button>In a frame</button>"></iframe>`
	return site.Page("/frames", aboveFrames+strings.Repeat(frame, 1000))
}

func amongFrames(b *testing.B, site *rig.Site, row string) (tool, side) {
	framesPage(site)
	t := bsk(b)
	t.words["navigate"] = []string{"navigate", "$1", "--timeout", "3m"}
	return t, t.at(b, site, "/frames", row)
}

// clickAmongFrames compares with the same page, since the browser is slow to draw any change to it.
func clickAmongFrames(b *testing.B, site *rig.Site) (with, without side) {
	t, click := amongFrames(b, site, "click, small page")
	atRest := func(cmd *exec.Cmd) *exec.Cmd {
		t.do(b, "evaluate", drawn)
		return cmd
	}
	with = side{every: 1, check: click.check, start: func(i int) *exec.Cmd { return atRest(click.start(i)) }}
	without = side{
		every: 1,
		start: func(i int) *exec.Cmd {
			return atRest(t.prepare("evaluate", fmt.Sprintf("count.textContent = %d; add.click(); %s", i, drawn)))
		},
		check: func(i int, output string) { rig.Equal(b, output, strconv.Itoa(i+1)) },
	}
	return with, without
}

func pictureAmongFrames(b *testing.B, site *rig.Site) (with, without side) {
	site.Page("/none", aboveFrames)
	_, with = amongFrames(b, site, "screenshot")
	return with, bsk(b).at(b, site, "/none", "screenshot")
}

// BenchmarkItself prints the second table of docs/performance.md.
func BenchmarkItself(b *testing.B) {
	rows := "\n| Work | bsk | Against | That | Ratio | Target |\n|---|---|---|---|---|---|\n"
	for _, c := range slices.DeleteFunc(slices.Clone(costs), func(c cost) bool { return !isChosen(c.name) }) {
		b.Run(c.name, func(b *testing.B) { // its sessions and browsers end with it
			with, without := c.sides(b, benchSite(b))
			runs, _ := takeTurns(b, c.rounds, with, without)
			ms, base := medianTime(runs[0]), medianTime(runs[1])
			rows += fmt.Sprintf("| %s | %.1f ms | %s | %.1f ms | %.2f | %s |\n", c.name, ms, c.baseline, base, ms/base, c.target)
		})
	}
	fmt.Print(rows)
}
