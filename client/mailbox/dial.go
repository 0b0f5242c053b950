package mailbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// restartWait covers a daemon that its service manager is bringing back.
	restartWait = 2 * time.Second
	// busyWait is how long a live listener may leave a call unanswered.
	busyWait = 10 * time.Second
)

// Exists reports whether a listener has ever used dir.
func Exists(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, MarkerName))
	return err == nil && info.Mode().IsRegular()
}

// Dial calls the listener on dir and waits for its answer. The context bounds
// only that wait. The connection is a [*Conn].
func Dial(ctx context.Context, dir string) (net.Conn, error) {
	conn, err := dial(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("dial mailbox %s: %w", dir, err)
	}
	return conn, nil
}

func dial(ctx context.Context, dir string) (*Conn, error) {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoMailbox
	}
	if err != nil {
		return nil, err
	}
	if _, err := probeListener(root); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	id := newID()
	out, err := createOwn(root, id.callName(), header{ID: id}.encode())
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	release := func(bool) {
		// The listener sweeps up whatever cannot be removed here.
		_ = root.Remove(id.callName())
		_ = root.Remove(id.answerName())
		_ = root.Close()
	}
	in, err := awaitAnswer(ctx, root, id)
	if err != nil {
		err = errors.Join(err, out.Close())
		release(false)
		return nil, err
	}
	conn := newConn(Addr(dir), id, in, out, release)
	if conn.seesHangUp = conn.peerLocks; conn.seesHangUp {
		go func() { // the listener hangs up once it has replied, and so the reply waits for no poll
			awaitRelease(in)
			conn.Wake()
		}()
	}
	return conn, nil
}

func awaitAnswer(ctx context.Context, root *os.Root, id ID) (*os.File, error) {
	start := time.Now()
	for {
		in, _, err := openStream(root, id.answerName(), id)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errIncomplete) {
			return in, err
		}
		waited := time.Since(start)
		if waited >= restartWait {
			switch alive, err := probeListener(root); {
			case err != nil:
				return nil, err
			case !alive:
				return nil, ErrNoListener
			case waited >= busyWait:
				return nil, ErrBusy
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollDelay(waited)):
		}
	}
}

// probeListener checks the marker, and reports whether its owner is known to
// be alive.
func probeListener(root *os.Root) (alive bool, err error) {
	marker, err := openPeer(root, MarkerName)
	if errors.Is(err, fs.ErrNotExist) {
		return false, ErrNoMailbox
	}
	if err != nil {
		return false, err
	}
	defer func() { _ = marker.Close() }()
	content, err := io.ReadAll(io.LimitReader(marker, 64))
	switch {
	case err != nil:
		return false, err
	case string(content) == signature:
		return lockedByOwner(marker), nil
	case strings.HasPrefix(string(content), signaturePrefix):
		return false, ErrVersion
	default:
		return false, ErrNoMailbox
	}
}
