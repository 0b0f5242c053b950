package client

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"bsk/client/mailbox"
	"bsk/client/socket"
)

// ReasonDaemonNotRunning is the reason of the error for a daemon that is not listening.
const ReasonDaemonNotRunning = "daemon_not_running"

const (
	startHint = "start it on the host with `bsk daemon start`"
	relayHint = "Docker Desktop and WSL2 cannot share a socket, and need `bsk sidecar add NAME --tcp PORT` and a relay"
)

// SidecarRemoved is the error of a command whose sidecar the host has removed.
func SidecarRemoved() *Error {
	return Errorf(PermissionDenied, "the host has removed this sidecar").WithReason("sidecar_removed").
		WithHint("only the host's owner can add it again, with `bsk sidecar add`")
}

// diagnose names the cause of a failed dial, and its cure.
func diagnose(home string, err error) *Error {
	if _, statErr := os.Lstat(filepath.Join(home, socket.RemovedMarker)); statErr == nil {
		return SidecarRemoved()
	}
	path := socket.In(home)
	_, other := errors.AsType[*socket.OtherUserError](err)
	call, _ := errors.AsType[*os.SyscallError](err)
	switch {
	case other:
		return Errorf(PermissionDenied, "%s is not trusted: %v", path, err).WithReason("server_not_trusted").
			WithHint("use a BSK_HOME that the daemon's user owns, and that is not directly in a directory such as /tmp")
	case errors.Is(err, syscall.EPERM), errors.Is(err, syscall.ENOSYS), errors.Is(err, syscall.EAFNOSUPPORT),
		call != nil && call.Syscall == "socket" && errors.Is(err, syscall.EACCES):
		return Errorf(Local, "the sandbox blocks sockets").WithReason("sockets_blocked").
			WithHint("ask the person to run `bsk setup` in their own terminal; do not run bsk outside the sandbox. " +
				"Other sandboxes than Claude Code's and Codex's need `bsk sidecar add NAME --mailbox --dir DIR`")
	case errors.Is(err, fs.ErrPermission):
		return Errorf(Local, "user %d may not open %s", os.Geteuid(), path).WithReason("socket_permission").
			WithHint("run as the user who owns the daemon, or have the host's owner admit you: `bsk sidecar add NAME --uid %d`", os.Geteuid())
	case errors.Is(err, syscall.ENOTDIR):
		return Errorf(Local, "BSK_HOME (%s) is not a directory with run/daemon.sock in it", home).WithReason("home_not_directory").
			WithHint("mount the host's whole directory, not the socket")
	case errors.Is(err, syscall.EOPNOTSUPP), errors.Is(err, syscall.ENOTSOCK):
		return Errorf(Local, "%s does not work as a socket here", path).WithReason("socket_not_shared").WithHint(relayHint)
	case errors.Is(err, syscall.ECONNREFUSED):
		return notListening(home).WithHint(startHint + ". If it runs: mount its directory, not the socket; " + relayHint)
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(home); err != nil {
			return notListening(
				home,
			).WithHint(startHint + ", and mount here the directory that `bsk sidecar add NAME` prints: this one does not exist")
		}
		return notListening(home).WithHint(startHint + ", and check that BSK_HOME is the host's directory")
	default:
		return Errorf(Local, "connect to the daemon: %v", err).WithHint("on the host, run `bsk doctor`")
	}
}

func notListening(home string) *Error {
	return Errorf(Local, "no bsk daemon is listening in %s", home).WithReason(ReasonDaemonNotRunning)
}

func diagnoseMailbox(home string, err error) *Error {
	failure := Errorf(Local, "%v", err)
	switch {
	case errors.Is(err, mailbox.ErrNoListener):
		// Not ReasonDaemonNotRunning: a daemon started from here would not be the mailbox's.
		return failure.WithReason("mailbox_unattended").WithHint("start the daemon on the host with `bsk daemon start`")
	case errors.Is(err, mailbox.ErrVersion):
		return Errorf(VersionTooOld, "%v", err).WithHint("upgrade the older of the two")
	case errors.Is(err, mailbox.ErrBusy):
		return failure.WithReason("too_many_connections").WithHint("wait for some commands to finish")
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return failure.WithReason("mailbox_not_writable").
			WithHint("the sandbox must be allowed to write to %s; on the host, `bsk setup` says what is in the way", home)
	default:
		return failure.WithHint("on the host, see `bsk sidecar list`")
	}
}
