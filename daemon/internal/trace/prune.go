package trace

import (
	"slices"
	"strings"
)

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
		switch same := onSameElement(e, *before); {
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

// findRefused finds an earlier attempt at the form that the entry at i has sent, which the page's own script turned down, or the
// server with status 200. What shows it is that a field still had its value, was corrected, and only then got through.
func findRefused(entries []entry, i int) {
	e := entries[i]
	if !e.wrote || !e.submits() {
		return
	}
	for j := i - 1; j >= 0; j-- {
		attempt := &entries[j]
		if attempt.leftOut != "" || !acts(*attempt) || enters(*attempt) {
			continue
		}
		corrects := func(later entry) bool {
			return later.Op == "fill" && slices.ContainsFunc(entries[:j+1], func(earlier entry) bool {
				return onSameElement(earlier, later) && earlier.Value != nil && (later.held || strings.TrimSpace(*earlier.Value) == "")
			})
		}
		gotAsFar := attempt.redirected || attempt.wrote && !e.redirected
		if attempt.Op != e.Op || attempt.Key != e.Key || !onSameElement(*attempt, e) || gotAsFar ||
			!slices.ContainsFunc(entries[j+1:i+1], corrects) {
			return
		}
		attempt.refuse("the form was corrected and sent again")
	}
}

func onSameElement(a, b entry) bool {
	return a.ref != 0 && a.ref == b.ref || a.tab == b.tab && a.Target != nil && b.Target != nil && *a.Target == *b.Target
}

// enters reports whether a step only gives a field a value.
func enters(e entry) bool {
	return (e.Op == "fill" || e.Op == "select" || e.Checked != nil) && !has(e.TraceStep, "submit")
}

func acts(e entry) bool { return !IsRead(e.TraceStep) }

// replaces reports whether a field's earlier value was never used. After the site has refused a form, more may lie between the two.
func replaces(e, before entry, between []entry, corrects bool) bool {
	if before.wrote || has(before.TraceStep, "submit") || has(e.TraceStep, "replace", "no_clear") || e.Op != "fill" && e.Op != "select" {
		return false
	}
	return !slices.ContainsFunc(between, func(other entry) bool {
		switch {
		case e.Op == "select": // the options of a later field may depend on it
			return other.Op == "select" || !corrects || acts(other) && !enters(other)
		case corrects:
			return other.Op == "press" || other.Op == "click" && (other.Target == nil || other.Target.Role == "button")
		default:
			return !enters(other)
		}
	})
}
