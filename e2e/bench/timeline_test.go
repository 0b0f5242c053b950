package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"bsk/e2e/rig"
)

// clockRequests has the extension's worker note when each request arrives and when its reply leaves.
const clockRequests = `{
	const now = () => performance.timeOrigin + performance.now();
	const { send } = WebSocket.prototype;
	const arrivals = new Map();
	globalThis.trips = [];
	WebSocket.prototype.send = function (text) {
		if (!this.clocked) {
			const { onmessage } = this;
			this.onmessage = (event) => (arrivals.set(JSON.parse(event.data).id, now()), onmessage(event));
			this.clocked = true;
		}
		const id = Number(/^{"id":(\d+)/.exec(text.slice(0, 20))?.[1]);
		if (arrivals.has(id)) trips.push([arrivals.get(id), now()]);
		send.call(this, text);
	};
	// The two clocks drift apart, and Date.now is exact only as it ticks.
	globalThis.takeTrips = () => {
		for (const tick = Date.now(); Date.now() === tick; );
		const drift = Date.now() - now();
		return JSON.stringify(trips.splice(0).map((trip) => trip.map((time) => time + drift)));
	};
}`

// timeline is where the time of one command went, in milliseconds.
type timeline struct {
	before, between, after float64
	trips                  []float64
}

func timelineOf(began, ended time.Time, trips [][2]float64) (t timeline, found bool) {
	start, end := float64(began.UnixMicro())/1000, float64(ended.UnixMicro())/1000
	last := start
	for _, trip := range trips {
		if trip[0] < start || trip[1] > end { // the rest of a long page is read after the exit
			continue
		}
		if t.trips == nil {
			t.before = trip[0] - start
		} else {
			t.between += max(trip[0]-last, 0) // trips may overlap
		}
		t.trips, last = append(t.trips, trip[1]-trip[0]), max(last, trip[1])
	}
	t.after = end - last
	return t, t.trips != nil
}

func medianOf(timelines []timeline, part func(timeline) float64) float64 {
	var values []float64
	for _, t := range timelines {
		values = append(values, part(t))
	}
	return median(values)
}

// BenchmarkTimeline prints where the time goes in each row of [BenchmarkPeers], beside the whole of agent-browser's.
func BenchmarkTimeline(b *testing.B) {
	site, tools := benchSite(b), []tool{bsk(b), agentBrowser(b)}
	worker := rig.Shared(b).Person(b).Worker()
	worker.Eval(clockRequests)
	worker.Leave() // a debugger slows it
	fmt.Print("\n| Work | Until the first request | In the browser, each trip | Between trips | Until the exit | agent-browser, all |\n")
	fmt.Print("|---|---|---|---|---|---|\n")
	for _, w := range chosenWorks(b, site) {
		runs, _ := w.measure(b, site, tools)
		var trips [][2]float64
		worker = rig.Shared(b).Person(b).Worker()
		rig.Must(b, json.Unmarshal([]byte(worker.Eval("takeTrips()")), &trips))
		worker.Leave()
		var timelines []timeline
		for _, r := range runs[0] {
			t, found := timelineOf(r.began, r.ended, trips)
			if !found {
				b.Fatalf("%s sent no request", w.name)
			}
			timelines = append(timelines, t)
		}
		var inBrowser []string
		for i := range int(medianOf(timelines, func(t timeline) float64 { return float64(len(t.trips)) })) {
			inBrowser = append(
				inBrowser,
				fmt.Sprintf("%.1f", medianOf(timelines, func(t timeline) float64 { return t.trips[min(i, len(t.trips)-1)] })),
			)
		}
		fmt.Printf("| %s | %.1f | %s | %.1f | %.1f | %.1f |\n", w.name,
			medianOf(timelines, func(t timeline) float64 { return t.before }), strings.Join(inBrowser, " + "),
			medianOf(timelines, func(t timeline) float64 { return t.between }),
			medianOf(timelines, func(t timeline) float64 { return t.after }), medianTime(runs[1]))
	}
}
