package soak

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"bsk/e2e/rig"
	"bsk/internal/command"
)

const megabyte = 1e6

// gauge reads what the daemon and the browser hold.
type gauge struct {
	t      *testing.T
	host   *rig.Host
	daemon procfs.Proc
	person *rig.Person
}

func newGauge(t *testing.T, h *rig.Host) *gauge {
	daemon, err := procfs.NewProc(h.Status(t).PID)
	rig.Must(t, err)
	return &gauge{t: t, host: h, daemon: daemon, person: h.Person(t)}
}

// reading is a figure for each of some things that must not grow.
type reading struct {
	daemonHeap, goroutines, descriptors, tabs, workerHeap, storedBytes, storedKeys int
}

func (g *gauge) read() reading {
	descriptors, err := g.daemon.FileDescriptorsLen()
	rig.Must(g.t, err)
	daemon := stats(g.t, g.host)
	worker := g.person.Worker()
	defer worker.Leave()
	worker.Call("HeapProfiler.collectGarbage", struct{}{}, nil)
	var heap struct{ UsedSize float64 }
	worker.Call("Runtime.getHeapUsage", struct{}{}, &heap)
	number := func(expression string) int {
		n, err := strconv.Atoi(worker.Eval(expression))
		rig.Must(g.t, err)
		return n
	}
	return reading{
		daemonHeap: int(daemon.HeapBytes), goroutines: daemon.Goroutines, descriptors: descriptors,
		tabs: number("chrome.tabs.query({}).then((tabs) => tabs.length)"), workerHeap: int(heap.UsedSize),
		storedBytes: number("chrome.storage.session.get().then((all) => JSON.stringify(all).length)"),
		storedKeys:  number("chrome.storage.session.get().then((all) => Object.keys(all).length)"),
	}
}

// readSettled waits for two readings in a row to agree, since what the last commands held takes a moment to go.
func (g *gauge) readSettled() reading {
	now := g.read()
	rig.Eventually(g.t, "the counts stand still", func() bool {
		before := now
		now = g.read()
		return now.goroutines == before.goroutines && now.descriptors == before.descriptors && now.tabs == before.tabs
	})
	return now
}

func stats(t *testing.T, h *rig.Host) command.Stats {
	t.Helper()
	return rig.JSON[command.Stats](h.Bsk(t, "daemon", "stats", "--json"))
}

// resident returns the daemon's resident memory now, and the most that it has been.
func (g *gauge) resident() (now, peak float64) {
	status, err := g.daemon.NewStatus()
	rig.Must(g.t, err)
	return float64(status.VmRSS), float64(status.VmHWM)
}

// cpuDuring waits for so long, and returns how much of that the daemon's threads ran.
func (g *gauge) cpuDuring(window time.Duration) time.Duration {
	// This is the id of another process's CPU clock, as clock_getcpuclockid makes it.
	clock := int32(^g.daemon.PID<<3 | 2)
	var before, after unix.Timespec
	rig.Must(g.t, unix.ClockGettime(clock, &before))
	time.Sleep(window)
	rig.Must(g.t, unix.ClockGettime(clock, &after))
	return time.Duration(after.Nano() - before.Nano())
}

// state describes the size of what the daemon has written.
func (g *gauge) state() (text string) {
	for _, name := range []string{"journal.db", "sessions", "audit", "daemon.log"} {
		var size int64
		rig.Must(g.t, filepath.Walk(filepath.Join(g.host.State, name), func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				size += info.Size()
			}
			return err
		}))
		text += fmt.Sprintf("  %s %.2f MB", name, float64(size)/megabyte)
	}
	return text
}
