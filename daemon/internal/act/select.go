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

func optionNames(p client.SelectParams) (names []protocol.OptionName) {
	for _, text := range p.Values {
		names = append(names, protocol.OptionName{Text: text, IsLabel: true, IsValue: true})
	}
	for _, text := range p.Labels {
		names = append(names, protocol.OptionName{Text: text, IsLabel: true})
	}
	for _, text := range p.OptionValues {
		names = append(names, protocol.OptionName{Text: text, IsValue: true})
	}
	return names
}

// selectOptions chooses options, and fails unless the control ends with those and no others.
func (actor *Actor) selectOptions(ctx context.Context, p client.SelectParams) (none client.SelectResult, _ error) {
	a, names := actor.newAction(intent.Select), optionNames(p)
	var chooser protocol.Chooser
	err := a.ready(ctx, p.Target, func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		chooser, doc, err = runCheck(ctx, a, at.Frame, protocol.BeginSelect, protocol.SelectArgs{Locator: at.Locator, Wanted: names})
		return chooser.Element, doc, err
	})
	switch {
	case client.ReasonOf(err) == "option_ambiguous":
		return none, client.AsError(err).WithHint("nothing was chosen; give --label for the first, or --option-value for the second")
	case err != nil:
		return none, err
	case !chooser.Native:
		return a.selectCustom(ctx, names)
	}
	if err := change(ctx, a, protocol.ChooseOptions, protocol.Empty{}, new(protocol.Empty)); err != nil {
		return none, err
	}
	var selected protocol.Selected
	reading := tab.NewCall(a.handle.Doc.Frame, protocol.ReadSelected, protocol.Empty{}, &selected)
	effects, err := a.conclude(ctx, ending{also: []*tab.Call{reading}})
	if err != nil {
		return none, err
	}
	result := a.selection(chooser.Wanted, chooser.Multiple, effects)
	switch {
	case reading.Doc != a.handle.Doc || a.tab.Navigating(): // the choice has led to another page
		return result, nil
	case reading.Err() != nil:
		return a.withoutControl(ctx, result)
	case !selected.AsWanted:
		return none, a.notKept(a.selection(selected.Options, chooser.Multiple, effects))
	default:
		result = a.selection(selected.Options, chooser.Multiple, a.withoutOwnLine(effects))
		return result, nil
	}
}

func (a *action) selection(chosen []protocol.Option, multiple bool, effects []client.Effect) client.SelectResult {
	result := client.SelectResult{Used: a.used(), Multiple: multiple, SelectedValues: []string{}, SelectedLabels: []string{}}
	result.Effects = tab.WithoutNoChange(slices.Clone(effects))
	for _, option := range chosen {
		result.SelectedValues, result.SelectedLabels = append(result.SelectedValues, option.Value), append(result.SelectedLabels, option.Label)
	}
	return result
}

// withoutControl judges a choice after which the control has gone. The page must have moved on to
// another address, or show the choice in its place.
func (a *action) withoutControl(ctx context.Context, wanted client.SelectResult) (client.SelectResult, error) {
	if hasNavigated(wanted.Effects) {
		return wanted, nil
	}
	page, err := a.reader.Capture(ctx, read.Options{MaxElements: read.ReceiptElements, Changes: true})
	if err == nil && sameSet(echoed(a.before, page, wanted.SelectedLabels, wanted.SelectedLabels), wanted.SelectedLabels) {
		return wanted, nil
	}
	return client.SelectResult{}, choiceFailed(
		wanted.Effects,
		"%s went away after the choice, and nothing shows whether it was kept",
		a.target.Text,
	)
}

func hasNavigated(effects []client.Effect) bool {
	return slices.ContainsFunc(effects, func(e client.Effect) bool { return e.Kind == client.EffectNavigation })
}

func (a *action) notKept(now client.SelectResult) error {
	return choiceFailed(now.Effects, "the page did not keep the choice: %s now has %q", a.target.Text, now.SelectedLabels).
		With("selected_labels", now.SelectedLabels)
}

func choiceFailed(effects []client.Effect, format string, args ...any) *client.Error {
	return client.Errorf(client.CDPFailed, format, args...).
		WithReason("select_value_mismatch").With("effects", effects).WithHint("see `bsk observe` before you repeat it")
}
