package outline

import (
	"cmp"
	"slices"

	"bsk/extension/protocol"
)

// Salient returns at most limit of the lines, in their order. Where some must go, it keeps those
// that say what a new page or dialog is for: its headings, its fields and its last button.
func Salient(lines []protocol.Line, limit int) []protocol.Line {
	if len(lines) <= limit {
		return lines
	}
	ranks, order := make([]int, len(lines)), make([]int, len(lines))
	lastButton, hasField := -1, false
	for i, line := range lines {
		order[i], ranks[i] = i, rankOf(line)
		if lead := line.Items[0]; lead.Role == "button" && lead.Name != "" && hasField {
			lastButton = i
		}
		hasField = hasField || ranks[i] == rankEntry
	}
	if lastButton >= 0 {
		ranks[lastButton] = rankEntry
	}
	if first := slices.IndexFunc(lines, func(line protocol.Line) bool { return line.Items[0].Role == "heading" }); first >= 0 {
		ranks[first] = rankEntry
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	kept := make([]protocol.Line, limit)
	for i, at := range slices.Sorted(slices.Values(order[:limit])) {
		kept[i] = lines[at]
	}
	return kept
}

// TextsFirst returns at most limit of the added lines: those with text, then those with only controls,
// which get half the room if they need it. What room is left goes to the renumbered ones, and to the names of bars.
func TextsFirst(added, renumbered []protocol.Line, limit int) []protocol.Line {
	bars := slices.DeleteFunc(slices.Clone(added), func(line protocol.Line) bool { return !isBar(line) })
	added = slices.DeleteFunc(slices.Clone(added), isBar)
	texts := slices.DeleteFunc(slices.Clone(added), func(line protocol.Line) bool { return !hasText(line) })
	controls := slices.DeleteFunc(slices.Clone(added), hasText)
	kept := slices.Concat(texts[:min(len(texts), max(limit-len(controls), limit/2))], controls, renumbered, bars)
	return kept[:min(len(kept), limit)]
}

// isBar reports whether a line only names a row of controls.
func isBar(line protocol.Line) bool {
	lead := line.Items[0]
	return lead.Node == 0 && (lead.Role == "toolbar" || lead.Role == "tablist" || lead.Role == "menubar")
}

const (
	rankEntry = iota
	rankControl
	rankRest
	rankMute
)

func rankOf(line protocol.Line) int {
	lead := line.Items[0]
	switch {
	case lead.Role == "textbox" || lead.Role == "searchbox":
		return rankEntry
	case len(line.Items) == 1 && lead.Role != "" && (lead.Name+lead.Value == "" || lead.Node == 0 && lead.Role != "heading"):
		return rankMute // a nameless icon, a picture or a landmark
	case lead.Node != 0 && lead.Role != "link" && lead.Role != "clickable":
		return rankControl
	default:
		return rankRest
	}
}
