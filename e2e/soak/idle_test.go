package soak

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bsk/e2e/rig"
)

var idleWindow = flag.Duration("idle", time.Second, "how long to measure the daemon's CPU at each rest")

const (
	maxIdleResident = 32 * megabyte
	// maxIdleShare of a core is what a heartbeat and a timer may take.
	maxIdleShare = 0.002
)

func TestIdle(t *testing.T) {
	// The race detector multiplies memory, so this daemon is a plain one.
	h := rig.NewHost(t)
	plain := filepath.Join(h.Dir, "bsk")
	rig.Must(t, rig.GoBuild(plain, "./cmd/bsk", false))
	rig.Run(t, h.Command(plain, "daemon", "start", "--port", "0")).OK()
	h.Launch(t, "--headless")
	g := newGauge(t, h)

	rows := []string{"at rest\tresident MB\tpeak MB\tCPU ms\tin"}
	defer func() { t.Logf("\n%s", table(rows)) }()
	rest := func(name string) {
		rows = append(rows, "")
		rig.Eventually(t, "the daemon is small and still "+name, func() bool {
			used := g.cpuDuring(*idleWindow)
			resident, peak := g.resident()
			rows[len(rows)-1] = fmt.Sprintf("%s\t%.1f\t%.1f\t%.2f\t%s", name, resident/megabyte, peak/megabyte, used.Seconds()*1000, *idleWindow)
			return resident < maxIdleResident && used.Seconds() <= maxIdleShare*idleWindow.Seconds()
		})
	}
	rest("with a browser")

	a := h.NewAgent(t, "--ttl", "1h")
	a.Load(strings.Repeat(`<p>Some words <a href="/more">More</a> <button>Go</button>`, 1000))
	a.Do("observe")
	rest("with a session")

	for range 2 {
		a.Do("snapshot")
		a.Do("screenshot", "--out", "page.png")
		rig.Equal(t, len(a.Eval(`"word ".repeat(1e6)`)), 5e6)
	}
	if _, peak := g.resident(); peak < maxIdleResident {
		t.Fatalf("the burst took only %.1f MB, too little to show that memory is given back", peak/megabyte)
	}
	rest("after a burst")

	a.Do("close")
	rest("after its end")
}
