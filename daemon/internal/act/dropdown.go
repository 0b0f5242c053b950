package act

import (
	"context"
	"errors"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// The ways in which a dropdown can be lost from sight.
var (
	errPageLeft     = errors.New("the dropdown's page has gone")
	errDropdownGone = errors.New("the dropdown has gone")
)

// dropdown drives a list of options that a page draws itself, with the clicks that a person would make.
type dropdown struct {
	*action
	// closed are the refs that the page had before the dropdown was opened.
	closed map[int]bool
	opened bool
	events []client.Effect

	// page and now are what the last look saw. first is the dropdown before anything was done.
	page       outline.Page
	now, first protocol.Dropdown
	// labels are those of all the options that have been seen.
	labels []string
	// multiple is set once it is known to take several choices, and marks once it has marked an option.
	multiple, marks bool
	// revisited is set once the list has been seen after a choice, and hides if it then left that choice out.
	revisited, hides bool
	// listsChips is set once the list has had an option that also has a chip.
	listsChips bool

	// wanted are the options that have been found so far, and clicked the labels of those that took a click.
	wanted  []protocol.Option
	clicked []string
	// field is the input that was searched in, as it was before.
	field protocol.Item
	// searching says that the text of the input may be no more than a search.
	searching bool
}

// selectCustom makes the named options the chosen ones of a dropdown.
func (a *action) selectCustom(ctx context.Context, names []protocol.OptionName) (none client.SelectResult, _ error) {
	d := &dropdown{action: a, closed: map[int]bool{}, multiple: len(names) > 1, searching: true}
	if a.before != nil {
		for _, item := range a.before.Controls() {
			d.closed[item.Node] = true
		}
	}
	complete, err := d.adjust(ctx, names)
	var marked []string
	if err == nil {
		marked, err = d.finish(ctx)
	}
	if err != nil && !errors.Is(err, errPageLeft) && !errors.Is(err, errDropdownGone) {
		if d.opened || len(d.clicked) > 0 {
			err = partWay(err, "")
		}
		return none, err
	}
	effects, err := a.conclude(ctx, ending{unwitnessed: true})
	if err != nil {
		return none, err
	}
	effects = append(d.events, tab.WithoutNoChange(effects)...)
	result := a.selection(d.wanted, d.multiple, effects)
	switch err := d.look(ctx); {
	case (errors.Is(err, errPageLeft) || errors.Is(err, errDropdownGone)) && !complete:
		return none, choiceFailed(effects, "%s went away before the choice was complete; %q had been clicked", a.target.Text, d.clicked)
	case errors.Is(err, errPageLeft):
		return result, nil
	case errors.Is(err, errDropdownGone):
		return a.withoutControl(ctx, result)
	case err != nil:
		return none, err
	}
	return d.judge(result, marked)
}

// judge compares the end state with what was wanted. marked is what the list showed when it was last open.
func (d *dropdown) judge(wanted client.SelectResult, marked []string) (none client.SelectResult, _ error) {
	shown := d.face()
	chosen := d.chosen()
	if !shown.tells() {
		if d.now.Open {
			marked = d.marked()
		}
		if len(marked) == 0 {
			marked = echoed(d.before, d.page, d.wantedLabels(), d.labels)
		}
		chosen = distinct(slices.Concat(chosen, marked))
	}
	// What a face leaves out, only the list can tell.
	untold := len(chosen) == 0 || shown.partial && len(chosen) == len(shown.chosen)
	switch {
	case !untold && sameSet(chosen, wanted.SelectedLabels), untold && hasNavigated(wanted.Effects):
		return wanted, nil
	case !untold:
		wanted.SelectedLabels = chosen
		return none, d.notKept(wanted)
	}
	var texts []string
	for _, part := range d.now.Face {
		texts = append(texts, part.Text)
	}
	return none, choiceFailed(wanted.Effects, "nothing shows that %s has chosen %q and no more: it now shows %s",
		d.target.Text, wanted.SelectedLabels, printable.Quote(printable.Clip(strings.Join(texts, " "), 200)))
}

// adjust chooses what is missing, and then takes back what is too much: a dropdown of one choice has
// by then done that itself. complete says that every wanted option has had its click.
func (d *dropdown) adjust(ctx context.Context, names []protocol.OptionName) (complete bool, err error) {
	if err := d.look(ctx); err != nil {
		return false, err
	}
	d.first = d.now
	if len(names) > 1 { // a name that is wrong must be found out before anything is chosen
		for _, name := range names {
			if _, err := d.find(ctx, name); err != nil {
				return false, err
			}
		}
	}
	for i, name := range names {
		option, err := d.find(ctx, name)
		if err != nil {
			return false, err
		}
		if slices.Contains(d.wantedLabels(), option.Label) {
			continue
		}
		wanted := option.Option
		if name.IsLabel {
			wanted.Value = wanted.Label
		}
		d.wanted = append(d.wanted, wanted)
		if err := d.choose(ctx, option); err != nil {
			return i == len(names)-1, err
		}
	}
	// What else is chosen, and whose the chips beside it are, only the list may tell.
	shown := d.face()
	hasStrangers := slices.ContainsFunc(
		d.now.Face,
		func(part protocol.FaceText) bool { return part.Beside && !slices.Contains(d.labels, part.Text) },
	)
	if len(d.clicked) > 0 && !d.now.Open && ((d.multiple || shown.partial) && !shown.tells() || hasStrangers && len(shown.chosen) > 1) {
		if err := d.open(ctx); err != nil {
			return true, err
		}
	}
	var tried []string
	for len(without(d.wantedLabels(), d.chosen())) == 0 {
		extra := without(d.chosen(), slices.Concat(d.wantedLabels(), tried))
		if len(extra) == 0 {
			break
		}
		tried, d.multiple = append(tried, extra[0]), true
		if err := d.unchoose(ctx, extra[0]); err != nil {
			return false, err
		}
	}
	return true, nil
}

// finish closes the dropdown. If nothing then says what it has chosen, it looks into the list once more.
func (d *dropdown) finish(ctx context.Context) (marked []string, _ error) {
	if err := d.close(ctx); err != nil || d.face().tells() || d.now.Open || hasNavigated(d.events) {
		return nil, err
	}
	if !d.marks && len(echoed(d.before, d.page, d.wantedLabels(), d.labels)) > 0 {
		return nil, nil
	}
	err := d.open(ctx)
	if d.revisited = true; isObstructed(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	marked = d.marked()
	return marked, d.close(ctx)
}

// use clicks a part of the dropdown, and looks at what came of it.
func (d *dropdown) use(ctx context.Context, item protocol.Item) error {
	result, err := d.click(ctx, client.ClickParams{Target: read.RefTarget(item), Button: "left", ClickCount: 1})
	if d.keep(result.Effects); err != nil {
		return err
	}
	return d.look(ctx)
}

// pick clicks an option. A list may redraw as its highlight follows the pointer, so an option whose
// click did not reach the page is looked up once more.
func (d *dropdown) pick(ctx context.Context, option protocol.ListedOption) error {
	err := d.use(ctx, option.Item)
	if reason := client.ReasonOf(err); reason != "target_changed" && reason != read.ReasonRefNotFound {
		return err
	}
	if d.look(ctx) != nil {
		return err
	}
	found := d.listed(protocol.OptionName{Text: option.Label, IsLabel: true})
	if len(found) != 1 || found[0].Option != option.Option || found[0].Ticked != option.Ticked {
		return err
	}
	return d.use(ctx, found[0].Item)
}

func (d *dropdown) open(ctx context.Context) error {
	if d.opened { // what a choice has put on the page is no option
		for _, item := range d.page.Controls() {
			d.closed[item.Node] = d.closed[item.Node] || !isOption(item) && !d.now.Open
		}
	}
	wasOpened := d.opened
	d.opened = true
	err := d.use(ctx, d.now.Item)
	if isObstructed(err) {
		d.opened = wasOpened
	}
	return err
}

// isObstructed reports whether a click was not sent because its target is hidden, covered, disabled or moving.
func isObstructed(err error) bool { return strings.HasPrefix(client.ReasonOf(err), "element_") }

// keep holds on to a step's events. What changed on the page is told once, at the end.
func (d *dropdown) keep(effects []client.Effect) { d.events = append(d.events, eventsOf(effects)...) }

func eventsOf(effects []client.Effect) []client.Effect {
	kept := []client.EffectKind{
		client.EffectNavigation, client.EffectRequest, client.EffectDialog, client.EffectNewTab, client.EffectDownload,
	}
	return slices.DeleteFunc(effects, func(e client.Effect) bool { return !slices.Contains(kept, e.Kind) })
}

func (d *dropdown) choose(ctx context.Context, option protocol.ListedOption) error {
	if option.Item.Node == 0 || slices.Contains(d.chosen(), option.Label) { // another click would take it back
		return nil
	}
	typed := typedText(d.now)
	d.clicked = append(d.clicked, option.Label)
	if err := d.pick(ctx, option); err != nil {
		return err
	}
	// An input's text is a choice once the page has answered the click, by writing it or by closing the list.
	d.searching = d.now.Open && typedText(d.now) == typed
	// A mere highlight would have stayed under the pointer, so that was a tick, and the click has taken it off.
	again := d.listed(protocol.OptionName{Text: option.Label, IsLabel: true})
	if option.Highlighted && len(again) == 1 && !again[0].Highlighted && !slices.Contains(d.chosen(), option.Label) && !d.face().tells() {
		d.multiple = true
		return d.pick(ctx, again[0])
	}
	return nil
}

// unchoose takes a choice back, by its option or by its chip. Where neither can, the end state will tell.
func (d *dropdown) unchoose(ctx context.Context, label string) error {
	name := protocol.OptionName{Text: label, IsLabel: true}
	isChip := func(part protocol.FaceText) bool { return part.Remover != nil && strings.EqualFold(part.Text, label) }
	hasChip := slices.ContainsFunc(d.now.Face, isChip)
	if !hasChip {
		if _, err := d.find(ctx, name); client.ReasonOf(err) == "option_not_found" {
			return nil
		} else if err != nil {
			return err
		}
	}
	// Beside a chip, an option without a tick may as well add another.
	if found := d.listed(name); len(found) == 1 && !found[0].Disabled && (found[0].Ticked || !hasChip) {
		if err := d.pick(ctx, found[0]); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(d.now.Face, isChip) {
		if err := d.close(ctx); err != nil { // an open list may cover the chips
			return err
		}
	}
	if i := slices.IndexFunc(d.now.Face, isChip); i >= 0 {
		return d.use(ctx, *d.now.Face[i].Remover)
	}
	return nil
}

// close shuts a dropdown that we opened and that has stayed open. Some save only then.
func (d *dropdown) close(ctx context.Context) error {
	if !d.now.Expanded || !d.opened {
		return nil
	}
	result, err := d.press(ctx, client.PressParams{Key: "Escape"})
	if d.keep(result.Effects); err != nil {
		return err
	}
	// A click on an option may have taken the focus from what listens for Escape.
	if err := d.look(ctx); err != nil || !d.now.Expanded || len(d.now.Options) == 0 || d.face().tells() {
		return err
	}
	return d.use(ctx, d.now.Item)
}
