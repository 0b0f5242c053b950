package rig

import (
	"os"
	"path/filepath"
	"testing"

	"bsk/internal/atomicfile"
)

// openPolicy is what a host starts under, as in CI: nobody is there to approve an action.
const openPolicy = "version = 1\npreset = \"open\"\n"

// PolicyFile is the path of the host's policy.
func (h *Host) PolicyFile() string { return filepath.Join(h.State, "policy.toml") }

// WritePolicy saves the host's policy, as an editor would. A running daemon follows a moment later.
func (h *Host) WritePolicy(t testing.TB, text string) {
	t.Helper()
	Must(t, os.MkdirAll(h.State, 0o700))
	Must(t, atomicfile.Write(h.PolicyFile(), []byte(text)))
}

// KeepDefaultPolicy leaves a daemon that has not started yet under the policy that bsk ships.
func (h *Host) KeepDefaultPolicy(t testing.TB) {
	t.Helper()
	Must(t, os.Remove(h.PolicyFile()))
}

// Grant lets sandbox read a site or, with the flag --write, also change it.
func (h *Host) Grant(t testing.TB, site string, flags ...string) {
	t.Helper()
	h.Bsk(t, append([]string{"access", "grant", site, "--principal", "sandbox"}, flags...)...).OK()
}
