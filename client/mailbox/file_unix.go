//go:build unix

package mailbox

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const peerOpenFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY

// tryLock marks f as owned by a live process until it is closed. Failure is
// harmless: the other side then goes by the heartbeat.
func tryLock(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// lockedByOwner reports whether the process that created f still holds it.
func lockedByOwner(f *os.File) bool {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// awaitRelease returns once the process that created f has closed it, or has died.
func awaitRelease(f *os.File) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Flock(int(fd), syscall.LOCK_SH) })
	}
}

func hardLinked(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}
