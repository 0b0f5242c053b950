//go:build apps && unix

// Package apps does everyday tasks in real applications, as an agent in a sandbox would, and checks each result
// outside the browser. `make apps` installs the applications, and runs it. Each application has a file of its own.
package apps

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// freeAddress returns a host and a port on which nothing listens.
func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	rig.Must(t, listener.Close())
	return listener.Addr().String()
}

// serve starts a program of an application in .tools, with a home of its own, and waits until it listens.
func serve(t *testing.T, program, address string, in folder, args ...string) {
	t.Helper()
	path := rig.Installed(t, program)
	cmd := exec.Command(path, args...)
	cmd.Dir = in.dir
	cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(path) + ":/usr/bin:/bin", "SHELL=/bin/bash", "EXTENSIONS_GALLERY={}"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	running := rig.Begin(t, cmd)
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // lets it end its kernels and shells
		running.Wait()
	})
	rig.Eventually(t, program+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// folder is a directory whose files a task works on.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, files map[string]string) folder {
	t.Helper()
	f := folder{t, t.TempDir()}
	for name, content := range files {
		rig.Must(t, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
		rig.Must(t, os.WriteFile(f.path(name), []byte(content), 0o600))
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// comesToHold waits until a file has all of some texts, and returns it.
func (f folder) comesToHold(name string, texts ...string) string {
	f.t.Helper()
	var content []byte
	for _, text := range texts {
		rig.Eventually(f.t, name+" holds "+text, func() bool {
			content, _ = os.ReadFile(f.path(name))
			return strings.Contains(string(content), text)
		})
	}
	return string(content)
}

func (f folder) lacks(name string) {
	f.t.Helper()
	if _, err := os.Stat(f.path(name)); err == nil {
		f.t.Fatalf("%s is still there", name)
	}
}
