package core

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bsk/e2e/rig"
)

// Root takes an id that has no account for this. Anyone else stays who they are.
func TestAnOrdinaryUserWorksWithTheBrowsersOwnSandboxOn(t *testing.T) {
	const uid = 4322
	h := rig.NewHost(t)
	bsk, bskClient, work := filepath.Join(h.Dir, "bsk"), filepath.Join(h.Dir, "bsk-client"), filepath.Join(h.Dir, "work")
	rig.Run(t, h.Command("cp", rig.Bsk, rig.Client, h.Dir)).OK()
	rig.Must(t, os.Mkdir(work, 0o700))
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: uid, Gid: uid}
		rig.Run(t, h.Command("chown", "-R", "4322:4322", h.Dir)).OK()
	}
	run := func(cmd *exec.Cmd) rig.Result {
		cmd.Dir, cmd.SysProcAttr = h.Dir, &syscall.SysProcAttr{Credential: user}
		return rig.Run(t, cmd)
	}
	t.Cleanup(func() {
		run(h.Command(bsk, "browser", "close")).OK()
		run(h.Command(bsk, "daemon", "stop")).OK()
	})
	run(h.Command(bsk, "daemon", "start", "--port", "0")).OK()
	rig.Lacks(t, run(h.Command(bsk, "browser", "launch", "--headless")).Exits(0).Stderr, "warning")
	doTheMainJob(t, work, func(args ...string) string { return run(rig.Sandboxed(t, bskClient, h.Home, work, args...)).OK() })

	// A renderer that has only just started may not be confined yet.
	ours, err := os.Readlink("/proc/self/ns/pid")
	rig.Must(t, err)
	rig.Eventually(t, "every renderer is confined", func() bool {
		renderers, confined := 0, 0
		processes, _ := filepath.Glob("/proc/[0-9]*")
		for _, process := range processes {
			line, _ := os.ReadFile(process + "/cmdline")
			if !strings.Contains(string(line), "--type=renderer") || !strings.Contains(string(line), h.State) {
				continue
			}
			status, _ := os.ReadFile(process + "/status")
			theirs, _ := os.Readlink(process + "/ns/pid")
			if renderers++; theirs != ours && strings.Contains(string(status), "Seccomp:\t2") {
				confined++
			}
		}
		return renderers > 0 && confined == renderers
	})
}
