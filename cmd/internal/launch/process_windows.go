package launch

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// askToQuit closes the browser's windows, which is what taskkill does without /F.
func askToQuit(browser *os.Process) error {
	return exec.Command("taskkill", "/PID", strconv.Itoa(browser.Pid)).Run()
}

const elevatedWarning = "from an administrator's shell the browser runs with an administrator's rights; an ordinary shell is safer"

func isElevated() bool { return windows.GetCurrentProcessToken().IsElevated() }

func isOwnSocket(string) bool { return false }

// hasDesktop is false in the session of services, whose windows nobody sees.
func hasDesktop() bool {
	var session uint32
	return windows.ProcessIdToSessionId(windows.GetCurrentProcessId(), &session) == nil && session != 0
}

// passPipe hands the pipe over as inherited handles, named on the command line.
func passPipe(cmd *exec.Cmd, reads, writes *os.File) error {
	handles := []syscall.Handle{syscall.Handle(reads.Fd()), syscall.Handle(writes.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	return nil
}
