// Package sidecars keeps the named endpoints: it opens them, remembers them and cuts them off.
package sidecars

import (
	"context"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bsk/client"
	"bsk/internal/command"
	"bsk/internal/dirs"
	"bsk/sidecar"
	"bsk/sidecar/relay"
)

// Serve serves a listener until ctx ends.
type Serve func(ctx context.Context, listener net.Listener, identify sidecar.Identify)

// Registry holds the sidecars.
type Registry struct {
	Dirs  dirs.Dirs
	Serve Serve
	Log   *slog.Logger

	mu      sync.Mutex
	life    context.Context // the daemon's, since an endpoint outlives the command that adds it
	entries []*entry
	// unreadable keeps a file that could not be read from being overwritten.
	unreadable error
}

func (r *Registry) path() string { return filepath.Join(r.Dirs.State, "sidecars.json") }

// Stored describes the sidecars on record, without opening them.
func Stored(d dirs.Dirs) (all []command.Sidecar, _ error) {
	records, err := load((&Registry{Dirs: d}).path())
	for _, stored := range records {
		all = append(all, (&entry{record: stored}).describe())
	}
	return all, err
}

// Open opens the stored endpoints. One that fails does not stop the others, or the daemon: a
// sandbox can spoil a directory that it may write.
func (r *Registry) Open(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.life = ctx
	var records []record
	if records, r.unreadable = load(r.path()); r.unreadable != nil {
		r.Log.Error("no sidecar is open", "error", r.unreadable)
	}
	for _, stored := range records {
		e := &entry{record: stored}
		r.entries = append(r.entries, e)
		if err := e.open(ctx, r.Serve); err != nil {
			r.Log.Error("a sidecar is not open", "name", e.Name, "error", err)
		}
	}
}

// Close closes the endpoints until the next Open.
func (r *Registry) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		e.close(context.Canceled)
	}
}

func (r *Registry) indexLocked(name string) int {
	// Names that differ only in case would share a directory on macOS and Windows.
	return slices.IndexFunc(r.entries, func(e *entry) bool { return strings.EqualFold(e.Name, name) })
}

// Add opens a new endpoint, or repairs one that exists with the same settings. setRules runs once
// the endpoint is sure to open, and before anyone is served on it.
func (r *Registry) Add(params command.SidecarParams, setRules func() error) (none command.Sidecar, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unreadable != nil {
		return none, r.unreadable
	}
	wanted, err := r.recordFor(params)
	if err != nil {
		return none, err
	}
	if i := r.indexLocked(wanted.Name); i >= 0 {
		return r.repairLocked(r.entries[i], wanted, setRules)
	}
	e, token := &entry{record: wanted}, relay.NewToken()
	if e.Via == sidecar.ViaRelay {
		if e.Identity, err = relay.NewIdentity(); err != nil {
			return none, err
		}
		e.TokenHash = token.Hash()
	}
	var serve func()
	if err := e.open(r.life, func(ctx context.Context, listener net.Listener, identify sidecar.Identify) {
		serve = func() { r.Serve(ctx, listener, identify) }
	}); err != nil {
		return none, cannotOpen(e, err)
	}
	if err = setRules(); err == nil {
		err = save(r.path(), append(r.entries, e))
	}
	if err != nil {
		_ = e.remove()
		return none, err
	}
	serve()
	r.entries = append(r.entries, e)
	r.Log.Info("sidecar added", "name", e.Name, "via", e.Via)
	added := e.describe()
	if e.Via == sidecar.ViaRelay {
		added.Relay = relay.Credential{Address: dialAddress(e.Address), Fingerprint: e.Identity.Fingerprint(), Token: token}.Encode()
	}
	return added, nil
}

func (r *Registry) repairLocked(e *entry, wanted record, setRules func() error) (none command.Sidecar, _ error) {
	if !e.sameEndpoint(wanted) {
		return none, invalid("there is already a sidecar %s", e.Name).WithReason("sidecar_exists").
			WithHint("to change it or to get a new secret, first run `bsk sidecar remove %s`", e.Name)
	}
	if err := setRules(); err != nil {
		return none, err
	}
	if e.check() != nil {
		e.close(context.Canceled)
		if err := e.open(r.life, r.Serve); err != nil {
			return none, cannotOpen(e, err)
		}
	}
	return e.describe(), nil
}

func cannotOpen(e *entry, err error) error {
	if known := client.AsError(err); known.Hint != "" {
		return known
	}
	return invalid("sidecar %s cannot be opened: %v", e.Name, err).WithReason("endpoint_unavailable").
		WithHint("choose another directory or port")
}

// dialAddress turns "every address" into one that can be dialled.
func dialAddress(bound string) string {
	if host, port, _ := net.SplitHostPort(bound); net.ParseIP(host).IsUnspecified() {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return bound
}

// Remove closes an endpoint, cancels its commands and forgets it. It returns the exact name.
func (r *Registry) Remove(name string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unreadable != nil {
		return "", r.unreadable
	}
	i := r.indexLocked(name)
	if i < 0 {
		return "", client.Errorf(client.NotFound, "there is no sidecar %s", name).
			WithReason("sidecar_not_found").WithHint("see `bsk sidecar list`")
	}
	e, rest := r.entries[i], slices.Delete(slices.Clone(r.entries), i, i+1)
	// The cut comes first, so that a full disk cannot keep a sandbox in.
	if err := e.remove(); err != nil {
		r.Log.Warn("clean up a removed sidecar's directory", "name", e.Name, "error", err)
	}
	if err := save(r.path(), rest); err != nil {
		e.problem = client.Errorf(client.Local, "sidecar %s is cut off only until the daemon restarts: %v", e.Name, err).
			WithHint("mend that, and remove it again")
		return "", e.problem
	}
	r.entries = rest
	r.Log.Info("sidecar removed", "name", e.Name)
	return e.Name, nil
}

// List describes the sidecars, oldest first.
func (r *Registry) List() ([]command.Sidecar, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := []command.Sidecar{}
	for _, e := range r.entries {
		all = append(all, e.describe())
	}
	return all, r.unreadable
}

func (e *entry) describe() command.Sidecar {
	described := command.Sidecar{
		Name: e.Name, Principal: string(sidecar.Named(e.Name)), Via: string(e.Via), Dir: e.Dir, Address: e.Address, UID: e.UID,
	}
	if err := e.check(); err != nil {
		described.Problem = err.Error()
	}
	return described
}
