package outline

import (
	"fmt"
	"slices"

	"bsk/extension/protocol"
)

const maxExcerpts = 5

// Excerpts says, in a sentence for each, how much was read of the things that were read in part.
func Excerpts(excerpts []protocol.Excerpt) []string {
	var sentences []string
	for _, e := range excerpts[:min(len(excerpts), maxExcerpts)] {
		total := "its"
		switch {
		case e.Total > e.Shown && e.Estimated:
			total = fmt.Sprint("about ", e.Total)
		case e.Total > e.Shown:
			total = fmt.Sprint(e.Total)
		}
		format := "%s has only %d of %s %s in the page; the rest were not read"
		if isShortened(e) {
			format = "%s shows only %d of %s %s; --ref shows all"
		} else if e.Of.Node != 0 {
			format += "; `observe --ref` reads all"
		} else if e.Scrolls {
			format += "; `extract --scroll` reads all"
		}
		sentences = append(sentences, fmt.Sprintf(format, BriefItem(e.Of), e.Shown, total, Bare(e.Unit)))
	}
	if more := len(excerpts) - maxExcerpts; more > 0 {
		sentences = append(sentences, fmt.Sprintf("%d more lists or fields were read only in part", more))
	}
	return sentences
}

// isShortened reports whether the page has all of a value, and only the outline does not.
func isShortened(e protocol.Excerpt) bool { return e.Unit == "characters" }

// IsPartial reports whether the page holds lines or rows that were not read.
func (p Page) IsPartial() bool {
	return p.Cut || slices.ContainsFunc(p.Excerpts, func(e protocol.Excerpt) bool { return !isShortened(e) })
}

// Gaps returns the page's warnings, and those about its excerpts.
func (p Page) Gaps() []string { return slices.Concat(p.Warnings, Excerpts(p.Excerpts)) }

// Unsearched returns the gaps in which a control may be. There is none in a field's value.
func (p Page) Unsearched() []string {
	p.Excerpts = slices.DeleteFunc(slices.Clone(p.Excerpts), func(e protocol.Excerpt) bool { return e.Of.Node != 0 })
	return p.Gaps()
}
