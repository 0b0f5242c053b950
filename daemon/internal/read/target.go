package read

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// Target is a parsed [client.Target]: a ref, a role with a name, a point or a selector. A text has the role "text". All empty is none.
type Target struct {
	Ref                 int
	Role, Name, Context string
	Selector            string
	Point               *Pixel
	// Text is the target as messages name it.
	Text string
}

var (
	refPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@?e(\d{1,9})$`) })
	pointPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^point\s+([a-z2-7]{4})\s+(\d{1,6}(?:\.\d+)?)\s*[, ]\s*(\d{1,6}(?:\.\d+)?)$`)
	})
	// A line of an observation may be pasted whole, so the name is JSON and a context may follow.
	rolePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(?:([a-zA-Z]+):?\s+|text=)?("(?:[^"\\]|\\.)*"|'.*?')(?:\s*\[ctx:\s*(.*?)\s*\])?$`)
	})
)

// ParseTarget reads a target.
func ParseTarget(target client.Target) (Target, error) {
	text := strings.TrimSpace(string(target))
	if target != "" && (text == "" || text == "css=") { // taken for none, it would mean the middle of the viewport
		return Target{}, client.Errorf(client.InvalidParams, "the target is empty").
			WithHint(`write e3, "button 'Save'", "text 'Total'" or a selector`)
	}
	if selector, explicit := strings.CutPrefix(text, "css="); explicit {
		return Target{Selector: selector, Text: selector}, nil
	}
	if match := refPattern().FindStringSubmatch(text); match != nil {
		if ref, _ := strconv.Atoi(match[1]); ref > 0 {
			return Target{Ref: ref, Text: fmt.Sprintf("@e%d", ref)}, nil
		}
	}
	if match := pointPattern().FindStringSubmatch(text); match != nil {
		x, _ := strconv.ParseFloat(match[2], 64)
		y, _ := strconv.ParseFloat(match[3], 64)
		return Target{Point: &Pixel{match[1], x, y}, Text: text}, nil
	} else if strings.HasPrefix(text, "point ") {
		return Target{}, client.Errorf(client.InvalidParams, "%q is not a point", text).
			WithHint("write \"point ID X,Y\", with the id that `bsk screenshot` printed, and pixels of that picture")
	}
	if match := rolePattern().FindStringSubmatch(text); match != nil {
		named := Target{Role: cmp.Or(strings.ToLower(match[1]), textRole), Name: unquote(match[2]), Context: unquote(match[3]), Text: text}
		if named.Role == textRole && named.Name == "" {
			return Target{}, client.Errorf(client.InvalidParams, "the text is empty")
		}
		return named, checkRole(named.Role, match[2])
	}
	if strings.HasPrefix(text, "@") {
		return Target{}, client.Errorf(client.InvalidParams, "%q is not a ref", text).WithHint("a ref looks like e3")
	}
	return Target{Selector: text, Text: text}, nil
}

func unquote(text string) string {
	var plain string
	if json.Unmarshal([]byte(text), &plain) != nil || text == "null" {
		plain = text
		if len(text) >= 2 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1] {
			plain = text[1 : len(text)-1]
		}
	}
	return strings.Join(strings.Fields(plain), " ")
}

// Spot is where to send a page function: a frame, and an element in it.
type Spot struct {
	Frame tab.Frame
	protocol.Locator
}

// split returns the main frame and no element for a nil spot.
func (s *Spot) split() (tab.Frame, *protocol.Locator) {
	if s == nil {
		return tab.Frame{}, nil
	}
	return s.Frame, &s.Locator
}

// RefTarget names the very element that an item is.
func RefTarget(item protocol.Item) client.Target { return client.Target(fmt.Sprintf("e%d", item.Node)) }

// Matches returns the controls of a page that a role and a name mean: those that match exactly,
// else in any case. A part of a name is never enough. A field that was known by its placeholder still is once it is filled.
func (t Target) Matches(page outline.Page) []protocol.Item {
	fits := func(item protocol.Item, same Comparison) bool {
		return item.Role == t.Role && t.isNamed(item, same) && (t.Context == "" || same(item.Context, t.Context))
	}
	if found := BestMatches(page.Controls(), sameLabel, fits); len(found) > 0 {
		return found
	}
	return BestMatches(page.Controls(), sameLabel, func(item protocol.Item, same Comparison) bool {
		item.Placeholder = item.Hint
		return fits(item, same)
	})
}

func (t Target) isNamed(item protocol.Item, same Comparison) bool {
	return same(item.Name, t.Name) || item.Name == "" && same(item.Placeholder, t.Name)
}

// Comparison says whether two texts count as the same.
type Comparison func(a, b string) bool

// BestMatches returns the items that fit when texts are compared exactly or, if none does, loosely.
func BestMatches(items []protocol.Item, loosely Comparison, fits func(protocol.Item, Comparison) bool) []protocol.Item {
	for _, same := range []Comparison{func(a, b string) bool { return a == b }, loosely} {
		if found := slices.DeleteFunc(slices.Clone(items), func(item protocol.Item) bool { return !fits(item, same) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// sameLabel ignores case, the marks of struck text, and the asterisk that marks a required field.
func sameLabel(a, b string) bool {
	plain := func(name string) string { return cmp.Or(strings.TrimRight(outline.Unstruck(name), " *"), name) }
	return strings.EqualFold(plain(a), plain(b))
}

// Resolve says where a target is. Only for a role and a name does it need to see the page, with the sources that the target needs.
func (r *Reader) Resolve(ctx context.Context, target Target, see func() (outline.Page, error)) (Spot, error) {
	ref := target.Ref
	if target.Role != "" {
		page, err := see()
		if err != nil {
			return Spot{}, err
		}
		found, err := r.Search(ctx, target, page)
		if err != nil {
			return Spot{}, err
		}
		if len(found) != 1 {
			return Spot{}, r.NoSingleMatch(target, page, found)
		}
		ref = found[0].Node
	}
	if ref == 0 && target.Point != nil {
		var err error
		if ref, err = r.Pin(ctx, *target.Point); err != nil {
			return Spot{}, err
		}
	}
	if ref == 0 {
		return Spot{Locator: protocol.Locator{Selector: target.Selector}}, nil
	}
	handle, _, found := r.tab.Refs.Find(ref)
	switch {
	case !found:
		return Spot{}, client.Errorf(client.NotFound, "@e%d is not a ref of this session", ref).
			WithReason(ReasonRefNotFound).WithHint("run `bsk observe` and use its refs")
	case handle.Doc.Tab != r.tab.ID:
		return Spot{}, client.Errorf(client.NotFound, "@e%d belongs to tab %d, not to tab %d", ref, handle.Doc.Tab, r.tab.ID).
			WithReason(ReasonRefNotFound).WithHint("add --tab-id %d", handle.Doc.Tab)
	}
	at := Spot{handle.Doc.Frame, handle.Locator()}
	if target.Role == "" {
		at.ShownRoute = handle.Doc.ShownRoute()
	}
	return at, nil
}

// The reasons why a target names no single element.
const (
	ReasonRefNotFound = "ref_not_found"
	ReasonNoMatch     = "selector_not_found"
	ReasonAmbiguous   = "ambiguous_target"
)

// Used says which element a target turned out to be.
func (r *Reader) Used(target Target, element protocol.Item) client.Used {
	if target.Selector != "" || element.Node == 0 {
		return client.Used{TabID: r.tab.ID, UsedSelector: target.Text}
	}
	return client.Used{TabID: r.tab.ID, UsedRef: fmt.Sprintf("e%d", element.Node)}
}
