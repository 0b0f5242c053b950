package read

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// What a target means is decided on the page as it is printed, with its masks. Only then is the page
// script asked for the elements, so a target can tell nothing that an observation does not.

// NeedsSources says whether the target may mean something that was printed without a ref.
func (t Target) NeedsSources() bool { return t.Role != "" && !slices.Contains(controlRoles, t.Role) }

// Search returns all that a role and a name, or a text, mean on a page. Each has a ref.
func (r *Reader) Search(ctx context.Context, target Target, page outline.Page) ([]protocol.Item, error) {
	if !target.NeedsSources() {
		if found := target.Matches(page); len(found) > 0 {
			return found, nil
		}
		return r.shownAs(target, page), nil
	}
	if target.Role != textRole {
		if found, err := r.searchStructures(ctx, target, page); err != nil || len(found) > 0 {
			return found, err
		}
	}
	found, err := r.searchTexts(ctx, target, page)
	if err != nil || len(found) > 0 || !slices.ContainsFunc(page.Excerpts, func(e protocol.Excerpt) bool { return e.Unit == "characters" }) {
		return found, err
	}
	if page, err = r.peek(ctx, Options{MaxElements: MaxElements, Sources: true, WholeValues: true}); err != nil {
		return nil, err
	}
	return r.searchTexts(ctx, target, page)
}

func (r *Reader) searchStructures(ctx context.Context, target Target, page outline.Page) ([]protocol.Item, error) {
	places := placesIn(page, func(item protocol.Item) (whole, search bool) {
		return item.Role == target.Role && target.isNamed(item, sameLabel), false
	})
	found, err := r.pinpoint(ctx, protocol.PinpointArgs{Places: places})
	return target.narrow(found, page), err
}

// searchTexts also finds a row, a list item or an alert, which has no name, by a text in it.
func (r *Reader) searchTexts(ctx context.Context, target Target, page outline.Page) ([]protocol.Item, error) {
	args, wanted := protocol.PinpointArgs{Text: outline.Unstruck(target.Name)}, essence(target.Name)
	if target.Role != textRole {
		args.Role = target.Role
	}
	args.Places = placesIn(page, func(item protocol.Item) (whole, search bool) {
		texts := []string{essence(item.Name), essence(item.Value), essence(item.Placeholder)}
		all := strings.Join(texts, "\n")
		isOnlyLabel := item.Role != "" && item.Node == 0 && item.Role != "heading"
		return !isOnlyLabel && wanted != "" && slices.Contains(texts, wanted),
			wanted != "" && strings.Contains(all, wanted) && !strings.Contains(all, client.Mask)
	})
	found, err := r.pinpoint(ctx, args)
	return target.narrow(found, page), err
}

// narrow keeps those with the target's context and, if any is spelled as the target is, only those.
func (t Target) narrow(found []protocol.Item, page outline.Page) []protocol.Item {
	printed := map[int]protocol.Item{}
	for _, control := range page.Controls() {
		printed[control.Node] = control
	}
	for i, item := range found {
		if control, isPrinted := printed[item.Node]; isPrinted { // with its states, and what tells it from its namesakes
			control.Context = cmp.Or(control.Context, item.Context)
			found[i] = control
		}
	}
	found = slices.DeleteFunc(found, func(item protocol.Item) bool { return t.Context != "" && !sameLabel(item.Context, t.Context) })
	if exact := slices.DeleteFunc(slices.Clone(found), func(item protocol.Item) bool { return item.Name != t.Name }); len(exact) > 0 {
		return exact
	}
	return found
}

// essence is a text without what may differ between the page and its print.
func essence(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(outline.Unstruck(text)), ""))
}

func placesIn(page outline.Page, fits func(protocol.Item) (whole, search bool)) []protocol.Printed {
	var places []protocol.Printed
	for _, line := range page.Lines {
		for i, item := range line.Items {
			if whole, search := fits(item); (whole || search) && line.Source != nil {
				places = append(places, protocol.Printed{LineSource: *line.Source, Item: i, Whole: whole, Search: search})
			}
		}
	}
	return places
}

// pinpoint asks each document about its own places.
func (r *Reader) pinpoint(ctx context.Context, args protocol.PinpointArgs) ([]protocol.Item, error) {
	var found []protocol.Item
	for rest := args.Places; len(rest) > 0; {
		token := rest[0].Document
		isOwn := func(place protocol.Printed) bool { return place.Document == token }
		args.Places = slices.DeleteFunc(slices.Clone(rest), func(place protocol.Printed) bool { return !isOwn(place) })
		rest = slices.DeleteFunc(rest, isOwn)
		items, doc, err := tab.Run(ctx, r.tab, r.tab.Refs.FrameOf(token), protocol.Pinpoint, args)
		if err != nil {
			return nil, err
		}
		doc.Publish(items)
		found = append(found, items...)
	}
	return found, nil
}

// shows reports whether a line of the page holds a text, as whole words and in any case.
func shows(page outline.Page, text string) bool {
	plain := func(text string) string {
		return strings.ToLower(strings.Join(strings.Fields(outline.Unstruck(text)), " "))
	}
	wanted := plain(text)
	return slices.ContainsFunc(page.Lines, func(line protocol.Line) bool {
		var parts []string
		for _, item := range line.Items {
			parts = append(parts, item.Name, item.Value)
		}
		// Whether a space stood between two items is not known.
		return hasWords(plain(strings.Join(parts, " ")), wanted) || hasWords(plain(strings.Join(parts, "")), wanted)
	})
}

// hasWords reports whether part occurs in text other than inside a word.
func hasWords(text, part string) bool {
	joins := func(before, after string) bool {
		a, _ := utf8.DecodeLastRuneInString(before)
		b, _ := utf8.DecodeRuneInString(after)
		return isInWord(a) && isInWord(b)
	}
	for from := 0; part != ""; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		if start := from + i; !joins(text[:start], part) && !joins(part, text[start+len(part):]) {
			return true
		}
		from += i + 1
	}
	return false
}

// isInWord is false for the scripts that put no space between words.
func isInWord(r rune) bool {
	unspaced := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unspaced
}
