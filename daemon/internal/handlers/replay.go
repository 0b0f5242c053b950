package handlers

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"bsk/client"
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
	r := replayer{call: call, wait: p.Wait.Duration(), tabs: []client.TabID{call.Tab.ID}}
	if r.older, err = call.Session.Tabs(ctx); err != nil {
		return result, err
	}
	result = client.PlanResult{Total: len(actions) - 1, Steps: []client.StepResult{}, NotRun: []int{}}
	for i, action := range actions {
		if result.Stopped != nil {
			result.NotRun = append(result.NotRun, i)
			continue
		}
		outcome := client.StepResult{Index: i, Action: action.Command.Name}
		value, err := r.run(ctx, action)
		answered := i+1 < len(actions) && actions[i+1].Op == "dialog"
		if err != nil && (!answered || !openedDialog(err)) {
			outcome.Error, result.Stopped = client.AsError(err), &outcome
			continue
		}
		switch {
		case err != nil:
			outcome.Note = "it opened a dialog"
		case value == nil:
			outcome.Note = "not needed, since the control is already as the person left it"
		case action.Op == "fill":
			outcome.Params, _ = json.Marshal(client.FillParams{Secret: action.Redacted})
			fallthrough
		default:
			outcome.Result, _ = json.Marshal(value)
		}
		result.Steps, result.Completed = append(result.Steps, outcome), i
	}
	result.OK = result.Stopped == nil
	return result, nil
}

// openedDialog reports whether an action failed only in that it landed and opened a dialog.
func openedDialog(err error) bool {
	failure := client.AsError(err)
	return failure.Code == client.DialogPending && failure.Effect() == client.EffectCommitted
}

// run returns no result for a step that had nothing left to do.
func (r *replayer) run(ctx context.Context, action trace.Action) (any, error) {
	var match read.Match
	err := r.await(ctx, func() error {
		tab, err := r.enter(ctx, action.Tab)
		switch {
		case err != nil:
		case action.Op == "dialog":
			err = r.checkDialog(ctx, action.Message)
		case action.Target != nil:
			match, err = r.find(ctx, tab, *action.Target)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if action.Checked != nil && *action.Checked == match.Checked {
		return nil, nil //nolint:nilnil // a click would undo what the person wanted
	}
	return r.step(ctx, action.Command, action.Params(match.Ref))
}

func (r *replayer) step(ctx context.Context, spec *command.Spec, params any) (any, error) {
	value, failure := r.call.Step(ctx, spec.Name, params, 0)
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
				WithHint("this step did nothing, and the earlier ones are done: go on by hand from `bsk observe`")
		}
	}
}

func mismatch(format string, args ...any) error {
	return client.Errorf(client.NotFound, format, args...).WithReason(read.ReasonTargetGone)
}

// enter makes the trace's tab of that number the one that steps use.
func (r *replayer) enter(ctx context.Context, number int) (*session.Tab, error) {
	open, err := r.call.Session.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(open, func(a, b protocol.Tab) int { return a.TabID - b.TabID })
	for _, tab := range open {
		isOlder := slices.ContainsFunc(r.older, func(old protocol.Tab) bool { return old.TabID == tab.TabID })
		if id := client.TabID(tab.TabID); tab.Kind == protocol.OpenedByAct && !isOlder && !slices.Contains(r.tabs, id) {
			r.tabs = append(r.tabs, id)
		}
	}
	if number > len(r.tabs) {
		return nil, mismatch("the step is in the trace's tab %d, which has not opened", number)
	}
	id := r.tabs[number-1]
	r.call.Request.TabID = 0
	if slices.ContainsFunc(open, func(tab protocol.Tab) bool { return tab.TabID == int(id) && !tab.Kind.Claimed() }) {
		if _, err := r.step(ctx, command.TabBorrow.Spec, client.TabParams{Tab: id}); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(open, func(tab protocol.Tab) bool { return tab.TabID == int(id) && tab.Active }) {
		if _, err := r.step(ctx, command.TabSelect.Spec, client.TabParams{Tab: id}); err != nil {
			return nil, err
		}
	}
	r.call.Request.TabID = int(id)
	tab, err := r.call.Session.Tab(ctx, id, false)
	if err == nil {
		r.call.Tab, r.call.Gate.Tab = r.call.Drive(tab), id // for --observe
	}
	return tab, err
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
