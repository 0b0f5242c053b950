package handlers_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"bsk/client"
	"bsk/client/wire"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/handlers"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/link/linktest"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/server"
	"bsk/daemon/internal/session"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

// daemon has the real handlers, and a session in a browser whose page has whatever button is asked for.
type daemon struct {
	*pipeline.Pipeline
	browser *linktest.Browser
	t       *testing.T

	mu sync.Mutex
	// document is the page's token, which changes to next, if set, once the page has answered.
	document, next string
	inputs         []protocol.Commands
}

func newDaemon(t *testing.T, rules string) *daemon {
	services := gatetest.Services(t, rules)
	hub := &link.Hub{Log: services.Log}
	sessions := &session.Manager{Hub: hub, Gate: &services, Trail: services.Trail, Log: services.Log, Dir: t.TempDir()}
	d := &daemon{Pipeline: pipeline.New(hub, sessions, services.Log), browser: linktest.New(), t: t, document: "first"}
	d.Services, hub.Observer = services, sessions
	handlers.Register(d.Pipeline, handlers.Daemon{})
	if err := sessions.Restore(); err != nil {
		t.Fatal(err)
	}
	d.browser.Answer(protocol.TabAttach.Name, protocol.Attached{FrameID: "top", URL: "https://page.test/"})
	d.browser.Answer(protocol.TabList.Name, []protocol.Tab{
		{
			TabID: 1,
			Kind:  protocol.OwnTab,
			URL:   "https://page.test/",
		},
		{TabID: 2, Kind: protocol.UserTab, URL: "https://bank.test/", Title: "Savings"},
	})
	linktest.Handle(d.browser, protocol.Page.Name, d.callPage)
	linktest.Handle(d.browser, protocol.CDP.Name, d.takeInput)
	d.browser.Connect(t, hub, protocol.Hello{Protocol: protocol.Version, InstanceID: "b"})
	d.do("session start", "")
	return d
}

func (d *daemon) callPage(request protocol.PageCalls) any {
	d.mu.Lock()
	defer d.mu.Unlock()
	var results []protocol.PageResult
	for _, call := range request.Calls {
		name, _ := call.Args.(map[string]any)["selector"].(string)
		button := protocol.Element{
			Item:    protocol.Item{Node: 1, Role: "button", Name: name},
			Control: &protocol.Control{Role: "button", Name: name},
		}
		value, _ := json.Marshal(map[string]any{
			protocol.Aim.Name: protocol.Aimed{Element: button}, protocol.Settle.Name: protocol.Witnessed{Delivery: protocol.Delivered},
		}[call.Function])
		results = append(results, protocol.PageResult{Document: d.document, Nodes: 1, Value: value})
	}
	if d.next != "" {
		d.document, d.next = d.next, ""
	}
	return results
}

func (d *daemon) takeInput(request protocol.Commands) any {
	d.mu.Lock()
	defer d.mu.Unlock()
	if request.Document.Token != d.document {
		return protocol.Refusal{Code: "not_found", Reason: "document_gone", Dispatch: protocol.NotSent}
	}
	d.inputs = append(d.inputs, request)
	return nil
}

func (d *daemon) as(principal sidecar.Principal, name, params string) (string, *client.Error) {
	exchange := server.Exchange{Caller: sidecar.Caller{Principal: principal}, Progress: func(string) {}}
	exchange.Request = wire.Request{Command: name, Params: json.RawMessage(params)}
	result, failure := d.Serve(d.t.Context(), exchange)
	encoded, _ := json.Marshal(result)
	return string(encoded), failure
}

func (d *daemon) do(name, params string, parts ...string) string {
	d.t.Helper()
	result, failure := d.as("sandbox", name, params)
	if failure != nil {
		d.t.Fatalf("%s %s: %v", name, params, failure)
	}
	for _, part := range parts {
		if !strings.Contains(result, part) {
			d.t.Errorf("%s %s: no %s in %s", name, params, part, result)
		}
	}
	return result
}

func (d *daemon) fails(name, params, reason string) client.Error {
	d.t.Helper()
	_, failure := d.as("sandbox", name, params)
	if failure == nil || failure.Reason() != reason {
		d.t.Fatalf("%s %s: got %v, want %q", name, params, failure, reason)
	}
	return *failure
}

func TestInputIsSentOnlyToTheDocumentThatWasJudged(t *testing.T) {
	d := newDaemon(t, "")
	d.next = "second"
	if failure := d.fails("click", `{"target": "Save"}`, "target_changed"); failure.Effect() != client.EffectNone || len(d.inputs) > 0 {
		t.Errorf("the effect is %s, after %d inputs", failure.Effect(), len(d.inputs))
	}
	d.do("click", `{"target": "Save"}`)
	d.do("ledger status", "", fmt.Sprintf(`"operation_id":%q`, d.inputs[0].Operation), `"effect_state":"none"`, `"effect_state":"committed"`)
}

func TestAScriptThatANavigationOvertookIsJudgedAgain(t *testing.T) {
	d := newDaemon(t, "preset = 'open'\n[site.'bank.test']\npreset = 'read-only'")
	linktest.Handle(d.browser, protocol.Evaluate.Name, func(protocol.Script) any {
		arrived := json.RawMessage(`{"frame": {"id": "top", "loaderId": "next", "url": "https://bank.test/"}}`)
		id := string(d.Sessions.Visible(sidecar.Host)[0].ID())
		linktest.Emit(d.browser, id, protocol.CDPEvent, protocol.TabEvent{TabID: 1, Method: "Page.frameNavigated", Params: arrived})
		return protocol.Refusal{Code: "not_found", Reason: "document_gone", Dispatch: protocol.NotSent}
	})
	failure := d.fails("evaluate", `{"expression": "1"}`, "action_denied")
	if failure.Effect() != client.EffectNone || d.browser.Asked(protocol.Evaluate.Name) != 1 {
		t.Errorf("the effect is %s, after %d tries", failure.Effect(), d.browser.Asked(protocol.Evaluate.Name))
	}
}

func TestAPlanIsUnderstoodWholeBeforeAnyStepRuns(t *testing.T) {
	d := newDaemon(t, "")
	for step, problem := range map[string]string{
		`{"action": "evaluate"}`:                              `"action" must be one of`,
		`{"action": "click"}`:                                 "TARGET",
		`{"action": "click", "target": "a", "force": true}`:   `"force" is not a parameter`,
		`{"action": "click", "target": "a", "selector": "b"}`: "repeats another key",
		`{"action": "fill", "target": "a", "value": {}}`:      "must be a text",
		`{"action": "fill", "target": "a"}`:                   `"value" is required`,
	} {
		failure := d.fails("plan", `{"steps": [{"action": "click", "target": "Save"}, `+step+`]}`, "")
		if !strings.Contains(failure.Message, "step 2") || !strings.Contains(failure.Message, problem) || len(d.inputs) > 0 {
			t.Errorf("%s: %q, after %d inputs", step, failure.Message, len(d.inputs))
		}
	}
}

func TestAPlanStopsAtARefusedStepAndIsOneOperation(t *testing.T) {
	d := newDaemon(t, `preset = "read-only"`)
	steps := `[{"action": "click", "target": "Next"}, {"action": "click", "target": "Delete account"}, {"action": "click", "target": "Next"}]`
	d.do("plan", `{"steps": `+steps+`}`, `"completed":1`, `"not_run":[3]`, `"reason":"action_denied"`, `"effect_state":"none"`)
	if ledger := d.do("ledger status", "", `"effect_state":"committed"`); strings.Count(ledger, "operation_id") != 1 || len(d.inputs) != 1 {
		t.Errorf("%d inputs, and the ledger %s", len(d.inputs), ledger)
	}
}

func TestOnlyLookingOrResolvingLiftsTheBlockAfterAnUnknownEffect(t *testing.T) {
	for _, lift := range []string{"observe", "snapshot", "sync", "ledger resolve"} {
		d := newDaemon(t, "")
		d.browser.Answer(protocol.OperationSettle.Name, protocol.Sent)
		d.browser.Answer(protocol.CDP.Name, protocol.Refusal{Code: "cdp_failed", Reason: "broke", Dispatch: protocol.Sent})
		d.fails("click", `{"target": "Save"}`, "broke")
		linktest.Handle(d.browser, protocol.CDP.Name, d.takeInput)
		d.do("find", `{"text": "Save"}`)
		d.fails("click", `{"target": "Save"}`, "uncertain_prior_effect")
		d.do(lift, "")
		d.do("click", `{"target": "Save"}`)
	}
}

func TestADeniedSitesTabIsNeitherNamedNorLent(t *testing.T) {
	d := newDaemon(t, `deny = ["bank.test"]`)
	failure := d.fails("tab borrow", `{"tab": 2}`, "site_denied")
	said := d.do("tab list", "", "(hidden by policy)") + fmt.Sprint(failure)
	if strings.Contains(said, "bank.test") || strings.Contains(said, "Savings") || d.browser.Asked(protocol.TabBorrow.Name) > 0 {
		t.Errorf("the agent was told: %s", said)
	}
}

func TestOnlyTheHostEditsThePolicyOrAsksAboutOthers(t *testing.T) {
	d := newDaemon(t, "")
	d.fails("policy deny", `{"site": "page.test"}`, "host_only")
	d.fails("policy explain", `{"url": "page.test", "principal": "host"}`, "host_only")
	if _, failure := d.as(sidecar.Host, "policy deny", `{"site": "https://Page.Test/x"}`); failure != nil {
		t.Fatal(failure)
	}
	d.do("policy explain", `{"url": "www.page.test"}`, `"verdict":"deny"`)
	d.fails("observe", "", "site_denied")
}
