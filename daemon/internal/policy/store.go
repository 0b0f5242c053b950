package policy

import (
	_ "embed" // for the default policy
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"bsk/internal/atomicfile"
)

// FileName is the policy file's name in the state directory.
const FileName = "policy.toml"

// settleTime lets an editor finish a save that takes several steps.
const settleTime = 50 * time.Millisecond

//go:embed default.toml
var defaultFile []byte

// Store keeps the policy in force in step with its file.
type Store struct {
	path     string
	onChange func(Change)
	watcher  *fsnotify.Watcher
	stopped  chan struct{}

	// changing orders edits, reloads and their calls to onChange. Take it before mu.
	changing sync.Mutex
	source   string // the text of current

	mu      sync.Mutex
	current *Policy
	err     error
}

// Watch loads the policy in dir, writing the default one if there is none, and
// reloads it whenever it changes. A broken file is not an error here: the store
// denies everything until it is fixed, and Err says why.
//
// onChange hears of each later change. It must not call Apply or Close.
func Watch(dir string, onChange func(Change)) (*Store, error) {
	s := &Store{path: filepath.Join(dir, FileName), onChange: onChange, stopped: make(chan struct{})}
	if _, err := os.Lstat(s.path); errors.Is(err, fs.ErrNotExist) {
		if err := atomicfile.Write(s.path, defaultFile); err != nil {
			return nil, fmt.Errorf("write the default policy: %w", err)
		}
	}
	var err error
	if s.watcher, err = fsnotify.NewWatcher(); err != nil {
		return nil, fmt.Errorf("watch the policy: %w", err)
	}
	// Editors save by renaming, which would end a watch on the file itself.
	if err := s.watcher.Add(dir); err != nil {
		return nil, errors.Join(fmt.Errorf("watch the policy: %w", err), s.watcher.Close())
	}
	s.load()
	go s.watch()
	return s, nil
}

// Path returns the policy file's path.
func (s *Store) Path() string { return s.path }

// Current returns the last good policy, or one that denies everything.
func (s *Store) Current() *Policy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Err returns what is wrong with the file now, or nil.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Apply edits the file. The result is in force when it returns.
func (s *Store) Apply(edit Edit, author Author) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.reloadLocked(Author{}) // a save that has not been heard of yet is not this author's
	data, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	if data, err = edit.apply(data); err != nil {
		return err
	}
	if err := atomicfile.Write(s.target(), data); err != nil {
		return fmt.Errorf("save the policy: %w", err)
	}
	s.reloadLocked(author)
	return s.Err()
}

// Close stops watching the file.
func (s *Store) Close() error {
	err := s.watcher.Close()
	<-s.stopped
	return err
}

func (s *Store) watch() {
	defer close(s.stopped)
	var settled <-chan time.Time
	target := filepath.Base(s.target())
	for {
		select {
		case event, open := <-s.watcher.Events:
			if !open {
				return
			}
			if !event.Has(fsnotify.Write) { // the journal's every page is one, and none of them can move a link
				target = filepath.Base(s.target())
			}
			if name := filepath.Base(event.Name); name == FileName || name == target {
				settled = time.After(settleTime)
			}
		case <-s.watcher.Errors: // events may have been lost, so look again
			settled = time.After(settleTime)
		case <-settled:
			s.changing.Lock()
			s.reloadLocked(Author{})
			s.changing.Unlock()
		}
	}
}

func (s *Store) reloadLocked(author Author) {
	old := s.Current()
	if !s.load() {
		return
	}
	before, after := old.settings(), s.Current().settings()
	s.onChange(Change{Err: s.Err(), Added: after.without(before), Removed: before.without(after), Author: author})
}

// load reads the file and reports whether the policy or its error changed.
func (s *Store) load() (changed bool) {
	var policy *Policy
	data, err := s.read()
	if err == nil {
		policy, err = Parse(data)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	changed = fmt.Sprint(err) != fmt.Sprint(s.err)
	s.err = err
	switch {
	case err == nil && string(data) != s.source:
		s.current, s.source, changed = policy, string(data), true
	case err != nil && s.source == "":
		// Zero retention, too: a mistake must not delete audit records.
		s.current = &Policy{broken: err}
	}
	return changed
}

// read returns the file's contents. If the file is a link, as into a dotfiles
// repository, it starts to watch the directory where changes will happen.
func (s *Store) read() ([]byte, error) {
	if target := s.target(); target != s.path {
		if err := s.watcher.Add(filepath.Dir(target)); err != nil {
			return nil, fmt.Errorf("watch %s: %w", target, err)
		}
	}
	return os.ReadFile(s.path)
}

func (s *Store) target() string {
	if target, err := filepath.EvalSymlinks(s.path); err == nil {
		return target
	}
	return s.path
}
