package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	format = "2"
	// KeyLifetime is how long an idempotency key is remembered.
	//
	//bsk:limit kept
	KeyLifetime = 30 * 24 * time.Hour
)

var (
	metaBucket = []byte("meta")
	versionKey = []byte("version")
	// operationBucket holds the latest entries by id, and keyBucket a copy of each that has a key.
	operationBucket = []byte("operations")
	keyBucket       = []byte("keys")
)

// store is the journal on the disk.
type store struct{ db *bolt.DB }

// openStore returns the entries, oldest first. It leaves a store that it cannot read as it is.
func openStore(path string) (s store, entries []*Entry, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil { // how bbolt reports a bad page
			err = fmt.Errorf("it is damaged: %v", cause)
		}
		if err != nil && s.db != nil {
			_ = s.db.Close()
		}
	}()
	if s.db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: 5 * time.Second}); err != nil {
		return s, nil, err
	}
	logPath := strings.TrimSuffix(path, filepath.Ext(path)) + ".log"
	read := func(tx *bolt.Tx) error {
		if err := prepare(tx, logPath); err != nil {
			return err
		}
		return tx.Bucket(operationBucket).ForEach(func(id, encoded []byte) error {
			entry := new(Entry)
			if err := json.Unmarshal(encoded, entry); err != nil {
				return fmt.Errorf("it is damaged at operation %s: %w", id, err)
			}
			entries = append(entries, entry)
			return nil
		})
	}
	// Reading comes first, so that a store that is up to date opens on a full disk too.
	if err = s.db.View(read); errors.Is(err, bolterrors.ErrTxNotWritable) {
		err = s.db.Update(read)
	}
	if err == nil {
		_ = os.Remove(logPath) // one that stays is never read again
	}
	return s, entries, err
}

// prepare initialises an empty store, and upgrades an older one.
func prepare(tx *bolt.Tx, logPath string) error {
	if name, _ := tx.Cursor().First(); name == nil {
		for _, name := range [][]byte{metaBucket, operationBucket, keyBucket} {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put(versionKey, []byte(format))
	}
	if tx.Bucket(metaBucket) == nil {
		return errors.New("it is damaged: it has no version")
	}
	switch found := string(tx.Bucket(metaBucket).Get(versionKey)); found {
	case format:
		return nil
	case formatWithLog:
		return takeInLog(tx, logPath)
	default:
		return fmt.Errorf("a newer bsk wrote it, in format %s", found)
	}
}

// write stores entries and removes others, all or nothing, and waits for the disk.
func (s store) write(entries []Entry, remove []string) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		err := putEntries(tx, entries)
		for _, id := range remove {
			err = errors.Join(err, tx.Bucket(operationBucket).Delete([]byte(id)))
		}
		return err
	})
}

// putEntries takes the oldest first, so that a key ends up with its latest use.
func putEntries(tx *bolt.Tx, entries []Entry) error {
	for _, entry := range entries {
		encoded, err := json.Marshal(entry)
		if err == nil && entry.Key != "" {
			err = tx.Bucket(keyBucket).Put(keyOf(entry.Principal, entry.Key), encoded)
		}
		if err := errors.Join(err, tx.Bucket(operationBucket).Put([]byte(entry.ID), encoded)); err != nil {
			return err
		}
	}
	return nil
}

// used is the size of the file without its free pages, since it never shrinks.
func (s store) used() (size int64) {
	_ = s.db.View(func(tx *bolt.Tx) error {
		size = tx.Size()
		return nil
	})
	return size - int64(s.db.Stats().FreeAlloc)
}

func keyOf(principal, key string) []byte { return []byte(principal + "\x00" + key) }

func (s store) byKey(principal, key string) (entry *Entry, _ error) {
	err := s.db.View(func(tx *bolt.Tx) error {
		if encoded := tx.Bucket(keyBucket).Get(keyOf(principal, key)); encoded != nil {
			return json.Unmarshal(encoded, &entry)
		}
		return nil
	})
	return entry, err
}

// forgetOldKeys removes the keys that have outlived KeyLifetime.
func (s store) forgetOldKeys() error {
	var old [][]byte
	err := s.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket(keyBucket).ForEach(func(key, encoded []byte) error {
			var entry struct{ At time.Time }
			if json.Unmarshal(encoded, &entry) == nil && time.Since(entry.At) > KeyLifetime {
				old = append(old, []byte(string(key)))
			}
			return nil
		})
	})
	if err != nil || len(old) == 0 {
		return err
	}
	return s.db.Update(func(tx *bolt.Tx) (err error) {
		for _, key := range old {
			err = errors.Join(err, tx.Bucket(keyBucket).Delete(key))
		}
		return err
	})
}
