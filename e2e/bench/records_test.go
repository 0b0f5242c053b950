package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"bsk/e2e/rig"
)

// bareRecorder returns what an action must write before its input, and again after it: a line to a file like
// the audit trail, and an entry to a store like the journal.
func bareRecorder(b *testing.B) func() {
	dir := b.TempDir()
	trail, err := os.Create(filepath.Join(dir, "trail"))
	rig.Must(b, err)
	journal, err := bolt.Open(filepath.Join(dir, "journal"), 0o600, nil)
	rig.Must(b, err)
	b.Cleanup(func() { _, _ = trail.Close(), journal.Close() })
	name, entry := []byte("action"), []byte(strings.Repeat("x", 300))
	return func() {
		_, err := trail.Write(entry)
		rig.Must(b, err)
		rig.Must(b, journal.Update(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists(name)
			if err != nil {
				return err
			}
			return bucket.Put(name, entry)
		}))
	}
}
