package daemon

import (
	"context"

	"bsk/daemon/internal/handlers"
	"bsk/daemon/internal/sidecars"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

// StoredSidecars lists the named endpoints of d, whether or not its daemon runs.
func StoredSidecars(d dirs.Dirs) ([]command.Sidecar, error) { return sidecars.Stored(d) }

// serveSidecars opens the named endpoints. Call it once every other handler is registered, and
// before anyone else is served.
func (d *daemon) serveSidecars(ctx context.Context) {
	d.sidecars = &sidecars.Registry{Dirs: d.Dirs, Serve: d.clients.Serve, Log: d.log}
	handlers.RegisterSidecars(d.pipeline, d.sidecars)
	handlers.RegisterHolds(d.pipeline, d.sidecars)
	d.sidecars.Open(ctx)
}
