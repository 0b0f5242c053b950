package tab

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/internal/printable"
)

const (
	// maxUnreported bounds what waits to be reported, and maxReported what one command prints of it.
	maxUnreported = 200
	maxReported   = 10
	// stoppedEcho is how long after bsk has stopped a request the browser may say that it failed.
	stoppedEcho = 2 * time.Second
)

// unreported is what has happened in a tab, and the agent has not been told.
type unreported struct {
	effects []dated
	dropped int
	dialogs []client.Dialog
	// background are the requests that the document has sent between commands, by their lines.
	background map[string]bool
	// regular holds the latest of each of those that has kept its interval.
	regular []dated
	// stopped holds when bsk last stopped a request, by its method and address.
	stopped map[string]time.Time
}

// dated is an effect with the time of its cause.
type dated struct {
	client.Effect
	began time.Time
	// request is the one that it tells of, if any.
	request network.RequestID
	// periodic marks a request that came at the same interval as the one before.
	periodic bool
	// ownOnly marks what is told only to the action that it came during.
	ownOnly bool
	// routine marks a stopped request that is told only once for a document.
	routine bool
}

func (n *unreported) add(began time.Time, effect client.Effect) {
	n.addDated(dated{Effect: effect, began: began})
}

func (n *unreported) addDated(e dated) {
	switch {
	case e.periodic && n.background[e.Text]:
		n.regular = append(slices.DeleteFunc(n.regular, func(old dated) bool { return old.Text == e.Text }), e)
	case len(n.effects) == maxUnreported:
		n.dropped++
	default:
		n.effects = append(n.effects, e)
	}
}

func (n *unreported) noteStopped(e dated) {
	if n.stopped == nil || len(n.stopped) >= maxUnreported {
		n.stopped = map[string]time.Time{}
	}
	n.stopped[e.Method+e.URL] = e.began
	n.effects = slices.DeleteFunc(n.effects, func(told dated) bool { return n.wasStopped(told.Effect) })
	if !e.routine || !n.isRepeat(e) {
		n.addDated(e)
	}
}

// wasStopped reports whether a failed request is one that bsk has just stopped.
func (n *unreported) wasStopped(e client.Effect) bool {
	return (e.Error == "net::ERR_ABORTED" || strings.HasPrefix(e.Error, BlockedByRules)) &&
		time.Since(n.stopped[e.Method+e.URL]) < stoppedEcho
}

// isRepeat reports whether the agent has already been told of such a request between commands, and notes that it is now.
// A failure is told again, since it may be that of another change.
func (n *unreported) isRepeat(e dated) bool {
	if e.Kind != client.EffectRequest && e.Kind != client.EffectBeacon && e.Kind != client.EffectMessage && !e.routine {
		return false
	}
	if n.background == nil || len(n.background) >= maxUnreported {
		n.background, n.regular = map[string]bool{}, nil
	}
	told := n.background[e.Text]
	n.background[e.Text] = true
	return told && !Failed(e.Effect)
}

// Failed reports whether an effect tells of something that went wrong.
func Failed(e client.Effect) bool {
	return e.Kind == client.EffectInvalid || e.Kind == client.EffectException ||
		e.Kind == client.EffectRequest && (e.Status >= 400 || e.Error != "")
}

// FailuresFirst moves the failures to the front.
func FailuresFirst(effects []client.Effect) []client.Effect {
	failures := slices.DeleteFunc(slices.Clone(effects), func(e client.Effect) bool { return !Failed(e) })
	return append(failures, slices.DeleteFunc(effects, Failed)...)
}

// take removes and returns the effects that began at or after since.
func (n *unreported) take(since time.Time) []client.Effect {
	var taken []client.Effect
	n.effects = slices.DeleteFunc(n.effects, func(e dated) bool {
		if e.began.Before(since) {
			return false
		}
		if e.Message != "" {
			e.Text += " " + printable.Quote(e.Message)
		}
		// A tab that went somewhere and back has not stayed, so only a navigation is told twice.
		if i := slices.Index(taken, e.Effect); i < 0 || e.Kind == client.EffectNavigation && i < len(taken)-1 {
			taken = append(taken, e.Effect)
		}
		return true
	})
	if len(taken) > maxReported {
		taken = FailuresFirst(taken)
		more := len(taken) - maxReported + n.dropped
		taken = append(taken[:maxReported], client.Effect{Kind: client.EffectMore, Text: fmt.Sprintf("… %d more; see `bsk network`", more)})
		n.dropped = 0
	}
	return taken
}

// HasEffects reports whether anything that began at or after since is yet to be told.
func (t *Tab) HasEffects(since time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.unreported.effects, func(e dated) bool { return !e.began.Before(since) })
}

// Drain moves what is unreported into a report. What began before since is reported as earlier.
func (t *Tab) Drain(since time.Time, into *client.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.noteMissedRequestsLocked()
	if late := t.maskEffects(t.unreported.take(since)); len(late) > 0 {
		into.Effects = append(WithoutNoChange(into.Effects), late...)
	}
	t.unreported.effects = slices.DeleteFunc(
		t.unreported.effects,
		func(e dated) bool { return e.ownOnly || !e.routine && t.unreported.isRepeat(e) },
	)
	into.Earlier = append(into.Earlier, t.maskEffects(t.unreported.take(time.Time{}))...)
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
	return watch.Read(&t.mu, func() []client.Effect { return t.maskEffects(t.unreported.take(since)) })
}

// RegularSince tells of what the page has sent since a time, and sends at intervals anyway. An action's own request can
// fall on such a time, and nothing tells the two apart. Those among the effects that are told are left out.
func (t *Tab) RegularSince(since time.Time, told []client.Effect) (notes []client.Effect) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.unreported.regular {
		if !e.began.Before(since) {
			notes = append(notes, e.Effect)
		}
	}
	notes = slices.DeleteFunc(t.maskEffects(notes), func(e client.Effect) bool { return slices.Contains(told, e) })
	notes = notes[:min(len(notes), maxReported)]
	for i, e := range notes {
		notes[i] = client.Effect{Kind: client.EffectNote, Text: e.Text + " (the page also does so at intervals)"}
	}
	return notes
}
