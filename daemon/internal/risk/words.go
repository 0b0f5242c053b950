package risk

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// words is text reduced to lower-case words. Each character of a script that is
// written without spaces is a word, so one matcher serves English and Chinese,
// and "删 除", as some toolkits space it, equals "删除".
type words []string

// maxText bounds the work that a page can cause.
const maxText = 4096

// elision finds the French words that an apostrophe does end, as in "d'envoyer".
var elision = regexp.MustCompile(`(?i)((?:^|[^\pL])(?:[cdjlmnst]|qu))['’]`)

func split(text string) words {
	var b strings.Builder
	for _, r := range elision.ReplaceAllString(norm.NFKC.String(text[:min(len(text), maxText)]), "$1 ") {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			b.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r), unicode.IsDigit(r):
			b.WriteRune(unicode.ToLower(r))
		case r == '&':
			b.WriteString(" and ")
		case r == '\'', r == '’', unicode.Is(unicode.Cf, r): // do not end a word
		default:
			b.WriteByte(' ')
		}
	}
	return strings.Fields(b.String())
}

// splitIdentifier also splits camelCase.
func splitIdentifier(name string) words {
	var b strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		previous = r
	}
	return split(b.String())
}

func (w words) String() string {
	if len(w) > 0 && unicode.Is(unicode.Han, []rune(w[0])[0]) {
		return strings.Join(w, "")
	}
	return strings.Join(w, " ")
}

func quote(w words) string { return strconv.Quote(w.String()) }

// length counts two Chinese characters as one word.
func (w words) length() int {
	halves := 0
	for _, word := range w {
		if halves++; !unicode.Is(unicode.Han, []rune(word)[0]) {
			halves++
		}
	}
	return halves / 2
}

// matches compares a word with one of a phrase, which may stand for the start or the end of a compound.
func matches(word, pattern string) bool {
	switch last := len(pattern) - 1; {
	case pattern[0] == '*':
		return strings.HasSuffix(word, pattern[1:])
	case pattern[last] == '*':
		return strings.HasPrefix(word, pattern[:last])
	}
	return word == pattern
}

func (w words) is(phrase words) bool { return slices.EqualFunc(w, phrase, matches) }

func (w words) startsWith(phrase words) bool { return w[:min(len(w), len(phrase))].is(phrase) }

func (w words) endsWith(phrase words) bool { return w[max(0, len(w)-len(phrase)):].is(phrase) }

func (w words) index(phrase words) int {
	for i := range w {
		if w[i:].startsWith(phrase) {
			return i
		}
	}
	return -1
}

func (w words) contains(phrase words) bool { return w.index(phrase) >= 0 }

func (w words) isAny(list phrases) bool { return slices.ContainsFunc(list, w.is) }

func (w words) startsWithAny(list phrases) bool { return slices.ContainsFunc(list, w.startsWith) }

func (w words) containsAny(list phrases) bool { return slices.ContainsFunc(list, w.contains) }

func (w words) endsWithAny(list phrases) bool { return slices.ContainsFunc(list, w.endsWith) }

// without drops each occurrence of the phrases.
func (w words) without(list phrases) words {
	var kept words
	for len(w) > 0 {
		if i := slices.IndexFunc(list, w.startsWith); i >= 0 {
			w = w[len(list[i]):]
		} else {
			kept, w = append(kept, w[0]), w[1:]
		}
	}
	return kept
}
