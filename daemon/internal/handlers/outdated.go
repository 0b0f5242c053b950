package handlers

import (
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/act"
)

// receipts marks, in the receipts of a plan's steps, the lines about controls that a later step has taken away.
// Nobody can use those any more. Texts and events stay, since they may tell of a failure.
type receipts struct {
	// current are the lines that are not outdated yet, of which those from dialog on are of an open dialog.
	current []*client.Effect
	dialog  int
	loader  string
}

// add takes a step's receipt, and the document that the tab showed after it.
func (r *receipts) add(effects []client.Effect, loader string) {
	if loader != r.loader {
		r.outdate(0)
		r.loader = loader
	}
	for i := range effects {
		switch e := &effects[i]; {
		case e.Text == act.DialogOpened:
			r.dialog = len(r.current)
		case e.Text == act.DialogClosed:
			r.outdate(r.dialog)
		case e.Kind == client.EffectRemoved && r.undoes(e):
			e.Outdated = true
		case e.Incidental || e.Kind == client.EffectFocus:
			r.current = append(r.current, e)
		}
	}
}

func (r *receipts) outdate(from int) {
	for _, e := range r.current[from:] {
		e.Outdated = true
	}
	r.current, r.dialog = r.current[:from], 0
}

// undoes reports whether a line that went is one that an earlier step added, which is then outdated.
func (r *receipts) undoes(removed *client.Effect) bool {
	added := "+" + strings.TrimPrefix(removed.Text, "-")
	i := slices.IndexFunc(r.current, func(e *client.Effect) bool { return e.Text == added && !e.Outdated })
	if i >= 0 {
		r.current[i].Outdated = true
	}
	return i >= 0
}
