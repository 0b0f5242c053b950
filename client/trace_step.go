package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// String describes the step in a line.
func (s TraceStep) String() string {
	if s.Op == "gap" {
		return "gap " + s.Cause
	}
	words := []string{s.Op, s.Key}
	if t := s.Target; t != nil && t.Written != "" {
		words = append(words, string(t.Written))
	} else if t != nil {
		words = append(words, t.Role, brief(cmp.Or(t.Name, t.Placeholder)))
		if context := cmp.Or(t.Near, t.Ctx); context != "" {
			words = append(words, "[ctx: "+brief(context)+"]")
		}
	}
	var values []string
	for _, option := range s.Selection {
		values = append(values, brief(cmp.Or(option.Label, option.Value)))
	}
	switch {
	case s.Secret != "":
		values = []string{"secret:" + s.Secret}
	case s.Redacted:
		values = []string{Mask}
	case s.Op == "navigate":
		values = []string{s.To}
	case s.Value != nil:
		values = []string{brief(*s.Value)}
	}
	if s.Op == "dialog" {
		words = append(words, map[bool]string{true: "accept", false: "dismiss"}[s.Accepted], brief(s.Message))
	}
	value := strings.Join(values, ",")
	if s.Op == "upload" {
		value = "PATH"
	}
	if s.Variable != "" {
		value = s.Variable + "=" + value
	}
	if words = append(words, value); len(s.Params) > 0 {
		words = append(words, clipped(string(legible(s.Params)), 200))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// legible writes JSON compactly, and without the escapes that are only for HTML.
func legible(encoded json.RawMessage) json.RawMessage {
	var fields Step
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if json.Unmarshal(encoded, &fields) != nil || encoder.Encode(fields) != nil {
		return encoded
	}
	return bytes.TrimSpace(text.Bytes())
}

func brief(text string) string { return fmt.Sprintf("%q", clipped(text, 80)) }

// clipped cuts between words, since half of a secret could no longer be masked.
func clipped(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return text[:max(strings.LastIndexAny(text[:size], " \n,"), 0)] + "…"
}
