// Package instance makes a process the one daemon of its two directories.
package instance

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"bsk/client/socket"
	"bsk/internal/dirs"
	"bsk/internal/filelock"
	"bsk/sidecar/endpoint"
)

// Instance holds the locks and the sockets.
type Instance struct {
	Home    *endpoint.Endpoint
	Control net.Listener

	controlPath string
	lock        *os.File
}

// LockPath is the file that a running daemon keeps locked.
func LockPath(d dirs.Dirs) string { return filepath.Join(d.State, "daemon.lock") }

// MakeState creates the state directory, and makes it private.
func MakeState(d dirs.Dirs) error {
	if err := os.MkdirAll(d.State, 0o700); err != nil {
		return fmt.Errorf("create the state directory: %w", err)
	}
	return os.Chmod(d.State, 0o700)
}

// Lock takes the state directory. Nothing listens yet.
func Lock(d dirs.Dirs) (*Instance, error) {
	if err := MakeState(d); err != nil {
		return nil, err
	}
	lock, err := filelock.Try(LockPath(d))
	if errors.Is(err, filelock.ErrHeld) {
		return nil, endpoint.InUse(d.State)
	}
	return &Instance{lock: lock, controlPath: d.ControlSocket()}, err
}

// Listen opens both sockets, the control socket first: a host that found only the shared one
// would be taken for a sandbox.
func (i *Instance) Listen(home string) (err error) {
	if i.Home, err = endpoint.Open(home); err != nil {
		return err
	}
	state, err := os.OpenRoot(filepath.Dir(i.controlPath))
	if err != nil {
		return err
	}
	defer state.Close()
	proofs := socket.Proofs(i.controlPath)
	if err := os.MkdirAll(proofs, 0o700); err != nil {
		return err
	}
	abandoned, _ := os.ReadDir(proofs)
	for _, proof := range abandoned {
		if info, err := proof.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(proofs, proof.Name()))
		}
	}
	if i.Control, err = endpoint.ListenIn(state, filepath.Base(i.controlPath)); err != nil {
		return err
	}
	return i.Home.Listen()
}

// Release removes the sockets and lets go of the locks.
func (i *Instance) Release() {
	if i.Home != nil {
		i.Home.Close()
	}
	if i.Control != nil {
		_ = i.Control.Close()
		_ = os.Remove(i.controlPath)
	}
	_ = i.lock.Close()
}
