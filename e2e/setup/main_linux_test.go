// Package setup tests `bsk setup` and `bsk uninstall` in homes of its own. `make sandboxes` tests
// them with the real sandboxes.
package setup

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/internal/command"
)

func TestMain(m *testing.M) { rig.Main(m) }

// home is a person's, at an awkward path and with bsk's default directories. Its PATH has no harness.
type home struct {
	*rig.Host
	t         *testing.T
	path, bin string
}

func newHome(t *testing.T) home {
	t.Parallel()
	host := rig.NewHost(t)
	h := home{host, t, filepath.Join(host.Dir, `it's "é" (1)`), filepath.Join(host.Dir, "bin")}
	rig.Must(t, os.Mkdir(h.path, 0o700))
	rig.Must(t, os.Mkdir(h.bin, 0o700))
	// Setup only looks for these, and tries bubblewrap.
	for _, name := range []string{"bsk-mcp", "socat", "bwrap"} {
		h.program(name, "")
	}
	h.Env = append(h.Env, "HOME="+h.path, "BSK_HOME=", "BSK_STATE_DIR=", "PATH="+h.bin, "BSK_BROWSER_WAIT_MS=0")
	return h
}

func (h home) program(name, script string) {
	rig.Must(h.t, os.WriteFile(filepath.Join(h.bin, name), []byte("#!/bin/sh\n"+script), 0o700))
}

func (h home) at(name string) string { return filepath.Join(h.path, name) }

func (h home) write(name, text string) {
	h.t.Helper()
	rig.Must(h.t, os.MkdirAll(filepath.Dir(h.at(name)), 0o700))
	rig.Must(h.t, os.WriteFile(h.at(name), []byte(text), 0o640))
}

func (h home) read(name string) string {
	h.t.Helper()
	content, err := os.ReadFile(h.at(name))
	rig.Must(h.t, err)
	return string(content)
}

// with returns the home with more variables.
func (h home) with(variables ...string) home {
	host := *h.Host
	host.Env = slices.Concat(host.Env, variables)
	h.Host = &host
	return h
}

func (h home) bsk(args ...string) rig.Result {
	h.t.Helper()
	return h.Bsk(h.t, args...)
}

func (h home) setup(exit int, args ...string) (report command.SetupReport) {
	h.t.Helper()
	h.bsk(append([]string{"setup", "--yes", "--json"}, args...)...).Exits(exit).Decode(&report)
	return report
}

func states(report command.SetupReport) string {
	var all []string
	for _, h := range report.Harnesses {
		all = append(all, h.ID+" "+string(h.State))
	}
	return strings.Join(all, ", ")
}

// files describes all that is in the home, but for the named directories at its top.
func (h home) files(except ...string) string {
	found := map[string]string{}
	rig.Must(h.t, filepath.WalkDir(h.path, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(h.path, path)
		if err != nil || slices.Contains(except, name) {
			return filepath.SkipDir
		}
		info, _ := entry.Info()
		content, _ := os.ReadFile(path)
		found[name] = fmt.Sprintf("%s %v %q", name, info.Mode(), content)
		return nil
	}))
	return strings.Join(slices.Sorted(maps.Values(found)), "\n")
}
