package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// formatWithLog kept its latest changes in a second file. Each line there is a checksum and the
// whole of one entry. The checksums start from a seed in the store, which voids older lines.
const formatWithLog = "1"

// takeInLog brings a store of that format up to date, all or nothing.
func takeInLog(tx *bolt.Tx, path string) error {
	meta := tx.Bucket(metaBucket)
	seed, err := strconv.ParseUint(string(meta.Get([]byte("seed"))), 10, 32)
	if err != nil {
		return errors.New("it is damaged: it does not name its log")
	}
	log, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	latest := map[string]Entry{}
	for line := range bytes.Lines(log) {
		sum, encoded, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
		var entry Entry
		if string(sum) == fmt.Sprintf("%08x", crc32.Update(uint32(seed), crc32.IEEETable, encoded)) && json.Unmarshal(encoded, &entry) == nil {
			latest[entry.ID] = entry
		}
	}
	entries := slices.SortedFunc(maps.Values(latest), func(a, b Entry) int { return cmp.Compare(a.ID, b.ID) })
	return errors.Join(putEntries(tx, entries), meta.Put(versionKey, []byte(format)))
}
