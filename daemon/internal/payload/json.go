// Package payload takes parts out of bodies that have been masked: a piece of JSON, or a server's message.
package payload

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"bsk/client"
	"bsk/internal/printable"
)

const namedKeys = 12

// CheckPointer fails unless a text is a JSON Pointer (RFC 6901).
func CheckPointer(pointer string) error {
	bare := strings.NewReplacer("~0", "", "~1", "").Replace(pointer)
	if pointer != "" && pointer[0] != '/' || strings.Contains(bare, "~") {
		return client.Errorf(client.InvalidParams, "--pointer %s is not a JSON Pointer", printable.Quote(pointer)).
			WithHint("write it as /items/0/title, with ~1 for a slash in a key and ~0 for a tilde")
	}
	return nil
}

// Parse returns a body as JSON, or says why it is none.
func Parse(text string) (json.RawMessage, error) {
	var doc json.RawMessage
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		return nil, client.Errorf(client.InvalidParams, "the body is not valid JSON: %v", err).
			WithReason("body_not_json").WithHint("ask for it whole, as text")
	}
	return doc, nil
}

// At returns the part of a document that a pointer names.
func At(doc json.RawMessage, pointer string) (json.RawMessage, error) {
	unescape, reached := strings.NewReplacer("~1", "/", "~0", "~"), ""
	for _, step := range strings.Split(pointer, "/")[1:] {
		inner, has := member(doc, unescape.Replace(step))
		if inner == nil {
			return nil, client.Errorf(client.NotFound, "the JSON has nothing at %s", printable.Quote(reached+"/"+step)).
				WithReason("pointer_not_found").WithHint("at %s it %s", printable.Quote(reached), has)
		}
		doc, reached = inner, reached+"/"+step
	}
	return doc, nil
}

// member returns what an object or an array has under a key, or else words for what it does have.
func member(doc json.RawMessage, key string) (_ json.RawMessage, has string) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	switch {
	case doc[0] == '{' && json.Unmarshal(doc, &object) == nil:
		if value, found := object[key]; found {
			return value, ""
		}
		var keys []string
		for name := range object {
			keys = append(keys, printable.Quote(printable.Clip(name, 40)))
		}
		if slices.Sort(keys); len(keys) > namedKeys {
			keys = append(keys[:namedKeys], "…")
		}
		return nil, "has the keys [" + strings.Join(keys, ", ") + "]"
	case doc[0] == '[' && json.Unmarshal(doc, &array) == nil:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(array) && key == strconv.Itoa(i) {
			return array[i], ""
		}
		return nil, "is an array of " + strconv.Itoa(len(array))
	default:
		return nil, "is a single value"
	}
}

// Pick keeps some keys of an object, or of each object in an array, one a line. A dot leads into a
// nested object, and into each item of a nested array. A key that no object has is an error.
func Pick(doc json.RawMessage, keys []string) (json.RawMessage, error) {
	items, isArray := []json.RawMessage{doc}, doc[0] == '['
	if isArray {
		items = nil
		_ = json.Unmarshal(doc, &items) // it has been parsed
	}
	found := map[string]bool{}
	lines := make([][]byte, len(items))
	for i, item := range items {
		var object map[string]json.RawMessage
		_ = json.Unmarshal(item, &object) // anything else has no keys
		line := bytes.NewBufferString("{")
		for j, key := range keys {
			if j > 0 {
				line.WriteByte(',')
			}
			line.WriteString(printable.Quote(key) + ":")
			value := follow(object, key)
			found[key] = found[key] || value != nil
			_ = json.Compact(line, orNull(value))
		}
		lines[i] = append(line.Bytes(), '}')
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return !found[key] }); i >= 0 && len(items) > 0 {
		_, has := member(items[0], "\x00")
		return nil, client.Errorf(client.NotFound, "no object in the JSON has the key %s", printable.Quote(keys[i])).
			WithReason("key_not_found").WithHint("the first item %s; --pointer leads to a list inside it", has)
	}
	if !isArray {
		return lines[0], nil
	}
	return slices.Concat([]byte("["), bytes.Join(lines, []byte(",\n")), []byte("]")), nil
}

func orNull(value json.RawMessage) json.RawMessage {
	if value == nil {
		return json.RawMessage("null")
	}
	return value
}

func follow(object map[string]json.RawMessage, path string) json.RawMessage {
	if value, found := object[path]; found {
		return value
	}
	key, rest, _ := strings.Cut(path, ".")
	var inner map[string]json.RawMessage
	var list []map[string]json.RawMessage
	switch value := object[key]; {
	case value == nil || string(value) == "null":
		return value
	case json.Unmarshal(value, &inner) == nil:
		return follow(inner, rest)
	case json.Unmarshal(value, &list) == nil:
		values := make([][]byte, len(list))
		for i, item := range list {
			values[i] = orNull(follow(item, rest))
		}
		return slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
	default:
		return nil
	}
}
