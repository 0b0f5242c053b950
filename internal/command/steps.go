package command

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bsk/client"
)

// PrintSteps prints each finished step as its own command would, then the step that failed.
func PrintSteps(out *Printer, steps []client.StepResult, stopped *client.StepResult) {
	printSteps(out, steps, stopped, (*Spec).Print)
}

func printSteps(out *Printer, steps []client.StepResult, stopped *client.StepResult, printOne func(*Spec, *Printer, any, any)) {
	for _, step := range steps {
		spec := Lookup(step.Action)
		if spec == nil {
			out.Line("%s ok", step.Action) // from a newer daemon
			continue
		}
		if step.Note != "" {
			out.Line("%s: %s", step.Action, step.Note)
			continue
		}
		params, result := spec.NewParams(), spec.NewResult()
		_ = json.Unmarshal(step.Params, params)
		_ = json.Unmarshal(step.Result, result)
		if spec.Group == Reading { // what it prints does not say where it begins
			out.Line("step %d (%s):", step.Index, step.Action)
		}
		printOne(spec, out, params, result)
		out.raw = false
	}
	if stopped != nil {
		out.Problem("error: step %d (%s): %s", stopped.Index, stopped.Action, stopped.Error.Message)
		var receipt client.Report
		if json.Unmarshal(stopped.Result, &receipt) == nil {
			out.report(&receipt)
		}
		out.Advise(stopped.Error)
	}
}

func printBatch(out *Printer, name string, r client.PlanResult) {
	out.Line("%s %s", name, progress(r))
	PrintSteps(out, r.Steps, r.Stopped)
}

func progress(r client.PlanResult) string {
	if r.OK {
		return fmt.Sprintf("ok completed=%d/%d", r.Completed, r.Total)
	}
	return fmt.Sprintf("stopped completed=%d/%d not_run=%s", r.Completed, r.Total, bracketed(r.NotRun))
}

func printPlan(out *Printer, _ PlanParams, r client.PlanResult) {
	out.Line("plan %s", progress(r))
	outdated := 0
	printSteps(out, r.Steps, r.Stopped, func(spec *Spec, out *Printer, params, result any) {
		reporter, reports := result.(client.Reporter)
		if reports {
			report := reporter.TabReport()
			outdated += len(report.Effects)
			report.Effects = slices.DeleteFunc(report.Effects, func(e client.Effect) bool { return e.Outdated })
			outdated -= len(report.Effects)
		}
		if what, known := subjectOf(result); known {
			out.Line("%s ok %s", spec.Name, what)
			out.report(reporter.TabReport())
		} else {
			spec.Print(out, params, result)
		}
	})
	if outdated > 0 {
		out.Line("… %d outdated lines left out", outdated)
	}
}

// subjectOf returns what a plan needs to say of a step, whose parameters its author knows: what it turned out to be done to.
func subjectOf(result any) (string, bool) {
	switch r := result.(type) {
	case *client.PointerResult:
		return targetOf(r.Used), true
	case *client.FillResult:
		return targetOf(r.Used), true
	case *client.SelectResult:
		return targetOf(r.Used) + " labels=" + bracketed(r.SelectedLabels), true
	case *client.PressResult:
		return strings.Join(append(r.Modifiers, r.Key), "+"), true
	case *client.ElementWait:
		return targetOf(r.Used), len(r.Warnings) == 0
	case *client.Navigation:
		return cmp.Or(r.FinalURL, r.Reached), true
	default:
		return "", false
	}
}
