package act

import (
	"context"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/keys"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// fillDate enters a date that is split into parts, each as an action of its own, and then checks them all.
func (actor *Actor) fillDate(ctx context.Context, target client.Target, args protocol.FillArgs) (*entry, []client.Effect, error) {
	e := &entry{action: actor.newAction(intent.Fill)}
	var date protocol.SplitDate
	err := e.ready(ctx, target, func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		named := args
		named.Locator = at.Locator
		date, doc, err = runCheck(ctx, e.action, at.Frame, protocol.DateParts, named)
		return date.Element, doc, err
	})
	if err != nil {
		return nil, nil, err
	}
	doc := e.handle.Doc
	reading := tab.NewCall(doc.Frame, protocol.DateParts, args, &date)
	var events []client.Effect
	for i := 0; i < len(date.Parts); i++ {
		effects, err := actor.enterPart(ctx, doc.Published(date.Parts[i].Item), date.Parts[i], args.Secret)
		if events = append(events, eventsOf(effects)...); err == nil {
			err = e.tab.RunAll(ctx, reading) // a month may draw the days anew
		}
		if err == nil {
			err = e.reader.Explain(ctx, e.target, reading.Err())
		}
		if err != nil && i > 0 {
			err = partWay(err, "a part of the date was entered, but ")
		}
		if err != nil {
			return nil, nil, err
		}
	}
	effects, err := e.conclude(ctx, ending{unwitnessed: true, also: []*tab.Call{reading}})
	if err != nil {
		return nil, nil, err
	}
	effects = append(events, tab.WithoutNoChange(effects)...)
	if slices.ContainsFunc(date.Parts, func(part protocol.DatePart) bool { return !part.Holds }) {
		var parts []string
		for _, part := range date.Parts {
			parts = append(parts, outline.BriefItem(doc.Published(part.Item)))
		}
		return nil, nil, client.Errorf(client.CDPFailed, "%s did not take the date: it has %s", e.target.Text, strings.Join(parts, ", ")).
			WithReason("fill_value_mismatch").With("effects", effects).WithHint("the field may limit its dates, or the page may have undone it")
	}
	e.element.Item = doc.Published(date.Parts[len(date.Parts)-1].Item) // where Enter goes
	return e, effects, nil
}

func (actor *Actor) enterPart(ctx context.Context, item protocol.Item, part protocol.DatePart, secret bool) ([]client.Effect, error) {
	target := read.RefTarget(item)
	switch part.Kind {
	case protocol.SelectPart:
		result, err := actor.selectOptions(ctx, client.SelectParams{Target: target, Labels: []string{part.Text}})
		return result.Effects, err
	case protocol.InputPart:
		_, effects, err := actor.enter(ctx, target, protocol.FillArgs{Place: protocol.OverAll, Text: part.Text, Secret: secret})
		return effects, err
	default: // it starts afresh when it gets the focus
		a := actor.newAction(intent.Fill)
		if _, err := actor.moveFocus(ctx, intent.Blur, target); err != nil {
			return nil, err
		}
		if err := a.ready(ctx, target, a.focusing(protocol.FocusArgs{}, new(protocol.Focused))); err != nil {
			return nil, err
		}
		for _, char := range part.Text {
			if err := a.input(ctx, stroke(keys.Typing(char))...); err != nil {
				return nil, err
			}
		}
		return a.conclude(ctx, ending{})
	}
}
