package redact

import (
	"slices"
	"strings"
)

// Occurrences returns the offsets of part in what may be shown of a text. A guess at a secret is never found.
func (r Redactor) Occurrences(text, part string) (offsets []int) {
	spans := r.spans(text)
	for i := range text { // "aa" is twice in "aaa"
		overlaps := func(s span) bool { return s.start < i+len(part) && i < s.end }
		if strings.HasPrefix(text[i:], part) && !slices.ContainsFunc(spans, overlaps) {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

// Unmasks reports whether a secret in a text would show, were the bytes from start to end replaced.
func (r Redactor) Unmasks(text string, start, end int, replacement string) bool {
	before := r.spans(text)
	after := r.spans(text[:start] + replacement + text[end:])
	return slices.ContainsFunc(before, func(was span) bool {
		if shift := len(replacement) - (end - start); was.start >= end {
			was = span{was.start + shift, was.end + shift}
		}
		return !slices.ContainsFunc(after, func(is span) bool { return is.start <= was.start && was.end <= is.end })
	})
}
