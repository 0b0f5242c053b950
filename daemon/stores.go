package daemon

import (
	"path/filepath"

	"bsk/daemon/internal/journal"
	"bsk/daemon/internal/vault"
)

// openStores takes up the journal, the secrets, the sessions and the holds that an earlier daemon left.
func (d *daemon) openStores() (closeStores func(), err error) {
	d.sessions.HoldsFile = filepath.Join(d.State, "holds.json")
	if d.pipeline.Journal, err = journal.Open(filepath.Join(d.State, "journal.db"), d.log); err != nil {
		return nil, err
	}
	d.pipeline.Vault = vault.Open(filepath.Join(d.State, "secrets.json"))
	d.sessions.Dir, d.sessions.Resumed = filepath.Join(d.State, "sessions"), d.pipeline.Reconcile
	if err := d.sessions.Restore(); err != nil {
		d.pipeline.Journal.Close()
		return nil, err
	}
	return d.pipeline.Journal.Close, nil
}
