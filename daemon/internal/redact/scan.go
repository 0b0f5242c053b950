package redact

import "strings"

// scan finds the built-in kinds of secret in one pass. It splits text into
// words and lets a word's first byte, or what follows it, choose the few checks
// worth making, because regular expressions are far too slow for whole pages.
func scan(text string) []span {
	var spans []span
	for i := 0; i < len(text); {
		if !isWordByte(text[i]) {
			i += separatorLength(text[i:])
			continue
		}
		end := wordEnd(text, i)
		if s := secretAt(text, span{i, end}); s.found() {
			spans = append(spans, s)
			end = max(end, s.end)
		}
		i = end
	}
	return knownKeys(text, spans)
}

// secretAt returns the secret that word starts or introduces.
func secretAt(text string, word span) span {
	var s span
	switch first := text[word.start]; {
	case isDigit(first):
		s = cardNumber(text, word.start)
	case first == '-':
		s = privateKey(text, word)
	case first == 'e':
		s = webToken(text, word)
	}
	if s.found() || word.end == len(text) {
		return s
	}
	switch next := text[word.end]; {
	case strings.HasPrefix(text[word.end:], "://"):
		return urlPassword(text, word.end+len("://"))
	case next == '/':
		return pathToken(text, word)
	case next == ' ':
		if s = schemeCredentials(text, word); s.found() {
			return s
		}
	case strings.IndexByte(":=%\"'\\]>\t\r\n", next) < 0:
		return span{}
	}
	return namedValue(text, word)
}

// separatorLength steps over a whole escape, whose tail would otherwise stick
// to the next word.
func separatorLength(s string) int {
	switch {
	case s[0] == '%' && len(s) > 2 && s[1] >= '0' && s[1] <= '7' && isHex(s[2]):
		return len("%20")
	case s[0] != '\\' || len(s) < 2:
		return 1
	case strings.HasPrefix(s, `\u00`):
		return len(`\u0026`)
	case s[1] == 'n' || s[1] == 'r' || s[1] == 't':
		return len(`\n`)
	}
	return 1
}

func wordEnd(text string, i int) int {
	for i < len(text) && isWordByte(text[i]) {
		i++
	}
	return i
}

// until returns the offset of the first stop byte at or after i, or len(text).
func until(text string, i int, stops string) int {
	if n := strings.IndexAny(text[i:], stops); n >= 0 {
		return i + n
	}
	return len(text)
}

// window bounds a look ahead that may come to nothing, to keep the scan linear.
func window(text string, from, length int) string { return text[from:min(len(text), from+length)] }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }
func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool    { return c-'0' < 10 }
func isHex(c byte) bool      { return isDigit(c) || (c|0x20)-'a' < 6 }

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func skip(text string, i int, set string) int {
	for i < len(text) && strings.IndexByte(set, text[i]) >= 0 {
		i++
	}
	return i
}
