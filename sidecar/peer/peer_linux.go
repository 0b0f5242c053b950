package peer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func ofSocket(fd uintptr) (Process, error) {
	credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return Unknown, fmt.Errorf("read the peer's credentials: %w", err)
	}
	bare := Process{UID: int(credentials.Uid), PID: int(credentials.Pid), SameUser: int(credentials.Uid) == os.Geteuid()}
	if bare.PID == 0 {
		return bare, nil
	}
	// A process id can be reused, so what /proc says counts only if the peer outlives the reading.
	pidfd, err := pin(int(fd), bare.PID)
	switch {
	case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.EPERM): // before Linux 5.3, or under a filter
		return described(bare), nil
	case err != nil:
		return bare, nil
	}
	defer func() { _ = unix.Close(pidfd) }()
	if process := described(bare); running(pidfd) {
		return process, nil
	}
	return bare, nil
}

// pin returns a descriptor of the very process that connected. Before Linux 6.5 it can only be one
// of the process that has that id now.
func pin(socket, pid int) (int, error) {
	pidfd, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_PEERPIDFD)
	if errors.Is(err, unix.ENOPROTOOPT) {
		return unix.PidfdOpen(pid, 0)
	}
	return pidfd, err
}

func running(pidfd int) bool {
	for {
		exited, err := unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return err == nil && exited == 0
		}
	}
}

func described(process Process) Process {
	process.SameNamespace = inOurNamespace(process.PID)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID))
	process.Unconfined = bytes.Contains(status, []byte("\nNoNewPrivs:\t0\n"))
	proc, err := procfs.NewProc(process.PID)
	if err != nil {
		return process
	}
	process.Program, _ = proc.Comm()
	groups, _ := proc.Cgroups()
	for _, group := range groups {
		if process.Container = containerIn(group.Path); process.Container != "" {
			break
		}
	}
	return process
}

// inOurNamespace compares live, since the kernel reuses namespace numbers.
func inOurNamespace(pid int) bool {
	ours, ourErr := os.Readlink("/proc/self/ns/pid")
	theirs, theirErr := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", pid))
	return ourErr == nil && theirErr == nil && ours == theirs
}

// containerIn finds a container's id in a cgroup's path. Docker, podman, containerd and CRI-O all
// write it as 64 hexadecimal digits. The outermost counts: a container may name those below it.
func containerIn(cgroup string) string {
	for word := range strings.FieldsFuncSeq(cgroup, func(r rune) bool { return strings.ContainsRune("/-.:", r) }) {
		if len(word) == 64 && strings.Trim(word, "0123456789abcdef") == "" {
			return word
		}
	}
	return ""
}
