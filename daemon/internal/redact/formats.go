package redact

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed formats.txt
var formatRules string

// keyFormat is a kind of key that announces itself, with one of its rule's keywords.
type keyFormat struct {
	keyword string
	// pattern is compiled when its keyword first turns up, which for most is never.
	pattern func() *regexp.Regexp
}

// keyFormats are indexed by the first byte of their keywords, which are in lower case.
var keyFormats = sync.OnceValue(func() (index *[256][]keyFormat) {
	index = new([256][]keyFormat)
	for line := range strings.Lines(formatRules) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); line[0] != '#' {
			pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(fields[2]) })
			for keyword := range strings.FieldsSeq(strings.ToLower(fields[1])) {
				index[keyword[0]] = append(index[keyword[0]], keyFormat{keyword, pattern})
			}
		}
	}
	return index
})

const minKeyLength = 20

func isKeyByte(c byte) bool {
	return isWordByte(c) || c == '+' || c == '/' || c == '=' || c == '.' || c == '~' || c == ':' || c == '@' || c == '$'
}

// knownKeys finds the keys of a known format. Only a long run of their characters is looked into.
func knownKeys(text string, spans []span) []span {
	for i := 0; i+minKeyLength <= len(text); {
		end := i
		for end < len(text) && isKeyByte(text[end]) {
			end++
		}
		// In a picture's worth of base64, some prefix is sure to turn up.
		if end-i >= minKeyLength && !strings.HasSuffix(text[:i], "base64,") {
			spans = keysInRun(text, span{i, end}, spans)
		}
		if i = end; i < len(text) {
			i += separatorLength(text[i:])
		}
	}
	return spans
}

func keysInRun(text string, run span, spans []span) []span {
	plain := text[run.start:run.end]
	lower, index := strings.ToLower(plain), keyFormats()
	var tried []*keyFormat
	for i := range len(lower) {
		for j := range index[lower[i]] {
			format := &index[lower[i]][j]
			if !strings.HasPrefix(lower[i:], format.keyword) || slices.Contains(tried, format) {
				continue
			}
			tried = append(tried, format)
			for _, match := range format.pattern().FindAllStringSubmatchIndex(plain, -1) {
				key := span{match[0], match[1]}
				if len(match) > 2 && match[2] >= 0 && 2*(match[3]-match[2]) > key.end-key.start {
					key = span{match[2], match[3]}
				}
				// Some rules also take any hash, if their keyword is anywhere near.
				if strings.Contains(lower[match[0]:match[1]], format.keyword) && !isSlug(plain[key.start:key.end]) {
					spans = append(spans, span{run.start + key.start, wordEnd(text, run.start+key.end)})
				}
			}
		}
	}
	return spans
}
