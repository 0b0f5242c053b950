//go:build unix

package launch

import (
	"os"
	"os/exec"
	"syscall"
)

// askToQuit interrupts, on which the browser shuts down in order. SIGTERM makes it hurry.
func askToQuit(browser *os.Process) error { return browser.Signal(os.Interrupt) }

const elevatedWarning = "as root the browser runs with --no-sandbox, without its own protection against pages"

func isElevated() bool { return os.Geteuid() == 0 }

// isOwnSocket reports whether the path is a socket of this user's or of root's.
func isOwnSocket(path string) bool {
	var file syscall.Stat_t
	return syscall.Stat(path, &file) == nil && file.Mode&syscall.S_IFMT == syscall.S_IFSOCK && (file.Uid == 0 || int(file.Uid) == os.Getuid())
}

// hasDesktop is for a Mac, where a browser without a desktop ends at once and says so.
func hasDesktop() bool { return true }

// passPipe hands the pipe over as descriptors 3 and 4, where the browser expects it.
func passPipe(cmd *exec.Cmd, reads, writes *os.File) error {
	cmd.ExtraFiles = []*os.File{reads, writes}
	return nil
}
