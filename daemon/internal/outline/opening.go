package outline

import (
	"slices"

	"bsk/extension/protocol"
)

// Enough is how many characters of a page fill a budget, with some to spare.
func Enough(maxTokens int) int { return maxTokens * bytesPerToken * 9 / 8 }

// Fills reports whether more lines of a page have been read than a budget holds. The last few may be part of a run
// that is yet to be folded.
func Fills(p Page, maxTokens int) bool {
	text := Render(p, maxTokens)
	next := text.Part(0, maxTokens, "").Next
	return next > 0 && next < len(text.body)-minRun
}

// Continue returns the lines of an opening, and then those that follow them in a later capture of the whole page.
func Continue(opening, whole []protocol.Line) []protocol.Line {
	// Equal lines further down must not be taken for those of the opening.
	near := whole[:min(len(whole), 2*len(opening))]
	gone, fresh := unmatched(keysOf(opening, true), keysOf(near, true))
	stayed, next := len(slices.DeleteFunc(gone, func(isGone bool) bool { return isGone })), 0
	for ; stayed > 0; next++ {
		if !fresh[next] {
			stayed--
		}
	}
	return slices.Concat(opening, whole[next:])
}

// WithRest returns the text of a whole page, to go on from that of its opening. Its last part has the warnings that are new.
func (t Text) WithRest(whole Text) Text {
	whole.closing = slices.DeleteFunc(whole.footer, func(line string) bool { return slices.Contains(t.footer, line) })
	whole.footer = nil
	return whole
}
