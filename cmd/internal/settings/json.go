package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonSyntax is JSON, with or without comments and trailing commas.
type jsonSyntax struct{}

// parseJSON allows a last comment that has no line break.
func parseJSON(text string) (hujson.Value, error) { return hujson.Parse([]byte(text + "\n")) }

func (jsonSyntax) decode(text string) (values Values, _ error) {
	if strings.TrimSpace(text) == "" {
		return Values{}, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	root.Standardize()
	return values, json.Unmarshal(root.Pack(), &values)
}

// child is a member of an object, or an item of an array.
type child struct {
	name  string
	start int
	value hujson.Value
}

// comma is the offset at which the comma after the child is, if there is one.
func (c child) comma() int { return c.value.EndOffset + len(c.value.AfterExtra) }

func childrenOf(container hujson.Value) (children []child) {
	switch inner := container.Value.(type) {
	case *hujson.Object:
		for _, member := range inner.Members {
			children = append(children, child{member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset, member.Value})
		}
	case *hujson.Array:
		for _, item := range inner.Elements {
			children = append(children, child{start: item.StartOffset, value: item})
		}
	}
	return children
}

// lastIndex finds the last match, since of two equal keys that one counts.
func lastIndex(children []child, matches func(child) bool) int {
	for i, c := range slices.Backward(children) {
		if matches(c) {
			return i
		}
	}
	return -1
}

// descend follows a path as far as it exists, and returns how many keys that is.
func descend(text string, path []string) (value hujson.Value, depth int) {
	value, _ = parseJSON(text)
	for ; depth < len(path); depth++ {
		children := childrenOf(value)
		i := lastIndex(children, func(c child) bool { return c.name == path[depth] })
		if i < 0 {
			break
		}
		value = children[i].value
	}
	return value, depth
}

func (jsonSyntax) insert(text string, e Entry) (_ string, added []Entry) {
	if strings.TrimSpace(text) == "" {
		text += "{}" + lineEnding(text)
	}
	for {
		container, depth := descend(text, e.Path)
		if depth == len(e.Path) {
			return appendChild(text, container, "", e.Value), append(added, e)
		}
		next := Entry{Path: e.Path[:depth+1], Value: map[string]any{}}
		last := depth == len(e.Path)-1
		if last && e.Item {
			next.Value = []any{}
		} else if last {
			next = e
		}
		text, added = appendChild(text, container, literal(e.Path[depth], "")+": ", next.Value), append(added, next)
		if last && !e.Item {
			return text, added
		}
	}
}

func indentAt(text string, at int) string {
	line := text[startOfLine(text, at):at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// appendChild adds a last child, laid out as its siblings are.
func appendChild(text string, container hujson.Value, label string, value any) string {
	root, _ := parseJSON(text)
	step, eol, outer := "  ", lineEnding(text), indentAt(text, container.StartOffset)
	if members := childrenOf(root); len(members) > 0 {
		step = cmp.Or(indentAt(text, members[0].start), step)
	}
	onItsLine := func(indent string) string {
		return strings.ReplaceAll("\n"+label+literal(value, step), "\n", eol+indent)
	}
	closing := container.EndOffset - 1
	// The child goes after any comment that ends the container.
	at := len(strings.TrimRight(text[:closing], " \t\r\n"))
	inOneLine := !strings.Contains(text[at:closing], "\n")

	siblings := childrenOf(container)
	if len(siblings) == 0 {
		if inOneLine {
			return text[:at] + onItsLine(outer+step) + eol + outer + text[closing:]
		}
		return text[:at] + onItsLine(outer+step) + text[at:]
	}
	last := siblings[len(siblings)-1]
	addition := onItsLine(indentAt(text, last.start))
	if inOneLine {
		addition = " " + label + literal(value, "")
	}
	if text[last.comma()] == ',' {
		return text[:at] + addition + "," + text[at:]
	}
	return text[:last.value.EndOffset] + "," + text[last.value.EndOffset:at] + addition + text[at:]
}

func (jsonSyntax) remove(text string, e Entry) string {
	parent, matches := e.Path[:len(e.Path)-1], func(c child) bool { return c.name == e.Path[len(e.Path)-1] }
	if e.Item {
		parent, matches = e.Path, func(c child) bool {
			var item any
			return json.Unmarshal([]byte(text[c.start:c.value.EndOffset]), &item) == nil && reflect.DeepEqual(item, e.Value)
		}
	}
	container, _ := descend(text, parent)
	children := childrenOf(container)
	i := lastIndex(children, matches)
	gone := children[i]
	if e.isContainer() && strings.TrimSpace(text[gone.value.StartOffset+1:gone.value.EndOffset-1]) != "" {
		return text
	}
	// Every comment has a slash, and this blanks the comments.
	if plain, _ := hujson.Standardize([]byte(text + "\n")); strings.Count(string(plain[gone.start:gone.value.EndOffset]), "/") !=
		strings.Count(text[gone.start:gone.value.EndOffset], "/") {
		return text
	}
	if comma := gone.comma(); text[comma] == ',' {
		return cut(text[:comma]+text[comma+1:], gone.start, gone.value.EndOffset)
	}
	if i == 0 {
		return cut(text, gone.start, gone.value.EndOffset)
	}
	comma := children[i-1].comma()
	if text[comma:gone.start] == ", " {
		return text[:comma] + text[gone.value.EndOffset:]
	}
	return cut(text[:comma]+text[comma+1:], gone.start-1, gone.value.EndOffset-1)
}
