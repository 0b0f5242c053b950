package settings

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Change is what was added to a file. It is stored, to be undone later.
type Change struct {
	Path  string  `json:"path"`
	Added []Entry `json:"added"`
	// Before is the file without the entries, and null if there was none.
	Before []byte `json:"before"`
	// Sum is the checksum of the file with them. While it holds, Before is all that undoing needs.
	Sum string `json:"sum"`
}

func sum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Edit is a new content for a file.
type Edit struct {
	// Content is nil for no file.
	Content []byte
	// Change undoes the edit, and any earlier one. It is nil if nothing of ours is in the file.
	Change *Change
	// Added and Removed differ from the file as it is.
	Added, Removed []Entry
	// Blocked are the entries in whose place the person has another value.
	Blocked []Entry
	Values  Values
}

// Values returns what the file says.
func (f File) Values() (Values, error) {
	d, err := parse(syntaxOf(f.Path), f.Content)
	return d.values, err
}

// IsPlainJSON reports whether the file is JSON without comments and trailing commas, or is empty.
func (f File) IsPlainJSON() bool {
	text := bytes.TrimSpace(bytes.TrimPrefix(f.Content, []byte(byteOrderMark)))
	return len(text) == 0 || json.Valid(text)
}

// Merge makes the file have the wanted entries, and no others from an earlier change, which may be nil.
// With none wanted, it undoes that change.
func (f File) Merge(earlier *Change, wanted []Entry) (edit Edit, _ error) {
	d, err := parse(syntaxOf(f.Path), f.Content)
	if err != nil {
		return edit, err
	}
	now, before := d.values, f.Content
	if earlier != nil && f.Content != nil {
		if before, err = earlier.undo(&d); err != nil {
			return edit, err
		}
	}
	added, err := d.add(wanted)
	if err != nil {
		return edit, err
	}
	edit = Edit{Content: before, Values: d.values}
	if len(added) > 0 {
		edit.Content = d.content()
		edit.Change = &Change{Path: f.Path, Added: added, Before: before, Sum: sum(edit.Content)}
	}
	edit.Added = only(added, func(e Entry) bool { return !now.Has(e) })
	edit.Blocked = only(wanted, func(e Entry) bool { return !d.values.Has(e) })
	if earlier != nil {
		edit.Removed = only(earlier.Added, func(e Entry) bool { return now.Has(e) && !d.values.Has(e) })
	}
	if reflect.DeepEqual(now, d.values) || len(edit.Added)+len(edit.Removed) == 0 && len(wanted) > 0 {
		edit.Content, edit.Change = f.Content, earlier // the entries stay where the person has moved them
	}
	return edit, nil
}

func only(entries []Entry, keep func(Entry) bool) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.isContainer() || !keep(e) })
}

// undo takes the change out of a document, and returns the file's content, or nil for no file.
func (c *Change) undo(d *document) (content []byte, err error) {
	if sum(d.content()) == c.Sum {
		*d, err = parse(d.syntax, c.Before)
		return c.Before, err
	}
	if err := d.takeOut(c.Added); err != nil {
		return nil, err
	}
	if c.Before == nil && strings.Trim(d.text, "{} \t\r\n") == "" {
		return nil, nil
	}
	return d.content(), nil
}

// Edited returns the entries of the change whose keys are still there, with other values.
func (c *Change) Edited(values Values) []Entry {
	return only(c.Added, func(e Entry) bool { return !e.Item && values.At(e.Path...) != nil })
}

// Lines writes entries as a file of this name would hold them.
func Lines(path string, entries []Entry) []string {
	d, _ := parse(syntaxOf(path), nil)
	if _, err := d.add(entries); err != nil || d.text == "" {
		return nil
	}
	return strings.Split(strings.TrimSpace(d.text), "\n")
}
