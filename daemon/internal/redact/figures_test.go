//go:build figures

package redact

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestMaskingOnAllOfPythonsDocs logs each mask in their markup. `make masking` installs them, and runs it.
func TestMaskingOnAllOfPythonsDocs(t *testing.T) {
	const most = 20
	docs := os.DirFS("../../../.tools/python-docs/usr/share/doc/python3.11/html")
	tags, before := regexp.MustCompile(`<[^>•]*>`), regexp.MustCompile(`.{0,70}`+Mask)
	var pages, words, masks int
	err := fs.WalkDir(docs, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".html") {
			return err
		}
		page, err := fs.ReadFile(docs, path)
		text := tags.ReplaceAllString(New().HTML(string(page)), "")
		if count := strings.Count(text, Mask); count > 0 {
			masks += count
			t.Logf("%s: %q", path, before.FindAllString(text, -1))
		}
		pages, words = pages+1, words+len(strings.Fields(text))
		return err
	})
	if t.Logf("%d pages, %d words, %d masks", pages, words, masks); err != nil || pages == 0 || masks > most {
		t.Errorf("there should be pages, with at most %d masks: %v", most, err)
	}
}
