package act

import (
	"context"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func init() { command.Bind(Commands, command.Select, (*Actor).selectOptions) }

// selectOptions chooses options.
func (actor *Actor) selectOptions(ctx context.Context, p client.SelectParams) (none client.SelectResult, _ error) {
	a := actor.newAction(intent.Select)
	var options protocol.Options
	err := a.ready(ctx, p.Target, func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		options, doc, err = runCheck(ctx, a, at.Frame, protocol.ListOptions, protocol.SelectArgs{Locator: at.Locator, Values: p.Values})
		return options.Element, doc, err
	})
	if err != nil {
		return none, err
	}
	if !options.Native {
		return a.selectCustom(ctx, p.Values)
	}
	frame, args := a.handle.Doc.Frame, protocol.SelectArgs{Locator: a.handle.Locator(), Values: p.Values}
	if err := change(ctx, a, protocol.ChooseOptions, args, new(protocol.Empty)); err != nil {
		return none, err
	}
	var after protocol.Options
	reading := tab.NewCall(frame, protocol.ListOptions, protocol.SelectArgs{Locator: args.Locator, Values: []string{}}, &after)
	effects, err := a.conclude(ctx, ending{also: []*tab.Call{reading}})
	if err != nil {
		return none, err
	}
	if reading.Doc == nil || reading.Err() != nil { // the choice replaced the page or the element
		after.Selected = options.Wanted
	}
	result := client.SelectResult{Used: a.used(), Multiple: options.Multiple, SelectedValues: []string{}, SelectedLabels: []string{}}
	result.Effects = a.withoutOwnLine(effects)
	for _, option := range after.Selected {
		result.SelectedValues, result.SelectedLabels = append(result.SelectedValues, option.Value), append(result.SelectedLabels, option.Label)
	}
	if slices.ContainsFunc(options.Wanted, func(o protocol.Option) bool { return !slices.Contains(result.SelectedValues, o.Value) }) {
		return none, client.Errorf(client.CDPFailed, "the page did not keep the choice: %s now has %q", a.target.Text, result.SelectedLabels).
			WithReason("select_value_mismatch").With("effects", result.Effects).WithHint("see `bsk observe`")
	}
	return result, nil
}
