package outline

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"bsk/extension/protocol"
)

const (
	// bytesPerToken counts bytes, so that Chinese text costs more per character, as it does.
	bytesPerToken = 4
	// moreSize leaves room for the line that ends a part.
	moreSize = 100
	// minRoom is what a part holds however small the budget, so that reading always advances.
	minRoom = 80
	// maxWholeValue is the longest value that is never broken.
	maxWholeValue = 200
)

// Text is an observation, ready to be handed out in parts.
type Text struct {
	header, footer []string
	body           []row
	// closing ends the last part. unread is the share of the page, in percent, that the body lacks.
	closing []string
	unread  int
}

type row struct {
	text string
	refs int
}

// Render lays a page out. Under a budget, long lines are broken so that any one fits.
func Render(p Page, maxTokens int) Text {
	text := Text{header: p.header(), footer: p.footer(), unread: min(p.Unread, 99)}
	for _, line := range fold(p.Lines) {
		text.add(line, maxTokens, indented)
	}
	return text
}

func (t *Text) add(line protocol.Line, maxTokens int, render func(protocol.Line) string) {
	whole, limit := render(line), max(maxTokens*bytesPerToken/3, minRoom)
	if maxTokens == 0 || len(whole) <= limit {
		t.body = append(t.body, row{whole, countRefs(line)})
		return
	}
	first, rest, divisible := halve(line)
	if !divisible {
		t.body = append(t.body, row{whole, countRefs(line)})
		return
	}
	t.add(first, maxTokens, render)
	t.add(rest, maxTokens, render)
}

// halve splits a line between items, or else in the middle of its one name.
func halve(line protocol.Line) (first, rest protocol.Line, divisible bool) {
	first, rest = line, line
	if count := len(line.Items); count > 1 {
		first.Items, rest.Items = line.Items[:count/2], line.Items[count/2:]
		return first, rest, true
	}
	item := line.Items[0]
	if len(item.Value) > maxWholeValue {
		return halveValue(line)
	}
	if len(item.Name) < minRoom/2 {
		return first, rest, false
	}
	cut := middle(item.Name)
	rest.Items = []protocol.Item{{Name: item.Name[cut:]}}
	item.Name = item.Name[:cut]
	first.Items = []protocol.Item{item}
	return first, rest, true
}

// halveValue splits the long value of a field, which then goes on in a line of its own.
func halveValue(line protocol.Line) (first, rest protocol.Line, divisible bool) {
	first, rest = line, line
	item := line.Items[0]
	cut := middle(item.Value)
	rest.Items = []protocol.Item{{Value: item.Value[cut:]}}
	item.Value = item.Value[:cut]
	first.Items = []protocol.Item{item}
	return first, rest, true
}

// middle returns where to break a text in two: after a space, if there is one near.
func middle(text string) int {
	cut := len(text) / 2
	if space := strings.LastIndexAny(text[cut/2:cut], " \n"); space >= 0 {
		cut = cut/2 + space + 1
	}
	for cut > 1 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return cut
}

func countRefs(line protocol.Line) int {
	refs := 0
	for _, item := range line.Items {
		if item.Node != 0 {
			refs++
		}
	}
	return refs
}

// Part is as much of a Text as fits a budget.
type Part struct {
	Text string
	Refs int
	// Next is where the following part begins, or zero if this one is the last.
	Next int
}

// Part returns the lines from offset on that fit maxTokens, or all if that is zero. If some are
// left, its last line names the cursor.
func (t Text) Part(offset, maxTokens int, cursor string) Part {
	var out strings.Builder
	write := func(lines ...string) {
		for _, line := range lines {
			out.WriteString(line + "\n")
		}
	}
	if offset == 0 {
		write(t.header...)
	} else {
		write(fmt.Sprintf("@continued from line %d of %d", offset+1, len(t.body)))
	}
	room := maxTokens*bytesPerToken - moreSize - len(strings.Join(t.footer, "\n")) - len(strings.Join(t.closing, "\n"))
	var part Part
	for i := offset; i < len(t.body); i++ {
		if maxTokens > 0 && i > offset && out.Len()+len(t.body[i].text) >= room {
			part.Next = i
			break
		}
		write(t.body[i].text)
		part.Refs += t.body[i].refs
	}
	if offset == 0 {
		write(t.footer...)
	}
	switch left := len(t.body)*100/(100-t.unread) - part.Next; {
	case part.Next == 0:
		write(t.closing...)
	case t.unread > 0:
		write(fmt.Sprintf("@more observe --cursor %s; %d lines left (estimated)", cursor, left))
	default:
		write(fmt.Sprintf("@more observe --cursor %s; %d lines left", cursor, left))
	}
	part.Text = strings.TrimSuffix(out.String(), "\n")
	return part
}

// Within returns as much of a text as fits maxTokens, or all if that is zero.
func Within(text string, maxTokens int) string {
	if maxTokens == 0 || len(text)/bytesPerToken < maxTokens {
		return text
	}
	return strings.ToValidUTF8(text[:maxTokens*bytesPerToken], "")
}
