package outline

import (
	"slices"
	"strings"

	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	briefItems = 8
	briefText  = 100
	briefTitle = 60
	// leadingText is how much of a long text stays before the place where it has changed.
	leadingText = 20
)

// Brief renders a line for a receipt or an error, where a long one is cut with an ellipsis.
func Brief(line protocol.Line) string { return BriefChange(line, nil) }

// BriefItem is Brief for one item.
func BriefItem(item protocol.Item) string {
	return Brief(protocol.Line{Items: []protocol.Item{item}})
}

// BriefChange is Brief for a line that may be another version of one of others. It keeps the part that differs.
func BriefChange(line protocol.Line, others []protocol.Line) string {
	items, at, was := slices.Clone(line.Items), 0, protocol.Item{}
	if len(items) > briefItems || slices.ContainsFunc(items, isLong) {
		at, was = firstChange(line, others)
		items[at].Name = fromChange(items[at].Name, was.Name, briefText)
		items[at].Value = fromChange(items[at].Value, was.Value, briefText/2)
	}
	render := func(part []protocol.Item) string {
		for i := range part {
			part[i].Name, part[i].Value = printable.Clip(part[i].Name, briefText), printable.Clip(part[i].Value, briefText/2)
			part[i].Options = nil
		}
		return Line(protocol.Line{Items: part})
	}
	head, room := "", briefItems
	if at >= briefItems-1 && len(items) > briefItems { // the first items say which row it is
		const kept = 3
		from := max(min(at, len(items)-briefItems+kept), kept)
		head, items, room = render(items[:kept])+" … ", items[from:], briefItems-kept
	}
	if len(items) > room {
		return head + render(items[:room]) + " …"
	}
	return head + render(items)
}

func isLong(item protocol.Item) bool {
	return len(item.Name) > briefText || len(item.Value) > briefText/2
}

// firstChange finds the line among others that begins most like this one, and returns the first item that differs.
func firstChange(line protocol.Line, others []protocol.Line) (at int, was protocol.Item) {
	most := 0
	for _, other := range others {
		alike := 0
		for i, item := range line.Items {
			var counterpart protocol.Item
			if i < len(other.Items) {
				counterpart = other.Items[i]
			}
			now, then := contentOf(item), contentOf(counterpart)
			if alike += commonPrefix(now, then); now == then {
				continue
			}
			if alike > most {
				most, at, was = alike, i, counterpart
			}
			break
		}
	}
	return at, was
}

func contentOf(item protocol.Item) string {
	return item.Role + item.Name + item.Value + strings.Join(item.States, " ")
}

func commonPrefix(a, b string) (length int) {
	for length < len(a) && length < len(b) && a[length] == b[length] {
		length++
	}
	return length
}

// fromChange drops the start of a text that would be cut before the place where it differs from what it was.
func fromChange(text, was string, limit int) string {
	same := []rune(strings.ToValidUTF8(text[:commonPrefix(text, was)], ""))
	if text == was || len(same) < limit-leadingText || len([]rune(text)) <= limit {
		return text
	}
	return "…" + string([]rune(text)[len(same)-leadingText:])
}

// titleSeparators stand between the parts of a title, which sites end with their own name.
var titleSeparators = []string{" - ", " | ", " – ", " — ", " · ", " :: "}

// BriefTitle renders a page's title, with an ellipsis for the last parts if the title before it had them too.
func BriefTitle(title, was string) string {
	for at := range title {
		isSeparator := func(separator string) bool { return strings.HasPrefix(title[at:], separator) }
		if at > 0 && slices.ContainsFunc(titleSeparators, isSeparator) && strings.HasSuffix(was, title[at:]) {
			title = title[:at] + " …"
			break
		}
	}
	return printable.Quote(printable.Clip(title, briefTitle))
}

// IsIncidental reports whether a line has only controls, none of which is the given one or is invalid.
func IsIncidental(line protocol.Line, node int) bool {
	return !hasText(line) && !slices.ContainsFunc(line.Items, func(item protocol.Item) bool {
		return item.Node == node && node != 0 || slices.Contains(item.States, "invalid")
	})
}
