package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax sets strings and booleans. It adds nothing to lists.
type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (Values, error) {
	values := map[string]any{}
	err := toml.Unmarshal([]byte(text), &values)
	if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := failure.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return values, err
}

// statement is a table's header, or a key with its value.
type statement struct {
	header bool
	// path is the whole key. The first scope parts of it come from the header or the braces around it.
	path  []string
	scope int
	// start and end span a key and its value, or the key of a header.
	start, end int
	// inBraces marks a member of an inline table, and braces is where the value's own members begin, if it is one.
	inBraces bool
	braces   int
}

func statementsOf(text string) (all []statement) {
	var visit func(node *unstable.Node, scope []string, inBraces bool)
	visit = func(node *unstable.Node, scope []string, inBraces bool) {
		s := statement{header: node.Kind != unstable.KeyValue, path: slices.Clone(scope), scope: len(scope), inBraces: inBraces}
		for keys := node.Key(); keys.Next(); {
			key := keys.Node()
			if len(s.path) == s.scope {
				s.start = int(key.Raw.Offset)
			}
			s.path, s.end = append(s.path, string(key.Data)), int(key.Raw.Offset+key.Raw.Length)
		}
		if s.header {
			all = append(all, s)
			return
		}
		s.end = int(node.Raw.Offset + node.Raw.Length)
		value := node.Value()
		if value.Kind == unstable.InlineTable {
			s.braces = int(value.Raw.Offset) + 1
		}
		all = append(all, s)
		for members := value.Children(); s.braces > 0 && members.Next(); {
			visit(members.Node(), s.path, true)
		}
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var section []string
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(node, section, false)
		} else {
			visit(node, nil, false)
			section = all[len(all)-1].path
		}
	}
	return all
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func tomlKey(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if !bareKey.MatchString(part) {
			parts[i] = literal(part, "")
		}
	}
	return strings.Join(parts, ".")
}

func begins(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// insert puts a key where its table is defined, which TOML allows in one place only.
func (tomlSyntax) insert(text string, e Entry) (string, []Entry) {
	table, eol := e.Path[:len(e.Path)-1], lineEnding(text)
	pair := func(scope int) string { return tomlKey(e.Path[scope:]) + " = " + literal(e.Value, "") }
	lineAt := func(at int, line string) string {
		if at > 0 && text[at-1] != '\n' {
			return text + eol + line // as the file did, it ends without a line break
		}
		return text[:at] + line + eol + text[at:]
	}
	for _, s := range slices.Backward(statementsOf(text)) {
		switch {
		case s.braces > 0 && begins(table, s.path):
			separator := ","
			if strings.HasPrefix(strings.TrimSpace(text[s.braces:]), "}") {
				separator = ""
			}
			return text[:s.braces] + " " + pair(len(s.path)) + separator + text[s.braces:], []Entry{e}
		case s.header && slices.Equal(s.path, table):
			return lineAt(endOfLine(text, s.end), pair(len(table))), []Entry{e}
		case !s.header && !s.inBraces && s.scope <= len(table) && begins(s.path, table):
			return lineAt(endOfLine(text, s.end), pair(s.scope)), []Entry{e}
		}
	}
	if len(table) == 0 {
		if strings.HasPrefix(text, "#:") { // an editor's directive, which must stay first
			return lineAt(endOfLine(text, 0), pair(0)), []Entry{e}
		}
		return lineAt(0, pair(0)), []Entry{e}
	}
	section := "[" + tomlKey(table) + "]" + eol + pair(len(table))
	if text != "" {
		section = eol + section
	}
	return lineAt(len(text), section), []Entry{{Path: table, Value: map[string]any{}}, e}
}

var commaAfter = regexp.MustCompile(`^[ \t]*,`)

func (tomlSyntax) remove(text string, e Entry) string {
	statements := statementsOf(text)
	i := slices.IndexFunc(statements, func(s statement) bool { return slices.Equal(s.path, e.Path) })
	if i < 0 {
		return text
	}
	switch s := statements[i]; {
	case s.header && i+1 < len(statements) && !statements[i+1].header, !s.header && e.isContainer():
		return text
	case s.header:
		start, end := startOfLine(text, s.start), s.end+strings.IndexByte(text[s.end:], ']')+1
		rest := cut(text, start, end)
		if eol := lineEnding(text); strings.HasSuffix(text[:start], eol+eol) { // the blank line came with it
			return rest[:start-len(eol)] + rest[start:]
		}
		return rest
	case s.inBraces:
		before, comma := strings.TrimRight(text[:s.start], " \t"), commaAfter.FindString(text[s.end:])
		if comma == "" {
			before = strings.TrimSuffix(before, ",")
		}
		return before + text[s.end+len(comma):]
	default:
		return cut(text, s.start, s.end)
	}
}
