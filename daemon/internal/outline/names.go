package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"bsk/client"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// namesRoom is how many bytes of names a receipt has, and briefName how many characters one has.
	namesRoom = 220
	briefName = 30
	// toolbarRun is the fewest buttons in a row that are taken for a bar of tools.
	toolbarRun = 7
)

// mention is a control that is told of by its name alone.
type mention struct {
	role, text string
	// price decides which are told. Short names are the cheapest, and more often commands than content.
	price int
}

// Names tells, in a line for each role, of the controls on those lines that are not among the shown ones.
// A name costs a fraction of its line, and is all that a target needs.
func Names(lines, shown []protocol.Line) []string {
	mentions := mentionsOf(lines, controlsOn(shown))
	room := namesRoom
	kept := best(mentions, len(mentions), func(i int) int { return mentions[i].price }, func(m mention) bool {
		room -= len(m.text) + len(" | ")
		return room >= 0
	})
	var roles []string
	names := map[string][]string{}
	for _, m := range kept {
		if names[m.role] == nil {
			roles = append(roles, m.role)
		}
		names[m.role] = append(names[m.role], m.text)
	}
	for i, role := range roles {
		roles[i] = role + ": " + strings.Join(names[role], " | ")
	}
	return roles
}

// mentionsOf leaves out namesakes, such as each row's "Delete", which cannot be told apart without their lines.
func mentionsOf(lines []protocol.Line, shown []protocol.Item) (mentions []mention) {
	namesakes := map[[2]string]int{}
	keyOf := func(item protocol.Item) [2]string {
		return [2]string{item.Role, cmp.Or(item.Name, item.Placeholder, item.Value)}
	}
	for _, item := range controlsOn(lines) {
		namesakes[keyOf(item)]++
	}
	tools := toolbarLines(lines)
	for i, line := range lines {
		for _, item := range line.Items {
			isShown := func(other protocol.Item) bool { return other.Node == item.Node }
			if item.Node == 0 || namesakes[keyOf(item)] > 1 || slices.ContainsFunc(shown, isShown) ||
				item.Role == "clickable" && isPartOfControl(lines, i) {
				continue
			}
			if m, known := mentionOf(item); known {
				if tools[i] {
					m.price *= 6
				}
				mentions = append(mentions, m)
			}
		}
	}
	return mentions
}

func controlsOn(lines []protocol.Line) []protocol.Item {
	return Page{Outline: protocol.Outline{Lines: lines}}.Controls()
}

// toolbarLines marks the lines in a long row of buttons, apart from the last, which may well submit the form.
func toolbarLines(lines []protocol.Line) []bool {
	marks, start := make([]bool, len(lines)), 0
	for end := range len(lines) + 1 {
		if end < len(lines) && lines[end].Items[0].Role == "button" {
			continue
		}
		for i := start; end-start >= toolbarRun && i < end-1; i++ {
			marks[i] = true
		}
		start = end + 1
	}
	return marks
}

// isPartOfControl reports whether a line wraps a control, as a field's label does, or lies within one.
func isPartOfControl(lines []protocol.Line, i int) bool {
	nests := func(outer, inner protocol.Line) bool {
		return inner.Depth > outer.Depth && outer.Items[0].Node != 0 && inner.Items[0].Node != 0
	}
	return i > 0 && nests(lines[i-1], lines[i]) || i+1 < len(lines) && nests(lines[i], lines[i+1])
}

// mentionOf adds the ref where the name would not do as a target, and the states that decide what a click does.
func mentionOf(item protocol.Item) (mention, bool) {
	name := cmp.Or(item.Name, item.Placeholder)
	words := printable.Clip(cmp.Or(name, item.Value), briefName)
	if !strings.ContainsFunc(words, unicode.IsLetter) {
		return mention{}, false
	}
	m := mention{role: item.Role, text: Bare(words), price: len(words)}
	if name == "" {
		m.text = "=" + printable.Quote(words)
	}
	for _, state := range item.States {
		if slices.Contains([]string{"checked", "mixed", "pressed", "selected", "expanded", "disabled"}, state) {
			m.text += " [" + state + "]"
		}
	}
	if words != name || item.Context != "" || strings.Contains(name, client.Mask) {
		m.text += fmt.Sprint(" @e", item.Node)
	}
	if item.Role == "link" || item.Role == "clickable" {
		m.price *= 2
	}
	return m, true
}
