package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"bsk/client"
	"bsk/daemon/internal/instance"
	"bsk/internal/detach"
	"bsk/internal/dirs"
	"bsk/internal/filelock"
)

const (
	reasonPortUnavailable = "port_unavailable"

	controlTimeout = 30 * time.Second
	pollInterval   = 10 * time.Millisecond
)

func dialer(d dirs.Dirs) *client.Client {
	return client.New(client.Config{Home: d.Home, ControlSocket: d.ControlSocket(), RestartWait: -1})
}

// nobodyListens also holds for the files that a sidecar left, which anyone who may write BSK_HOME can
// put there. They must not keep the host from starting a daemon.
func nobodyListens(err error) bool {
	return slices.Contains([]string{client.ReasonDaemonNotRunning, "sidecar_removed", "mailbox_unattended"}, client.ReasonOf(err))
}

// Running returns the status of the daemon of d, or nil if plainly none is listening. Liveness is
// judged by the handshake alone: a process id means nothing in another namespace.
func Running(ctx context.Context, d dirs.Dirs) (*client.Status, error) {
	status, err := dialer(d).Status(ctx, client.BrowserWait{})
	if nobodyListens(err) {
		return nil, nil
	}
	return &status, err
}

// LockStart keeps other commands from starting a daemon until the result is closed. Of many that
// race to start it, one does, and the others then find it running.
func LockStart(ctx context.Context, d dirs.Dirs) (io.Closer, error) {
	if err := instance.MakeState(d); err != nil {
		return nil, err
	}
	starting, err := filelock.Wait(ctx, filepath.Join(d.State, "start.lock"))
	if err != nil {
		return nil, client.Errorf(client.Local, "another command is still starting the daemon: %v", err).WithHint("see `bsk logs`")
	}
	return starting, nil
}

// Spawn starts a daemon in the background, unless one is running, and returns once it answers.
// args are the flags of `bsk daemon start`. Where a service is installed, it starts that instead.
func Spawn(ctx context.Context, d dirs.Dirs, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	starting, err := LockStart(ctx, d)
	if err != nil {
		return err
	}
	defer starting.Close()
	if status, err := Running(ctx, d); status != nil {
		return err
	}
	switch installed, err := ServiceOf(ctx, d); {
	case err != nil:
		return err
	case installed != nil:
		return ExplainService(StartService(ctx, d, installed, func() error { return nil }))
	}

	args = append([]string{"daemon", "start", "--foreground", "--json"}, args...)
	process, err := detach.Self(args, d.Environment(), filepath.Join(d.State, "daemon.out"))
	if err != nil {
		return err
	}
	for {
		select {
		case <-process.Exited:
			return startFailure(process.Output())
		case <-ctx.Done():
			return client.Errorf(client.Local, "the daemon did not answer within %s", controlTimeout).WithHint("see `bsk logs`")
		case <-time.After(pollInterval):
		}
		if status, err := Running(ctx, d); status != nil && err == nil {
			return nil
		}
	}
}

// startFailure passes on the error with which a daemon ended.
func startFailure(output string) error {
	failure := new(client.Error)
	if json.Unmarshal([]byte(output), failure) == nil && failure.Message != "" {
		return failure
	}
	return client.Errorf(client.Local, "the daemon ended at once: %s", output).WithHint("see `bsk logs`")
}

// Stop stops the daemon, through its service manager if it has one, which would otherwise start it again.
func Stop(ctx context.Context, d dirs.Dirs) error {
	installed, err := ServiceOf(ctx, d)
	if installed != nil {
		err = installed.Stop(ctx)
	}
	if err != nil {
		return ExplainService(err)
	}
	return StopUnmanaged(ctx, d)
}

// StopUnmanaged asks the daemon to stop, and returns once it has. No signal is ever sent.
func StopUnmanaged(ctx context.Context, d dirs.Dirs) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	err := dialer(d).With(client.Options{}).Do(ctx, client.Call{Command: "daemon stop"}, nil)
	if nobodyListens(err) {
		return nil
	}
	if err != nil {
		return err
	}
	lock, err := filelock.Wait(ctx, instance.LockPath(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return client.Errorf(client.Local, "the daemon is still stopping: %v", err).WithHint("see `bsk logs`")
	}
	return lock.Close()
}

// AutoStart is Spawn for a command that found no daemon. It keeps to the port of the last run,
// which the person may have chosen because the default one is taken.
func AutoStart(ctx context.Context, d dirs.Dirs) error {
	if last, err := readLink(d); err == nil {
		if err := Spawn(ctx, d, "--port", strconv.Itoa(last.Port)); client.ReasonOf(err) != reasonPortUnavailable {
			return err
		}
	}
	return Spawn(ctx, d)
}
