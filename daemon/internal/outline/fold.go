package outline

import (
	"fmt"

	"bsk/extension/protocol"
)

// minRun is the fewest lines that are worth folding.
const minRun = 10

// fold puts a run of controls that differ only in their refs, such as the cells of a chart, on one line.
func fold(lines []protocol.Line) []protocol.Line {
	folded := make([]protocol.Line, 0, len(lines))
	for len(lines) > 0 {
		run := 1
		for run < len(lines) && follows(lines[run-1], lines[run]) {
			run++
		}
		if run < minRun {
			folded = append(folded, lines[:run]...)
		} else {
			first := lines[0].Items[0]
			first.States = []string{fmt.Sprintf("and %d like it, to @e%d", run-1, first.Node+run-1)}
			folded = append(folded, protocol.Line{Depth: lines[0].Depth, Items: []protocol.Item{first}})
		}
		lines = lines[run:]
	}
	return folded
}

// isBare reports whether there is nothing to say of a control but its role.
func isBare(item protocol.Item) bool {
	return item.Name == "" && Item(item) == Item(protocol.Item{Node: item.Node, Role: item.Role})
}

func follows(a, b protocol.Line) bool {
	first, second := a.Items[0], b.Items[0]
	if first.Guess == second.Guess {
		first.Guess, second.Guess = "", ""
	}
	return len(a.Items) == 1 && len(b.Items) == 1 && a.Depth == b.Depth &&
		first.Node != 0 && second.Node == first.Node+1 && first.Role == second.Role && isBare(first) && isBare(second)
}
