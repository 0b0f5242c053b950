package client

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"bsk/client/mailbox"
	"bsk/client/socket"
)

const (
	// defaultRestartWait covers a daemon that its service manager brings back within 2 s.
	defaultRestartWait = 3 * time.Second
	restartPoll        = 25 * time.Millisecond
)

func (c *Client) connect(ctx context.Context) (net.Conn, error) {
	home := c.config.Home
	if home == "" {
		var err error
		if home, err = DefaultHome(); err != nil {
			return nil, err
		}
	}
	conn, err := c.dial(ctx, home)
	// Only a socket that is plainly dead leads to a start; any other fault may hide a live daemon.
	if ReasonOf(err) != ReasonDaemonNotRunning {
		return conn, err
	}
	if c.config.Start == nil {
		return c.awaitRestart(ctx, home, err)
	}
	if err := c.config.Start(ctx); err != nil {
		return nil, AsError(err)
	}
	return c.dial(ctx, home)
}

// awaitRestart waits a little for a daemon that has been in home before.
func (c *Client) awaitRestart(ctx context.Context, home string, failure error) (conn net.Conn, _ error) {
	if _, err := os.Stat(filepath.Dir(socket.In(home))); err != nil {
		return nil, failure
	}
	deadline := time.Now().Add(cmp.Or(c.config.RestartWait, defaultRestartWait))
	for ReasonOf(failure) == ReasonDaemonNotRunning && time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return nil, failure
		case <-time.After(restartPoll):
		}
		conn, failure = c.dial(ctx, home)
	}
	return conn, failure
}

func (c *Client) dial(ctx context.Context, home string) (net.Conn, error) {
	if conn := c.dialControl(ctx); conn != nil {
		return conn, nil
	}
	// Looked for first, since a sandbox may kill a process that so much as asks for a socket.
	if mailbox.Exists(home) && !socket.Exists(socket.In(home)) {
		conn, err := mailbox.Dial(ctx, home)
		if err != nil {
			return nil, diagnoseMailbox(home, err)
		}
		return conn, nil
	}
	conn, err := dialChecked(ctx, socket.In(home), home)
	if err != nil {
		return nil, diagnose(home, err)
	}
	// A daemon that came up between the two tries must not take the host for a sandbox.
	if control := c.dialControl(ctx); control != nil {
		_ = conn.Close()
		return control, nil
	}
	return conn, nil
}

func (c *Client) dialControl(ctx context.Context) net.Conn {
	path := c.config.ControlSocket
	if path == "" || !socket.Exists(path) {
		return nil
	}
	proof, err := socket.Prove(path)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil // this is a sandbox
	}
	conn, err := dialChecked(ctx, path, filepath.Dir(path))
	if err != nil {
		proof.Withdraw()
		return nil
	}
	return hostConn{conn, proof}
}

// hostConn is a connection to the control socket.
type hostConn struct {
	net.Conn
	proof socket.Proof
}

func (c hostConn) Close() error {
	c.proof.Withdraw()
	return c.Conn.Close()
}

// dialChecked sends nothing to a server before it knows whose it is.
func dialChecked(ctx context.Context, path, dir string) (net.Conn, error) {
	conn, err := socket.Dial(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := socket.CheckServer(conn, dir); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
