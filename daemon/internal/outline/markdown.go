package outline

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// Article is a page's main content. Its Page has no lines.
type Article struct {
	Page
	Blocks   []protocol.Block
	OnlyMain bool
}

var (
	// inlineMark matches what Markdown would take for emphasis, code, a link or a tag. An underscore inside a word is none.
	inlineMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[\\\\*`\\[]|\\b_+|_+\\b|<[a-zA-Z/!?]|&#?\\w+;") })
	// blockMark matches the start of a line that would be a block's, or pass for one of our own lines.
	blockMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(@|>|\||~~~|#+(\s|$)|[-+:](\s|$)|[-=]+\s*$)|^\d+([.)])(\s|$)`)
	})
)

// RenderMarkdown lays an article out. Under a budget, long blocks are broken so that any one fits.
func RenderMarkdown(a Article, maxTokens int) Text {
	title := "@page " + printable.Quote(printable.Clip(a.Title, 200))
	switch {
	case a.Modal != nil:
		title += " (only the dialog that covers it)"
	case a.OnlyMain:
		title += " (its main content; --selector body reads all)"
	}
	text := Text{header: []string{title}}
	for _, warning := range a.Gaps() {
		text.footer = append(text.footer, "@warning "+warning)
	}
	m := markdown{base: a.URL, limit: max(maxTokens*bytesPerToken/3, minRoom)}
	if maxTokens == 0 {
		m.limit = 0
	}
	for _, block := range a.Blocks {
		for i, piece := range m.block(block) {
			lead := block.Lead
			if i > 0 {
				lead = block.Indent
			}
			if piece = lead + strings.ReplaceAll(piece, "\n", "\n"+block.Indent); i == 0 && !block.Tight {
				piece = block.Gap + "\n" + piece
			}
			text.body = append(text.body, row{text: piece})
		}
	}
	return text
}

type markdown struct {
	base  string
	limit int
}

// block returns a block in pieces, each of which begins a line.
func (m markdown) block(b protocol.Block) []string {
	switch b.Kind {
	case protocol.RuleBlock:
		return []string{"***"}
	case protocol.CodeBlock:
		return m.code(b)
	case protocol.HeadingBlock:
		return m.lines(strings.Repeat("#", b.Level)+" ", m.inline(b.Spans, true))
	case protocol.HeaderBlock, protocol.RowBlock:
		cells := make([]string, len(b.Cells))
		for i, cell := range b.Cells {
			cells[i] = strings.ReplaceAll(m.inline(cell, true), "|", `\|`)
		}
		pieces := m.lines("| ", strings.Join(cells, " | ")+" |")
		if b.Kind == protocol.HeaderBlock {
			pieces = append(pieces, strings.Repeat("|-", len(cells))+"|")
		}
		return pieces
	default:
		var pieces []string
		for line := range strings.Lines(m.inline(b.Spans, false)) {
			pieces = append(pieces, m.lines("", strings.TrimSpace(line))...)
		}
		return pieces
	}
}

// lines breaks a text that follows a mark, and keeps each new line from beginning with one.
func (m markdown) lines(mark, text string) []string {
	pieces := m.split(text)
	for i, piece := range pieces {
		if i == 0 && mark != "" {
			pieces[i] = mark + piece
			continue
		}
		pieces[i] = strings.TrimSpace(piece)
		if at := blockMark().FindStringSubmatchIndex(pieces[i]); at != nil {
			place := max(at[8], 0) // the dot after a number, or else the first character
			pieces[i] = pieces[i][:place] + `\` + pieces[i][place:]
		}
	}
	return pieces
}

func (m markdown) split(text string) []string {
	if m.limit == 0 || len(text) <= m.limit {
		return []string{text}
	}
	cut := middle(text)
	if end := strings.LastIndexByte(text[:cut], '\n'); end > cut/2 {
		cut = end + 1
	}
	return append(m.split(text[:cut]), m.split(text[cut:])...)
}

// code gives each piece a fence of its own, so that a part never ends inside one.
func (m markdown) code(b protocol.Block) []string {
	var whole strings.Builder
	for _, span := range b.Spans {
		if span.Label != "" {
			span.Text = "[" + span.Label + ": " + span.Text + "]"
		}
		whole.WriteString(span.Text)
	}
	pieces := m.split(strings.TrimRight(strings.TrimLeft(whole.String(), "\n"), " \n"))
	for i, piece := range pieces {
		fence := ticksAround(piece, 3)
		pieces[i] = fence + b.Language + "\n" + strings.TrimSuffix(piece, "\n") + "\n" + fence
		// A line must not pass for one of ours, and Markdown takes a fence's indentation off its code again.
		if strings.Contains(pieces[i], "\n@") {
			pieces[i] = " " + strings.ReplaceAll(pieces[i], "\n", "\n ")
		}
	}
	return pieces
}

func ticksAround(text string, least int) string {
	run := 0
	for _, char := range text {
		if run++; char != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func (m markdown) inline(spans []protocol.Span, oneLine bool) string {
	var out strings.Builder
	for len(spans) > 0 {
		address, text := spans[0].URL, ""
		for ; len(spans) > 0 && spans[0].URL == address; spans = spans[1:] {
			next := inlineSpan(spans[0])
			if strings.HasSuffix(text, "]") && strings.HasPrefix(next, "(") { // together they would make a link
				next = " " + next
			}
			text += next
		}
		if oneLine || address != "" {
			text = strings.ReplaceAll(text, "\n", " ")
		}
		if words := strings.TrimSpace(text); address != "" && words != "" {
			address = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", `\`, "%5C", "<", "%3C").Replace(ShortAddress(address, m.base))
			text = strings.Replace(text, words, "["+words+"]("+printable.Line(address)+")", 1)
		}
		if address == "" && len(spans) > 0 && strings.HasSuffix(text, "!") { // before a link, it would make an image
			text = text[:len(text)-1] + `\!`
		}
		out.WriteString(text)
	}
	return strings.TrimSpace(out.String())
}

func inlineSpan(span protocol.Span) string {
	escaped := inlineMark().ReplaceAllStringFunc(span.Text, func(mark string) string {
		if mark[0] == '_' {
			return strings.Repeat(`\_`, len(mark))
		}
		return `\` + mark
	})
	if span.URL != "" || span.Label != "" {
		escaped = strings.ReplaceAll(escaped, "]", `\]`)
	}
	switch code := strings.TrimSpace(span.Text); {
	case span.Label == "box":
		return map[bool]string{true: "[x]", false: "[ ]"}[span.Text == "x"]
	case span.Label != "":
		return "[" + span.Label + ": " + escaped + "]"
	case span.Code && code != "":
		ticks, pad := ticksAround(code, 1), ""
		if len(ticks) > 1 {
			pad = " "
		}
		return strings.Replace(span.Text, code, ticks+pad+strings.ReplaceAll(code, "\n", " ")+pad+ticks, 1)
	default:
		return escaped
	}
}

// ShortAddress writes a link's address without what it shares with its page's: the origin, or all but the fragment.
func ShortAddress(address, page string) string {
	document, _, _ := strings.Cut(page, "#")
	if fragment, same := strings.CutPrefix(address, document+"#"); same {
		return "#" + fragment
	}
	if from, err := url.Parse(page); err == nil && from.Host != "" {
		// With a second slash, the path would read as another host.
		if path, same := strings.CutPrefix(address, from.Scheme+"://"+from.Host+"/"); same && !strings.HasPrefix(path, "/") {
			return "/" + path
		}
	}
	return address
}
