package redact

import "strings"

// webToken matches a JSON Web Token, whose first part is an object in base64.
func webToken(text string, word span) span {
	const (
		minLength = 30
		maxDots   = 4 // an encrypted one has as many
	)
	if !strings.HasPrefix(text[word.start:], "eyJ") {
		return span{}
	}
	end, dots := word.end, 0
	for dots < maxDots && end < len(text) && text[end] == '.' {
		next := wordEnd(text, end+1)
		if next == end+1 && dots >= 2 { // a full stop
			break
		}
		end, dots = next, dots+1
	}
	// It may go on beyond all that was told of a text.
	if end-word.start >= minLength && (dots >= 2 || strings.HasPrefix(text[end:], "…")) {
		return span{word.start, end}
	}
	return span{}
}

// privateKey matches the body of a PEM block. With no end in sight, as in a
// truncated reply, it takes all that could belong to the key.
func privateKey(text string, word span) span {
	if !strings.HasSuffix(text[word.start:word.end], "---BEGIN") {
		return span{}
	}
	label, _, closed := strings.Cut(window(text, word.end, 64), "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	const maxKeyLength = 16 << 10
	start := word.end + len(label) + len("-----")
	body := window(text, start, maxKeyLength)
	if n := strings.Index(body, "-----END"); n >= 0 {
		return span{start, start + n}
	}
	end := start
	for end < len(text) && (isWordByte(text[end]) || strings.IndexByte("+/=\\\r\n\t ", text[end]) >= 0) {
		end++
	}
	return span{start, end}
}
