package bench

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"io/fs"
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

const pythonDocs = ".tools/python-docs/usr/share/doc/python3.11/html"

const form = `<title>Order</title><main><h1>Order</h1><form onsubmit="return false">
	<label>Name <input id="who"></label> <label>Size <select><option>Small<option>Large</select></label>
	<button id="add" type="button" onclick="count.textContent++">Add</button></form><p>Items: <span id="count">0</span></main>`

// controls go at the top of a page of the documentation. Both change what the page shows.
const controls = `<p><label>Name <input id="who" oninput="greeting.textContent = 'Hello, ' + value"></label>
	<button id="add" type="button" onclick="count.textContent++">Add</button></p>
	<p>Items: <span id="count">0</span></p><p id="greeting">Hello</p>`

// work is one row of the table. start returns the arguments of round i, and check proves that it was done.
type work struct {
	name, kind, page string
	rounds           int
	target           float64
	start            func(t tool, i int) []string
	check            func(t tool, i int, output string)
}

func works(b *testing.B, site *rig.Site) []work {
	picture := filepath.Join(b.TempDir(), "page.png")
	evaluates := func(t tool, expression, want string) { rig.Contains(b, t.do(b, "evaluate", expression), want) }
	// The page changes before each snapshot, so a capture that was kept would be found out.
	snapshotOf := func(name, page string, rounds int, target float64, ending string) work {
		return work{
			name, "snapshot", page, rounds, target,
			func(t tool, i int) []string {
				t.do(b, "evaluate", fmt.Sprintf(`document.querySelector("h1").textContent = "Round%dHeading"`, i))
				return nil
			},
			func(_ tool, i int, output string) { rig.Contains(b, output, fmt.Sprintf("Round%dHeading", i), ending) },
		}
	}
	clickOn := func(name, page string, rounds int, target float64) work {
		return work{
			name, "click", page, rounds, target,
			func(t tool, i int) []string {
				t.do(b, "evaluate", fmt.Sprintf("count.textContent = 900000 + %d", i))
				return []string{"#add"}
			},
			func(t tool, i int, output string) {
				evaluates(t, "count.textContent", strconv.Itoa(900001+i))
				t.reported(b, output, strconv.Itoa(900001+i))
			},
		}
	}
	fillOn := func(name, page string, rounds int, target float64) work {
		return work{
			name, "fill", page, rounds, target,
			func(_ tool, i int) []string { return []string{"#who", fmt.Sprintf("Name %d!", i)} },
			func(t tool, i int, output string) {
				evaluates(t, `"<" + who.value`, fmt.Sprintf("<Name %d!", i))
				if page != "/form" { // which has no greeting
					t.reported(b, output, fmt.Sprintf("Hello, Name %d!", i))
				}
			},
		}
	}
	// The peers have no budget, so their snapshot stands in.
	observe := snapshotOf("observe, 17,000 elements", "/docs/library/stdtypes.html", 7, 0.1, "Truth Value Testing")
	observe.kind = "observe"
	return []work{
		{
			"evaluate", "evaluate", "/form", 64, 1.25,
			func(_ tool, i int) []string { return []string{fmt.Sprintf("900000 + %d", i)} },
			func(_ tool, i int, output string) { rig.Contains(b, output, strconv.Itoa(900000+i)) },
		},
		snapshotOf("snapshot, small page", "/form", 64, 1, "Items"),
		clickOn("click, small page", "/form", 64, 2),
		fillOn("fill, small page", "/form", 64, 2),
		clickOn("click, 8,000 elements", "/controls/argparse.html", 64, 3),
		fillOn("fill, 8,000 elements", "/controls/argparse.html", 64, 3),
		clickOn("click, 17,000 elements", "/controls/stdtypes.html", 64, 3),
		fillOn("fill, 17,000 elements", "/controls/stdtypes.html", 64, 3),
		{
			"navigate", "navigate", "/form", 32, 1.2,
			func(_ tool, i int) []string { return []string{site.URL(fmt.Sprintf("/form?round=%d", i))} },
			func(t tool, i int, _ string) {
				evaluates(t, "location.search + document.readyState", fmt.Sprintf("?round=%dcomplete", i))
			},
		},
		{
			"screenshot", "screenshot", "/form", 32, 1.2,
			func(tool, int) []string { _ = os.Remove(picture); return []string{picture} },
			func(tool, int, string) {
				content, _ := os.ReadFile(picture)
				size, err := png.DecodeConfig(bytes.NewReader(content))
				rig.Must(b, err)
				rig.Equal(b, size.Width, 1280)
			},
		},
		snapshotOf("snapshot, json.html", "/docs/library/json.html", 16, 0.25, "Found a bug"),
		snapshotOf("snapshot, stdtypes.html", "/docs/library/stdtypes.html", 9, 0.2, "Found a bug"),
		observe,
	}
}

// measure has the tools take turns, and returns each one's runs and its last output.
func (w work) measure(b *testing.B, site *rig.Site, tools []tool) (runs [][]run, outputs []string) {
	var sides []side
	for _, t := range tools {
		t.do(b, "navigate", site.URL(w.page))
		sides = append(sides, w.by(t))
	}
	return takeTurns(b, w.rounds, sides...)
}

func (w work) by(t tool) side {
	return side{
		every: t.every,
		start: func(i int) *exec.Cmd { return t.prepare(w.kind, w.start(t, i)...) },
		check: func(i int, output string) { w.check(t, i, output) },
	}
}

func benchSite(b *testing.B) *rig.Site {
	site := rig.NewSite(b)
	site.Page("/form", form)
	site.Handle("/docs/", http.StripPrefix("/docs", http.FileServer(http.Dir(filepath.Join(rig.Root, pythonDocs)))).ServeHTTP)
	site.Handle("/controls/{page}", func(w http.ResponseWriter, r *http.Request) {
		page, err := fs.ReadFile(os.DirFS(filepath.Join(rig.Root, pythonDocs)), "library/"+r.PathValue("page"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		html := strings.Replace(string(page), "<head>", `<head><base href="/docs/library/">`, 1)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, strings.Replace(html, "</h1>", "</h1>"+controls, 1))
	})
	return site
}

func chosenWorks(b *testing.B, site *rig.Site) []work {
	return slices.DeleteFunc(works(b, site), func(w work) bool { return !isChosen(w.name) })
}

// BenchmarkPeers prints the table of docs/performance.md. With BENCH_ONLY, it leaves out Playwright CLI.
func BenchmarkPeers(b *testing.B) {
	site := benchSite(b)
	chosen := chosenWorks(b, site)
	if len(chosen) == 0 {
		return
	}
	tools := []tool{bsk(b), agentBrowser(b)}
	if os.Getenv("BENCH_ONLY") == "" {
		tools = append(tools, playwright(b))
	}
	head := "| Work |"
	for _, t := range tools {
		head += " " + t.name + " |"
	}
	fmt.Printf("\n%s Ratio to agent-browser | Target |\n%s|\n", head, strings.Repeat("|---", len(tools)+3))
	row := func(name, format string, values []float64, target float64) {
		fmt.Printf("| %s |", name)
		for _, value := range values {
			fmt.Printf(" "+format+" |", value)
		}
		fmt.Printf(" %.2f | %g |\n", values[0]/values[1], target)
	}
	for _, w := range chosen {
		runs, outputs := w.measure(b, site, tools)
		var ms []float64
		for _, ofTool := range runs {
			ms = append(ms, medianTime(ofTool))
		}
		row(w.name, "%.1f ms", ms, w.target)
		if w.kind == "snapshot" && strings.HasPrefix(w.page, "/docs/") {
			var tokens []float64
			for _, output := range outputs {
				tokens = append(tokens, countTokens(b, output))
			}
			row("tokens, "+filepath.Base(w.page), "%.0f", tokens, 0.5)
		}
	}
}
