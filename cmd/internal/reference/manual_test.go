package reference

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../../..")

	fenced  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link    = regexp.MustCompile(`\]\(([^):\s]*)\)`) // without a scheme
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// GitHub leaves these out of a heading's anchor.
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	// A page that a comment, a message or a script names.
	mention = regexp.MustCompile(`(?:^|[\s"(])(docs/[a-z]+\.md(?:#[a-z-]+)?)`)
)

// texts returns the repository's files that have one of the extensions.
func texts(t *testing.T, extensions ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".tools", "dist", "node_modules", "testdata"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() || !slices.Contains(extensions, path.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(repository, name)
		found[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	if err != nil || len(found) == 0 {
		t.Fatalf("found %d files: %v", len(found), err)
	}
	return found
}

func TestLinksAndAnchorsResolve(t *testing.T) {
	pages, anchors := texts(t, ".md"), map[string]bool{}
	for name, text := range pages {
		pages[name] = fenced.ReplaceAllString(text, "")
		for _, title := range heading.FindAllStringSubmatch(pages[name], -1) {
			anchors[name+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
		}
	}
	check := func(from, target string) {
		if _, err := fs.Stat(repository, target); err != nil && !anchors[target] {
			t.Errorf("%s leads to %s, which does not exist", from, target)
		}
	}
	for name, text := range pages {
		for _, target := range link.FindAllStringSubmatch(text, -1) {
			if strings.HasPrefix(target[1], "#") {
				check(name, name+target[1])
			} else {
				check(name, path.Join(path.Dir(name), target[1]))
			}
		}
	}
	for name, text := range texts(t, ".go", ".ts", ".html", ".mk", ".json", ".toml", ".yaml", ".yml") {
		for _, target := range mention.FindAllStringSubmatch(text, -1) {
			check(name, target[1])
		}
	}
}

func TestEveryVariableIsDocumented(t *testing.T) {
	src, err := load(repository)
	if err != nil {
		t.Fatal(err)
	}
	manual := ""
	for name, text := range texts(t, ".md") {
		if path.Dir(name) == "docs" {
			manual += text
		}
	}
	variable := regexp.MustCompile(`"(BSK_[A-Z_]+)"`)
	for _, f := range src.files {
		for _, name := range variable.FindAllStringSubmatch(f.text, -1) {
			if !regexp.MustCompile(name[1] + `\b`).MatchString(manual) {
				t.Errorf("%s reads %s, which no page names", f.path, name[1])
			}
		}
	}
}
