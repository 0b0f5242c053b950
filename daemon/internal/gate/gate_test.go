package gate_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/journal"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/screen"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

const page, frame = "https://page.test/", "https://frame.test/"

// person answers with a choice, or refuses if there is none.
type person struct {
	choice    string
	meanwhile func()
	asked     []protocol.Question
	// late takes an answer to the last question after its command has ended.
	late func(string)
}

func (p *person) Ask(_ context.Context, q protocol.Question, late func(string)) (string, error) {
	p.late = late
	if p.asked = append(p.asked, q); p.meanwhile != nil {
		p.meanwhile()
	}
	if p.choice == "too late" {
		return "", client.Errorf(client.Timeout, "no answer").WithReason("confirmation_timeout")
	}
	if p.choice == "" {
		return "", client.Errorf(client.PermissionDenied, "no").WithReason("user_denied")
	}
	return p.choice, nil
}

func (*person) Await(wait func(func(string))) { wait(func(string) {}) }

func (*person) Picture(context.Context, protocol.Element) ([]byte, error) {
	return nil, errors.New("none")
}

// browser has nothing to say, unless a test sets it.
type browser struct {
	confined    int
	confinement protocol.Confinement
	submission  protocol.Outgoing
}

func (*browser) SendRules(context.Context) error { return nil }

func (*browser) Expect(string) {}

func (b *browser) Confine(context.Context, bool) (protocol.Confinement, error) {
	b.confined++
	return b.confinement, nil
}

func (b *browser) Submission(context.Context, protocol.Element) (protocol.Outgoing, error) {
	return b.submission, nil
}

// newGate returns the gate of a sandbox that may write to the tests' sites.
func newGate(t *testing.T, rules string) (*gate.Gate, *person) {
	g, who := newStranger(t, rules)
	grant(t, g, policy.MayWrite, "page.test", "frame.test")
	return g, who
}

func newStranger(t *testing.T, rules string) (*gate.Gate, *person) {
	services, caller, who := gatetest.Services(t, rules), sidecar.Caller{Principal: "sandbox"}, new(person)
	session := gate.Session{
		Info: client.SessionInfo{SessionID: "abcd", Principal: "sandbox"}, Trail: services.Trail.ForSession(caller, "abcd"),
		Approvals: new(gate.Approvals), Screen: screen.New(services.Policy, services.Grants, "sandbox", "abcd", func() {}),
		Secrets: &gate.SecretUse{Save: func() error { return nil }},
	}
	return &gate.Gate{Services: &services, Command: "test", Caller: caller, Session: session, Tab: 1, Person: who, Browser: new(browser)}, who
}

func grant(t *testing.T, g *gate.Gate, level policy.Level, hosts ...string) {
	for _, host := range hosts {
		if err := g.Grants.Add(consent.Grant{Principal: "sandbox", Site: policy.Site{Host: host}, Level: level}); err != nil {
			t.Fatal(err)
		}
	}
}

func on(kind intent.Kind, control protocol.Control, urls ...string) intent.Intent {
	element := protocol.Element{Item: protocol.Item{Role: control.Role, Name: control.Name}, Control: &control}
	return intent.Intent{Kind: kind, Document: protocol.DocumentRef{Token: "doc"}, URLs: append([]string{page}, urls...), Element: element}
}

func press(key string, control protocol.Control) intent.Intent {
	in := on(intent.Press, control)
	in.Key = key
	return in
}

func answer(kind intent.Kind, dialog intent.Dialog) intent.Intent {
	return intent.Intent{Kind: kind, URLs: []string{page}, Dialog: dialog}
}

var (
	save   = protocol.Control{Role: "button", Name: "Save draft"}
	pay    = protocol.Control{Role: "button", Name: "Pay now"}
	field  = protocol.Control{Role: "textbox", Name: "Search", TakesText: true, SubmitsOnEnter: true}
	editor = protocol.Control{Role: "textbox", Name: "Notes", TakesText: true}
	coupon = protocol.Control{Role: "textbox", TakesText: true, SubmitsOnEnter: true, Form: &protocol.ControlForm{SubmitLabel: "Pay now"}}
)

func outcome(g *gate.Gate, in intent.Intent) string {
	if _, err := g.Permit(context.Background(), in); err != nil {
		return client.ReasonOf(err)
	}
	return "allowed"
}

func TestReadOnlyAllowsOnlyWhatEntersNothing(t *testing.T) {
	g, _ := newGate(t, `preset = "read-only"`)
	for want, intents := range map[string][]intent.Intent{
		"allowed": {
			on(intent.Click, save), on(intent.Hover, pay), on(intent.Click, field), press("Tab", editor), press("ArrowDown", editor),
			press("Enter", field), press(" ", save), answer(intent.AcceptDialog, intent.Dialog{Message: "Go on?"}),
			answer(intent.DismissDialog, intent.Dialog{Message: "Delete all?"}), {Kind: intent.Navigate, Destination: frame},
		},
		"action_denied": {
			on(intent.Fill, field), on(intent.Select, save), on(intent.Upload, save), on(intent.UploadByClick, save), on(intent.Drop, save),
			on(intent.Evaluate, protocol.Control{}), on(intent.Click, pay), press("x", save), press(" ", field), press("Backspace", field),
			press("Enter", editor), press("Insert", editor), answer(intent.AcceptDialog, intent.Dialog{EntersText: true}),
			on(intent.OpenLink+1, save), // a kind that the gate has not been taught
		},
	} {
		for _, in := range intents {
			if got := outcome(g, in); got != want {
				t.Errorf("%s %q on %q: got %q, want %q", in.Kind, in.Key, in.Element.Name, got, want)
			}
		}
	}
}

func TestThePersonIsAskedAboutWhatWouldSetOffSomethingIrreversible(t *testing.T) {
	g, _ := newGate(t, `preset = "standard"`)
	for want, intents := range map[string][]intent.Intent{
		"allowed": {
			on(intent.Click, save), on(intent.Hover, pay), on(intent.Fill, coupon), on(intent.Click, coupon), press("Tab", pay),
			press(" ", coupon), answer(intent.AcceptDialog, intent.Dialog{Message: "Delete all?", BeforeUnload: true}),
		},
		"user_denied": {
			on(intent.Click, pay), on(intent.Drag, pay), on(intent.UploadByClick, pay), press("Enter", coupon), press(" ", pay),
			on(intent.Click, protocol.Control{Opaque: true}), on(intent.Evaluate, protocol.Control{}),
			answer(intent.AcceptDialog, intent.Dialog{Message: "Delete all orders?"}), answer(intent.AcceptDialog, intent.Dialog{Message: "••• all?"}),
		},
	} {
		for _, in := range intents {
			if got := outcome(g, in); got != want {
				t.Errorf("%s %q on %q: got %q, want %q", in.Kind, in.Key, in.Element.Name, got, want)
			}
		}
	}
}

func TestInputInAFrameIsHeldToTheRulesOfBoth(t *testing.T) {
	for _, strict := range []string{"page.test", "frame.test"} {
		g, _ := newGate(t, "preset = 'open'\n[site.'"+strict+"']\npreset = 'read-only'")
		if got := outcome(g, on(intent.Fill, field, frame)); got != "action_denied" {
			t.Errorf("with %s read-only: %s", strict, got)
		}
	}
}

func TestEveryAddressIsJudgedAgainAfterAnApproval(t *testing.T) {
	for _, host := range []string{"page.test", "frame.test"} {
		g, who := newGate(t, `preset = "standard"`)
		who.choice, who.meanwhile = "once", func() {
			if err := g.Policy.Apply(policy.DenySite(policy.Everyone, policy.Site{Host: host}), policy.Author{}); err != nil {
				t.Error(err)
			}
		}
		if got := outcome(g, on(intent.Click, pay, frame)); got != "site_denied" {
			t.Errorf("%s was denied while the person thought: %s", host, got)
		}
	}
}

func TestAnApprovalForASiteCoversOnlyThatSiteAndAction(t *testing.T) {
	g, who := newGate(t, `preset = "standard"`)
	for i, step := range []struct {
		choice string
		in     intent.Intent
		asks   int
	}{
		{"once", on(intent.Click, pay), 1}, {"site", on(intent.Click, pay), 2}, {"", press("Enter", coupon), 2},
		{"once", on(intent.Evaluate, protocol.Control{}), 3}, {"once", on(intent.Click, pay, frame), 4},
	} {
		who.choice = step.choice
		if got := outcome(g, step.in); got != "allowed" || len(who.asked) != step.asks {
			t.Fatalf("step %d: %s after %d questions", i, got, len(who.asked))
		}
	}
	if q := who.asked[3]; q.Title != `Allow the agent to click "Pay now"?` || q.Site != "frame.test" {
		t.Errorf("the question was %+v", q)
	}
	approvals := gatetest.Records(t, g.Trail, audit.Approval)
	if len(approvals) != 4 || approvals[0].By != "person" || approvals[3].URL != frame {
		t.Errorf("the approvals on record: %+v", approvals)
	}
}

func TestAPermitIsOnRecordBeforeItIsGivenAndARefusalIsNot(t *testing.T) {
	g, _ := newGate(t, `preset = "standard"`)
	entries := func() []journal.Entry { return g.Journal.Where(gate.EntriesOf(g.Session.Info)) }
	outcome(g, on(intent.Click, pay))
	if _, err := g.Permit(t.Context(), intent.Intent{Kind: intent.Click, URLs: []string{page}}); err == nil {
		t.Error("a click was allowed without a document")
	}
	if len(entries())+len(gatetest.Records(t, g.Trail, audit.Action)) > 0 {
		t.Fatal("refused input is on record as an action")
	}
	outcome(g, press("x", field))
	outcome(g, press("Enter", field))
	actions := gatetest.Records(t, g.Trail, audit.Action)
	if len(actions) != 2 || actions[0].Command != "test" || actions[1].Command != "test (Enter)" || actions[1].Element != `textbox "Search"` {
		t.Errorf("the actions on record: %+v", actions)
	}
	if got := entries(); len(got) != 1 || got[0].ID != g.Operation() || got[0].State != client.OperationDispatched {
		t.Errorf("the journal: %+v", got)
	}
}

func TestTheEffectFollowsFromThePermits(t *testing.T) {
	// A word is one permit. Its letters are pieces that were not sent, sent or acknowledged, and
	// what the action then learnt: stopped, in doubt, or landed.
	for history, want := range map[string]client.EffectState{
		"": "none", "-": "none", "n": "none", "a": "committed", "s": "unknown", "an": "committed", "sa": "unknown",
		"a!": "none", "a?": "unknown", "n?": "none", "s+": "committed", "a n": "committed", "a a!": "committed", "s a": "unknown",
	} {
		parent, _ := newGate(t, `preset = "open"`)
		step := *parent
		step.Parent = parent
		for word := range strings.FieldsSeq(history) {
			permit, err := step.Permit(t.Context(), on(intent.Click, save))
			if err != nil {
				t.Fatal(err)
			}
			for _, letter := range word {
				if dispatch := map[rune]protocol.Dispatch{'n': protocol.NotSent, 's': protocol.Sent, 'a': protocol.Acknowledged}[letter]; dispatch != "" {
					permit.Use(func() protocol.Dispatch { return dispatch })
				} else if learn := map[rune]func(){'!': permit.Stopped, '?': permit.Doubt, '+': permit.Landed}[letter]; learn != nil {
					learn()
				}
			}
		}
		if step.Effect() != want || parent.Effect() != want {
			t.Errorf("%q: the step has %s and its plan %s, want %s", history, step.Effect(), parent.Effect(), want)
		}
	}
}

func TestAPermitThatTheGateDidNotIssueSendsNothing(t *testing.T) {
	defer func() { _ = recover() }()
	new(gate.Permit).Use(func() protocol.Dispatch { t.Error("it was sent"); return protocol.Sent })
}
