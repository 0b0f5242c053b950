package rig

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Files returns the content of every file under the host's directory by its path there, apart from the browser's own.
func (h *Host) Files(t testing.TB) map[string]string {
	t.Helper()
	files := map[string]string{}
	Must(t, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the browser's temporary files come and go
		case path == filepath.Join(h.State, "profiles"), entry.IsDir() && strings.Contains(entry.Name(), "chromium"):
			return filepath.SkipDir
		case entry.Type().IsRegular():
			content, _ := os.ReadFile(path)
			files[strings.TrimPrefix(path, h.Dir+"/")] = string(content)
		}
		return nil
	}))
	return files
}
