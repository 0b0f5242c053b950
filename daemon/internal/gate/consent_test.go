package gate_test

import (
	"testing"

	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
)

var submit = protocol.Control{Role: "button", Name: "Next", Form: &protocol.ControlForm{Method: "post"}}

func posting(g *gate.Gate, path string) intent.Intent {
	g.Browser.(*browser).submission = protocol.Outgoing{Method: "POST", URL: page + path}
	return on(intent.Click, submit)
}

func TestWhoNeedsAGrant(t *testing.T) {
	for rules, want := range map[string]string{
		``: "user_denied", `preset = "read-only"`: "user_denied", `preset = "open"`: "allowed", `allow = ["page.test"]`: "allowed",
		`deny = ["page.test"]`: "site_denied", "[site.'page.test']\npreset = 'open'": "allowed",
	} {
		g, _ := newStranger(t, rules)
		if got := outcome(g, intent.Intent{Kind: intent.Navigate, Destination: page}); got != want {
			t.Errorf("under %q: got %q, want %q", rules, got, want)
		}
	}
}

func TestALateAnswerCountsForTheNextTry(t *testing.T) {
	g, who := newStranger(t, "")
	who.choice = "too late"
	for i, step := range []struct {
		in     intent.Intent
		choice string
	}{{on(intent.Click, save), "task"}, {posting(g, "profile"), "once"}, {on(intent.Click, pay), "once"}} {
		if got := outcome(g, step.in); got != "confirmation_timeout" {
			t.Fatalf("step %d: %s", i, got)
		}
		who.late(step.choice)
		if got := outcome(g, step.in); got != "allowed" || len(who.asked) != i+1 {
			t.Fatalf("step %d: %s after %d questions", i, got, len(who.asked))
		}
	}
	if got := outcome(g, on(intent.Click, pay)); got != "confirmation_timeout" {
		t.Errorf("a late approval served twice: %s", got)
	}
	if grants := gatetest.Records(t, g.Trail, audit.Grant); len(grants) != 2 || grants[0].Rule != "this task" || grants[1].Rule != "once" {
		t.Errorf("on record: %+v", grants)
	}
}

func TestAnApprovalCoversOnlyTheDialogThatItsActionOpened(t *testing.T) {
	remove := protocol.Control{Role: "button", Name: "Delete"}
	yes := protocol.Control{Role: "button", Name: "Yes", Dialog: &protocol.ControlDialog{Text: "This cannot be undone."}}
	for name, c := range map[string]struct {
		steps []intent.Intent
		asks  int
	}{
		"at once":           {[]intent.Intent{on(intent.Click, remove), on(intent.Fill, field), on(intent.Click, yes)}, 1},
		"by the browser's":  {[]intent.Intent{on(intent.Click, remove), answer(intent.AcceptDialog, intent.Dialog{Message: "Delete it?"})}, 1},
		"after other input": {[]intent.Intent{on(intent.Click, remove), on(intent.Click, save), on(intent.Click, yes)}, 2},
		"twice":             {[]intent.Intent{on(intent.Click, remove), on(intent.Click, yes), on(intent.Click, yes)}, 2},
		"outside a dialog":  {[]intent.Intent{on(intent.Click, remove), on(intent.Click, remove)}, 2},
	} {
		g, who := newGate(t, "")
		who.choice = "once"
		for _, in := range c.steps {
			outcome(g, in)
		}
		if len(who.asked) != c.asks {
			t.Errorf("%s: %d questions, want %d", name, len(who.asked), c.asks)
		}
	}
}

func TestOnlyGoingToAnAddressLeavesATabUnconfined(t *testing.T) {
	for kind, want := range map[intent.Kind]int{intent.Navigate: 0, intent.Back: 1, intent.Reload: 1, intent.Hover: 1, intent.DismissDialog: 1} {
		g, _ := newStranger(t, "")
		grant(t, g, policy.MayRead, "page.test")
		in := on(kind, save)
		if kind == intent.Navigate || kind == intent.Back {
			in.Destination = page
		}
		if got := outcome(g, in); got != "allowed" || g.Browser.(*browser).confined != want {
			t.Errorf("%s: %s, confined %d times", kind, got, g.Browser.(*browser).confined)
		}
	}
}
