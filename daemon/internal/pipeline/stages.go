package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"time"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/link"
	"bsk/internal/command"
	"bsk/sidecar"
)

// maxTimeout is the longest --timeout.
//
//bsk:limit quota
const maxTimeout = time.Hour

// audit records how an action ended, and every refusal.
func (p *Pipeline) audit(ctx context.Context, call *Call, next Handler) (any, error) {
	result, err := next(ctx, call)
	var failure *client.Error
	if err != nil {
		if failure = describe(err); !call.Spec.Batch {
			call.Gate.AuditRefusal(failure)
		}
	}
	call.Gate.AuditOutcome(failure)
	return result, err
}

func (p *Pipeline) authorize(ctx context.Context, call *Call, next Handler) (any, error) {
	if call.Spec.Access == command.Admin && call.Caller.Principal != sidecar.Host {
		return nil, client.Errorf(client.PermissionDenied, "only the host may run `bsk %s`, and you are %s", call.Spec.Name, call.Caller.Principal).
			WithReason("host_only").
			WithHint("ask the host's owner to run it there")
	}
	return next(ctx, call)
}

// decodeParams reads and checks a command's parameters. One that this daemon does not know is an
// error: ignoring it would be a false success.
func decodeParams(spec *command.Spec, encoded []byte) (any, error) {
	params := spec.NewParams()
	if len(encoded) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(params); err != nil {
			return nil, client.Errorf(client.InvalidParams, "the parameters of %s are not valid: %v", spec.Name, err).
				WithHint("see `bsk %s --help`; a new flag needs a daemon as new", spec.Name)
		}
	}
	return params, command.Normalize(params)
}

// takeExpectations takes "expect" out of the parameters, since it is no one command's own.
func (c *Call) takeExpectations() (err error) {
	var fields map[string]json.RawMessage
	if !bytes.Contains(c.Request.Params, []byte(`"expect"`)) || json.Unmarshal(c.Request.Params, &fields) != nil || fields["expect"] == nil {
		return nil
	}
	if !c.Spec.Expects {
		return command.CannotCheck(c.Spec.Name)
	}
	if c.Expect, err = command.ParseExpectations(fields["expect"]); err != nil {
		return err
	}
	delete(fields, "expect")
	c.Request.Params, err = json.Marshal(fields)
	return err
}

func (p *Pipeline) decode(ctx context.Context, call *Call, next Handler) (_ any, err error) {
	if err := call.takeExpectations(); err != nil {
		return nil, err
	}
	if call.Params, err = decodeParams(call.Spec, call.Request.Params); err != nil {
		return nil, err
	}
	if limit := call.Request.TimeoutMS; limit < 0 || limit > maxTimeout.Milliseconds() {
		return nil, client.Errorf(client.InvalidParams, "--timeout must be between 1ms and 60m")
	}
	call.Request.Scope = cmp.Or(call.Request.Scope, "default")
	return next(ctx, call)
}

func (p *Pipeline) bindSession(ctx context.Context, call *Call, next Handler) (_ any, err error) {
	id := client.SessionID(call.Request.Session)
	if call.Spec.StartsSession && id == "" && call.Parent == nil {
		if err := p.Sessions.Wake(ctx, call.Caller.Principal, call.Request.Scope); err != nil {
			return nil, err
		}
	}
	switch {
	case call.Spec.Access < command.Session:
		return next(ctx, call)
	case call.Parent != nil:
	case call.Spec.JoinsSession && p.Sessions.HasAny(call.Caller.Principal, call.Request.Scope):
		call.Session, err = p.Sessions.Find(call.Caller.Principal, id, call.Request.Scope)
	case call.Spec.StartsSession && id == "":
		var wanted client.StartSessionParams
		_ = json.Unmarshal(call.Request.Params, &wanted) // they have been decoded before
		call.Session, err = p.Sessions.Implicit(ctx, call.Starter(), wanted)
	default:
		call.Session, err = p.Sessions.Find(call.Caller.Principal, id, call.Request.Scope)
	}
	if err != nil && call.Spec.AwaitsResume && len(p.Sessions.Holds.List(call.Caller.Principal)) > 0 {
		return next(ctx, call)
	}
	if err != nil {
		return nil, err
	}
	call.Gate.Session = gate.Session{
		Info:      call.Session.Info,
		Trail:     call.Session.Trail,
		Approvals: &call.Session.Approvals,
		Screen:    call.Session.Screen,
		Secrets:   &call.Session.Secrets,
	}
	return next(ctx, call)
}

// queue runs a session's commands one at a time, and only while its browser is there and the
// person does not hold it. It then stores the session.
func (p *Pipeline) queue(ctx context.Context, call *Call, next Handler) (any, error) {
	if call.Session == nil || call.Parent != nil {
		return next(ctx, call)
	}
	ctx, leave, err := call.Session.Enter(ctx, !call.Spec.Unqueued)
	if err != nil {
		return nil, err
	}
	defer leave()
	if !call.Spec.WhileHeld {
		var stop func()
		if ctx, stop, err = call.Session.Admit(ctx); err != nil {
			return nil, err
		}
		defer stop()
	} else if !call.Session.Held() { // an agent waits for the person even with their browser closed
		if err := call.Session.CatchUp(ctx); err != nil {
			return nil, err
		}
	}
	call.Started = time.Now()
	result, err := next(ctx, call)
	// Refs that were shown but not stored could be given out again. An action's success must stand.
	if unsaved := call.Session.Save(); err == nil && call.Spec.Access == command.ReadTab {
		err = unsaved
	}
	return result, err
}

func (p *Pipeline) limitTime(ctx context.Context, call *Call, next Handler) (any, error) {
	limit := call.Limit()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	call.clock = &clock{due: time.Now().Add(limit), timer: time.AfterFunc(limit, func() {
		failure := client.Errorf(client.Timeout, "%s did not finish within %s", call.Spec.Name, limit)
		cancel(failure.WithHint("raise --timeout if the page is only slow"))
	})}
	defer call.clock.timer.Stop()
	return next(ctx, call)
}

// watchBrowser ends an action at once if its browser goes away. A command that only reads may wait for it.
func (p *Pipeline) watchBrowser(ctx context.Context, call *Call, next Handler) (any, error) {
	if call.Session == nil || !call.Spec.Mutates {
		return next(ctx, call)
	}
	ctx, stop, err := call.Session.Channel.WhileConnected(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	result, err := next(ctx, call)
	if client.ReasonOf(err) == link.ReasonLost {
		call.Gate.NoteBrowserLost()
	}
	return result, err
}

func (p *Pipeline) bindTab(ctx context.Context, call *Call, next Handler) (any, error) {
	if call.Spec.Access >= command.ReadTab {
		tab, err := call.Session.Tab(ctx, client.TabID(call.Request.TabID), call.Spec.Access == command.ReadTab)
		if err != nil {
			return nil, err
		}
		call.Tab, call.Gate.Tab = call.Drive(tab), tab.ID
	}
	return next(ctx, call)
}

// report completes a result with what has happened in the session's tabs, and tells the person.
func (p *Pipeline) report(ctx context.Context, call *Call, next Handler) (any, error) {
	result, err := next(ctx, call)
	if call.Tab != nil {
		call.Session.NoteActivity(call.Gate.Activity())
	}
	reporter, reports := result.(client.Reporter)
	if err != nil || !reports {
		return result, err
	}
	report, since := reporter.TabReport(), time.Now()
	if call.Spec.Mutates {
		since = call.Started
	}
	call.Session.Drain(since, report)
	if call.Parent == nil && call.Spec.HasReceipt() {
		call.Tab.Refs.NoteShown(call.Tab.ID)
	}
	if call.Request.Observe && call.Spec.HasReceipt() {
		// The action is done whatever happens here, so a failure to observe must not look like its own.
		report.Observation = call.Tab.Reader.ObserveAfterAction(ctx)
	}
	return result, nil
}
