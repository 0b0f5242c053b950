package act

import (
	"context"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

const maxListedOptions = 20

// find opens the dropdown if need be, and waits for an option. A dropdown that searches is searched, and a long list scrolled.
// An option that is chosen and no longer listed has no item.
func (d *dropdown) find(ctx context.Context, name protocol.OptionName) (none protocol.ListedOption, err error) {
	if len(d.listed(name)) == 0 && !d.now.Expanded && (!d.now.Open || len(d.now.Options) == 0) {
		err = d.open(ctx)
	}
	searched, rewound := !name.IsLabel, false
	for deadline := time.Now().Add(patience); err == nil; err = d.look(ctx) {
		found := d.listed(name)
		if len(found) == 1 {
			return found[0], nil
		}
		if label, isChosen := d.unlisted(name); isChosen && len(found) == 0 {
			d.labels = distinct(append(d.labels, label))
			return protocol.ListedOption{Option: protocol.Option{Label: label}}, nil
		}
		if len(found) > 1 || time.Now().After(deadline) {
			return none, d.noSuchOption(ctx, name.Text, found)
		}
		moved := false
		switch {
		case !searched:
			searched, moved, err = true, true, d.search(ctx, name.Text)
		case len(d.now.Options) > 0:
			err = change(ctx, d.action, protocol.ScrollOptions, protocol.ScrollArgs{ToStart: !rewound}, &moved)
			moved, rewound = moved || !rewound, true
		}
		if moved {
			deadline = time.Now().Add(patience)
		} else if err == nil {
			err = watch.Sleep(ctx, tab.RetryInterval)
		}
		if err != nil {
			break
		}
	}
	return none, err
}

// search types a text, if opening the dropdown put the focus in a field of its own.
func (d *dropdown) search(ctx context.Context, text string) error {
	focused, doc, err := tab.Run(ctx, d.tab, d.handle.Doc.Frame, protocol.Focus, protocol.FocusArgs{CheckOnly: true})
	if err != nil || !focused.Editable {
		return err
	}
	field := doc.Published(focused.Element.Item)
	if field.Node != d.now.Item.Node && d.closed[field.Node] && field.Role != "combobox" {
		return nil
	}
	d.field, d.searching = field, true
	_, err = d.fill(ctx, command.FillParams{FillParams: client.FillParams{Target: read.RefTarget(field), Value: &text}})
	return err
}

func typedText(d protocol.Dropdown) string {
	if i := slices.IndexFunc(d.Face, func(part protocol.FaceText) bool { return part.Typed }); i >= 0 {
		return d.Face[i].Text
	}
	return ""
}

func (d *dropdown) noSuchOption(ctx context.Context, text string, found []protocol.ListedOption) error {
	failure := client.Errorf(client.InvalidParams, "%s has no option %s", d.target.Text, printable.Quote(text)).WithReason("option_not_found")
	var items []protocol.Item
	if len(found) > 1 {
		for _, option := range found {
			items = append(items, option.Item)
		}
		failure.Message = d.target.Text + " has several options of that label:"
		return d.reader.WithCandidates(failure, items).WithHint("the dropdown is open: click one of those refs")
	}
	if failure.Hint = "give an option's whole label"; len(d.clicked) == 0 {
		failure.Hint = "nothing was chosen; " + failure.Hint
	}
	for _, label := range d.labels[:min(len(d.labels), maxListedOptions)] {
		items = append(items, protocol.Item{Name: label})
	}
	if len(items) > 0 {
		failure.Message += ". It has"
		failure = d.reader.WithCandidates(failure, items)
	}
	_ = d.close(ctx)
	if was := typedText(d.first); d.field.Node != 0 && typedText(d.now) == text && was != text { // the search must not pass for a choice
		if d.search(ctx, was) == nil && d.look(ctx) == nil {
			_ = d.close(ctx)
		}
	}
	return failure
}
