package act

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

const maxListedOptions = 20

// dropdown drives a list of options that a page draws itself, with the clicks that a person would make.
type dropdown struct {
	*action
	// closed are the refs that the page had before the dropdown was opened.
	closed map[int]bool
	opened bool
	events []client.Effect
	// unconfirmed are the options whose click changed nothing that an outline shows, such as only a tick.
	unconfirmed []protocol.Item
}

// selectCustom chooses options of a dropdown, by their labels.
func (a *action) selectCustom(ctx context.Context, labels []string) (none client.SelectResult, _ error) {
	d := &dropdown{action: a, closed: map[int]bool{}}
	if a.before != nil {
		for _, item := range a.before.Controls() {
			d.closed[item.Node] = true
		}
	}
	result := client.SelectResult{Used: a.used(), Multiple: len(labels) > 1}
	for _, label := range labels {
		chosen, err := d.choose(ctx, label)
		if err != nil {
			return none, err
		}
		result.SelectedLabels = append(result.SelectedLabels, chosen)
	}
	result.SelectedValues = result.SelectedLabels
	if err := d.close(ctx); err != nil {
		return none, err
	}
	effects, err := a.conclude(ctx, ending{unwitnessed: true})
	result.Effects = append(d.events, tab.WithoutNoChange(effects)...)
	if err == nil {
		err = d.confirmShown(effects)
	}
	return result, err
}

// confirmShown fails unless the page, with the dropdown closed, newly shows each unconfirmed option.
func (d *dropdown) confirmShown(effects []client.Effect) error {
	for _, option := range d.unconfirmed {
		shows := func(e client.Effect) bool {
			itself := strings.Contains(e.Text, fmt.Sprintf("@e%d ", option.Node))
			return e.Kind == client.EffectAdded && !itself && strings.Contains(e.Text, printable.Quote(option.Name))
		}
		if !slices.ContainsFunc(effects, shows) {
			return client.Errorf(client.CDPFailed, "%s was clicked, but nothing shows that it was chosen", outline.BriefItem(option, d.tab.MaskLong)).
				WithReason("select_value_mismatch").
				WithHint("see `bsk observe`")
		}
	}
	return nil
}

// options returns the choices on the page that belong to the dropdown: those under it, those that
// appeared with it, and, if it is open, anything that calls itself an option.
func (d *dropdown) options(ctx context.Context) (options []protocol.Item, expanded bool, _ error) {
	var page outline.Page
	err := d.tab.OnSteadyPage(ctx, func() (err error) {
		page, err = d.reader.Capture(ctx, read.Options{MaxElements: read.MaxElements})
		return err
	})
	depth := -1
	var elsewhere []protocol.Item
	for _, line := range page.Lines {
		if line.Depth <= depth {
			depth = -1
		}
		for _, item := range line.Items {
			declared := item.Role == "option" || strings.HasPrefix(item.Role, "menuitem") || item.Role == "treeitem"
			field := slices.Contains([]string{"textbox", "searchbox", "combobox", "listbox"}, item.Role)
			switch {
			case item.Node == d.element.Node:
				depth, expanded = line.Depth, slices.Contains(item.States, "expanded")
			case item.Node == 0 || field:
			case declared && depth >= 0, d.opened && !d.closed[item.Node]:
				options = append(options, item)
			case declared:
				elsewhere = append(elsewhere, item)
			}
		}
	}
	if len(options) == 0 && expanded {
		options = elsewhere
	}
	return options, expanded, err
}

func named(options []protocol.Item, label string) []protocol.Item {
	label = strings.Join(strings.Fields(label), " ")
	fits := func(option protocol.Item, same read.Comparison) bool { return same(option.Name, label) }
	return read.BestMatches(options, strings.EqualFold, fits)
}

// find opens the dropdown if need be, and waits for an option. A dropdown that searches is searched.
func (d *dropdown) find(ctx context.Context, label string) (found, options []protocol.Item, err error) {
	options, expanded, err := d.options(ctx)
	if err == nil && len(named(options, label)) == 0 && !expanded && (len(options) == 0 || d.opened) {
		d.opened = true
		err = d.toggle(ctx)
	}
	searched := false
	for deadline := time.Now().Add(patience); err == nil; err = watch.Sleep(ctx, tab.RetryInterval) {
		if options, _, err = d.options(ctx); err != nil {
			break
		}
		if found = named(options, label); len(found) > 0 || time.Now().After(deadline) {
			return found, options, nil
		}
		if !searched {
			searched, err = true, d.search(ctx, label)
			if deadline = time.Now().Add(patience); err != nil {
				break
			}
		}
	}
	return nil, nil, err
}

// search types the label, if opening the dropdown put the focus in a field of its own.
func (d *dropdown) search(ctx context.Context, label string) error {
	focused, doc, err := tab.Run(ctx, d.tab, d.handle.Doc.Frame, protocol.Focus, protocol.FocusArgs{CheckOnly: true})
	if err != nil || !focused.Editable {
		return err
	}
	field := doc.Published(focused.Element.Item)
	if field.Node != d.element.Node && d.closed[field.Node] && field.Role != "combobox" {
		return nil
	}
	_, err = d.fill(ctx, command.FillParams{FillParams: client.FillParams{Target: read.RefTarget(field), Value: &label}})
	return err
}

func (d *dropdown) toggle(ctx context.Context) error {
	result, err := d.click(ctx, client.ClickParams{Target: d.ref(), Button: "left", ClickCount: 1})
	d.keep(result.Effects)
	return err
}

// keep holds on to a step's events. What changed on the page is told once, at the end.
func (d *dropdown) keep(effects []client.Effect) {
	kept := []client.EffectKind{
		client.EffectNavigation, client.EffectRequest, client.EffectDialog, client.EffectNewTab, client.EffectDownload,
	}
	d.events = append(d.events, slices.DeleteFunc(effects, func(e client.Effect) bool { return !slices.Contains(kept, e.Kind) })...)
}

func isChosen(option protocol.Item) bool { return slices.Contains(option.States, "checked") }

func (d *dropdown) choose(ctx context.Context, label string) (string, error) {
	found, options, err := d.find(ctx, label)
	if err != nil {
		return "", err
	}
	if len(found) != 1 {
		return "", d.noSuchOption(ctx, label, found, options)
	}
	option := found[0]
	if isChosen(option) { // another click would take it back
		return option.Name, nil
	}
	result, err := d.click(ctx, client.ClickParams{Target: read.RefTarget(option), Button: "left", ClickCount: 1})
	if err == nil && len(tab.WithoutNoChange(slices.Clone(result.Effects))) == 0 && !slices.Contains(option.States, "selected") {
		d.unconfirmed = append(d.unconfirmed, option)
	}
	d.keep(result.Effects)
	return option.Name, err
}

func (d *dropdown) noSuchOption(ctx context.Context, label string, found, options []protocol.Item) error {
	failure := client.Errorf(client.InvalidParams, "%s has no option %s", d.target.Text, printable.Quote(label)).
		WithReason("option_not_found").WithHint("nothing was chosen; give an option's whole label")
	if len(found) > 1 {
		failure.Message = d.target.Text + " has several options of that label:"
		return d.reader.WithCandidates(failure, found).WithHint("the dropdown is open: click one of those refs")
	}
	if len(options) > 0 {
		names := make([]protocol.Item, min(len(options), maxListedOptions))
		for i := range names {
			names[i].Name = options[i].Name
		}
		failure.Message += ". It has"
		failure = d.reader.WithCandidates(failure, names)
	}
	_ = d.close(ctx)
	return failure
}

// close shuts a dropdown that we opened and that has stayed open. Some save only then.
func (d *dropdown) close(ctx context.Context) error {
	if _, expanded, err := d.options(ctx); err != nil || !expanded || !d.opened {
		return nil // the choice is made, and a page that has gone needs no closing
	}
	result, err := d.press(ctx, client.PressParams{Key: "Escape"})
	if d.keep(result.Effects); err != nil {
		return err
	}
	// A click on an option may have taken the focus from what listens for Escape.
	if options, expanded, err := d.options(ctx); err != nil || !expanded || !slices.ContainsFunc(options, d.wasListed) {
		return nil
	}
	return d.toggle(ctx)
}

func (d *dropdown) wasListed(item protocol.Item) bool {
	return slices.ContainsFunc(d.unconfirmed, func(option protocol.Item) bool { return option.Node == item.Node })
}
