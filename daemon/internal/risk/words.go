package risk

import (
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

func split(text string) words {
	var b strings.Builder
	for _, r := range norm.NFKC.String(text[:min(len(text), maxText)]) {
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

func (w words) startsWith(phrase words) bool {
	return len(w) >= len(phrase) && slices.Equal(w[:len(phrase)], phrase)
}

func (w words) contains(phrase words) bool {
	for i := range w {
		if w[i:].startsWith(phrase) {
			return true
		}
	}
	return false
}

func (w words) isAny(phrases []words) bool {
	return slices.ContainsFunc(phrases, func(p words) bool { return slices.Equal(w, p) })
}

func (w words) startsWithAny(phrases []words) bool { return slices.ContainsFunc(phrases, w.startsWith) }

func (w words) containsAny(phrases []words) bool { return slices.ContainsFunc(phrases, w.contains) }

func (w words) endsWithAny(phrases []words) bool {
	return slices.ContainsFunc(phrases, func(p words) bool { return w[max(0, len(w)-len(p)):].startsWith(p) })
}

// without drops each occurrence of the phrases.
func (w words) without(phrases []words) words {
	var kept words
	for len(w) > 0 {
		if i := slices.IndexFunc(phrases, w.startsWith); i >= 0 {
			w = w[len(phrases[i]):]
		} else {
			kept, w = append(kept, w[0]), w[1:]
		}
	}
	return kept
}

func phrasesOf(texts []string) []words {
	var phrases []words
	for _, text := range texts {
		if phrase := split(text); len(phrase) > 0 {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
