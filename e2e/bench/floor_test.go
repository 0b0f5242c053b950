package bench

import (
	_ "embed"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	bolt "go.etcd.io/bbolt"

	"bsk/e2e/rig"
)

//go:embed floor.js
var floorScript string

// leastTrips are the ways to the extension and back that each kind of work needs.
var leastTrips = map[string][]string{
	"snapshot": {"snapshot"}, "evaluate": {"evaluate"}, "click": {"aim", "click"}, "fill": {"focus", "fill"},
}

// bareLink connects floor.js to the benchmark, and returns a function that makes one trip.
func bareLink(b *testing.B, agent *rig.Agent, page string, printed int) func(trip string, round int) string {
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
		if strings.Contains(string(answer), "Error") {
			b.Fatalf("the trip %s failed: %s", trip, answer)
		}
		return string(answer)
	}
}

// BenchmarkTimelineOfTheFloor adds up the parts that a command cannot do without, with none of bsk's own work on them.
// An action's floor leaves out all reading of the page, and so the receipt.
func BenchmarkTimelineOfTheFloor(b *testing.B) {
	site, agent, peer := benchSite(b), rig.Shared(b).NewAgent(b), agentBrowser(b)
	own := tool{command: agent.Command, words: map[string][]string{"evaluate": {"evaluate", "$1"}}}
	fmt.Print("\n| Work | A command without a browser | The journal | Bare trips to the page | The browser's answers about it |")
	fmt.Print(" agent-browser | Least ratio | Target |\n|---|---|---|---|---|---|---|---|\n")
	for _, w := range chosenWorks(b, site) {
		if leastTrips[w.kind] == nil {
			continue
		}
		agent.Do("navigate", site.URL(w.page))
		trip := bareLink(b, agent, site.URL(w.page), len(agent.Do("snapshot")))
		var trips []run
		var asking []float64
		// Each round is prepared and checked as that of the real command is.
		bare := side{
			1,
			func(i int) *exec.Cmd { w.start(own, i); return agent.Command("whoami") },
			func(i int, output string) {
				began := time.Now()
				for _, name := range leastTrips[w.kind] {
					trip(name, i)
				}
				trips = append(trips, run{began, time.Now()})
				rig.Contains(b, output, "sandbox")
				switch w.kind {
				case "click", "fill":
					w.check(own, i, "")
				case "snapshot":
					ms, err := strconv.ParseFloat(trip("questions", i), 64)
					rig.Must(b, err)
					asking = append(asking, ms)
				}
			},
		}
		runs, _ := takeTurns(b, w.rounds, bare, peer.at(b, site, w.page, w.name))
		var journal, answers float64
		if w.kind == "snapshot" {
			answers = median(asking[1:])
		} else {
			journal = twoCommits(b)
		}
		process, inBrowser, peers := medianTime(runs[0]), medianTime(trips[1:]), medianTime(runs[1])
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f | %.2f | %g |\n",
			w.name, process, journal, inBrowser, answers, peers, (process+journal+inBrowser+answers)/peers, w.target)
	}
}

// twoCommits times an action's two writes to a store like the journal's.
func twoCommits(b *testing.B) float64 {
	db, err := bolt.Open(filepath.Join(b.TempDir(), "db"), 0o600, nil)
	rig.Must(b, err)
	defer db.Close()
	var runs []run
	for range 64 {
		began := time.Now()
		for range 2 {
			rig.Must(b, db.Update(func(*bolt.Tx) error { return nil }))
		}
		runs = append(runs, run{began, time.Now()})
	}
	return medianTime(runs)
}
