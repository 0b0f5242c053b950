package outline

import "bsk/extension/protocol"

// differences marks the lines that only before has, those that only after has, and those of after that are out of their order.
func differences(before, after []protocol.Line, sameDocument bool) (gone, fresh, moved []bool) {
	inBefore, inAfter := worthComparing(before, after)
	was, is := keysOf(linesAt(before, inBefore), sameDocument), keysOf(linesAt(after, inAfter), sameDocument)
	gone, fresh = unmatched(was, is)
	if sameDocument {
		moved = displaced(was, is, gone, fresh)
	}
	return spread(gone, inBefore, len(before)), spread(fresh, inAfter, len(after)), spread(moved, inAfter, len(after))
}

// worthComparing returns the places of the lines to compare. Two captures share the very lines that were not read
// again. Of a run of those, only so many are needed that it outweighs whatever has moved past it.
func worthComparing(before, after []protocol.Line) (inBefore, inAfter []int) {
	places := make(map[*protocol.Item]int, len(before))
	for i, line := range before {
		places[&line.Items[0]] = i
	}
	from, unshared := make([]int, len(after)), 0
	for i, line := range after {
		var shared bool
		if from[i], shared = places[&line.Items[0]]; !shared {
			from[i] = -1
			unshared++
		}
	}
	spared, run := make([]bool, len(before)), 0
	for i, at := range from {
		if run++; at < 0 || i == 0 || from[i-1] < 0 || at != from[i-1]+1 {
			run = 0
		}
		if run > unshared {
			spared[at] = true
		} else {
			inAfter = append(inAfter, i)
		}
	}
	for i := range before {
		if !spared[i] {
			inBefore = append(inBefore, i)
		}
	}
	return inBefore, inAfter
}

func linesAt(lines []protocol.Line, places []int) []protocol.Line {
	chosen := make([]protocol.Line, len(places))
	for i, at := range places {
		chosen[i] = lines[at]
	}
	return chosen
}

// spread puts marks at their places in a longer list.
func spread(marks []bool, places []int, length int) []bool {
	all := make([]bool, length)
	for i, mark := range marks {
		all[places[i]] = mark
	}
	return all
}
