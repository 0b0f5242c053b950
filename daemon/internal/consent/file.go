package consent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"bsk/internal/atomicfile"
)

// FileName is the name of the store's file in the state directory.
const FileName = "grants.json"

const (
	formatVersion = 1
	// longestNap bounds how late browsers hear of an end that came while the machine slept, which timers do not count.
	longestNap = time.Minute
)

type stored struct {
	Version  int       `json:"version"`
	Grants   []Grant   `json:"grants"`
	Refusals []Refusal `json:"refusals,omitempty"`
}

// Open reads the store at path. onChange hears of every later change of the grants, and of each that runs out.
// A file that cannot be read is no error here: see [Store.Err].
func Open(path string, onChange func()) *Store {
	s := &Store{path: path, onChange: onChange}
	loaded, err := load(path)
	if err != nil {
		const cure = "move the file away and restart the daemon"
		s.unreadable = fmt.Errorf("the grants in %s cannot be used, so none is in force: %w; %s", path, err, cure)
		return s
	}
	s.stored = loaded
	s.watchExpiryLocked()
	return s
}

func load(path string) (loaded stored, _ error) {
	encoded, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return loaded, nil
	} else if err != nil {
		return loaded, err
	}
	// A newer format may fail to decode, and still give its version.
	switch err = json.Unmarshal(encoded, &loaded); {
	case loaded.Version > formatVersion:
		return loaded, fmt.Errorf("a newer bsk wrote it, in format %d", loaded.Version)
	case err != nil || loaded.Version < 1:
		return loaded, errors.New("it is damaged")
	}
	return loaded, nil
}

// Close stops the watch for grants that run out.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expiry != nil {
		s.expiry.Stop()
	}
}

// change applies an edit once it is on disk.
func (s *Store) change(edit func(*stored)) error {
	s.mu.Lock()
	was := s.stored
	next := stored{formatVersion, slices.DeleteFunc(slices.Clone(was.Grants), Grant.expired), slices.Clone(was.Refusals)}
	edit(&next)
	changed := !slices.Equal(was.Grants, next.Grants)
	var err error
	if changed || !slices.Equal(was.Refusals, next.Refusals) {
		err = s.saveLocked(next)
	}
	s.watchExpiryLocked()
	s.mu.Unlock()
	if changed {
		s.onChange()
	}
	return err
}

func (s *Store) saveLocked(next stored) error {
	if s.unreadable != nil {
		return s.unreadable
	}
	encoded, err := json.MarshalIndent(next, "", "  ")
	if err == nil {
		err = atomicfile.Write(s.path, encoded)
	}
	if err != nil {
		return fmt.Errorf("save the grants: %w", err)
	}
	s.stored = next
	return nil
}

func (s *Store) watchExpiryLocked() {
	if s.expiry != nil {
		s.expiry.Stop()
	}
	wait, timed := longestNap, false
	for _, g := range s.stored.Grants {
		if !g.Until.IsZero() && !g.expired() {
			wait, timed = min(wait, time.Until(g.Until)), true
		}
	}
	if timed {
		s.expiry = time.AfterFunc(wait, func() { _ = s.change(func(*stored) {}) }) // one that stays in the file has still ended
	}
}
