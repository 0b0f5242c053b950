// Package outline turns what the page script saw into the text that agents read.
package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// Page is a tab's outline with its frames inline. The Node of each item is a ref's number.
type Page struct {
	protocol.Outline
	// Document identifies the main document.
	Document string
	// Warnings name what is missing from the lines.
	Warnings []string
}

const (
	// baseDepth is that of the page's content, under the layer and the root.
	baseDepth = 2
	// maxIndent keeps a deeply nested page from filling the budget with spaces.
	maxIndent = 20
)

// Item renders one control, structure or text.
func Item(item protocol.Item) string {
	var out strings.Builder
	writeItem(&out, item)
	return out.String()
}

func writeItem(out *strings.Builder, item protocol.Item) {
	start := out.Len()
	part := func(pieces ...string) {
		if out.Len() > start {
			out.WriteByte(' ')
		}
		for _, piece := range pieces {
			out.WriteString(piece)
		}
	}
	if item.Node != 0 {
		part("@e", strconv.Itoa(item.Node))
	}
	if item.Role != "" {
		part(item.Role)
	}
	if item.Name != "" {
		part(printable.Quote(item.Name))
	}
	if item.Guess != "" {
		part("[guess: ", Bare(item.Guess), "]")
	}
	if item.Context != "" {
		part("[ctx: ", Bare(item.Context), "]")
	}
	if to := cmp.Or(item.URL, item.Host); to != "" {
		part("[→ ", Bare(to), "]")
	}
	for _, state := range item.States {
		part("[", state, "]")
	}
	if item.Scrolls != "" {
		part("[scrolls: ", Bare(item.Scrolls), "]")
	}
	if item.Placeholder != "" {
		part("placeholder=", printable.Quote(item.Placeholder))
	}
	if item.Value != "" {
		part("=", printable.Quote(item.Value))
	}
	if len(item.Options) > 0 {
		part("[options: ", List(item.Options), "]")
	}
	if item.Focused {
		part("[focused]")
	}
	if len(item.Hover) > 0 {
		part("[hover first: ", List(item.Hover), "]")
	}
}

// Bare returns page text for use inside brackets: as it is, unless it could pose as our own marks.
func Bare(text string) string {
	if quoted := printable.Quote(text); strings.ContainsAny(text, "[]@|") || len(quoted) != len(text)+2 {
		return quoted
	}
	return text
}

// List joins texts for use inside brackets.
func List(texts []string) string {
	bare := make([]string, len(texts))
	for i, text := range texts {
		bare[i] = Bare(text)
	}
	return strings.Join(bare, " | ")
}

// Line renders a line, without its indentation.
func Line(line protocol.Line) string {
	var out strings.Builder
	inTable := false
	for i, item := range line.Items {
		if i > 0 {
			out.WriteByte(' ')
		}
		bars := item.Cells
		if bars > 0 && !inTable { // no bar before the first cell
			bars, inTable = bars-1, true
		}
		out.WriteString(strings.Repeat("| ", bars))
		writeItem(&out, item)
		// The text after a nameless control must not read as its name.
		if next := line.Items[i+1:]; item.Node != 0 && len(next) > 0 && next[0].Role == "" && next[0].Cells == 0 && isBare(item) {
			out.WriteString(` ""`)
		}
	}
	return out.String()
}

func indented(line protocol.Line) string {
	return strings.Repeat("  ", min(baseDepth+line.Depth, maxIndent)) + Line(line)
}

func (p Page) root() string { return "RootWebArea " + printable.Quote(printable.Clip(p.Title, 200)) }

func (p Page) header() []string {
	view := fmt.Sprintf("@view %dx%d", p.Width, p.Height)
	root := "  " + p.root()
	if p.Modal != nil {
		return []string{"@vom 1", view, "@layers 2 focus=L1", fmt.Sprintf("L1 modal cover=%d%%", p.Modal.Cover), root}
	}
	return []string{"@vom 1", view, "@layers 1 focus=L1", "L1 page", root}
}

func (p Page) footer() []string {
	var lines []string
	if p.Modal != nil {
		lines = append(lines, fmt.Sprintf("L2 page … occluded by L1 (~%d nodes, not actionable)", p.Modal.Behind))
	}
	for _, warning := range p.Gaps() {
		lines = append(lines, "@warning "+warning)
	}
	return lines
}

// Controls returns the items that have a ref.
func (p Page) Controls() []protocol.Item {
	var controls []protocol.Item
	for _, line := range p.Lines {
		for _, item := range line.Items {
			if item.Node != 0 {
				controls = append(controls, item)
			}
		}
	}
	return controls
}

// OnlyControls returns the page with a line for each control, and nothing else.
func (p Page) OnlyControls() Page {
	controls := p.Controls()
	p.Lines = make([]protocol.Line, len(controls))
	for i, control := range controls {
		control.Cells = 0
		p.Lines[i].Items = []protocol.Item{control}
	}
	return p
}

// ToDepth returns the page without the lines nested deeper than depth, and says how many those are.
func (p Page) ToDepth(depth int) Page {
	all := len(p.Lines)
	p.Lines = slices.DeleteFunc(slices.Clone(p.Lines), func(line protocol.Line) bool { return line.Depth >= depth })
	controls := p.Controls()
	p.Excerpts = slices.DeleteFunc(slices.Clone(p.Excerpts), func(e protocol.Excerpt) bool {
		return e.Of.Node != 0 && !slices.ContainsFunc(controls, func(item protocol.Item) bool { return item.Node == e.Of.Node })
	})
	if dropped := all - len(p.Lines); dropped > 0 {
		p.Warnings = append(slices.Clip(p.Warnings), fmt.Sprintf("%d lines lie deeper than --max-depth", dropped))
	}
	return p
}
