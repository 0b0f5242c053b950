package tab

import (
	"fmt"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/watch"
)

const (
	// maxUnreported bounds what waits to be reported, and maxReported what one command prints of it.
	maxUnreported = 200
	maxReported   = 10
)

// unreported is what has happened in a tab, and the agent has not been told.
type unreported struct {
	effects []dated
	dropped int
	dialogs []client.Dialog
}

// dated is an effect with the time of its cause.
type dated struct {
	client.Effect
	began time.Time
}

func (n *unreported) add(began time.Time, effect client.Effect) {
	if len(n.effects) == maxUnreported {
		n.dropped++
		return
	}
	n.effects = append(n.effects, dated{effect, began})
}

// take removes and returns the effects that began at or after since.
func (n *unreported) take(since time.Time) []client.Effect {
	var taken []client.Effect
	n.effects = slices.DeleteFunc(n.effects, func(e dated) bool {
		if !e.began.Before(since) {
			taken = append(taken, e.Effect)
		}
		return !e.began.Before(since)
	})
	taken = slices.Compact(taken)
	if len(taken) > maxReported {
		more := len(taken) - maxReported + n.dropped
		taken = append(taken[:maxReported], client.Effect{Kind: client.EffectMore, Text: fmt.Sprintf("… %d more; see `bsk network`", more)})
		n.dropped = 0
	}
	return taken
}

// Drain moves what is unreported into a report. What began before since is reported as earlier.
func (t *Tab) Drain(since time.Time, into *client.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.noteMissedRequestsLocked()
	if late := t.unreported.take(since); len(late) > 0 {
		into.Effects = append(WithoutNoChange(into.Effects), late...)
	}
	into.Earlier = append(into.Earlier, t.unreported.take(time.Time{})...)
	into.Dialogs, t.unreported.dialogs = append(into.Dialogs, t.unreported.dialogs...), nil
}

// WithoutNoChange is for a command whose first line already says what it did.
func WithoutNoChange(effects []client.Effect) []client.Effect {
	return slices.DeleteFunc(effects, func(e client.Effect) bool { return e.Kind == client.EffectNoChange })
}

// AddEffect notes something for the agent, with the time of its cause.
func (t *Tab) AddEffect(began time.Time, effect client.Effect) {
	t.mu.Change(func() { t.unreported.add(began, effect) })
}

// TakeEffects returns what has happened since a time, which is then reported.
func (t *Tab) TakeEffects(since time.Time) []client.Effect {
	return watch.Read(&t.mu, func() []client.Effect { return t.unreported.take(since) })
}
