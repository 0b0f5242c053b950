// Package sidecar is the boundary between the daemon and the sandboxes that call it.
package sidecar

import (
	"net"

	"bsk/client"
	"bsk/client/socket"
	"bsk/sidecar/peer"
)

// Principal is who a caller is taken to be. Sessions belong to principals.
type Principal string

// The principals that always exist.
const (
	Host    Principal = "host"    // may do everything
	Sandbox Principal = "sandbox" // may run agent commands in its own sessions
)

// Named is the principal of whoever arrives on the sidecar endpoint with this name.
func Named(name string) Principal { return Principal("sidecar:" + name) }

// Via is the kind of endpoint on which a caller arrived.
type Via string

// The kinds of endpoint.
const (
	ViaControl Via = "control"
	ViaSocket  Via = "socket"
	ViaRelay   Via = "relay"
	ViaMailbox Via = "mailbox"
)

// ReadsUserTabs reports whether the principal may read tabs that it has not claimed.
func (p Principal) ReadsUserTabs() bool { return p == Host || p == Sandbox }

// Caller is the other end of a connection, as found once, at accept.
type Caller struct {
	Principal Principal
	Via       Via
	peer.Process
}

// Identify tells who is on a connection that a listener has just accepted, or refuses it.
type Identify func(net.Conn) (Caller, error)

// OnControlSocket admits the daemon's own user: as the host, unless from another PID namespace.
// The host must still pass [Caller.CheckProof].
func OnControlSocket(conn net.Conn) (Caller, error) {
	process, err := peer.Of(conn)
	switch {
	case err != nil:
		return Caller{}, err
	case !process.SameUser:
		return Caller{}, refuseUser(process)
	case process.SameNamespace:
		return Caller{Host, ViaControl, process}, nil
	default:
		return Caller{Sandbox, ViaControl, process}, nil
	}
}

// CheckProof refuses a host that may be a sandbox of the same user. Only Linux can say that a process is in none.
func (c Caller) CheckProof(control, token string) *client.Error {
	if c.Via != ViaControl || c.Principal != Host || socket.Redeem(control, token, c.PID) || c.Unconfined {
		return nil
	}
	return client.Errorf(client.PermissionDenied, "the control socket serves only a process that can write in the state directory").
		WithReason("host_not_proven").
		WithHint("in a sandbox, use bsk-client; on the host, use the same release of bsk as the daemon, and see that the disk is not full")
}

// OnSharedSocket admits the daemon's own user and root, as the sandbox.
func OnSharedSocket(conn net.Conn) (Caller, error) { return onSocket(conn, Sandbox, nil) }

// OnNamed admits callers to a sidecar's endpoint. A socket takes the daemon's own user, root and
// the guest, if there is one. A relay has shown its token by now, and whoever calls through a
// mailbox could write there.
func OnNamed(name string, via Via, guest *int) Identify {
	return func(conn net.Conn) (Caller, error) {
		if via == ViaSocket {
			return onSocket(conn, Named(name), guest)
		}
		return Caller{Named(name), via, peer.Unknown}, nil
	}
}

func onSocket(conn net.Conn, principal Principal, guest *int) (Caller, error) {
	process, err := peer.Of(conn)
	if err != nil {
		return Caller{}, err
	}
	if !process.SameUser && process.UID != 0 && (guest == nil || process.UID != *guest) {
		return Caller{}, refuseUser(process)
	}
	return Caller{principal, ViaSocket, process}, nil
}

func refuseUser(process peer.Process) error {
	return client.Errorf(client.PermissionDenied, "the daemon does not serve user %d here", process.UID).WithReason("user_not_allowed").
		WithHint("run as the user who owns the daemon, or have the host's owner admit you: `bsk sidecar add NAME --uid %d`", process.UID)
}
