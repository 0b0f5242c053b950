//go:build apps && unix

// Package apps does everyday tasks in real applications, as an agent in a sandbox would, and checks each result
// outside the browser. `make apps` installs the applications, and runs it. Each application has a file of its own.
package apps

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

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
