package mailbox

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	wire "bsk/client/mailbox"
)

const (
	scanInterval = 100 * time.Millisecond
	// namesPerInterval bounds the work that a flood can cause. It applies to
	// the scan and to notifications, each.
	namesPerInterval = 256
	// abandonedAfter is longer than any caller waits for an answer.
	abandonedAfter = 30 * time.Second
)

// serve finds calls until the listener closes. Notifications make that quick;
// the scan makes it certain, since they can be missing, dropped or over budget.
func (l *listener) serve(changes watcher) {
	defer close(l.stopped)
	defer changes.close()
	names := scanner{root: l.root}
	defer names.rewind()
	tick := time.NewTicker(scanInterval)
	defer tick.Stop()

	budget := namesPerInterval
	for {
		events := changes.events
		if budget == 0 {
			events = nil
		}
		select {
		case <-l.closing:
			return
		case <-changes.errors: // the next scan finds whatever the watcher missed
		case event := <-events:
			if !l.examine(filepath.Base(event.Name)) {
				budget--
			}
		case <-tick.C:
			budget = namesPerInterval
			for _, name := range names.next() {
				l.examine(name)
			}
		}
	}
}

// examine answers, removes or ignores one entry of the directory. It reports
// whether the entry belongs to a call that was open already.
func (l *listener) examine(name string) (wasOpen bool) {
	id, isCall, ok := wire.ParseName(name)
	if !ok {
		return false
	}
	if open := l.openCall(id); open != nil {
		if isCall {
			open.Wake()
		}
		return true
	}
	var err error
	if isCall {
		if err = l.answer(id); err == nil {
			return false
		}
	}
	if errors.Is(err, wire.ErrInvalid) || l.abandoned(name) {
		_ = l.root.Remove(name) // what cannot be removed is only in its maker's way
	}
	return false
}

func (l *listener) abandoned(name string) bool {
	info, err := l.root.Lstat(name)
	return err == nil && time.Since(info.ModTime()).Abs() > abandonedAfter
}

// scanner lists a directory in batches. It keeps its place between them, so
// that clutter delays a call but cannot hide it.
type scanner struct {
	root *os.Root
	dir  *os.File
}

func (s *scanner) next() []string {
	if s.dir == nil {
		dir, err := s.root.Open(".")
		if err != nil {
			return nil // such as a mode that the sandbox changed; try again later
		}
		s.dir = dir
	}
	names, err := s.dir.Readdirnames(namesPerInterval)
	if err != nil || len(names) < namesPerInterval {
		s.rewind()
	}
	return names
}

func (s *scanner) rewind() {
	if s.dir != nil {
		_ = s.dir.Close()
		s.dir = nil
	}
}
