package act

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"bsk/daemon/internal/outline"
	"bsk/extension/protocol"
)

// overflow is how a dropdown ends a list of choices that it has no room for: "+2", "and 2 more".
var overflow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[\s,(]+)(\+\s*\d+\s*(\.\.\.|…|\pL+)?|(and )?\d+ (more|others?)|…|\.\.\.)\)?$`)
})

// face is what a dropdown's own texts say that it has chosen.
type face struct {
	chosen []string
	// partial says that it has chosen more than it names.
	partial bool
}

func (f face) tells() bool { return len(f.chosen) > 0 && !f.partial }

// readFace finds labels in a dropdown's texts. Only a whole text counts, or a whole member of a list.
// Beside a known label, any other chip is a choice too, and with multiple, any other member.
func readFace(texts []protocol.FaceText, labels []string, multiple bool) (f face) {
	var all, otherChips []string
	for _, part := range texts {
		all = append(all, part.Text)
	}
	if label, known := labelLike(labels, strings.Join(all, " ")); known && len(texts) > 0 {
		return face{chosen: []string{label}}
	}
	hasChips := false
	for _, part := range texts {
		text := part.Text
		if _, known := labelLike(labels, text); !known {
			text = overflow().ReplaceAllString(text, "")
			f.partial = f.partial || text != part.Text
		}
		named, others := members(text, labels)
		if _, rest, titled := strings.Cut(text, ": "); titled {
			if untitled, more := members(rest, labels); len(untitled) > len(named) {
				named, others = untitled, more
			}
		}
		switch {
		case len(named) > 0 && (len(others) == 0 || multiple && !part.Chip):
			f.chosen, hasChips = slices.Concat(f.chosen, named, others), hasChips || part.Chip
		case part.Chip && text != "":
			otherChips = append(otherChips, text)
		}
	}
	if hasChips {
		f.chosen = append(f.chosen, otherChips...)
	}
	f.chosen = distinct(f.chosen)
	return f
}

// members splits a list at its commas, but not at those within a label.
func members(list string, labels []string) (named, others []string) {
	for pieces := strings.SplitAfter(list, ","); len(pieces) > 0; {
		text := func(count int) string { return strings.Trim(strings.Join(pieces[:count], ""), ", ") }
		count := len(pieces)
		label, known := labelLike(labels, text(count))
		for !known && count > 1 {
			count--
			label, known = labelLike(labels, text(count))
		}
		if known {
			named = append(named, label)
		} else if text(1) != "" {
			others = append(others, text(1))
		}
		pieces = pieces[count:]
	}
	return named, others
}

// labelLike returns the label that a text is: exactly, or else in any case.
func labelLike(labels []string, text string) (string, bool) {
	if slices.Contains(labels, text) {
		return text, true
	}
	if i := slices.IndexFunc(labels, func(label string) bool { return strings.EqualFold(label, text) }); i >= 0 {
		return labels[i], true
	}
	return "", false
}

// spaced returns a text's words, each between spaces.
func spaced(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;:()|/·", r) })
	return " " + strings.Join(words, " ") + " "
}

// paraphrased returns the labels in a text that says more than them, such as "Sorted by price", or
// the one of clicked that it is short for.
func paraphrased(text string, labels, clicked []string) (found []string) {
	rest := spaced(text)
	for _, label := range slices.SortedStableFunc(slices.Values(labels), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if words := spaced(label); strings.TrimSpace(words) != "" && strings.Contains(rest, words) {
			found, rest = append(found, label), strings.Replace(rest, words, " \n ", 1)
		}
	}
	if i := slices.IndexFunc(
		clicked,
		func(label string) bool { return strings.Contains(spaced(label), spaced(text)) },
	); len(found) == 0 &&
		i >= 0 {
		return clicked[i : i+1]
	}
	return found
}

// keepsWords reports whether a face still has a word from before that is in no label, and is not the dropdown's title.
func keepsWords(before protocol.Dropdown, now []protocol.FaceText, labels []string) bool {
	wordsOf := func(texts []protocol.FaceText) (words []string) {
		for _, part := range texts {
			if _, untitled, _ := strings.Cut(part.Text, ": "); !part.Typed {
				words = append(words, strings.Fields(spaced(cmp.Or(untitled, part.Text)))...)
			}
		}
		return words
	}
	old, known := wordsOf(before.Face), strings.Fields(spaced(strings.Join(labels, " ")))
	if name := strings.Fields(spaced(before.Item.Name)); len(without(old, name)) > 0 { // else it is named by its choice
		known = append(known, name...)
	}
	kept := wordsOf(now)
	return slices.ContainsFunc(without(old, known), func(word string) bool {
		return strings.ContainsFunc(word, unicode.IsLetter) && slices.Contains(kept, word)
	})
}

// echoed returns those of wanted that a page shows more often than before, with any labels that stand in a row with them.
func echoed(before *outline.Page, after outline.Page, wanted, labels []string) (found []string) {
	if before == nil || before.Cut || after.Cut {
		return nil
	}
	was, now := textsOf(*before), textsOf(after)
	count := func(texts []string, text string) int {
		return len(slices.DeleteFunc(slices.Clone(texts), func(other string) bool { return other != text }))
	}
	for i, text := range now {
		if !slices.Contains(wanted, text) || count(now, text) <= count(was, text) {
			continue
		}
		first, end := i, i+1
		for first > 0 && slices.Contains(labels, now[first-1]) {
			first--
		}
		for end < len(now) && slices.Contains(labels, now[end]) {
			end++
		}
		found = append(found, now[first:end]...)
	}
	return distinct(found)
}

// textsOf returns what a page says, apart from lists of options.
func textsOf(page outline.Page) (texts []string) {
	for _, line := range page.Lines {
		for _, item := range line.Items {
			if !isOption(item) {
				texts = append(texts, item.Name)
			}
		}
	}
	return texts
}

func isOption(item protocol.Item) bool {
	return item.Role == "option" || strings.HasPrefix(item.Role, "menuitem") || item.Role == "treeitem"
}

func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// without returns the texts that are not among others.
func without(texts, others []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(others, text) })
}

func sameSet(a, b []string) bool { return len(without(a, b)) == 0 && len(without(b, a)) == 0 }
