//go:build unix

package rig

import (
	"net"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Serve starts a program of an application in .tools, in a directory and with a home of its own, and waits until it listens.
func Serve(t testing.TB, program, address, dir string, args ...string) {
	t.Helper()
	path := Installed(t, program)
	cmd := exec.Command(path, args...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(path) + ":/usr/bin:/bin", "SHELL=/bin/bash", "EXTENSIONS_GALLERY={}"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	running := Begin(t, cmd)
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // lets it end its kernels and shells
		running.Wait()
	})
	Eventually(t, program+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
