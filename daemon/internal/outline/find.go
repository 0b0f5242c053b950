package outline

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"bsk/extension/protocol"
)

// Find returns a line for each line of the page that holds text, in any case.
func (p Page) Find(text string) []string {
	wanted := strings.ToLower(strings.Join(strings.Fields(Unstruck(text)), " "))
	var hits []string
	for _, line := range p.Lines {
		if start, found := locate(line.Items, wanted); found {
			hits = append(hits, around(line.Items, start, wanted))
		}
	}
	return hits
}

// Unstruck returns a text without the marks around its struck parts. Marks alone are a text.
func Unstruck(text string) string { return cmp.Or(strings.ReplaceAll(text, "~~", ""), text) }

func words(item protocol.Item) string {
	parts := slices.Concat([]string{item.Name, item.Value, item.Placeholder, item.Guess}, item.Options, item.Hover)
	return strings.ToLower(strings.Join(strings.Fields(Unstruck(strings.Join(parts, " "))), " "))
}

// locate returns the item in which a hit begins. A hit may run on into the next ones, and whether
// a space stood between two items is not known.
func locate(items []protocol.Item, wanted string) (int, bool) {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = words(item)
		if strings.Contains(texts[i], wanted) {
			return i, true
		}
	}
	squeeze := func(text string) string { return strings.ReplaceAll(text, " ", "") }
	whole, wanted := squeeze(strings.Join(texts, "")), squeeze(wanted)
	start := 0
	for i, text := range texts {
		end := start + len(squeeze(text))
		// Only a hit across this item's end is new.
		from := max(start, end-len(wanted)+1)
		if from < end && strings.Contains(whole[from:min(end+len(wanted)-1, len(whole))], wanted) {
			return i, true
		}
		start = end
	}
	return 0, false
}

// around renders the part of a line near a hit.
func around(items []protocol.Item, hit int, wanted string) string {
	items = slices.Clone(items)
	for i := range items { // no person sees these yet, so only those that were asked for are told
		items[i].Hover = slices.DeleteFunc(
			slices.Clone(items[i].Hover),
			func(name string) bool { return !strings.Contains(strings.ToLower(name), wanted) },
		)
	}
	item := &items[hit]
	item.Name, item.Value = from(item.Name, wanted, briefText), from(item.Value, wanted, briefText/2)
	for _, option := range item.Options {
		if strings.Contains(strings.ToLower(option), wanted) {
			item.States = append(slices.Clip(item.States), "option: "+Bare(option))
		}
	}
	if skipped := hit - briefItems/2; skipped > 0 && len(items) > briefItems {
		return "… " + Brief(protocol.Line{Items: items[skipped:]})
	}
	return Brief(protocol.Line{Items: items})
}

// from drops the start of a text that would be cut at limit, so that the hit is in what remains.
func from(text, wanted string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	text = strings.Join(strings.Fields(text), " ")
	before, _, found := strings.Cut(strings.ToLower(text), wanted)
	if skipped := utf8.RuneCountInString(before) - limit/3; found && skipped > 0 {
		return "…" + string([]rune(text)[skipped:])
	}
	return text
}
