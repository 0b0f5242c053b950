// Package gatetest gives tests a real policy, audit trail and journal, in a temporary directory.
package gatetest

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/journal"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/vault"
)

// Services puts the text of a policy, without its version, in force.
func Services(t testing.TB, rules string) gate.Services {
	t.Helper()
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	written := os.WriteFile(filepath.Join(dir, policy.FileName), []byte("version = 1\n"+rules), 0o600)
	store, watched := policy.Watch(dir, func(policy.Change) {})
	trail, audited := audit.Open(filepath.Join(dir, "audit"), func(text string) string { return text })
	entries, opened := journal.Open(filepath.Join(dir, "journal.db"), log)
	if err := errors.Join(written, watched, audited, opened, store.Err()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { entries.Close(); _, _ = store.Close(), trail.Close() })
	grants := consent.Open(filepath.Join(dir, consent.FileName), func() {})
	t.Cleanup(grants.Close)
	return gate.Services{
		Policy:  store,
		Grants:  grants,
		Trail:   &audit.Trail{Log: trail, Policy: store, Errors: log},
		Journal: entries,
		Log:     log,
		Vault:   vault.Open(filepath.Join(dir, "secrets.json")),
	}
}

// Records returns the records of a kind.
func Records(t testing.TB, trail *audit.Trail, kind audit.Kind) (found []audit.Record) {
	t.Helper()
	err := audit.Query(trail.Dir(), audit.Filter{}, func(r audit.Record) error {
		if r.Kind == kind {
			found = append(found, r)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}
