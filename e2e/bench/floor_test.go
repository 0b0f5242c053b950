package bench

import (
	_ "embed"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"bsk/e2e/rig"
)

//go:embed floor.js
var floorScript string

// record is the step that writes to the audit trail and the journal.
const record = "record"

// leastSteps are the records, and the ways to the extension and back, that each kind of work needs.
var leastSteps = map[string][]string{
	"snapshot": {"snapshot"}, "screenshot": {"picture"}, "evaluate": {record, "evaluate", record},
	"click": {"aim", record, "click", record}, "fill": {"focus", record, "fill", record},
}

// leastQuestions are the trips that time the browser's answers to what each kind must ask.
var leastQuestions = map[string]string{"snapshot": "page", "click": "receipt", "fill": "receipt"}

// tripper makes one trip, and returns its answer.
type tripper func(trip string, round int) string

// bareLink connects floor.js to the benchmark.
func bareLink(b *testing.B, agent *rig.Agent, page string, printed int) tripper {
	links := make(chan *websocket.Conn, 1)
	address := rig.NewSite(b).Handle("/link", func(w http.ResponseWriter, r *http.Request) {
		if link, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			links <- link
		}
	})
	worker := agent.Host.Person(b).Worker()
	worker.Eval(fmt.Sprintf("{%s}; serveBareTrips(%q, %q, %d)", floorScript, page, address, printed))
	worker.Leave() // a debugger slows it
	link := <-links
	link.SetReadLimit(-1)
	b.Cleanup(func() { _ = link.CloseNow() })
	return func(trip string, round int) string {
		rig.Must(b, link.Write(b.Context(), websocket.MessageText, fmt.Appendf(nil, "%s %d", trip, round)))
		_, answer, err := link.Read(b.Context())
		rig.Must(b, err)
		if strings.Contains(string(answer), "Error:") {
			b.Fatalf("the trip %s failed: %s", trip, answer)
		}
		return string(answer)
	}
}

// bareSide stands for a command with none of bsk's own work: a process that needs no browser, and then some steps.
type bareSide struct {
	side
	steps []run
}

// newBareSide prepares and checks each round as the real command's are.
func newBareSide(b *testing.B, agent *rig.Agent, trip tripper, kind string, prepare, check func(round int)) *bareSide {
	bare, write := new(bareSide), bareRecorder(b)
	bare.side = side{
		1,
		func(i int) *exec.Cmd { prepare(i); return agent.Command("whoami") },
		func(i int, output string) {
			began := time.Now()
			for _, step := range leastSteps[kind] {
				if step == record {
					write()
				} else {
					trip(step, i)
				}
			}
			bare.steps = append(bare.steps, run{began, time.Now()})
			rig.Contains(b, output, "sandbox")
			check(i)
		},
	}
	return bare
}

// BenchmarkTimelineOfTheFloor adds up the parts that a command cannot do without, with none of bsk's own work on them.
func BenchmarkTimelineOfTheFloor(b *testing.B) {
	site, agent, peer := benchSite(b), rig.Shared(b).NewAgent(b), agentBrowser(b)
	own := bskOf(agent)
	own.receipts = false // a bare trip prints none
	fmt.Print("\n| Work | A command without a browser | Records, and bare trips to the page | The browser's answers about it |")
	fmt.Print(" agent-browser | Least ratio | Target |\n|---|---|---|---|---|---|---|\n")
	for _, w := range chosenWorks(b, site) {
		if !slices.Contains([]string{"evaluate", "snapshot", "click", "fill"}, w.kind) {
			continue
		}
		agent.Do("navigate", site.URL(w.page))
		trip := bareLink(b, agent, site.URL(w.page), len(agent.Do("snapshot")))
		var asking []float64
		bare := newBareSide(b, agent, trip, w.kind, func(i int) { w.start(own, i) }, func(i int) {
			var ms float64
			if questions := leastQuestions[w.kind]; questions != "" {
				var err error
				ms, err = strconv.ParseFloat(trip(questions, i), 64)
				rig.Must(b, err)
			}
			if asking = append(asking, ms); w.kind == "click" || w.kind == "fill" {
				w.check(own, i, "")
			}
		})
		runs, _ := takeTurns(b, w.rounds, bare.side, peer.at(b, site, w.page, w.name))
		process, steps, answers, peers := medianTime(runs[0]), medianTime(bare.steps[1:]), median(asking[1:]), medianTime(runs[1])
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.2f | %g |\n",
			w.name, process, steps, answers, peers, (process+steps+answers)/peers, w.target)
	}
}

// BenchmarkTimelineWithFreeReadings times the real command, with its checks, waits, masking and records, where reading
// the whole page costs only the questions of floor.js. No reader that asks them all can do better.
func BenchmarkTimelineWithFreeReadings(b *testing.B) {
	site, agent, peer := benchSite(b), rig.Shared(b).NewAgent(b), agentBrowser(b)
	own := bskOf(agent)
	fmt.Print("\n| Work | bsk, reading for free | agent-browser | Least ratio | Target |\n|---|---|---|---|---|\n")
	for _, w := range chosenWorks(b, site) {
		// On a large page, an action reads only what has changed.
		actsOnSmallPage := (w.kind == "click" || w.kind == "fill") && w.page == "/form"
		if w.kind != "snapshot" && !actsOnSmallPage {
			continue
		}
		free := own.at(b, site, w.page, w.name)
		rig.Run(b, free.start(999)).OK() // finds the listeners, and gives the page a round's texts
		bareLink(b, agent, site.URL(w.page), 0)("free", 0)
		runs, _ := takeTurns(b, w.rounds, free, peer.at(b, site, w.page, w.name))
		least, peers := medianTime(runs[0]), medianTime(runs[1])
		fmt.Printf("| %s | %.1f | %.1f | %.2f | %g |\n", w.name, least, peers, least/peers, w.target)
	}
}

// BenchmarkTimelineAmongFrames prints how much of what 1,000 frames cost is the browser's own.
func BenchmarkTimelineAmongFrames(b *testing.B) {
	if !isChosen("1,000 frames") {
		return
	}
	site, agent := benchSite(b), rig.Shared(b).NewAgent(b)
	page := framesPage(site)
	agent.Do("navigate", page, "--timeout", "3m")
	trip := bareLink(b, agent, page, 0)
	fmt.Print("\n| Work beside 1,000 frames | bsk | Floor |\n|---|---|---|\n")
	picture := filepath.Join(b.TempDir(), "page.png")
	for kind, args := range map[string][]string{"click": {"click", "#add"}, "screenshot": {"screenshot", "--out", picture}} {
		prepare := func(int) { _ = os.Remove(picture); agent.Eval("count.textContent = 0; " + drawn) }
		check := func(int) { rig.Equal(b, agent.Eval(drawn) == "1", kind == "click") }
		bare := newBareSide(b, agent, trip, kind, prepare, check)
		own := side{1, func(i int) *exec.Cmd { prepare(i); return agent.Command(args...) }, func(i int, _ string) { check(i) }}
		runs, _ := takeTurns(b, 9, own, bare.side)
		fmt.Printf("| %s | %.0f | %.0f |\n", kind, medianTime(runs[0]), medianTime(runs[1])+medianTime(bare.steps[1:]))
	}
}
