package handlers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/trace"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
	"bsk/sidecar"
)

// lookLimit bounds one look at a recorded page, and the last words with the browser.
const lookLimit = 10 * time.Second

// recordings holds each principal's latest recording, running or not, so that one whose client was
// killed can still be saved.
type recordings struct {
	mu     sync.Mutex
	latest map[sidecar.Principal]*recording
}

type recording struct {
	stop     func()
	stopping <-chan struct{}
	// result may be read once done is closed.
	done   chan struct{}
	result client.Recording
}

func registerRecording(p *pipeline.Pipeline) {
	all := &recordings{latest: map[sidecar.Principal]*recording{}}
	pipeline.Handle(p, command.RecordStart, all.start)
	pipeline.Handle(p, command.RecordStop, all.stop)
	pipeline.Handle(p, command.Replay, replay)
	pipeline.Handle(p, command.SessionSave, saveSession)
}

func saveSession(_ context.Context, call *pipeline.Call, p command.SaveParams) (none command.SavedTrace, _ error) {
	recording, err := call.Session.Steps.Save(p.SaveParams)
	if err != nil {
		return none, err
	}
	return command.SavedTrace{Recording: recording}, call.Gate.AuditCommand()
}

func (all *recordings) begin(who sidecar.Principal) (*recording, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if last := all.latest[who]; last != nil && !isClosed(last.done) {
		return nil, client.Errorf(client.InvalidParams, "you already have a recording running").
			WithReason("recording_in_progress").WithHint("end it with `bsk record stop`")
	}
	stopping := make(chan struct{})
	all.latest[who] = &recording{stop: sync.OnceFunc(func() { close(stopping) }), stopping: stopping, done: make(chan struct{})}
	return all.latest[who], nil
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (all *recordings) start(ctx context.Context, call *pipeline.Call, p command.RecordParams) (none command.SavedTrace, _ error) {
	r := recorder{call: call, params: p.RecordParams, stale: map[client.TabID]bool{}}
	first, failure := r.look(ctx, call.Tab.ID)
	if failure != nil {
		return none, failure
	}
	r.trace = trace.NewBuilder(call.Tab.ID, first.URL, p.Purpose)
	r.trace.See(first.TabID, first.URL, first.Title, first.VOM)

	if err := call.Gate.AuditCommand(); err != nil {
		return none, err
	}
	running, err := all.begin(call.Caller.Principal)
	if err != nil {
		return none, err
	}
	defer close(running.done)
	call.WithoutClock(func() { running.result, err = r.run(ctx, running.stopping) })
	return command.SavedTrace{Recording: running.result}, err
}

func (all *recordings) stop(ctx context.Context, call *pipeline.Call, _ command.BundleParams) (none command.SavedTrace, _ error) {
	all.mu.Lock()
	last := all.latest[call.Caller.Principal]
	all.mu.Unlock()
	if last != nil {
		last.stop()
		select {
		case <-last.done:
		case <-ctx.Done():
			return none, context.Cause(ctx)
		}
	}
	if last == nil || last.result.Trace.Version == 0 {
		return none, client.Errorf(client.NotFound, "you have no recording").
			WithReason("recording_not_found").WithHint("begin one with `bsk record start`")
	}
	return command.SavedTrace{Recording: last.result}, nil
}

// recorder collects one recording from the browser.
type recorder struct {
	call   *pipeline.Call
	params client.RecordParams
	trace  *trace.Builder
	// stale holds the tabs in which something has happened since they were last looked at.
	stale map[client.TabID]bool
	// progress is told after the browser's next answer, by when the pages that it names are being recorded.
	progress []string
}

// run fails only if the recording could not begin. However it ends, what was recorded is kept.
func (r *recorder) run(ctx context.Context, stopping <-chan struct{}) (client.Recording, error) {
	args := protocol.RecordArgs{TabID: int(r.call.Tab.ID), Purpose: r.params.Purpose, RedactValues: r.params.RedactValues}
	r.progress = []string{"recording: do the task in the Agent Window, then press Finish in its Recording tab, or Ctrl-C here"}
	for ; ; args.Resume, args.Steps = true, r.trace.Steps() {
		batch, err := link.Ask(ctx, r.call.Session.Channel, protocol.RecordNext, args)
		if err != nil && !args.Resume {
			r.finish(ctx, "")
			return client.Recording{}, err
		}
		for _, message := range r.progress {
			r.call.Progress(message)
		}
		r.progress = nil
		r.add(batch.Steps)
		switch reason := client.ReasonOf(err); {
		case batch.Finished:
			return r.finish(ctx, "user_finish"), nil
		case isClosed(stopping):
			return r.finish(ctx, "cli_stop"), nil
		case reason == link.ReasonLost: // the next request waits for the browser
			r.trace.Add(r.call.Tab.ID, protocol.RecordedStep{Op: "gap", Cause: "the browser was disconnected for a while"})
		case reason == "session_not_found":
			result := r.finish(ctx, "user_finish")
			result.WindowClosed = true
			return result, nil
		case err != nil || r.trace.Steps() >= trace.MaxSteps:
			return r.finish(ctx, "interrupted"), nil
		case len(batch.Steps) == 0:
			r.lookAtStale(ctx)
		}
	}
}

func (r *recorder) add(steps []protocol.TabStep) {
	for _, recorded := range steps {
		if r.hides(recorded) {
			recorded.Step = protocol.RecordedStep{Op: "gap", Cause: "the person worked on a site that is denied, or has no grant"}
		}
		r.trace.Add(client.TabID(recorded.TabID), recorded.Step)
		r.stale[client.TabID(recorded.TabID)] = true
	}
}

func (r *recorder) hides(recorded protocol.TabStep) bool {
	if op := recorded.Step.Op; op == "opened" || op == "loaded" || op == "gap" { // those say nothing of a page
		return false
	}
	return r.call.Gate.Hides(recorded.URL) || recorded.Step.Subject != nil && r.call.Gate.Hides(recorded.Step.Subject.Origin)
}

// look reads a tab as any command would, so that policy, redaction and the audit trail apply.
func (r *recorder) look(ctx context.Context, tab client.TabID) (*client.PageState, *client.Error) {
	r.call.Request.TabID = int(tab)
	params := client.SyncParams{MaxTokens: &r.params.MaxPageTokens}
	state, err := r.call.Step(ctx, command.Sync.Name, params, client.Millis(lookLimit.Milliseconds()))
	if err != nil {
		return nil, err
	}
	return state.(*client.PageState), nil
}

// lookAtStale passes over a tab that cannot be read: its steps then have no result.
func (r *recorder) lookAtStale(ctx context.Context) {
	for _, tab := range slices.Sorted(maps.Keys(r.stale)) {
		delete(r.stale, tab)
		if state, err := r.look(ctx, tab); err == nil {
			r.trace.See(tab, state.URL, state.Title, state.VOM)
			title := printable.Quote(printable.Clip(state.Title, 60))
			r.progress = append(r.progress, fmt.Sprintf("recorded %d steps, now on %s", r.trace.Steps(), title))
		}
	}
}

func (r *recorder) finish(ctx context.Context, stoppedBy string) client.Recording {
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookLimit)
	defer cancel()
	rest, _ := link.Ask(closing, r.call.Session.Channel, protocol.RecordStop, protocol.Empty{})
	r.add(rest.Steps)
	r.lookAtStale(ctx)
	return r.trace.Finish(stoppedBy)
}
