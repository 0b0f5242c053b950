package outline

import (
	"cmp"
	"slices"

	"bsk/extension/protocol"
)

// Salient returns at most limit of the lines, in their order. Where some must go, it keeps those
// that say what a dialog is for: its heading, its fields and its last button.
func Salient(lines []protocol.Line, limit int) []protocol.Line {
	ranks := make([]int, len(lines))
	lastButton, hasField := -1, false
	for i, line := range lines {
		ranks[i] = rankOf(line)
		if lead := line.Items[0]; lead.Role == "button" && lead.Name != "" && hasField {
			lastButton = i
		}
		hasField = hasField || ranks[i] == rankEntry
	}
	if lastButton >= 0 {
		ranks[lastButton] = rankEntry
	}
	if first := slices.IndexFunc(lines, isHeading); first >= 0 {
		ranks[first] = rankEntry
	}
	return best(lines, limit, func(i int) int { return ranks[i] }, nil)
}

// What an introduction has of each kind of line.
const (
	introducingTexts  = 2
	introducingFields = 3
)

// Introduction returns the lines that say what a new page is: all of them if they are no more than limit, and otherwise its first
// heading, texts and fields. The rest are mostly controls, for which [Names] is cheaper.
func Introduction(lines []protocol.Line, limit int) []protocol.Line {
	if len(lines) <= limit {
		return lines
	}
	var headings, texts, required, optional []int
	controls, controlDepth, said := 0, -1, map[string]bool{}
	for i, line := range lines {
		if line.Depth <= controlDepth {
			controlDepth = -1
		}
		if controlDepth < 0 && line.Items[0].Node != 0 {
			controlDepth = line.Depth
		}
		switch lead := line.Items[0]; {
		case isHeading(line):
			headings = append(headings, i)
		case rankOf(line) == rankEntry && slices.Contains(lead.States, "required"):
			required = append(required, i)
		case rankOf(line) == rankEntry:
			optional = append(optional, i)
		case lead.Node != 0:
			controls++
		case controlDepth >= 0: // a hint, which says nothing without its control
		case rankOf(line) != rankMute && hasText(line) && !said[Line(line)]:
			texts, said[Line(line)] = append(texts, i), true
		}
	}
	first := func(places []int, count int) []int { return places[:min(len(places), max(count, 0))] }
	places := slices.Concat(first(headings, 1), first(slices.Concat(required, optional), introducingFields))
	// Where few controls need the room, the page is one to read.
	places = append(places, first(texts, max(introducingTexts, limit-len(places)-controls/2))...)
	kept := make([]protocol.Line, len(places))
	for i, at := range slices.Sorted(slices.Values(places)) {
		kept[i] = lines[at]
	}
	return kept
}

func isHeading(line protocol.Line) bool { return line.Items[0].Role == "heading" }

// OutsideFooter returns those of the lines that are not in the page's footer, whose clocks and counters change with each load.
func OutsideFooter(lines []protocol.Line, page Page) []protocol.Line {
	inFooter, depth := map[string]bool{}, -1
	for _, line := range page.Lines {
		if line.Depth <= depth {
			depth = -1
		}
		if depth < 0 && line.Items[0].Role == "contentinfo" {
			depth = line.Depth
		}
		if depth >= 0 {
			inFooter[indented(line)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line protocol.Line) bool { return inFooter[indented(line)] })
}

// best returns, in their order, at most limit of the things: those of the lowest ranks, for as long as they fit.
func best[T any](things []T, limit int, rank func(place int) int, fits func(T) bool) (kept []T) {
	order := make([]int, len(things))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	count := 0
	for count < min(len(order), limit) && (fits == nil || fits(things[order[count]])) {
		count++
	}
	for _, at := range slices.Sorted(slices.Values(order[:count])) {
		kept = append(kept, things[at])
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
