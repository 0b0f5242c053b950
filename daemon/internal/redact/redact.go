// Package redact masks secrets in values: texts, named fields, JSON and markup. It stops accidents:
// a secret that has been encoded or split on purpose gets through.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"bsk/client"
)

// Mask stands in for each secret, whatever its length.
const Mask = client.Mask

// Redactor masks the built-in kinds of secret and those it was given. It is safe to share,
// and the zero value is ready to use.
type Redactor struct {
	patterns []*regexp.Regexp
	memory   *Memory
}

// New returns a Redactor that also masks every match of the patterns.
func New(patterns ...*regexp.Regexp) Redactor { return Redactor{patterns: slices.Clone(patterns)} }

// Remembering returns a Redactor that also masks whatever it, or another with that memory, has masked before.
func (r Redactor) Remembering(memory *Memory) Redactor {
	r.memory = memory
	return r
}

// span is a range of bytes to mask. The zero value means none.
type span struct{ start, end int }

func (s span) found() bool { return s.end > s.start }

// Text returns one value, such as an address or a paragraph, with its secrets masked. A line that holds
// several is for [Redactor.Line].
func (r Redactor) Text(text string) string { return mask(text, r.spans(text)) }

// Field returns the value of a form field, a parameter or a JSON key, masked whole if its name calls it a secret.
func (r Redactor) Field(name, value string) string {
	kind := sensitivityOf(name)
	isCard := value != "" && isDigit(value[0]) && cardNumber(name+" "+value, len(name)+1).found()
	if kind.hides(value) || name == "pass" && value != "" || isCard {
		return Mask
	}
	return r.Text(value)
}

// Argument returns one argument of a log call, masked whole if the one before it is its name.
func Argument(before, value string) string {
	if !strings.Contains(value, " ") && looksChosen(value) && sensitivityOf(before).hidesLiteral(value) {
		return Mask
	}
	return value
}

// Find returns the secrets that Text would mask. One that may also be an ordinary word comes with the name before it.
func (r Redactor) Find(text string) (secrets []string) {
	for _, s := range r.spans(text) {
		if isWord(text[s.start:s.end]) {
			name := strings.TrimRight(text[:s.start], " =:\"'")
			s.start = len(strings.TrimRightFunc(name, unicode.IsLetter))
		}
		secrets = append(secrets, text[s.start:s.end])
	}
	return secrets
}

// spans returns the secrets in order. Those that touch or overlap are one.
func (r Redactor) spans(text string) []span {
	// Everything is sought in the original, so that masking one secret cannot
	// hide the rest of another that overlaps it.
	spans := scan(text)
	if r.memory != nil {
		spans = r.memory.complete(text, spans)
	}
	for _, pattern := range r.patterns {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			if s := (span{match[0], match[1]}); s.found() {
				spans = append(spans, s)
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start <= merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	done := 0
	for _, s := range spans {
		b.WriteString(text[done:s.start])
		b.WriteString(Mask)
		done = s.end
	}
	b.WriteString(text[done:])
	return b.String()
}
