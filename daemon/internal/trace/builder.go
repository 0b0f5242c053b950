// Package trace turns what a person or an agent did into a trace, and checks a trace before it is replayed.
package trace

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"bsk/client"
	"bsk/client/wire"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/redact"
	"bsk/extension/protocol"
)

const (
	// MaxSteps is the most steps of a trace that is recorded or replayed.
	//
	//bsk:limit quota
	MaxSteps = 2000
	// maxPageBytes is the most bytes of a recording's pages, so that it fits in one reply. Later ones hold a warning.
	//
	//bsk:limit quota
	maxPageBytes    = 32 << 20
	maxVariableName = 40
)

// Builder gathers one recording.
type Builder struct {
	trace client.Trace
	pages []string
	size  int
	// tabs are in the order in which they opened, and latest holds each one's last state.
	tabs   []client.TabID
	latest map[client.TabID]int
	// elements holds, for each step, the key of its element.
	elements []string
}

// NewBuilder begins a recording in a tab.
func NewBuilder(tab client.TabID, startURL, purpose string) *Builder {
	return &Builder{tabs: []client.TabID{tab}, latest: map[client.TabID]int{}, trace: newTrace(client.TraceVersion, startURL, purpose)}
}

func newTrace(version int, startURL, purpose string) client.Trace {
	return client.Trace{
		Version: version, StartedAt: now(), Purpose: purpose, Entry: client.TraceEntry{StartURL: startURL},
		Recorder: client.TraceRecorder{BSK: wire.Version, VOM: 1}, States: []client.TraceState{}, Steps: []client.TraceStep{},
	}
}

func now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

// Steps is how many there are so far.
func (b *Builder) Steps() int { return len(b.trace.Steps) }

func (b *Builder) number(tab client.TabID) int {
	if !slices.Contains(b.tabs, tab) {
		b.tabs = append(b.tabs, tab)
	}
	return slices.Index(b.tabs, tab) + 1
}

// See notes how a tab looks, which is the result of its steps that have none yet.
func (b *Builder) See(tab client.TabID, url, title, text string) {
	i, seen := b.latest[tab]
	if !seen || b.pages[i] != text || b.trace.States[i].URL != url {
		if b.size += len(text); b.size > maxPageBytes {
			text = "@warning the recording is too long to keep this page"
		}
		i = len(b.pages)
		id := fmt.Sprintf("s%d", i+1)
		b.trace.States = append(b.trace.States, client.TraceState{ID: id, URL: url, Title: title, Page: "states/" + id + ".txt"})
		b.pages, b.latest[tab] = append(b.pages, text), i
	}
	for s, step := range b.trace.Steps {
		if step.Result == nil && step.Tab == b.number(tab) {
			b.trace.Steps[s].Result = &client.TraceResult{State: b.trace.States[i].ID}
		}
	}
}

// Add takes the next step.
func (b *Builder) Add(tab client.TabID, recorded protocol.RecordedStep) {
	step := stepOf(recorded)
	step.Tab = b.number(tab)
	if recorded.Op == "opened" || recorded.Op == "loaded" {
		return
	}
	if i, seen := b.latest[tab]; seen {
		step.State = b.trace.States[i].ID
		if step.Target != nil {
			step.Target.Ref = refIn(b.pages[i], *step.Target)
		}
	}
	element := ""
	if recorded.Subject != nil {
		element = recorded.Subject.Key
	}
	for last := b.Steps() - 1; last >= 0 && b.elements[last] == element && supersedes(step, b.trace.Steps[last]); last-- {
		step.State = b.trace.Steps[last].State
		b.trace.Steps, b.elements = b.trace.Steps[:last], b.elements[:last]
	}
	step.ID = b.Steps() + 1
	b.trace.Steps, b.elements = append(b.trace.Steps, step), append(b.elements, element)
}

// supersedes reports whether a step makes needless the one before it, on the same element.
func supersedes(step, before client.TraceStep) bool {
	switch {
	case step.Tab != before.Tab:
		return false
	case step.Op == "fill":
		return before.Op == "fill" || before.Op == "click"
	case step.Op == "select":
		return before.Op == "select"
	case step.Op == "gap":
		return before.Op == "gap" && before.Cause == step.Cause
	default:
		return step.Op == "click" && step.Count == 2 && before.Op == "click" && before.Count == 0 && step.Checked == nil
	}
}

func stepOf(recorded protocol.RecordedStep) client.TraceStep {
	step := client.TraceStep{
		Op: recorded.Op, To: recorded.To, Cause: recorded.Cause, Button: recorded.Button, Count: recorded.Count, Checked: recorded.Checked,
		Value: recorded.Value, Redacted: recorded.Redacted, Commit: recorded.Commit, Key: recorded.Key, Modifiers: recorded.Modifiers,
		DeltaX: recorded.DeltaX, DeltaY: recorded.DeltaY, Message: recorded.Message, Accepted: recorded.Accepted,
	}
	if s := recorded.Subject; s != nil {
		step.Target = &client.TraceTarget{Role: s.Role, Name: s.Name, Ctx: s.Context, Origin: s.Origin, Unmatched: s.Unmatched}
	}
	for _, option := range recorded.Selection {
		step.Selection = append(step.Selection, client.TraceOption{Value: option.Value, Label: option.Label})
	}
	return step
}

// refIn returns the ref that a page's text gives a target, if it gives just one.
func refIn(text string, target client.TraceTarget) string {
	for _, context := range []string{target.Ctx, ""} {
		line := outline.Item(protocol.Item{Role: target.Role, Name: target.Name, Context: context})
		pattern, err := regexp.Compile(`@(e\d+) ` + regexp.QuoteMeta(line))
		if err != nil {
			return ""
		}
		if found := pattern.FindAllStringSubmatch(text, 2); len(found) == 1 {
			return found[0][1]
		}
	}
	return ""
}

// Finish returns the recording, with a variable for each value that a replay may change.
func (b *Builder) Finish(stoppedBy string) client.Recording {
	b.trace.StoppedBy, b.trace.RecordedAt = stoppedBy, now()
	nameVariables(b.trace.Steps)
	return client.Recording{Trace: b.trace, Pages: b.pages}
}

func nameVariables(steps []client.TraceStep) {
	taken := map[string]bool{StartURL: true}
	for i, step := range steps {
		name := variableOf(step)
		if name == "" {
			continue
		}
		unique := name
		for n := 2; taken[unique]; n++ {
			unique = fmt.Sprintf("%s_%d", name, n)
		}
		steps[i].Variable, taken[unique] = unique, true
	}
}

func variableOf(step client.TraceStep) string {
	switch {
	case step.Op == "navigate":
		return "url"
	case step.Op == "dialog" && step.Value != nil:
		return "answer"
	case step.Op == "upload" && step.Reads != nil: // one that an agent did
		return "file"
	case step.Op == "type" && step.Target == nil:
		return "text"
	case (step.Op == "fill" || step.Op == "select" || step.Op == "type") && step.Target != nil:
		label := redact.Redactor{}.Text(cmp.Or(step.Target.Name, step.Target.Placeholder)) // respelled, a secret would not be recognised
		words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		name := []rune(strings.Join(words, "_"))
		return cmp.Or(string(name[:min(len(name), maxVariableName)]), "field")
	default:
		return ""
	}
}
