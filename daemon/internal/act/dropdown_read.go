package act

import (
	"context"
	"errors"
	"slices"
	"strings"

	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// look reads the dropdown as it is now.
func (d *dropdown) look(ctx context.Context) error {
	err := d.tab.OnSteadyPage(ctx, func() (err error) {
		d.page, err = d.reader.Capture(ctx, read.Options{MaxElements: read.ReceiptElements, Changes: true})
		return err
	})
	var now protocol.Dropdown
	var doc *tab.Document
	if err == nil {
		now, doc, err = tab.Run(ctx, d.tab, d.handle.Doc.Frame, protocol.ReadDropdown, protocol.DropdownArgs{Candidates: d.candidates()})
	}
	_, refused := errors.AsType[*tab.Obstacle](err)
	switch reason := tab.ReasonOf(err); {
	case reason == tab.ReasonLoading, reason == tab.ReasonClosed, (err == nil || refused) && doc != d.handle.Doc:
		return errPageLeft
	case refused:
		return errDropdownGone
	case err != nil:
		return err
	}
	now.Item = doc.Published(now.Item)
	for i, option := range now.Options {
		now.Options[i].Item = doc.Published(option.Item)
		d.marks = d.marks || option.Ticked || option.Highlighted
		isItsChip := func(part protocol.FaceText) bool { return part.Chip && part.Text == option.Label }
		d.listsChips = d.listsChips || slices.ContainsFunc(now.Face, isItsChip)
		if option.Label != "" && !slices.Contains(d.labels, option.Label) {
			d.labels = append(d.labels, option.Label)
		}
	}
	for _, part := range now.Face {
		if part.Remover != nil {
			*part.Remover = doc.Published(*part.Remover)
		}
	}
	if len(d.clicked) > 0 && now.Open && len(now.Options) > 0 {
		isClicked := func(option protocol.ListedOption) bool { return slices.Contains(d.clicked, option.Label) }
		d.revisited, d.hides = true, !slices.ContainsFunc(now.Options, isClicked)
	}
	d.now, d.multiple = now, d.multiple || now.Multiple
	return nil
}

// candidates returns the nodes that may be the dropdown's options: those under it, those that
// appeared with it, and, if it is open, anything that calls itself an option.
func (d *dropdown) candidates() []int {
	depth, expanded := -1, false
	own, elsewhere := []int{}, []int{}
	for _, line := range d.page.Lines {
		if line.Depth <= depth {
			depth = -1
		}
		for _, item := range line.Items {
			if item.Node == d.element.Node || item.Node != 0 && item.Node == d.now.Item.Node {
				depth, expanded = line.Depth, slices.Contains(item.States, "expanded")
				continue
			}
			inside, appeared := isOption(item) && depth >= 0, d.opened && !d.closed[item.Node]
			field := slices.Contains([]string{"textbox", "searchbox", "combobox", "listbox"}, item.Role)
			if item.Node == 0 || field || !inside && !appeared && !isOption(item) {
				continue
			}
			switch handle, _, _ := d.tab.Refs.Find(item.Node); {
			case handle.Doc != d.handle.Doc:
			case inside || appeared:
				own = append(own, handle.Node)
			default:
				elsewhere = append(elsewhere, handle.Node)
			}
		}
	}
	// A list that was open already may cover the page, and the dropdown with it.
	if len(own) == 0 && (expanded || !d.opened && d.now.Expanded) {
		return elsewhere
	}
	return own
}

func (d *dropdown) wantedLabels() (labels []string) {
	for _, option := range d.wanted {
		labels = append(labels, option.Label)
	}
	return labels
}

// face reads what the dropdown itself shows. A text that only resembles a label counts once a click has put it there.
func (d *dropdown) face() face {
	texts := slices.DeleteFunc(slices.Clone(d.now.Face), func(part protocol.FaceText) bool {
		// A whole list that keeps its chosen options would have that chip's too.
		foreign := part.Beside && d.listsChips && d.field.Node == 0 && !slices.Contains(d.labels, part.Text)
		return foreign || part.Typed && d.searching
	})
	shown := readFace(texts, d.labels, d.multiple)
	if len(d.clicked) == 0 {
		return shown
	}
	for _, part := range texts {
		isOld := slices.ContainsFunc(d.first.Face, func(old protocol.FaceText) bool { return old.Text == part.Text })
		if !isOld && len(shown.chosen) == 0 {
			shown.chosen = paraphrased(part.Text, d.labels, d.clicked)
		}
	}
	// What it showed before and still does is a caption, unless the list leaves out what is chosen.
	if len(shown.chosen) > 0 && (!d.revisited || d.hides) && keepsWords(d.first, texts, slices.Concat(d.labels, shown.chosen)) {
		shown.partial = true
	}
	return shown
}

// chosen returns what is surely chosen: what the dropdown shows, and what its list ticks.
func (d *dropdown) chosen() []string {
	chosen := d.face().chosen
	for _, option := range d.now.Options {
		if option.Ticked {
			chosen = append(chosen, option.Label)
		}
	}
	return distinct(chosen)
}

// marked returns what the list says is chosen. A highlight may follow the pointer, and is believed only
// where nothing else is meant to tell, or the dropdown's own text agrees.
func (d *dropdown) marked() (labels []string) {
	for _, option := range d.now.Options {
		agrees := func(part protocol.FaceText) bool {
			return (!part.Typed || !d.searching) && len(paraphrased(part.Text, d.labels, []string{option.Label})) > 0
		}
		if option.Ticked || option.Highlighted && (!d.now.ShowsChoice || d.multiple || slices.ContainsFunc(d.now.Face, agrees)) {
			labels = append(labels, option.Label)
		}
	}
	return labels
}

// listed returns the options that a name means. A dropdown does not show its values, so a text that may be either is a label.
func (d *dropdown) listed(name protocol.OptionName) (found []protocol.ListedOption) {
	var labels []string
	for _, option := range d.now.Options {
		labels = append(labels, option.Label)
	}
	label, known := labelLike(labels, strings.Join(strings.Fields(name.Text), " "))
	for _, option := range d.now.Options {
		if name.IsLabel && known && option.Label == label || !name.IsLabel && option.Value == name.Text && name.Text != "" {
			found = append(found, option)
		}
	}
	if slices.ContainsFunc(found, func(option protocol.ListedOption) bool { return isOption(option.Item) }) {
		return slices.DeleteFunc(found, func(option protocol.ListedOption) bool { return !isOption(option.Item) })
	}
	return found
}

// unlisted returns the label of a choice that the list leaves out because it has been made.
func (d *dropdown) unlisted(name protocol.OptionName) (string, bool) {
	for _, part := range d.now.Face {
		named, _ := members(part.Text, []string{strings.Join(strings.Fields(name.Text), " ")})
		whole := strings.EqualFold(part.Text, strings.Join(named, ""))
		alone := len(d.now.Face) == 1 && len(d.labels) > 0 && (whole || d.multiple)
		if name.IsLabel && len(named) > 0 && !part.Typed && (part.Remover != nil && whole || alone) {
			if whole {
				return part.Text, true
			}
			return named[0], true
		}
	}
	return "", false
}
