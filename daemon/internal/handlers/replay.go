package handlers

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/session"
	"bsk/daemon/internal/trace"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

const replayPoll = 200 * time.Millisecond

// replayer runs one trace. Every action is a step of the call, and so passes the whole pipeline.
type replayer struct {
	call *pipeline.Call
	wait time.Duration
	// tabs are the replay's own, in the order in which they opened, as a trace counts them.
	tabs []client.TabID
	// older are the tabs that the session had before.
	older []protocol.Tab
	// saved says that the trace is an agent's session, and not a person's recording.
	saved bool
	// cursor continues the last observation.
	cursor string
}

func replay(ctx context.Context, call *pipeline.Call, p command.ReplayParams) (result client.PlanResult, _ error) {
	actions, err := trace.Script(p.ReplayParams)
	if err != nil {
		return result, err
	}
	for _, action := range actions {
		if err := checkSecret(call, action.Params("")); err != nil {
			return result, err
		}
	}
	r := replayer{call: call, wait: p.Wait.Duration(), tabs: []client.TabID{call.Tab.ID}, saved: p.Trace.Version == client.SavedTraceVersion}
	if r.older, err = call.Session.Tabs(ctx); err != nil {
		return result, err
	}
	if err := r.askForSites(ctx, actions, p.Trace.Purpose); err != nil {
		return result, err
	}
	result = client.PlanResult{Total: len(actions) - 1, Steps: []client.StepResult{}, NotRun: []int{}}
	for i, action := range actions {
		if result.Stopped != nil {
			result.NotRun, result.Remaining = append(result.NotRun, i), append(result.Remaining, withoutSecret(action.TraceStep))
			continue
		}
		outcome := r.attempt(ctx, action, actions[i+1:])
		if outcome.Error == nil {
			result.Steps, result.Completed = append(result.Steps, outcome), i
		} else if result.Stopped = &outcome; cmp.Or(outcome.Error.Effect(), client.EffectNone) == client.EffectNone {
			result.Remaining = append(result.Remaining, withoutSecret(action.TraceStep))
		}
	}
	if result.OK = result.Stopped == nil; !result.OK && !call.Request.Observe {
		result.Observation = r.page(ctx)
	}
	return result, nil
}

func withoutSecret(step client.TraceStep) client.TraceStep {
	if step.Redacted && step.Secret == "" {
		step.Value = new(client.Mask)
	}
	if step.Redacted && step.To != "" {
		step.To = client.Mask
	}
	return step
}

// page is where the replay has stopped. The person is not asked for a site just to show it.
func (r *replayer) page(ctx context.Context) string {
	if url := r.call.Tab.URL(); !gate.IsOnSite(url) || r.call.Gate.Hides(url) {
		return ""
	}
	page, failure := r.call.Aside(ctx, command.Observe.Name, client.ObserveParams{})
	if failure != nil {
		return "@warning the page could not be observed: " + failure.Message
	}
	return page.(*client.Observation).Text
}

// attempt runs a step, and says how it went.
func (r *replayer) attempt(ctx context.Context, action trace.Action, later []trace.Action) client.StepResult {
	outcome := client.StepResult{Index: action.ID, Action: action.Command.Name}
	value, err := r.run(ctx, action)
	switch {
	case err != nil && len(later) > 0 && later[0].Op == "dialog" && openedDialog(err):
		outcome.Note = "it opened a dialog"
	case err != nil:
		outcome.Error = client.AsError(err)
	case value == nil && action.Checked != nil:
		outcome.Note = "not needed, since the control is already as it was left"
	case value == nil:
		outcome.Note = "not needed, since the page has no more"
	default:
		outcome.Result, _ = json.Marshal(value)
		if action.Op == "fill" || action.Op == "type" {
			outcome.Params, _ = json.Marshal(client.FillParams{Secret: action.Redacted})
		} else if params := action.Params(""); trace.IsRead(action.TraceStep) && command.Normalize(params) == nil {
			outcome.Params, _ = json.Marshal(params)
		}
		// A person may have shown a mistake, and then mended it.
		if r.saved {
			outcome.Error = r.judge(action, value)
		}
	}
	return outcome
}

// judge fails a step that ran, and did not have the outcome that it had when it was saved.
func (r *replayer) judge(action trace.Action, value any) *client.Error {
	if failure := unmetWait(value); failure != nil || action.Op == "navigate" || trace.IsRead(action.TraceStep) {
		return failure
	}
	if err := failedEffect(r.call, value, action.Tolerates...); err != nil {
		return r.call.Explain(err)
	}
	mayHaveSent := func(e client.Effect) bool { return trace.IsWrite(e) || e.Kind == client.EffectLoading }
	if action.Outcome == trace.OutcomeWrite && !slices.ContainsFunc(trace.EffectsOf(value), mayHaveSent) {
		return r.call.Explain(client.Errorf(client.CDPFailed, "it sent a change to the site when it was saved, and has now sent none").
			WithReason("write_missing").WithHint("the step itself has landed; see on the page what it did"))
	}
	return nil
}

// openedDialog reports whether an action failed only in that it landed and opened a dialog.
func openedDialog(err error) bool {
	failure := client.AsError(err)
	return failure.Code == client.DialogPending && failure.Effect() == client.EffectCommitted
}

// run returns no result for a step that had nothing left to do.
func (r *replayer) run(ctx context.Context, action trace.Action) (any, error) {
	if action.NewTab {
		if err := r.openTab(ctx); err != nil {
			return nil, err
		}
	}
	var match, drop read.Match
	err := r.await(ctx, func() error {
		tab, err := r.enter(ctx, action.Tab)
		switch {
		case err != nil:
		case action.Op == "dialog":
			err = r.checkDialog(ctx, action.Message)
		case action.Target != nil:
			match, err = r.find(ctx, tab, *action.Target)
		}
		if err == nil && action.Drop != nil {
			drop, err = r.find(ctx, tab, *action.Drop)
		}
		if err == nil && action.Op == "type" && action.Target != nil && !match.Focused {
			err = mismatch("the caret is not in %s %s", action.Target.Role, printable.Quote(action.Target.Name))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if action.Checked != nil && *action.Checked == match.Checked {
		return nil, nil //nolint:nilnil // a click would undo what the person wanted
	}
	params := action.Params(match.Ref)
	switch p := params.(type) {
	case *client.DragParams:
		p.To = drop.Ref
	case *command.UploadParams:
		var contents []io.Reader
		for _, file := range action.Files {
			contents = append(contents, bytes.NewReader(file.Content))
		}
		r.call.Upload = io.MultiReader(contents...)
	case *client.ObserveParams:
		if p.Cursor == trace.NextCursor {
			if p.Cursor = r.cursor; r.cursor == "" {
				return nil, nil //nolint:nilnil // the page is shorter today
			}
		}
	}
	return r.perform(ctx, action, params)
}

// perform repeats a read that finds nothing yet. The agent took longer to get to it than a replay does.
func (r *replayer) perform(ctx context.Context, action trace.Action, params any) (any, error) {
	for deadline := time.Now().Add(r.wait); ; {
		value, failure := r.call.Step(ctx, action.Command.Name, params, action.Timeout, action.Expect...)
		early := failure == nil && action.Outcome == trace.OutcomeContent && !trace.Found(value) ||
			failure != nil && failure.Code == client.NotFound
		if early && trace.OnlyLooks(action.TraceStep) && time.Now().Before(deadline) && watch.Sleep(ctx, replayPoll) == nil {
			continue
		}
		if failure != nil {
			return nil, failure
		}
		switch page := value.(type) {
		case *client.Observation:
			r.cursor = page.NextCursor
		case *client.PageState:
			r.cursor = page.NextCursor
		}
		return value, nil
	}
}

// step runs a command that only prepares one of the trace's.
func (r *replayer) step(ctx context.Context, spec *command.Spec, params any) (any, error) {
	value, failure := r.call.Aside(ctx, spec.Name, params)
	if failure != nil {
		return nil, failure
	}
	return value, nil
}

// find looks at the page as a command first, since a failure quotes it: policy may forbid that.
func (r *replayer) find(ctx context.Context, tab *session.Tab, target client.TraceTarget) (read.Match, error) {
	if _, err := r.step(ctx, command.WaitForElement.Spec, client.WaitForElementParams{Target: "css=:root", State: "attached"}); err != nil {
		return read.Match{}, err
	}
	return tab.Reader.FindRecorded(ctx, target)
}

// await repeats a check while the page may only be slow. It sends no input.
func (r *replayer) await(ctx context.Context, check func() error) error {
	for deadline := time.Now().Add(r.wait); ; {
		err := check()
		if err == nil {
			return nil
		}
		reason := client.ReasonOf(err)
		if reason != read.ReasonTargetGone && reason != read.ReasonAmbiguous {
			return r.call.ExplainUnstarted(err)
		}
		if time.Now().After(deadline) || watch.Sleep(ctx, replayPoll) != nil {
			return r.call.ExplainUnstarted(err).
				WithHint("this step did nothing, and the earlier ones are done: do those that remain by hand")
		}
	}
}

func mismatch(format string, args ...any) error {
	return client.Errorf(client.NotFound, format, args...).WithReason(read.ReasonTargetGone)
}

func (r *replayer) checkDialog(ctx context.Context, message string) error {
	status, err := r.step(ctx, command.DialogStatus.Spec, client.None{})
	if err != nil {
		return err
	}
	switch open := status.(*client.DialogStatus).Dialog; {
	case open == nil:
		return mismatch("no dialog asks %s", printable.Quote(message))
	case open.Message != message:
		return mismatch("the dialog asks %s, not %s; it is still open", printable.Quote(open.Message), printable.Quote(message))
	default:
		return nil
	}
}
