//go:build unix

package socket

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// maxPath is the longest socket path that every supported system accepts. A longer one needs /proc or a temporary directory.
//
//bsk:limit quota
const maxPath = 103

// IsFile says that a socket is a file in its directory.
const IsFile = true

// Address is what other programs know the socket at path by.
func Address(path string) string { return path }

// Exists reports whether there is a socket at path, live or not.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return withShortPath(path, func(short string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", short)
	})
}

// Listen creates a socket at path. Closing the listener leaves the file to the caller.
func Listen(path string) (net.Listener, error) {
	return withShortPath(path, func(short string) (net.Listener, error) {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: short, Net: "unix"})
		if err != nil {
			return nil, err
		}
		listener.SetUnlinkOnClose(false)
		return listener, nil
	})
}

// CheckServer returns a [*OtherUserError] unless the server on conn is this user, root, or the owner
// of dir. That owner is the host's user as a container sees it, and counts only where not just
// anyone could have made dir.
func CheckServer(conn net.Conn, dir string) error {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	if controlErr := raw.Control(func(fd uintptr) { uid, err = peerUID(int(fd)) }); controlErr != nil {
		return controlErr
	}
	if err != nil || uid == os.Geteuid() || uid == 0 {
		return err
	}
	own, ownErr := os.Stat(dir)
	parent, parentErr := os.Stat(filepath.Dir(dir))
	if ownErr == nil && parentErr == nil && int(own.Sys().(*syscall.Stat_t).Uid) == uid && parent.Mode()&0o002 == 0 {
		return nil
	}
	return &OtherUserError{User: strconv.Itoa(uid)}
}

// withShortPath reaches a socket in a deep directory through a descriptor of that directory.
func withShortPath[T any](path string, use func(string) (T, error)) (none T, _ error) {
	if len(path) <= maxPath {
		return use(path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return none, err
	}
	defer dir.Close()
	alias := fmt.Sprintf("/proc/self/fd/%d", dir.Fd())
	if _, err := os.Stat(alias); err != nil || runtime.GOOS != "linux" {
		return throughLink(path, use)
	}
	return use(filepath.Join(alias, filepath.Base(path)))
}

// throughLink reaches it through a link in a private temporary directory, where there is no /proc.
func throughLink[T any](path string, use func(string) (T, error)) (none T, _ error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return none, err
	}
	for _, base := range []string{os.TempDir(), "/tmp"} {
		private, err := os.MkdirTemp(base, "bsk")
		if err != nil {
			continue
		}
		defer os.RemoveAll(private)
		short := filepath.Join(private, "d", filepath.Base(path))
		if len(short) <= maxPath && os.Symlink(dir, filepath.Dir(short)) == nil {
			return use(short)
		}
	}
	return none, fmt.Errorf("the socket path %s has %d bytes and the limit is %d: choose a shorter directory", path, len(path), maxPath)
}
