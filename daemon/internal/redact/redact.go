// Package redact masks secrets in text and JSON. It stops accidents: a secret
// that has been encoded or split on purpose gets through.
package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Mask stands in for each secret, whatever its length.
const Mask = "•••"

// Redactor masks the built-in kinds of secret and those it was given. It never
// changes, so it is safe to share. The zero value is ready to use.
type Redactor struct {
	patterns []*regexp.Regexp
}

// New returns a Redactor that also masks every match of the patterns.
func New(patterns ...*regexp.Regexp) Redactor { return Redactor{patterns: slices.Clone(patterns)} }

// span is a range of bytes to mask. The zero value means none.
type span struct{ start, end int }

func (s span) found() bool { return s.end > s.start }

// Text returns text with its secrets masked.
func (r Redactor) Text(text string) string { return mask(text, r.spans(text)) }

// Field returns the value of a form field, a parameter or a JSON key, masked whole if its name calls it a secret.
func (r Redactor) Field(name, value string) string {
	if sensitivityOf(name).hides(value) {
		return Mask
	}
	return r.Text(value)
}

// Find returns the secrets that Text would mask.
func (r Redactor) Find(text string) (secrets []string) {
	for _, s := range r.spans(text) {
		secrets = append(secrets, text[s.start:s.end])
	}
	return secrets
}

func (r Redactor) spans(text string) []span {
	// Everything is sought in the original, so that masking one secret cannot
	// hide the rest of another that overlaps it.
	spans := scan(text)
	for _, pattern := range r.patterns {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			if s := (span{match[0], match[1]}); s.found() {
				spans = append(spans, s)
			}
		}
	}
	return spans
}

func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var b strings.Builder
	b.Grow(len(text))
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			b.WriteString(text[done:s.start])
			b.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	b.WriteString(text[done:])
	return b.String()
}
