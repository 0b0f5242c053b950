package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"bsk/client"
	"bsk/client/wire"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/link/linktest"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/server"
	"bsk/daemon/internal/session"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/sidecar"
)

var agent = sidecar.Caller{Principal: "sandbox"}

// bench is a pipeline with one session, whose click and fill do what the test says.
type bench struct {
	*pipeline.Pipeline
	browser *linktest.Browser
	t       *testing.T

	// dispatch is how far the next input gets, and failure what its command then returns.
	dispatch protocol.Dispatch
	failure  func() error
	sent     int
}

func newBench(t *testing.T, rules string) *bench {
	services := gatetest.Services(t, rules)
	hub := &link.Hub{Log: services.Log}
	sessions := &session.Manager{Hub: hub, Gate: &services, Trail: services.Trail, Log: services.Log, Dir: t.TempDir()}
	b := &bench{Pipeline: pipeline.New(hub, sessions, services.Log), browser: linktest.New(), t: t, dispatch: protocol.Acknowledged}
	b.Services, hub.Observer = services, sessions
	restored := sessions.Restore()
	b.browser.Answer(protocol.TabList.Name, []protocol.Tab{{TabID: 1, Kind: protocol.OwnTab, URL: "https://page.test/"}})
	b.browser.Connect(t, hub, protocol.Hello{Protocol: protocol.Version, InstanceID: "b"})
	if _, err := sessions.Implicit(
		t.Context(),
		session.Starter{Caller: agent, Scope: "default"},
		client.StartSessionParams{},
	); errors.Join(
		restored,
		err,
	) != nil {
		t.Fatal(restored, err)
	}
	click := func(ctx context.Context, call *pipeline.Call, p client.ClickParams) (client.PointerResult, error) {
		return client.PointerResult{Used: client.Used{UsedSelector: string(p.Target)}}, b.send(ctx, call)
	}
	pipeline.Handle(b.Pipeline, command.Click, click)
	fill := func(ctx context.Context, call *pipeline.Call, _ command.FillParams) (client.FillResult, error) {
		return client.FillResult{}, b.send(ctx, call)
	}
	pipeline.Handle(b.Pipeline, command.Fill, fill)
	pipeline.Handle(b.Pipeline, command.DaemonStop, func(context.Context, *pipeline.Call, client.None) (client.None, error) {
		return client.None{}, nil
	})
	return b
}

func (b *bench) send(ctx context.Context, call *pipeline.Call) error {
	in := intent.Intent{Kind: intent.Click, Document: protocol.DocumentRef{Token: "doc"}, URLs: []string{"https://page.test/"}}
	permit, err := call.Gate.Permit(ctx, in)
	if err != nil {
		return err
	}
	permit.Use(func() protocol.Dispatch { b.sent++; return b.dispatch })
	if b.failure != nil {
		return b.failure()
	}
	return nil
}

func (b *bench) run(name, params, key string) (any, *client.Error) {
	request := wire.Request{Command: name, Params: json.RawMessage(params), IdempotencyKey: key}
	return b.Serve(b.t.Context(), server.Exchange{Caller: agent, Request: request, Progress: func(string) {}})
}

// expect runs a command on a target, and compares its error's reason and effect.
func (b *bench) expect(want, name, key string) {
	b.t.Helper()
	got := "ok"
	if _, failure := b.run(name, `{"target": "#a"}`, key); failure != nil {
		got = strings.TrimSpace(failure.Reason() + " " + string(failure.Effect()))
	}
	if got != want {
		b.t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func broke() error { return client.Errorf(client.CDPFailed, "it broke").WithReason("broke") }

func TestARequestIsRefusedBeforeItsHandlerRuns(t *testing.T) {
	b := newBench(t, "")
	for _, c := range []struct {
		name, params string
		code         client.Code
	}{
		{"teleport", "", client.UnknownMethod}, {"daemon stop", "", client.PermissionDenied}, {"click", `{}`, client.InvalidParams},
		{"click", `{"target": "#a", "force": true}`, client.InvalidParams}, {"click", `{"target": "#a", "click_count": 9}`, client.InvalidParams},
	} {
		if _, failure := b.run(c.name, c.params, ""); failure == nil || failure.Code != c.code {
			t.Errorf("%s %s: got %v, want %s", c.name, c.params, failure, c.code)
		}
	}
	if refusals := gatetest.Records(t, b.Trail, audit.Refusal); b.sent > 0 || len(refusals) != 1 || refusals[0].Reason != "host_only" {
		t.Errorf("%d inputs were sent, and the refusals on record are %+v", b.sent, refusals)
	}
}

func TestThePolicyIsAskedAboutThePageBeforeTheCommandLooksAtIt(t *testing.T) {
	newBench(t, `deny = ["page.test"]`).expect("site_denied none", "click", "")
	b := newBench(t, `preset = "read-only"`)
	b.expect("action_denied none", "fill", "")
	b.expect("ok", "click", "")
}

func TestAnErrorCannotClaimAnEffect(t *testing.T) {
	b := newBench(t, "")
	b.failure = func() error { return client.AsError(broke()).With("effect_state", "none") }
	b.expect("broke committed", "fill", "")
	if results := gatetest.Records(t, b.Trail, audit.Result); results[0].Outcome != "failed, effect committed" {
		t.Errorf("on record: %+v", results)
	}
}

func TestTheExtensionsRecordSettlesUnansweredInput(t *testing.T) {
	for _, c := range []struct {
		name   string
		record protocol.Dispatch
		effect string
	}{
		{"click", protocol.NotSent, "none"}, {"click", protocol.Acknowledged, "committed"}, {"click", protocol.Sent, "unknown"},
		{"click", protocol.Forgotten, "unknown"}, {"fill", protocol.Acknowledged, "unknown"},
	} {
		b := newBench(t, "")
		b.browser.Answer(protocol.OperationSettle.Name, c.record)
		b.dispatch, b.failure = protocol.Sent, broke
		b.expect("broke "+c.effect, c.name, "")
		b.dispatch, b.failure = protocol.Acknowledged, nil
		b.expect(map[bool]string{false: "ok", true: "uncertain_prior_effect none"}[c.effect == "unknown"], "click", "")
	}
}

func TestAPanicLeavesTheEffectOnRecordAsUnknown(t *testing.T) {
	b := newBench(t, "")
	b.browser.Answer(protocol.OperationSettle.Name, protocol.Sent)
	b.dispatch, b.failure = protocol.Sent, func() error { panic("bug") }
	b.expect("unknown", "click", "")
	b.expect("uncertain_prior_effect none", "click", "")
}

func TestARepeatedKeySendsAgainOnlyWhatNeverLanded(t *testing.T) {
	for _, c := range []struct {
		dispatch      protocol.Dispatch
		failure       func() error
		first, repeat string
		sent          int
	}{
		{protocol.Acknowledged, nil, "ok", "ok", 1},
		{protocol.Acknowledged, broke, "broke committed", "broke committed", 1},
		{protocol.NotSent, broke, "broke none", "ok", 2},
		{protocol.Sent, broke, "broke unknown", "input_outcome_unknown unknown", 1},
	} {
		b := newBench(t, "")
		b.browser.Answer(protocol.OperationSettle.Name, protocol.Sent)
		b.dispatch, b.failure = c.dispatch, c.failure
		b.expect(c.first, "click", "key")
		b.dispatch, b.failure = protocol.Acknowledged, nil
		b.expect(c.repeat, "click", "key")
		b.expect("idempotency_key_reused none", "fill", "key")
		if b.sent != c.sent {
			t.Errorf("after %q, the input was sent %d times", c.first, b.sent)
		}
	}
}

func TestResultsAndErrorsAreMasked(t *testing.T) {
	b := newBench(t, "[redact]\npatterns = ['EMP-\\d+']")
	if result, _ := b.run("click", `{"target": "EMP-1234"}`, ""); result.(*client.PointerResult).UsedSelector != "•••" {
		t.Errorf("the result is %+v", result)
	}
	b.failure = func() error { return errors.New("it holds EMP-1234") }
	if _, failure := b.run("click", `{"target": "#a"}`, ""); failure.Message != "it holds •••" {
		t.Errorf("the error is %q", failure.Message)
	}
}
