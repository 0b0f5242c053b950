package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxSegmentSize is the size at which the audit trail begins a new file, as it does on each start and each UTC day.
	//
	//bsk:limit kept
	maxSegmentSize = 8 << 20
	// syncDelay bounds what a power cut can take of the records from Append.
	syncDelay = time.Second
)

// Log appends to the trail in a directory. It must be the only writer there, and
// is safe for concurrent use.
type Log struct {
	dir    string
	redact func(string) string

	// sweeping keeps Prune from removing files under Verify. Take it before mu.
	sweeping sync.Mutex

	mu        sync.Mutex
	head      head // its Last may not be on disk yet
	segment   segment
	file      *os.File // nil until the next record starts a segment
	size      int64
	started   time.Time   // when file got its first record
	syncTimer *time.Timer // set while there are records to sync
	closed    bool
}

// Open continues the trail in dir, or starts one. Each record's text passes
// through redact. Old files are never written again, so what a crash or an
// intruder left stays there for Verify.
func Open(dir string, redact func(string) string) (*Log, error) {
	l := &Log{dir: dir, redact: redact}
	if err := l.resume(); err != nil {
		return nil, fmt.Errorf("open the audit trail: %w", err)
	}
	return l, nil
}

// Dir is where the trail is kept.
func (l *Log) Dir() string { return l.dir }

func (l *Log) resume() error {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	segments, err := listSegments(l.dir)
	if err != nil {
		return err
	}
	l.head, err = readHead(l.dir)
	headLost := errors.Is(err, errNoHead)
	if err != nil && !headLost {
		return err
	}
	for _, s := range slices.Backward(segments) {
		l.segment = max(l.segment, s)
		last, err := lastRecord(s.path(l.dir))
		if err != nil {
			return err
		}
		// If the head is further on, the tail was cut: go on from the head, so
		// that the gap stays visible.
		if last.Seq > l.head.Last.Seq {
			l.head.Last = last.link()
		}
		if last.Seq > 0 {
			break
		}
	}
	if !headLost {
		return nil
	}
	if len(segments) > 0 {
		if err := l.AppendDurable(Record{Kind: HeadLost, Reason: errNoHead.Error()}); err != nil {
			return errors.Join(err, l.Close())
		}
	}
	return l.head.write(l.dir, true)
}

// Append writes a record. It survives a crash of the process at once, and a power
// cut a second later.
func (l *Log) Append(r Record) error { return l.append(r, false) }

// AppendDurable writes a record and waits until it is on disk.
func (l *Log) AppendDurable(r Record) error { return l.append(r, true) }

func (l *Log) append(r Record, durable bool) error {
	r.clean(l.redact)
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.writeLocked(r)
	if err == nil && durable {
		err = l.syncLocked()
	}
	if err != nil {
		return fmt.Errorf("write the audit record: %w", err)
	}
	return nil
}

func (l *Log) writeLocked(r Record) error {
	if l.closed {
		return fs.ErrClosed
	}
	r.Version, r.Seq, r.Time, r.Prev = formatVersion, l.head.Last.Seq+1, time.Now().UTC(), l.head.Last.Hash
	data, err := r.seal()
	if err != nil {
		return err
	}
	if err := l.retireSegmentLocked(r.Time); err != nil {
		return err
	}
	if l.file == nil {
		if err := l.startSegmentLocked(r.Time); err != nil {
			return err
		}
	}
	if _, err := l.file.Write(data); err != nil {
		// Should this fail too, the size is off, and the next record starts a new file.
		return errors.Join(err, os.Truncate(l.file.Name(), l.size))
	}
	l.size += int64(len(data))
	l.head.Last = r.link()
	if l.syncTimer == nil {
		l.syncTimer = time.AfterFunc(syncDelay, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			_ = l.syncLocked() // stays due on failure; the next durable append or Close reports it
		})
	}
	return nil
}

// retireSegmentLocked closes the current file if it is full or from another day,
// or if someone removed, replaced or cut it: records written there would be lost.
func (l *Log) retireSegmentLocked(now time.Time) error {
	if l.file == nil {
		return nil
	}
	const day = 24 * time.Hour
	if l.size < maxSegmentSize && now.Truncate(day).Equal(l.started.Truncate(day)) && l.undisturbedLocked() {
		return nil
	}
	return l.closeSegmentLocked()
}

func (l *Log) undisturbedLocked() bool {
	ours, err := l.file.Stat()
	named, namedErr := os.Stat(l.file.Name())
	return err == nil && namedErr == nil && os.SameFile(ours, named) && named.Size() == l.size
}

func (l *Log) startSegmentLocked(now time.Time) error {
	l.segment++
	file, err := os.OpenFile(l.segment.path(l.dir), os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if err := syncDir(l.dir); err != nil {
		return errors.Join(err, file.Close())
	}
	l.file, l.size, l.started = file, 0, now
	return nil
}

func (l *Log) closeSegmentLocked() error {
	if l.file == nil {
		return nil
	}
	err := errors.Join(l.syncLocked(), l.file.Close())
	l.file, l.syncTimer = nil, nil
	return err
}

func (l *Log) syncLocked() error {
	if l.syncTimer == nil {
		return nil
	}
	l.syncTimer.Stop()
	if err := l.file.Sync(); err != nil {
		return err
	}
	if err := l.head.write(l.dir, false); err != nil {
		return err
	}
	l.syncTimer = nil
	return nil
}

// Close puts every record on disk. Appends fail afterwards.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	return l.closeSegmentLocked()
}
