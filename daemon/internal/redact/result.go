package redact

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"bsk/client"
	"bsk/internal/printable"
)

// linePart matches what bsk sets apart in a line: a quoted text, or a ref.
var linePart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|@e\d+`) })

// Line masks a line that bsk has written. Each quoted text, and each stretch between, is a value of its own,
// so that no mask takes a quote or a ref.
func (r Redactor) Line(line string) string {
	var b strings.Builder
	done := 0
	for _, at := range linePart().FindAllStringIndex(line, -1) {
		part, text := line[at[0]:at[1]], ""
		if part[0] == '"' && json.Unmarshal([]byte(part), &text) != nil {
			text = part[1 : len(part)-1]
		}
		if masked := r.Text(text); masked != text {
			part = printable.Quote(masked)
		}
		b.WriteString(r.Text(line[done:at[0]]) + part)
		done = at[1]
	}
	return b.String() + r.Text(line[done:])
}

// Result returns a copy of a command's result with its secrets masked, and how many masks it then holds.
// A string is one value, unless its field has the tag mask:"line", or mask:"done" for what was masked as it was read.
func (r Redactor) Result(result any) (masked any, masks int) {
	if result == nil {
		return nil, 0
	}
	c := copier{Redactor: r}
	return c.copy(reflect.ValueOf(result), "").Interface(), c.masks
}

type copier struct {
	Redactor
	masks int
}

func (c *copier) text(text, tag string) string {
	switch tag {
	case "done":
	case "line":
		text = c.Line(text)
	default:
		text = c.Text(text)
	}
	c.masks += client.CountMasks(text)
	return text
}

func (c *copier) document(doc json.RawMessage, tag string) json.RawMessage {
	if tag != "done" && len(doc) > 0 {
		var err error
		if doc, err = c.JSON(doc); err != nil {
			doc = json.RawMessage(`"` + Mask + `"`)
		}
	}
	c.masks += client.CountMasks(string(doc))
	return doc
}

func (c *copier) copy(v reflect.Value, tag string) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	switch kind := v.Kind(); {
	case v.IsZero():
	case kind == reflect.String:
		out.SetString(c.text(v.String(), tag))
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		out.SetBytes(c.document(v.Bytes(), tag))
	case kind == reflect.Interface:
		out.Set(c.copy(v.Elem(), tag))
	case kind == reflect.Pointer:
		out.Set(c.copy(v.Elem(), tag).Addr())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				out.Field(i).Set(c.copy(v.Field(i), field.Tag.Get("mask")))
			}
		}
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		out.Set(reflect.MakeSlice(v.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			out.Index(i).Set(c.copy(v.Index(i), tag))
		}
	case kind == reflect.Map:
		out.Set(reflect.MakeMap(v.Type()))
		for key, value := range v.Seq2() {
			out.SetMapIndex(c.copy(key, ""), c.copy(value, tag))
		}
	}
	return out
}
