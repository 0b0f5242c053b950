package sidecars

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"bsk/client"
	mailboxformat "bsk/client/mailbox"
	"bsk/client/socket"
	"bsk/internal/dirs"
	"bsk/sidecar"
	"bsk/sidecar/endpoint"
	"bsk/sidecar/mailbox"
	"bsk/sidecar/relay"
)

// entry is a sidecar and its endpoint.
type entry struct {
	record
	// problem says why the endpoint did not open.
	problem error
	// shut closes the endpoint, and cancels its commands with the cause. It is nil unless open.
	shut func(cause error)
}

func (e *entry) open(ctx context.Context, serve Serve) error {
	listener, release, err := e.listen()
	if e.problem = err; err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	e.shut = func(cause error) {
		cancel(cause)
		_ = listener.Close()
		release()
	}
	serve(ctx, listener, sidecar.OnNamed(e.Name, e.Via, e.UID))
	return nil
}

func (e *entry) close(cause error) {
	if e.shut != nil {
		e.shut(cause)
		e.shut = nil
	}
}

func (e *entry) listen() (_ net.Listener, release func(), _ error) {
	if e.Dir != "" && dirs.Canonical(e.Dir) != e.Dir {
		return nil, nil, fmt.Errorf("%s now leads through a link", e.Dir)
	}
	switch e.Via {
	case sidecar.ViaSocket:
		return e.listenOnSocket()
	case sidecar.ViaMailbox:
		listener, err := e.listenOnMailbox()
		return listener, func() {}, err
	case sidecar.ViaRelay:
		listener, err := relay.Listen(e.Address, e.Identity, e.TokenHash)
		if err != nil {
			return nil, nil, err
		}
		e.Address = listener.Addr().String()
		// Cancelled commands get a moment to say how they ended.
		return listener, func() { time.AfterFunc(time.Second, listener.Revoke) }, nil
	default:
		return nil, nil, fmt.Errorf("this bsk does not know the transport %q", e.Via)
	}
}

func (e *entry) listenOnSocket() (net.Listener, func(), error) {
	dir, err := endpoint.Open(e.Dir)
	if err != nil {
		return nil, nil, err
	}
	if err = dir.Listen(); err == nil && e.UID != nil {
		err = dir.Admit(*e.UID)
	}
	if err != nil {
		dir.Close()
		return nil, nil, err
	}
	return dir.Listener, dir.Close, nil
}

func (e *entry) listenOnMailbox() (net.Listener, error) {
	if err := os.MkdirAll(e.Dir, 0o700); err != nil {
		return nil, err
	}
	if e.UID != nil {
		if err := endpoint.AdmitToMailbox(e.Dir, *e.UID); err != nil {
			return nil, err
		}
	}
	listener, err := mailbox.Listen(e.Dir)
	if err == nil {
		endpoint.ClearRemoved(e.Dir)
	}
	return listener, err
}

// check returns why a sandbox could not get in.
func (e *entry) check() error {
	if e.problem != nil {
		return e.problem
	}
	if e.Via == sidecar.ViaMailbox && !mailboxformat.Exists(e.Dir) || e.Via == sidecar.ViaSocket && !socket.Exists(socket.In(e.Dir)) {
		return errors.New("its files were deleted; add it again")
	}
	return nil
}

// remove closes the endpoint for good. The directory stays, since a sandbox may have it mounted,
// and tells a client that comes later what has happened.
func (e *entry) remove() error {
	e.close(client.SidecarRemoved())
	if _, err := os.Stat(e.Dir); err != nil || dirs.Canonical(e.Dir) != e.Dir {
		return nil
	}
	err := endpoint.MarkRemoved(e.Dir)
	if e.Via == sidecar.ViaMailbox {
		_ = os.Remove(filepath.Join(e.Dir, mailboxformat.MarkerName))
	}
	if e.UID != nil {
		err = errors.Join(err, endpoint.Revoke(e.Dir, *e.UID))
	}
	return err
}
