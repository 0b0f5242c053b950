package daemon

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/internal/command"
	"bsk/sidecar"
)

const (
	// restPeriod is how long after the last command the daemon gives memory back, if it has
	// allocated minRelease since it last did.
	restPeriod = 2 * time.Second
	minRelease = 1 << 20
)

// releaseMemoryAtRest gives memory back to the system, which Go's runtime would keep for minutes.
// Call served when a command has ended.
func releaseMemoryAtRest(connections func() int) (served func()) {
	const allocated = "/gc/heap/allocs:bytes"
	var releasedAt atomic.Uint64
	rest := time.AfterFunc(restPeriod, func() {
		if metric(allocated)-releasedAt.Load() < minRelease {
			return
		}
		// What a waiting command holds becomes garbage later, perhaps with nothing more allocated.
		final := connections() == 0
		runtime.GC() // pooled buffers survive one collection
		debug.FreeOSMemory()
		if final {
			releasedAt.Store(metric(allocated))
		}
	})
	return func() { rest.Reset(restPeriod) }
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (d *daemon) stats(context.Context, *pipeline.Call, client.None) (command.Stats, error) {
	runtime.GC() // pooled buffers survive one collection
	runtime.GC()
	return command.Stats{
		Sessions: len(d.sessions.Visible(sidecar.Host)), Connections: d.clients.Connections(),
		Goroutines: runtime.NumGoroutine(), HeapBytes: metric("/gc/heap/live:bytes"),
	}, nil
}
