// Package settings adds entries to another program's settings file, and takes them out again.
//
// The file is the person's. Text is only inserted, so their keys, comments, order and spacing stay,
// and a value of theirs is never replaced.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// Entry is one setting.
type Entry struct {
	Path  []string `json:"path"`
	Value any      `json:"value"`
	// Item makes Value one member of the list at Path.
	Item bool `json:"item,omitempty"`
}

// Set returns the entry that gives a key a value. The keys are those of nested tables.
func Set(value any, path ...string) Entry {
	// By way of JSON, so that it equals the same value read from a file.
	var plain any
	_ = json.Unmarshal([]byte(literal(value, "")), &plain)
	return Entry{Path: path, Value: plain}
}

// Items returns the entries that put values into a list.
func Items(values []string, path ...string) (entries []Entry) {
	for _, value := range values {
		entries = append(entries, Entry{Path: path, Value: value, Item: true})
	}
	return entries
}

// Key names the entry's place as a person would.
func (e Entry) Key() string { return tomlKey(e.Path) }

// isContainer reports whether the entry is an empty table or list, made to hold others.
func (e Entry) isContainer() bool {
	value := reflect.ValueOf(e.Value)
	return (value.Kind() == reflect.Map || value.Kind() == reflect.Slice) && value.Len() == 0
}

// Values is the content of a file.
type Values map[string]any

// At returns the value under nested keys, or nil.
func (v Values) At(path ...string) any {
	value, _ := v.find(path)
	return value
}

func (v Values) find(path []string) (value any, found bool) {
	value = map[string]any(v)
	for _, key := range path {
		table, _ := value.(map[string]any)
		if value, found = table[key]; !found {
			return nil, false
		}
	}
	return value, true
}

// Has reports whether the entry is in force. A table may have keys beyond the entry's.
func (v Values) Has(e Entry) bool {
	if list, _ := v.At(e.Path...).([]any); e.Item {
		return slices.ContainsFunc(list, func(item any) bool { return covers(item, e.Value) })
	}
	return covers(v.At(e.Path...), e.Value)
}

func covers(value, wanted any) bool {
	table, isTable := value.(map[string]any)
	wantedTable, wantsTable := wanted.(map[string]any)
	if !isTable || !wantsTable {
		return reflect.DeepEqual(value, wanted)
	}
	for key, inner := range wantedTable {
		if !covers(table[key], inner) {
			return false
		}
	}
	return true
}

// blocks reports whether another value stands where the entry would go.
func (v Values) blocks(e Entry) bool {
	for depth := 1; depth <= len(e.Path); depth++ {
		value, found := v.find(e.Path[:depth])
		_, isTable := value.(map[string]any)
		_, isList := value.([]any)
		if last := depth == len(e.Path); found && (!last && !isTable || last && (!e.Item || !isList)) {
			return true
		}
	}
	return false
}

// syntax edits the text of one format. It is given text that decodes, without a byte order mark.
type syntax interface {
	decode(text string) (Values, error)
	// insert returns what it has added: the containers that were missing, and then the entry.
	insert(text string, e Entry) (_ string, added []Entry)
	// remove is given an entry that the text has. It leaves a container that holds anything, and an entry with a comment in it.
	remove(text string, e Entry) string
}

func syntaxOf(path string) syntax {
	if strings.HasSuffix(path, ".toml") {
		return tomlSyntax{}
	}
	return jsonSyntax{}
}

const byteOrderMark = "\ufeff"

// document is a text with what it means.
type document struct {
	syntax
	mark, text string
	values     Values
}

func parse(s syntax, content []byte) (d document, err error) {
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return d, errors.New("it is not saved as UTF-8")
	}
	d = document{syntax: s}
	var marked bool
	if d.text, marked = strings.CutPrefix(string(content), byteOrderMark); marked {
		d.mark = byteOrderMark
	}
	d.values, err = s.decode(d.text)
	return d, err
}

func (d *document) content() []byte { return []byte(d.mark + d.text) }

// add skips the entries that are there already, and those that another value blocks.
func (d *document) add(entries []Entry) (added []Entry, err error) {
	for _, e := range entries {
		if d.values.Has(e) || d.values.blocks(e) {
			continue
		}
		var made []Entry
		d.text, made = d.insert(d.text, e)
		if d.values, err = d.decode(d.text); err != nil || !d.values.Has(e) {
			return nil, fmt.Errorf("%s cannot be added to it as it is written", e.Key())
		}
		added = append(added, made...)
	}
	return added, nil
}

// takeOut removes entries, last first, unless they have been changed since.
func (d *document) takeOut(entries []Entry) (err error) {
	for _, e := range slices.Backward(entries) {
		ours := reflect.DeepEqual(d.values.At(e.Path...), e.Value)
		if e.Item || e.isContainer() {
			ours = ours || d.values.Has(e)
		}
		if !ours {
			continue
		}
		d.text = d.remove(d.text, e)
		if d.values, err = d.decode(d.text); err != nil {
			return fmt.Errorf("%s cannot be removed from it as it is written", e.Key())
		}
	}
	return nil
}

// literal writes a value as JSON, which for a string is also TOML.
func literal(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // the values are plain data
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\x7f", `\u007f`)
}

func lineEnding(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// startOfLine and endOfLine bound the line at an offset. Its end is after its line break.
func startOfLine(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func endOfLine(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// cut removes a span, with its lines if nothing else is on them.
func cut(text string, start, end int) string {
	first, last := startOfLine(text, start), endOfLine(text, end)
	if strings.TrimSpace(text[first:start]+text[end:last]) == "" {
		start, end = first, last
	}
	return text[:start] + text[end:]
}
