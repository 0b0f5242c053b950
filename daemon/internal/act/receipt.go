package act

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// How many lines of each kind a receipt has at most.
const (
	addedLines   = 8
	removedLines = 3
	alertLines   = 4
	passingLines = 2
)

// The notes that tell of a dialog in the page.
const (
	DialogOpened = "a dialog now covers the page"
	DialogClosed = "the dialog has closed"
)

// receipt gathers what an action caused.
type receipt struct {
	seen      protocol.Witnessed
	doc       *tab.Document // of the witness
	timersDue bool
	// after is the page in the end, and passed what it showed on the way there.
	after  *outline.Page
	passed []*outline.Page
	notes  []client.Effect
	// focused is the control that the focus has moved to, until a line has said so.
	focused protocol.Item
}

func (r *receipt) note(kind client.EffectKind, format string, args ...any) {
	r.notes = append(r.notes, client.Effect{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// effects writes the receipt: failures first, then other events, what changed on the page, and what is unfinished.
func (a *action) effects(r *receipt) []client.Effect {
	a.noteLateAlerts(r.after)
	for _, invalid := range r.seen.Invalid {
		field := outline.BriefItem(r.doc.Published(invalid.Item))
		r.note(client.EffectInvalid, "invalid: %s: %s", field, printable.Quote(printable.Clip(invalid.Message, 200)))
	}
	if len(r.seen.Invalid) == 0 { // the fields' lines would only repeat it
		if r.seen.Focused != nil {
			r.focused = r.doc.Published(*r.seen.Focused)
			r.focused.Context, r.focused.Focused = "", true
		}
		before := len(r.notes)
		a.noteChanges(r)
		a.noteState(r, len(r.notes) > before)
	}

	r.notes = append(r.notes, a.tab.Unfinished(a.began)...)
	effects := a.tab.TakeEffects(a.began)
	for i, effect := range slices.Backward(effects) {
		if effect.Kind == client.EffectNavigation && r.after != nil && r.after.Title != "" {
			effects[i].Text += " " + outline.BriefTitle(r.after.Title, cmp.Or(a.before, new(outline.Page)).Title)
			break
		}
	}
	if effects = append(effects, r.notes...); len(effects) == 0 {
		effects = append(effects, a.leastEffect(r))
	}
	return append(tab.FailuresFirst(effects), a.tab.RegularSince(a.began, effects)...)
}

// leastEffect is the receipt of an action that has changed no line, and caused no event.
func (a *action) leastEffect(r *receipt) client.Effect {
	switch {
	case r.seen.Scrolled:
		return client.Effect{Kind: client.EffectNote, Text: "scrolled"}
	case r.seen.Mutated && a.before != nil && a.intent.Kind != intent.Fill && a.intent.Kind != intent.Select:
		return client.Effect{Kind: client.EffectNote, Text: "the page's style or drawing changed, and no text; see `bsk screenshot`"}
	default:
		return client.Effect{Kind: client.EffectNoChange, Text: "no change yet"}
	}
}

// hasNothingToTell reports whether the receipt would say that nothing has changed.
func (a *action) hasNothingToTell(r *receipt) bool {
	seen := r.seen
	if seen.Mutated || seen.Scrolled || seen.Redrawn || seen.Focused != nil || seen.Selection != nil || len(seen.Invalid) > 0 {
		return false
	}
	if len(r.notes) > 0 || a.tab.HasEffects(a.began) || a.before == nil {
		return false
	}
	change := outline.Compare(*a.before, *r.after)
	return len(change.Added)+len(change.Removed)+len(change.Alerts) == 0
}

// noteState tells of what no line of the page shows.
func (a *action) noteState(r *receipt, linesChanged bool) {
	if r.focused.Node != 0 {
		r.note(client.EffectFocus, "%s", outline.BriefItem(r.focused))
	}
	if r.seen.Scroll != nil {
		r.note(client.EffectNote, "scrolled %s", distance(*r.seen.Scroll))
	}
	if r.seen.Redrawn {
		r.note(client.EffectNote, "the canvas's drawing changed; see `bsk screenshot`")
	}
	switch selection := r.seen.Selection; {
	case selection == nil || a.intent.Kind == intent.Fill:
	case selection.Length > 0:
		r.note(client.EffectNote, "selected %d characters", selection.Length)
	case !selection.Empty:
		r.note(client.EffectNote, "selected text")
	case !linesChanged && r.focused.Node == 0:
		r.note(client.EffectNote, "the caret moved, and nothing is selected")
	}
}

func distance(scroll protocol.Scroll) string {
	var parts []string
	along := func(pixels int, forth, back string) {
		if pixels > 0 {
			parts = append(parts, fmt.Sprintf("%d px %s", pixels, forth))
		} else if pixels < 0 {
			parts = append(parts, fmt.Sprintf("%d px %s", -pixels, back))
		}
	}
	along(scroll.X, "right", "left")
	along(scroll.Y, "down", "up")
	if scroll.AtEnd {
		parts = append(parts, map[bool]string{true: "to the end", false: "to the top"}[scroll.Y > 0])
	}
	return strings.Join(parts, ", ")
}

// noteChanges lists the first lines that differ from before the action.
func (a *action) noteChanges(r *receipt) {
	before, after := a.before, r.after
	if after == nil {
		return
	}
	if before != nil && before.Modal == nil {
		a.memory.underModal = before
	}
	if before == nil || before.Cut || after.Cut {
		if r.seen.Mutated {
			r.note(client.EffectNote, "the page changed; see `bsk observe`")
		}
		return
	}
	sameDocument := before.Document == after.Document
	switch under := a.memory.underModal; {
	case before.Modal == nil && after.Modal != nil:
		r.note(client.EffectNote, DialogOpened)
	case before.Modal != nil && after.Modal == nil:
		if sameDocument {
			r.note(client.EffectNote, DialogClosed)
		}
		if under == nil || under.Document != before.Document {
			return
		}
		before = under
	}
	change := outline.Compare(*before, *after)
	if !sameDocument || before.Modal == nil && after.Modal != nil {
		change.Removed = nil // that is all of it, as the agent expects
	}
	added, names := chooseAdded(change, *after, sameDocument)
	left := len(change.Added) + len(change.Renumbered) - len(added)
	list := func(kind client.EffectKind, mark string, lines, others []protocol.Line, limit int) {
		for _, line := range lines[:min(len(lines), limit)] {
			line = r.withFocus(line, kind != client.EffectRemoved)
			r.note(kind, "%s %s", mark, outline.BriefChange(line, others))
			r.notes[len(r.notes)-1].Incidental = kind != client.EffectAlert && outline.IsIncidental(line, a.element.Node)
		}
		left += max(len(lines)-limit, 0)
	}
	list(client.EffectAlert, "alert:", change.Alerts, change.Replaced, alertLines)
	a.notePassing(r, *before, len(change.Alerts)+len(change.Added) == 0)
	list(client.EffectAdded, "+", added, change.Replaced, addedLines)
	list(client.EffectRemoved, "-", change.Removed, change.Added, removedLines)
	if len(change.Moved) > 0 {
		r.note(client.EffectNote, "%d lines changed places", len(change.Moved))
	}
	if left > 0 {
		r.note(client.EffectMore, "… %d more lines changed", left)
	}
	for _, line := range names {
		r.notes = append(r.notes, client.Effect{Kind: client.EffectNames, Text: "also " + line, Incidental: true})
	}
}

// chooseAdded returns the new lines to print, and the names of controls on the others.
func chooseAdded(change outline.Change, after outline.Page, sameDocument bool) (added []protocol.Line, names []string) {
	fresh := slices.Concat(change.Added, change.Renumbered)
	switch {
	case after.Modal != nil:
		added = outline.Salient(fresh, addedLines)
	case sameDocument:
		added, fresh = outline.TextsFirst(change.Added, change.Renumbered, addedLines), change.Added
	default:
		fresh = outline.OutsideFooter(fresh, after)
		added = outline.Introduction(fresh, addedLines)
	}
	return added, outline.Names(fresh, added)
}

// withFocus marks the control that the focus has moved to, if it is on a line that is still there, and no other.
func (r *receipt) withFocus(line protocol.Line, present bool) protocol.Line {
	line.Items = slices.Clone(line.Items)
	for i := range line.Items {
		item := &line.Items[i]
		if item.Focused = present && item.Node != 0 && item.Node == r.focused.Node; item.Focused {
			r.focused = protocol.Item{}
		}
	}
	return line
}

// notePassing tells of the last message that came and went while the action waited. One that is no alert
// counts only if nothing has stayed, or every "Loading…" would be told.
func (a *action) notePassing(r *receipt, before outline.Page, nothingStayed bool) {
	for _, page := range slices.Backward(r.passed) {
		if page.Cut || page.Document != before.Document || page.Document != r.after.Document {
			continue
		}
		came := outline.Compare(before, *page)
		kind, mark, lines := client.EffectAlert, "alert:", outline.Missing(came.Alerts, *r.after)
		if len(lines) == 0 && nothingStayed {
			kind, mark, lines = client.EffectNote, "shown:", outline.Missing(came.Added, *r.after)
		}
		for _, line := range lines[:min(len(lines), passingLines)] {
			r.note(kind, "%s %s (gone again)", mark, outline.Brief(line))
		}
		if len(lines) > 0 {
			return
		}
	}
}
