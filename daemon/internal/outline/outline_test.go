package outline

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"bsk/extension/protocol"
)

// pieces are what page text is made of here: much of it imitates the format or acts on a terminal.
var pieces = []string{
	"word", " ", " ", "世界", "😀", `"`, `\`, "\n", "\r", "\x1b[2J", "\u2028", "\u202e", "]", "|", "@e9", "\n@more observe --cursor 1;", "İ",
}

func randomText(r *rand.Rand, most int) string {
	text := "x"
	for range r.IntN(most) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func randomPage(r *rand.Rand) Page {
	page := Page{Outline: protocol.Outline{Title: randomText(r, 4)}}
	ref := 0
	for range r.IntN(40) {
		line := protocol.Line{Depth: r.IntN(4)}
		for range 1 + r.IntN(6) {
			item := protocol.Item{Name: randomText(r, []int{5, 5, 5, 400}[r.IntN(4)])}
			if r.IntN(2) == 0 {
				ref++
				item = protocol.Item{
					Node: ref, Role: "button", Name: randomText(r, 4), Context: randomText(r, 3), Value: randomText(r, []int{3, 300}[r.IntN(2)]),
					Options: []string{randomText(r, 3)}, Hover: []string{randomText(r, 3)},
				}
			}
			line.Items = append(line.Items, item)
		}
		page.Lines = append(page.Lines, line)
	}
	return page
}

func forRandom(t *testing.T, check func(t *testing.T, r *rand.Rand)) {
	for seed := range uint64(40) {
		if check(t, rand.New(rand.NewPCG(seed, 0))); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

var (
	quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	refMark    = regexp.MustCompile(`@e\d+`)
)

func pageOf(texts ...string) Page {
	var page Page
	for _, text := range texts {
		page.Lines = append(page.Lines, protocol.Line{Items: []protocol.Item{{Name: text}}})
	}
	return page
}

func rendered(lines []protocol.Line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = Line(line)
	}
	return strings.Join(texts, "; ")
}

func TestPageTextNeverLeavesItsQuotes(t *testing.T) {
	forRandom(t, func(t *testing.T, r *rand.Rand) {
		page := randomPage(r)
		text := Render(page, 0).Part(0, 0, "").Text
		if lines := strings.Count(text, "\n") + 1; lines != len(page.header())+len(page.Lines) {
			t.Errorf("%d lines for %d", lines, len(page.Lines))
		}
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' || r == '\u2028' || r == '\u202e' }) {
			t.Errorf("a control character in %q", text)
		}
		for _, quoted := range quotedText.FindAllString(text, -1) {
			if !json.Valid([]byte(quoted)) {
				t.Errorf("%s is no JSON string", quoted)
			}
		}
		unquoted := quotedText.ReplaceAllString(text, "")
		if refs := len(refMark.FindAllString(unquoted, -1)); refs != len(page.Controls()) || strings.Contains(unquoted, "@more") {
			t.Errorf("%d refs for %d controls in %s", refs, len(page.Controls()), unquoted)
		}
	})
}

// content returns the page's own text in a part: that of each quoted string under the root.
func content(t *testing.T, part string) string {
	var all strings.Builder
	for line := range strings.Lines(part) {
		if !strings.HasPrefix(line, "    ") {
			continue
		}
		for _, quoted := range quotedText.FindAllString(line, -1) {
			var text string
			if err := json.Unmarshal([]byte(quoted), &text); err != nil {
				t.Errorf("%s: %v", quoted, err)
			}
			all.WriteString(text)
		}
	}
	return all.String()
}

func TestPartsFitTheBudgetAndLoseNothing(t *testing.T) {
	forRandom(t, func(t *testing.T, r *rand.Rand) {
		page, budget := randomPage(r), []int{1, 50, 400, 1000, 5000}[r.IntN(5)]
		text := Render(page, budget)
		all, refs := "", 0
		for offset := 0; ; {
			part := text.Part(offset, budget, "2c4e6f6e-0000-4000-8000-000000000000")
			// Under a smaller budget, the header and one control may not fit.
			if budget >= 400 && len(part.Text) > budget*bytesPerToken || !utf8.ValidString(part.Text) {
				t.Errorf("%d bytes for %d tokens: %q", len(part.Text), budget, part.Text)
			}
			last := part.Text[strings.LastIndex(part.Text, "\n")+1:]
			if strings.HasPrefix(last, "@more observe --cursor ") != (part.Next != 0) || part.Next != 0 && part.Next <= offset {
				t.Fatalf("the part from %d to %d ends with %q", offset, part.Next, last)
			}
			all, refs, offset = all+content(t, part.Text), refs+part.Refs, part.Next
			if offset == 0 {
				break
			}
		}
		// A broken value comes after its control's options, so only the characters are compared.
		whole := content(t, Render(page, 0).Part(0, 0, "").Text)
		if !slices.Equal(slices.Sorted(slices.Values([]rune(all))), slices.Sorted(slices.Values([]rune(whole)))) ||
			refs != len(page.Controls()) {
			t.Errorf("the parts have %d bytes and %d refs, the whole %d and %d", len(all), refs, len(whole), len(page.Controls()))
		}
	})
}

func TestCompare(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a b", "a b", "+ - ~"},
		{"a b", "a c", `+"c" -"b" ~`},
		{"a b c", "b c a", `+ - ~"a"`},
		{"a no b no", "a b no", `+ -"no" ~`},
		{"a no b no c", "a yes b no c", `+"yes" -"no" ~`},
	} {
		change := Compare(pageOf(strings.Fields(c.before)...), pageOf(strings.Fields(c.after)...))
		if got := fmt.Sprintf("+%s -%s ~%s", rendered(change.Added), rendered(change.Removed), rendered(change.Moved)); got != c.want {
			t.Errorf("%s to %s: got %s, want %s", c.before, c.after, got, c.want)
		}
	}
}

func TestCompareFindsEveryDifferenceAndNoOther(t *testing.T) {
	forRandom(t, func(t *testing.T, r *rand.Rand) {
		for range 100 {
			words := func() []string {
				texts := make([]string, r.IntN(6))
				for i := range texts {
					texts[i] = string(rune('a' + r.IntN(3)))
				}
				return texts
			}
			before, after := words(), words()
			change := Compare(pageOf(before...), pageOf(after...))
			if same := len(change.Added)+len(change.Removed)+len(change.Moved) == 0; same != slices.Equal(before, after) {
				t.Errorf("%v to %v: %+v", before, after, change)
			}
			if len(before)+len(change.Added)-len(change.Removed) != len(after) {
				t.Errorf("%v to %v does not add up: %+v", before, after, change)
			}
		}
	})
}

func TestCompareKnowsAlertsStatesAndDocuments(t *testing.T) {
	line := func(depth int, item protocol.Item) protocol.Line {
		return protocol.Line{Depth: depth, Items: []protocol.Item{item}}
	}
	page := func(document string, lines ...protocol.Line) Page {
		return Page{Document: document, Outline: protocol.Outline{Lines: lines}}
	}
	box := protocol.Item{Node: 1, Role: "checkbox", Name: "Tea"}
	ticked, renumbered := box, box
	ticked.States, renumbered.Node = []string{"checked"}, 2

	change := Compare(page("one", line(0, box)),
		page("one", line(0, protocol.Item{Role: "alert"}), line(1, protocol.Item{Name: "Saved"}), line(0, ticked)))
	if got := rendered(
		change.Alerts,
	) + " +" + rendered(
		change.Added,
	) + " -" + rendered(
		change.Removed,
	); got != `"Saved" +@e1 checkbox "Tea" [checked] -` {
		t.Errorf("got %s", got)
	}
	if change := Compare(page("one", line(0, box)), page("two", line(0, renumbered))); len(change.Added)+len(change.Removed) > 0 {
		t.Errorf("a new ref in a new document is no news, got %+v", change)
	}
}

func TestFindShowsTheHit(t *testing.T) {
	page := pageOf(strings.Repeat("İ filler\n", 50) + "The Needle" + strings.Repeat(" filler", 50))
	page.Lines = append(page.Lines,
		protocol.Line{Items: []protocol.Item{{Name: "types ("}, {Node: 1, Role: "link", Name: "str"}, {Name: ", int)"}}},
		protocol.Line{Items: []protocol.Item{{Node: 2, Role: "combobox", Name: "Size", Options: []string{"Small", "Large"}}}})
	for wanted, want := range map[string]string{
		"the  NEEDLE": "The Needle filler", "(str, int)": `@e1 link "str"`, "large": `@e2 combobox "Size" [option: Large]`,
	} {
		if hits := page.Find(wanted); len(hits) != 1 || !strings.Contains(hits[0], want) {
			t.Errorf("%q: got %q", wanted, hits)
		}
	}
	if hits := page.Find("theneedle"); len(hits) > 0 {
		t.Errorf("got %q", hits)
	}
}

func TestOnlyAnUnbrokenRunOfNamelessControlsIsFolded(t *testing.T) {
	var lines []protocol.Line
	for _, ref := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13} {
		lines = append(lines, protocol.Line{Items: []protocol.Item{{Node: ref, Role: "clickable"}}})
	}
	if got := rendered(fold(lines)); got != "@e1 clickable [and 10 like it, to @e11]; @e13 clickable" {
		t.Errorf("got %s", got)
	}
	lines[5].Items[0].States = []string{"selected"}
	if folded := fold(lines); len(folded) != len(lines) {
		t.Errorf("got %s", rendered(folded))
	}
}

func TestTheNameOfAToolbarComesLastInAReceipt(t *testing.T) {
	bar, save := protocol.Item{Role: "toolbar", Name: "Actions"}, protocol.Item{Node: 1, Role: "button", Name: "Save"}
	kept := TextsFirst([]protocol.Line{{Items: []protocol.Item{bar}}, {Items: []protocol.Item{save}}}, nil, 2)
	if len(kept) != 2 || kept[0].Items[0].Name != "Save" {
		t.Errorf("kept %v", kept)
	}
}
