package trace

import (
	"reflect"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/policy"
)

// Save returns the steps that worked as a trace, from the one with a given number on.
func (l *Log) Save(p client.SaveParams) (saved client.Recording, _ error) {
	entries := slices.Clone(l.entries)
	for i := range entries {
		dropNeedless(entries, i)
	}
	var kept []entry
	if l.lost != "" {
		kept = append(kept, entry{TraceStep: client.TraceStep{Op: "gap", Cause: l.lost}})
	}
	for _, e := range entries {
		switch onBlankPage := e.Op != "navigate" && !policy.IsOnSite(e.from) && len(kept) == 0; {
		case e.leftOut == "" && !onBlankPage && (e.To != "about:blank" || len(kept) > 0):
			kept = append(kept, e)
		case e.leftOut != "" && e.leftOut != unremarkable:
			saved.LeftOut = append(saved.LeftOut, e.String()+": "+e.leftOut)
		}
	}
	start, kept := begin(kept)
	if len(kept) == 0 {
		return saved, client.Errorf(client.NotFound, "the session has no steps to save").
			WithReason("nothing_to_save").WithHint("do the task first, and save it before `bsk close`")
	} else if p.From > len(kept) {
		return saved, client.Errorf(client.InvalidParams, "--from is %d, and the session has %d steps", p.From, len(kept))
	} else if p.From > 1 {
		start, kept = begin(kept[p.From-1:])
	}
	saved.Trace = newTrace(client.SavedTraceVersion, start.To, p.Purpose)
	saved.Trace.RecordedAt, saved.Trace.StartedAt, saved.Trace.Entry.Reads = now(), "", start.Reads
	saved.Trace.Steps = number(start.tab, kept)
	nameVariables(saved.Trace.Steps)
	return saved, nil
}

// begin splits off the way to the first page.
func begin(entries []entry) (start entry, rest []entry) {
	if len(entries) > 1 && entries[0].Op == "navigate" && entries[0].Expect == nil {
		return entries[0], entries[1:]
	}
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.tab != 0 }); i >= 0 {
		start.tab, start.To = entries[i].tab, entries[i].from
	}
	if !policy.IsOnSite(start.To) {
		start.To = "about:blank"
	}
	return start, entries
}

// number counts steps and tabs. A tab that no step has opened, such as one of the person's, is opened anew.
func number(first client.TabID, entries []entry) (steps []client.TraceStep) {
	tabs, lastWrite := []client.TabID{0, first}, -1
	add := func(step client.TraceStep, tab client.TabID) {
		if step.NewTab = !slices.Contains(tabs, tab); step.NewTab {
			tabs = append(tabs, tab)
		}
		step.ID, step.Tab = len(steps)+1, slices.Index(tabs, tab)
		steps = append(steps, step)
	}
	for _, e := range entries {
		if !slices.Contains(tabs, e.tab) && e.Op != "navigate" {
			add(client.TraceStep{Op: "navigate", To: e.from}, e.tab)
		}
		if e.wrote && (e.Op == "click" || e.Op == "press" || e.Op == "dialog" || has(e.TraceStep, "submit")) {
			lastWrite = len(steps)
		}
		add(e.TraceStep, e.tab)
		tabs = append(tabs, e.opened...)
	}
	if lastWrite >= 0 {
		steps[lastWrite].Outcome = OutcomeWrite
	}
	return steps
}

// unremarkable is the reason for leaving out what the agent will not miss.
const unremarkable = "-"

// dropNeedless leaves out the earlier entries that the one at i makes needless.
func dropNeedless(entries []entry, i int) {
	e, corrects := entries[i], false
	if e.leftOut != "" || IsRead(e.TraceStep) && e.incidental {
		return
	}
	if i > 0 && entries[i-1].incidental && (e.Op != "navigate" || entries[max(i-2, 0)].deadEnd) {
		entries[i-1].leftOut = unremarkable
	}
	var between []entry
	for j := i - 1; j >= 0; j-- {
		before := &entries[j]
		corrects = corrects || before.refused
		same := e.ref != 0 && e.ref == before.ref || before.tab == e.tab && e.Target != nil && reflect.DeepEqual(before.Target, e.Target)
		switch {
		case before.leftOut != "":
		case before.deadEnd && e.Op == "navigate" && before.tab == e.tab && !slices.ContainsFunc(between, acts):
			for k := j; k < i; k++ {
				entries[k].leftOut = unremarkable
			}
			return
		case same && before.Op == "gap" && !slices.ContainsFunc(between, acts):
			before.leftOut = "it was done again"
			return
		case same && before.Op == e.Op:
			if replaces(e, *before, between, corrects) {
				before.leftOut = "a later step gave the field another value"
				entries[i].Target = before.Target // as it was before that
			}
			return
		default:
			if between = append(between, *before); before.wrote {
				return
			}
		}
	}
}

func acts(e entry) bool { return !IsRead(e.TraceStep) }

// replaces reports whether a field's earlier value was never used. After the site has refused a form, more may lie between the two.
func replaces(e, before entry, between []entry, corrects bool) bool {
	if before.wrote || has(before.TraceStep, "submit") || has(e.TraceStep, "replace", "no_clear") || e.Op != "fill" && e.Op != "select" {
		return false
	}
	return !slices.ContainsFunc(between, func(other entry) bool {
		enters := (other.Op == "fill" || other.Op == "select" || other.Checked != nil) && !has(other.TraceStep, "submit")
		switch {
		case e.Op == "select": // the options of a later field may depend on it
			return other.Op == "select" || !corrects || acts(other) && !enters
		case corrects:
			return other.Op == "press" || other.Op == "click" && (other.Target == nil || other.Target.Role == "button")
		default:
			return !enters
		}
	})
}
