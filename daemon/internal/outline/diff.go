package outline

import (
	"slices"

	"bsk/extension/protocol"
)

// Change is how one page differs from another.
type Change struct {
	Added, Removed []protocol.Line
	// Moved are the lines that both pages have, but not in the same order.
	Moved []protocol.Line
	// Alerts are the added lines that stand in an alert or a status message.
	Alerts []protocol.Line
	// Renumbered are the lines that differ from a removed one only in their refs. They are in neither list.
	Renumbered []protocol.Line
	// Replaced are all the lines that have gone, also those that an added line restates.
	Replaced []protocol.Line
}

// Compare returns the lines that only one of two pages has. Across documents every ref is new, so
// there only the words count, and not their order.
func Compare(before, after Page) Change {
	sameDocument := before.Document == after.Document
	gone, fresh, moved := differences(before.Lines, after.Lines, sameDocument)

	var change Change
	changed := map[int]bool{}
	renumbered, outdated := renumbering(before, after, gone, fresh)
	alertDepth, urgent := -1, false
	for i, line := range after.Lines {
		if line.Depth <= alertDepth {
			alertDepth = -1
		}
		lead := line.Items[0]
		announces := lead.Node == 0 && (lead.Role == "alert" || lead.Role == "status")
		if announces && alertDepth < 0 {
			alertDepth, urgent = line.Depth, lead.Role == "alert"
		}
		switch {
		case isBareContainer(line):
		case !fresh[i]:
			if moved[i] {
				change.Moved = append(change.Moved, line)
			}
		case renumbered[i]:
			change.Renumbered = append(change.Renumbered, line)
		case alertDepth >= 0 && (urgent || hasText(line)): // a status bar is made of controls
			change.Alerts = append(change.Alerts, line)
		default:
			change.Added = append(change.Added, line)
			for _, item := range line.Items {
				changed[item.Node] = item.Node != 0
			}
		}
	}
	for i, line := range before.Lines {
		if gone[i] && !isBareContainer(line) {
			// A control whose state changed is among the added lines already.
			restated := slices.ContainsFunc(line.Items, func(item protocol.Item) bool { return changed[item.Node] })
			if change.Replaced = append(change.Replaced, line); !restated && !outdated[i] {
				change.Removed = append(change.Removed, line)
			}
		}
	}
	change.Added, change.Removed, change.Renumbered = fold(change.Added), fold(change.Removed), fold(change.Renumbered)
	return change
}

// renumbering pairs the fresh lines with gone ones of the same words, and marks both by their places.
func renumbering(before, after Page, gone, fresh []bool) (now, was map[int]bool) {
	now, was = map[int]bool{}, map[int]bool{}
	if before.Document != after.Document {
		return now, was
	}
	waiting := map[string][]int{}
	wordsOf := func(line protocol.Line) string { return keysOf([]protocol.Line{line}, false)[0] }
	for i, line := range before.Lines {
		if gone[i] {
			waiting[wordsOf(line)] = append(waiting[wordsOf(line)], i)
		}
	}
	for i, line := range after.Lines {
		if !fresh[i] {
			continue
		}
		if equal := waiting[wordsOf(line)]; len(equal) > 0 {
			now[i], was[equal[0]], waiting[wordsOf(line)] = true, true, equal[1:]
		}
	}
	return now, was
}

func hasText(line protocol.Line) bool {
	return slices.ContainsFunc(line.Items, func(item protocol.Item) bool { return item.Node == 0 && item.Name+item.Value != "" })
}

// Missing returns those of the lines whose words a page does not have.
func Missing(lines []protocol.Line, from Page) []protocol.Line {
	if len(lines) == 0 {
		return nil
	}
	present := map[string]bool{}
	for _, key := range keysOf(from.Lines, false) {
		present[key] = true
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line protocol.Line) bool { return present[keysOf([]protocol.Line{line}, false)[0]] })
}

// isBareContainer reports whether a line says nothing without those under it.
func isBareContainer(line protocol.Line) bool {
	lead := line.Items[0]
	return len(line.Items) == 1 && lead.Node == 0 && lead.Name == "" && lead.Value == ""
}

func keysOf(lines []protocol.Line, withRefs bool) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		line.Items = slices.Clone(line.Items)
		for j := range line.Items {
			item := &line.Items[j]
			item.Context, item.Hover = "", nil // these come and go with namesakes and with probing
			item.Focused, item.Scrolls = false, ""
			if !withRefs {
				item.Node = 0
			}
		}
		keys[i] = Line(line)
	}
	return keys
}

// RenderChange lays out what has changed on a page.
func RenderChange(before, after Page, maxTokens int) Text {
	change := Compare(before, after)
	text := Text{header: []string{"@vom 1", "@diff since the last observation"}, footer: after.footer()}
	if before.Title != after.Title {
		text.body = append(text.body, row{text: "+ " + after.root()})
	}
	marked := func(mark string, lines []protocol.Line) {
		for _, line := range lines {
			text.add(line, maxTokens, func(part protocol.Line) string { return mark + Line(part) })
		}
	}
	marked("+ ", slices.Concat(change.Alerts, change.Added, change.Renumbered))
	marked("- ", change.Removed)
	marked("~ ", change.Moved)
	if len(text.body) == 0 {
		text.header = append(text.header, "(no change)")
	}
	return text
}
