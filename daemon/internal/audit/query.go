package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"bsk/daemon/internal/policy"
)

// Filter selects records. Its zero value selects all.
type Filter struct {
	Session string
	Since   time.Time
	Site    policy.Site // of the page, or of one of the requests
	Leaked  bool        // only releases that were leaked
}

func (f Filter) matches(r Record) bool {
	return (f.Session == "" || r.Session == f.Session) &&
		!r.Time.Before(f.Since) &&
		(!f.Leaked || r.Release == Leaked) &&
		(f.Site == policy.Site{} || f.Site.Contains(r.URL) ||
			slices.ContainsFunc(r.Requests, func(q Request) bool { return f.Site.Contains(q.URL) }))
}

// Query visits the matching records, oldest first, until visit returns an error.
// It passes over unreadable lines and shows edited ones: Verify is the judge.
func Query(dir string, filter Filter, visit func(Record) error) error {
	return new(cursor).advance(dir, filter, visit)
}

// Follow is Query that goes on to visit new records until ctx ends.
func Follow(ctx context.Context, dir string, filter Filter, visit func(Record) error) (err error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("follow the audit trail: %w", err)
	}
	defer func() { err = errors.Join(err, watcher.Close()) }()
	if err := watcher.Add(dir); err != nil {
		return fmt.Errorf("follow the audit trail: %w", err)
	}
	var c cursor
	for {
		if err := c.advance(dir, filter, visit); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-watcher.Events:
		case <-watcher.Errors: // events were lost, but the cursor finds every record
		}
	}
}

// Tail reads the end of a trail, and then what is added to it.
type Tail struct {
	dir    string
	cursor cursor
}

// NewTail begins at the start of a file, at least size bytes before the end if the trail is as long.
func NewTail(dir string, size int64) *Tail {
	segments, _ := listSegments(dir) // Read reports the same failure
	tail := &Tail{dir: dir}
	for _, s := range slices.Backward(segments) {
		if info, err := os.Stat(s.path(dir)); err == nil && size > 0 {
			tail.cursor.segment, size = s, size-info.Size()
		}
	}
	return tail
}

// Read visits the records that it has not visited before, oldest first.
func (t *Tail) Read(visit func(Record)) error {
	return t.cursor.advance(t.dir, Filter{}, func(r Record) error {
		visit(r)
		return nil
	})
}

// cursor is the place up to which the trail has been read.
type cursor struct {
	segment segment
	offset  int64
}

func (c *cursor) advance(dir string, filter Filter, visit func(Record) error) error {
	segments, err := listSegments(dir)
	if err != nil {
		return err
	}
	for _, s := range segments {
		if s < c.segment {
			continue
		}
		if s > c.segment {
			*c = cursor{segment: s}
		}
		err := readSegment(s.path(dir), c.offset, func(l line) error {
			if errors.Is(l.err, errNewer) {
				return l.err
			}
			if !l.torn { // else the rest may be on its way
				c.offset = l.end
			}
			if l.record.Seq == 0 || !filter.matches(l.record) {
				return nil
			}
			return visit(l.record)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
