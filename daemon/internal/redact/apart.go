package redact

import "strings"

// This file finds secrets that stand apart from their names: after a flag, or in a list of names and values.

// flagValue matches the secret after a flag of a command line.
func flagValue(text string, flag span) span {
	n := named{text, flag, sensitivityOf(text[flag.start:flag.end])}
	start := skip(text, skip(text, flag.end, " "), `"'`)
	value := window(text, start, maxValueLength)
	value = value[:until(value, 0, valueStops)]
	if n.name() == "-u" || n.name() == "--user" {
		user, _, _ := strings.Cut(value, ":")
		from := min(len(user)+1, len(value))
		start, value, n.kind = start+from, value[from:], password
	}
	looksSecret := n.kind == password && looksChosen(value) || n.kind.hides(value) && looksGenerated(value)
	if !looksSecret || isPlaceholder(value) || value[0] == '-' {
		return span{}
	}
	return span{start, start + len(value)}
}

// pairedValue returns the place after the colon in `, "value":`, or 0. Lists of settings put that after each name.
func pairedValue(text string, from int) int {
	start := skip(text, from, ", \t\r\n\"'\\")
	if !strings.HasPrefix(text[start:], "value") {
		return 0
	}
	if colon := skip(text, start+len("value"), `\"'`); strings.HasPrefix(text[colon:], ":") {
		return colon + 1
	}
	return 0
}

func (n named) paired(after int) span {
	start := skip(n.text, after, " ")
	if s, quoted := n.literal(start); quoted {
		return s
	}
	if s := n.bare(start); n.kind.hidesLiteral(n.text[s.start:s.end]) {
		return s
	}
	return span{}
}
