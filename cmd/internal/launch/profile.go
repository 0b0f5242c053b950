// Package launch runs a browser on a dedicated profile.
//
// The browser's parent is a small detached process, the keeper. It ends the browser on request, so
// that nobody has to signal a process id read from a file, and it gives branded Chrome the extension.
package launch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"bsk/client"
	"bsk/client/socket"
	"bsk/internal/dirs"
	"bsk/internal/filelock"
)

const closeTimeout = 30 * time.Second

// Profile is a dedicated profile, with the extension already written out.
type Profile struct {
	Name, Dir, Extension string
	Host                 dirs.Dirs
}

// ProfileOf returns the profile with the given name, which need not exist yet.
func ProfileOf(d dirs.Dirs, name string) (Profile, error) {
	if valid, _ := regexp.MatchString(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`, name); !valid {
		return Profile{}, client.Errorf(client.InvalidParams, "%q is not a profile name", name).
			WithHint("use letters, digits, dots, dashes and underscores")
	}
	return Profile{Name: name, Host: d, Dir: d.Profile(name), Extension: d.ProfileExtension(name)}, nil
}

func (p Profile) logPath() string    { return filepath.Join(p.Dir, "bsk-browser.log") }
func (p Profile) lockPath() string   { return filepath.Join(p.Dir, "bsk-keeper.lock") }
func (p Profile) socketPath() string { return filepath.Join(p.Dir, "bsk.sock") }
func (p Profile) closePath() string  { return filepath.Join(p.Dir, "bsk-close") }

func (p Profile) running() (bool, error) {
	lock, err := filelock.Try(p.lockPath())
	switch {
	case err == nil:
		return false, lock.Close()
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case errors.Is(err, filelock.ErrHeld):
		return true, nil
	default:
		return false, err
	}
}

// awaitTurn waits until no browser runs, and then keeps others from starting one until the result is closed. It returns nil
// as soon as a browser that runs will do.
func (p Profile) awaitTurn(ctx context.Context, willDo func() bool) (io.Closer, error) {
	for {
		starting, err := filelock.Try(filepath.Join(p.Dir, "bsk-start.lock"))
		if err == nil {
			var running bool
			if running, err = p.running(); !running && err == nil {
				return starting, nil
			}
			_ = starting.Close()
		}
		if err != nil && !errors.Is(err, filelock.ErrHeld) {
			return nil, err
		}
		if willDo() {
			return nil, nil
		}
		select {
		case <-time.After(connectPoll):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Close ends the browser, and reports whether there was one. The daemon will not start it again.
func (p Profile) Close(ctx context.Context) (bool, error) {
	if err := p.keepClosed(); err != nil {
		return false, err
	}
	if running, err := p.running(); !running {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	if err := os.WriteFile(p.closePath(), nil, 0o600); err != nil {
		return false, err
	}
	defer os.Remove(p.closePath())
	// A connection makes the keeper look for that file. A keeper that is ending anyway no longer listens.
	if conn, err := socket.Dial(ctx, p.socketPath()); err == nil {
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}
	lock, err := filelock.Wait(ctx, p.lockPath())
	if err != nil {
		return false, client.Errorf(client.Local, "the browser did not end within %s", closeTimeout).WithHint("close its windows by hand")
	}
	return true, lock.Close()
}
