package trace

import (
	"slices"

	"bsk/client"
	"bsk/daemon/internal/policy"
)

// Save returns the steps that worked as a trace, from the one with a given number on.
func (l *Log) Save(p client.SaveParams) (saved client.Recording, _ error) {
	entries := make([]entry, len(l.entries))
	for i, kept := range l.entries {
		entries[i] = kept.unpack()
	}
	for i := range entries {
		findRefused(entries, i)
	}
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
		if e.wrote && e.submits() {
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
