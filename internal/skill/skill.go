// Package skill holds the text that teaches an agent to use bsk, and keeps harnesses' copies of it
// current. It never changes a copy that someone else has written or edited, unless forced.
package skill

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bsk/client/wire"
	"bsk/internal/atomicfile"
)

//go:embed files
var embedded embed.FS

const (
	// Main is the file that a harness loads first.
	Main = "SKILL.md"
	// receiptFile says which files bsk wrote, so that an edit can be told from an older release.
	receiptFile    = ".bsk-skill.json"
	receiptVersion = 1
)

// Skill is the content of each file, by its path with slashes.
type Skill map[string][]byte

// Bundled returns the skill of this release.
func Bundled() Skill {
	skill := Skill{}
	references, _ := fs.Glob(embedded, "files/references/*")
	for _, path := range append(references, "files/"+Main) {
		skill[strings.TrimPrefix(path, "files/")], _ = embedded.ReadFile(path)
	}
	return skill
}

func sum(content []byte) string {
	digest := sha256.Sum256(content)
	return hex.EncodeToString(digest[:])
}

type receipt struct {
	Version int    `json:"version"`
	Release string `json:"release"`
	// Custom marks a skill that came from a file of the user's.
	Custom bool              `json:"custom,omitempty"`
	Files  map[string]string `json:"files"`
}

// State is how a copy relates to the bundled skill.
type State string

// The states.
const (
	Absent  State = "absent"
	Current State = "current"
	Old     State = "old"    // as another release wrote it
	Edited  State = "edited" // or not written by bsk at all
	Custom  State = "custom"
	Newer   State = "newer" // written by a later release
)

// Copy is the skill's directory in one harness.
type Copy struct{ Dir string }

func (c Copy) path(name string) string { return filepath.Join(c.Dir, filepath.FromSlash(name)) }

// sumOf is empty for a file that is missing or cannot be read.
func (c Copy) sumOf(name string) string {
	content, err := os.ReadFile(c.path(name))
	if err != nil {
		return ""
	}
	return sum(content)
}

// receipt is empty if it is missing or damaged.
func (c Copy) receipt() (r receipt) {
	content, _ := os.ReadFile(c.path(receiptFile))
	if json.Unmarshal(content, &r) != nil {
		return receipt{}
	}
	maps.DeleteFunc(r.Files, func(name, _ string) bool { return !filepath.IsLocal(name) })
	return r
}

// Holds reports whether the copy has all of a skill's files, unchanged.
func (c Copy) Holds(skill Skill) bool {
	for name, content := range skill {
		if c.sumOf(name) != sum(content) {
			return false
		}
	}
	return true
}

// State looks at the copy.
func (c Copy) State() State {
	if info, err := os.Lstat(c.path(Main)); err != nil {
		return Absent
	} else if !info.Mode().IsRegular() { // a link is the user's doing
		return Edited
	}
	written, bundled := c.receipt(), Bundled()
	switch {
	case written.Version > receiptVersion || isLater(written.Release, wire.Version):
		return Newer
	case !written.Custom && c.Holds(bundled):
		return Current
	}
	// An update that was cut short leaves some files old and some new, and none of them edited.
	for _, name := range slices.Concat(slices.Collect(maps.Keys(written.Files)), slices.Collect(maps.Keys(bundled))) {
		content, ours := bundled[name]
		if found := c.sumOf(name); found != written.Files[name] && (!ours || found != sum(content)) {
			return Edited
		}
	}
	if written.Custom {
		return Custom
	}
	return Old
}

func isLater(release, than string) bool {
	numbers := func(version string) []int {
		n := make([]int, 3)
		_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2])
		return n
	}
	return slices.Compare(numbers(release), numbers(than)) > 0
}

// Write puts a skill in place, and removes those files of the last one that it lacks.
func (c Copy) Write(skill Skill, custom bool) error {
	before, after := c.receipt(), receipt{Version: receiptVersion, Release: wire.Version, Custom: custom, Files: map[string]string{}}
	// The main file comes last, so that a harness never loads one whose references are missing.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(skill))) {
		after.Files[name] = sum(skill[name])
		if err := c.write(name, skill[name]); err != nil {
			return err
		}
	}
	for name, written := range before.Files {
		if after.Files[name] == "" && c.sumOf(name) == written {
			_ = os.Remove(c.path(name)) // a leftover does no harm
		}
	}
	content, _ := json.MarshalIndent(after, "", "  ")
	return c.write(receiptFile, append(content, '\n'))
}

// Remove deletes the files that bsk wrote, and the directories that this empties.
func (c Copy) Remove() error {
	for name, written := range c.receipt().Files {
		if c.sumOf(name) == written {
			if err := os.Remove(c.path(name)); err != nil {
				return err
			}
		}
	}
	for _, name := range []string{receiptFile, "references", "."} {
		_ = os.Remove(c.path(name)) // a directory stays if it holds a file of the user's
	}
	return nil
}

// write leaves the file readable to all, since an image may be built by one user and run by another.
func (c Copy) write(name string, content []byte) error {
	path := c.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomicfile.Write(path, content); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

// Refresh updates each installed copy that is old. It returns the harnesses by the state in which
// it found their copies.
func Refresh() (map[State][]string, error) {
	found := map[State][]string{}
	var failures []error
	for _, h := range Harnesses {
		installed, err := h.Copy()
		if err != nil {
			continue // without a home there is no copy
		}
		state := installed.State()
		found[state] = append(found[state], h.ID)
		if state != Old {
			continue
		}
		if err := installed.Write(Bundled(), false); err != nil {
			failures = append(failures, fmt.Errorf("the copy for %s is old, and cannot be updated: %w", h.ID, err))
		}
	}
	return found, errors.Join(failures...)
}
