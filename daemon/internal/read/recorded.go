package read

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// ReasonTargetGone says that a recorded control was not found.
const ReasonTargetGone = "target_gone"

// maxNamesakes bounds the controls of one role and name whose rows are compared.
const maxNamesakes = 2000

// Match is the control that a recorded target means.
type Match struct {
	Ref              client.Target
	Checked, Focused bool
}

// FindRecorded returns the one control with a recorded target's role, name, row and origin. It is
// stricter than a target on the command line, since nobody looks at the page first: the name must
// be exact, and the row must fit even if no other control has that name.
func (r *Reader) FindRecorded(ctx context.Context, want client.TraceTarget) (match Match, err error) {
	if want.Written != "" {
		return r.findWritten(ctx, want)
	}
	err = r.tab.OnSteadyPage(ctx, func() error {
		page, err := r.Capture(ctx, Options{MaxElements: MaxElements})
		if err != nil {
			return err
		}
		differs := func(item protocol.Item) bool {
			return item.Role != want.Role || want.Placeholder != "" && !sameText(cmp.Or(item.Placeholder, item.Hint), want.Placeholder) ||
				!sameText(item.Name, want.Name) && (want.Href == "" || withoutNumbers(item.Name) != withoutNumbers(want.Name))
		}
		namesakes := slices.DeleteFunc(page.Controls(), differs)
		if len(namesakes) > maxNamesakes {
			return r.tooMany(want, namesakes)
		}
		places, err := r.placesOf(ctx, namesakes)
		if err == nil {
			match, err = r.choose(want, page, namesakes, places)
		}
		return err
	})
	if reason := tab.ReasonOf(err); reason == tab.ReasonDocumentGone || reason == ReasonRefNotFound || reason == tab.ReasonLoading {
		err = client.Errorf(client.NotFound, "the page kept changing while %s was sought", describeRecorded(want)).WithReason(ReasonTargetGone)
	}
	return match, err
}

// sameText takes an accent for the same, however an editor has encoded it.
func sameText(a, b string) bool { return a == b || norm.NFC.String(a) == norm.NFC.String(b) }

func withoutNumbers(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsDigit(r) || unicode.IsSpace(r) }), " ")
}

// findWritten finds what a selector or a text names, in the row and the origin that it had.
func (r *Reader) findWritten(ctx context.Context, want client.TraceTarget) (Match, error) {
	var place protocol.Place
	err := r.OnTarget(ctx, want.Written, func(at *Spot) (err error) {
		place, _, err = tab.Run(ctx, r.tab, at.Frame, protocol.Whereabouts, at.Locator)
		return err
	})
	gone := client.Errorf(client.NotFound, "%s has no %s", r.tab.ShortURL(r.tab.URL(), ""), want.Written).WithReason(ReasonTargetGone)
	switch {
	case err != nil && client.AsError(err).Code == client.NotFound:
	case err != nil:
		return Match{}, err
	case want.Origin != "" && place.Origin != want.Origin:
		gone.Message += " from " + outline.Bare(want.Origin)
	case !inRow(place, want.Ctx):
		gone.Message += " in the row " + printable.Quote(want.Ctx)
	default:
		return Match{Ref: want.Written, Checked: place.Checked}, nil
	}
	return Match{}, gone
}

func inRow(place protocol.Place, context string) bool {
	return beginsWith(place.Row, context) || sameText(place.Context, context)
}

// isNear never goes by a control's place among its namesakes.
func isNear(item protocol.Item, place protocol.Place, near string) bool {
	return near == "" || (sameText(item.Context, near) || sameText(place.Context, near)) && !byPosition().MatchString(near)
}

// oneAddress is false of masked addresses, which may differ.
func oneAddress(a, b string) bool { return a != "" && a == b && !strings.Contains(a, client.Mask) }

func (r *Reader) placesOf(ctx context.Context, items []protocol.Item) ([]protocol.Place, error) {
	if len(items) == 0 {
		return nil, nil
	}
	places, calls := make([]protocol.Place, len(items)), make([]*tab.Call, len(items))
	for i, item := range items {
		handle, _, _ := r.tab.Refs.Find(item.Node)
		calls[i] = tab.NewCall(handle.Doc.Frame, protocol.Whereabouts, handle.Locator(), &places[i])
	}
	if err := r.tab.RunAll(ctx, calls...); err != nil {
		return nil, err
	}
	for _, call := range calls {
		if err := call.Err(); err != nil {
			return nil, err
		}
	}
	return places, nil
}

func (r *Reader) choose(want client.TraceTarget, page outline.Page, namesakes []protocol.Item, places []protocol.Place) (Match, error) {
	var fitting []protocol.Item
	var first protocol.Place
	elsewhere := ""
	stillThere := slices.ContainsFunc(places, func(place protocol.Place) bool { return oneAddress(place.Destination, want.Href) })
	for i, place := range places {
		switch {
		case stillThere && !oneAddress(place.Destination, want.Href):
		case want.Origin != "" && place.Origin != want.Origin:
			elsewhere = place.Origin
		case !inRow(place, want.Ctx):
			namesakes[i].Context = printable.Clip(r.tab.Mask(strings.Join(place.Row, " ")), 80)
		case !stillThere && (!sameText(namesakes[i].Name, want.Name) || !isNear(namesakes[i], place, want.Near)):
		case len(fitting) == 0:
			fitting, first = namesakes[i:i+1:i+1], place
		case !oneAddress(place.Destination, first.Destination): // links to one address are one choice
			fitting = append(fitting, namesakes[i])
		}
	}
	gone := client.Errorf(client.NotFound, "%s has no %s", r.tab.ShortURL(page.URL, ""), describeRecorded(want)).WithReason(ReasonTargetGone)
	switch {
	case len(fitting) > 1:
		return Match{}, r.tooMany(want, fitting)
	case len(fitting) == 1 && !page.Cut:
		return Match{Ref: RefTarget(fitting[0]), Checked: first.Checked, Focused: fitting[0].Focused}, nil
	case page.Cut:
		gone.Message = "the page is too large to be sure of " + describeRecorded(want)
	case elsewhere != "":
		gone.Message += " from " + outline.Bare(want.Origin) + ", only one from " + outline.Bare(elsewhere)
	case len(namesakes) > 0:
		gone.Message += ". In other rows:"
		gone = r.WithCandidates(gone, namesakes)
	case page.Modal != nil:
		gone.Message += ", and a dialog covers it"
	}
	return Match{}, gone
}

func (r *Reader) tooMany(want client.TraceTarget, found []protocol.Item) error {
	return r.WithCandidates(client.Errorf(client.InvalidParams, "%s matches %d controls:", describeRecorded(want), len(found)), found).
		WithReason(ReasonAmbiguous)
}

// beginsWith reports whether context is a row's first texts, whole: "Dune" is not "Dune Messiah".
func beginsWith(row []string, context string) bool {
	for count := range len(row) + 1 {
		if sameText(strings.Join(row[:count], " "), context) {
			return true
		}
	}
	return false
}

func describeRecorded(target client.TraceTarget) string {
	return outline.Item(
		protocol.Item{Role: target.Role, Name: cmp.Or(target.Name, target.Placeholder), Context: cmp.Or(target.Near, target.Ctx)},
	)
}
