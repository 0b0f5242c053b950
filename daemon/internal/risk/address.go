package risk

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// address is a URL taken apart into what may name an operation or its object. The fragment is never sent.
type address struct {
	host     string
	segments []string
	query    []Field
}

// parseAddress is as lenient as a browser: a stray percent sign must not hide the rest.
func parseAddress(raw string) (a address) {
	raw, _, _ = strings.Cut(raw, "#")
	route, query, _ := strings.Cut(raw, "?")
	if _, rest, absolute := strings.Cut(route, "://"); absolute {
		a.host, route, _ = strings.Cut(rest, "/")
	}
	route = unescape(route)
	front := frontController.MatchString(route)
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		field := Field{unescape(name), unescape(value)}
		switch {
		case front && splitIdentifier(field.Name).endsWithAny(terms().Routes) && strings.Contains(field.Value, "/"):
			route = field.Value
		case name != "":
			a.query = append(a.query, field)
		}
	}
	for segment := range strings.SplitSeq(route, "/") {
		if segment, _, _ = strings.Cut(segment, ";"); segment != "" {
			a.segments = append(a.segments, segment)
		}
	}
	return a
}

// frontController matches the path of an application that takes the real one from the query: index.php?route=post/delete.
var frontController = regexp.MustCompile(`(^|/)(index\.\w+)?$`)

var escape = regexp.MustCompile(`(%[0-9a-fA-F]{2}|\+)+`)

func unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(escaped string) string {
		plain, _ := url.QueryUnescape(escaped) // the pattern admits only what is valid
		return plain
	})
}

// id matches a number, a hash, a UUID or a key such as ch_3MmlLr or BUG-12.
var id = regexp.MustCompile(
	`^(\d+(,\d+)*|[[:xdigit:]-]{16,}|[[:alpha:]]{1,5}([_-]\d|\d{3})[[:alnum:]]*|[[:alnum:]]*(\d[[:alpha:]]+){2}[[:alnum:]]*)$`,
)

func isID(text string) bool { return id.MatchString(text) }

// lastName returns the index of the last segment that is not an id, or -1.
func (a address) lastName() int {
	i := len(a.segments) - 1
	for i >= 0 && isID(a.segments[i]) {
		i--
	}
	return i
}

// operation returns the words with which the path ends, unless they are the name of a file or a page.
func (a address) operation() words {
	i := a.lastName()
	if i < 0 || a.namesFile() || i > 0 && split(a.segments[i-1]).isAny(terms().Trees) {
		return nil
	}
	name := splitIdentifier(a.segments[i])
	if len(name) > 1 && name.endsWithAny(terms().Programs) {
		name = name[:len(name)-1]
	}
	return name
}

// namesFile is true for /delete.html, but not for /delete.php or /chat.delete.
func (a address) namesFile() bool {
	if len(a.segments) == 0 {
		return false
	}
	t, extension := terms(), split(path.Ext(a.segments[len(a.segments)-1]))
	return len(extension) == 1 && len(extension[0]) <= len("woff2") &&
		!extension.isAny(t.Programs) && t.Verbs.search(extension, "").Kind == ""
}

// isUnder reports whether one of the first n segments is one of the names.
func (a address) isUnder(names phrases, n int) bool {
	return slices.ContainsFunc(a.segments[:n], func(segment string) bool { return split(segment).isAny(names) })
}

// actions returns the values of the fields that choose an operation, such as action= and do=.
func actions(fields []Field) (all []words) {
	for _, field := range fields {
		if keyOf(field).isAny(terms().ActionKeys) {
			all = append(all, splitIdentifier(field.Value))
		}
	}
	return all
}

// keyOf returns the words of a field's name without its numbers, which count the calls of a batch or the copies of a menu.
func keyOf(field Field) words {
	return splitIdentifier(strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return ' '
		}
		return r
	}, field.Name))
}

// override returns the method that a field such as _method=DELETE asks for, if that method writes.
func override(fields []Field) (method string) {
	for _, field := range fields {
		value := strings.ToUpper(field.Value)
		if method != "DELETE" && keyOf(field).isAny(terms().Overrides) && slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, value) {
			method = value
		}
	}
	return method
}

// maxOperationWords is the length beyond which a name is a title, not an operation.
const maxOperationWords = 6

// inOperation searches the name of an operation, unless it only reads or prepares: "getPublishStatus".
func inOperation(name words, where string, vocabularies ...vocabulary) Finding {
	if len(name) > maxOperationWords || reads(name) {
		return Finding{}
	}
	for _, v := range vocabularies {
		if f := v.search(name, where); f.Kind != "" {
			return f
		}
	}
	return Finding{}
}

// inWrite searches the name of an operation for what cannot be undone and matters.
func inWrite(name words, where string) Finding {
	if name.containsAny(terms().Slight) {
		return Finding{}
	}
	return inOperation(name, where, terms().Verbs, terms().Nouns)
}

func reads(name words) bool {
	t := terms()
	if name.containsAny(t.Conjunctions) {
		return false
	}
	return name.startsWithAny(t.Reading) || name.endsWithAny(t.Views) && !name.startsWithAny(t.Verbs[Delete])
}

// inKeys finds a field whose name is itself the order, as with ?delete=5 or a button named delete_all.
func inKeys(fields []Field) Finding {
	t := terms()
	for _, field := range fields {
		key := keyOf(field).without(t.Objects)
		if key.isAny(t.Verbs[Delete]) && !key.isAny(t.Places) && !split(field.Value).isAny(t.Off) {
			return Finding{Delete, "it has the field " + quote(keyOf(field))}
		}
	}
	return Finding{}
}
