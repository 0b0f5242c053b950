//go:build unix

package rig

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

// ServeJupyter starts JupyterLab on a directory. Its token is "open-sesame".
func ServeJupyter(t testing.TB, dir string) (address string) {
	t.Helper()
	address = FreeAddress(t)
	host, port, _ := strings.Cut(address, ":")
	Serve(t, "jupyterlab/bin/jupyter-lab", address, dir, "--allow-root", "--no-browser", "--ip", host, "--port", port,
		"--IdentityProvider.token=open-sesame", "--LabApp.extension_manager=readonly", "--LabApp.news_url=",
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
	return address
}

// ServeCodeServer starts code-server in a directory, with its own data in another.
func ServeCodeServer(t testing.TB, dir, data string) (address string) {
	t.Helper()
	// Left on, port forwarding would offer whatever else listens on the machine.
	const settings = `{"security.workspace.trust.enabled": false, "remote.autoForwardPorts": false}`
	Must(t, os.MkdirAll(filepath.Join(data, "User"), 0o700))
	Must(t, os.WriteFile(filepath.Join(data, "User", "settings.json"), []byte(settings), 0o600))
	address = FreeAddress(t)
	Serve(t, "code-server/bin/code-server", address, dir, "--auth", "none", "--bind-addr", address, "--disable-telemetry",
		"--disable-update-check", "--user-data-dir", data, "--extensions-dir", filepath.Join(data, "extensions"))
	return address
}
