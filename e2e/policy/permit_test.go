package policy

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestAScriptSentDuringASlowNavigationDoesNotRunOnTheNextSite(t *testing.T) {
	bank, answer := rig.NewSite(t), make(chan struct{})
	slow := bank.Handle("/slow", func(w http.ResponseWriter, _ *http.Request) {
		<-answer
		rig.WriteHTML(w, "<title>Bank</title><p>Balance</p>")
	})
	a := under(t, fmt.Sprintf("preset = 'open'\n[site.%q]\npreset = 'read-only'", bank.Hostname))
	a.Host.Grant(t, slow)
	a.Load(fmt.Sprintf("<a href=%q>Go</a>", slow))
	rig.Contains(t, a.Do("click", "a"), "still loading")

	var result rig.Result
	var ended atomic.Bool
	running := rig.Begin(t, a.Command("evaluate", `document.title = "ran"`, "--json"))
	go func() { result = running.Wait(); ended.Store(true) }()
	rig.Eventually(t, "the script is sent or refused", func() bool {
		return ended.Load() ||
			slices.ContainsFunc(trail(t, a.Host, "--session", a.ID()), func(r record) bool { return r.Command == "evaluate" })
	})
	close(answer)
	rig.Eventually(t, "the command has ended", ended.Load)
	rig.Equal(t, result.Fails(client.Timeout, "still_loading").Effect(), client.EffectNone)
	a.Do("wait-for-navigation")
	rig.Contains(t, a.Do("observe"), `RootWebArea "Bank"`)
	denied(t, a, "action_denied", "evaluate", "1")
}

func TestTextThatLandedBeforeARefusedEnterIsNotTypedAgain(t *testing.T) {
	a := under(t, `preset = "standard"`)
	person := a.Host.Present(t)
	a.Load(`<form action="/pay" method="post"><input aria-label="Amount"><button>Pay now</button></form>`)
	typing := []string{"type", "input", "--value", "5", "--submit", "--idempotency-key", a.ID()}
	running := rig.Begin(t, a.Command(append(typing, "--json")...))
	person.Answer("refuse")
	if effect := refusalOf(running.Wait()).Effect(); effect != client.EffectCommitted {
		t.Fatalf("the text has landed, and the effect is %q", effect)
	}
	rig.Equal(t, refusalOf(a.Run(append(typing, "--json")...)).Effect(), client.EffectCommitted)
	rig.Contains(t, a.Do("observe"), `="5"`)
}

func TestAChoiceWhosePageCannotBeReadAfterwardsHasLanded(t *testing.T) {
	a := under(t, `preset = "open"`)
	a.Load(`<select onchange="out.innerHTML = Array.from({length: 2100}, (_, i) => '<input name=pin value=' + (100000 + i) + '>').join('')">
		<option>a<option>b</select><div id="out"></div>`)
	failure := denied(t, a, "too_many_secrets", "select", "select", "--value", "b")
	rig.Equal(t, failure.Effect(), client.EffectCommitted)
}

func TestAfterAnApprovalThePageAndTheFrameAreJudgedAgain(t *testing.T) {
	a, till := under(t, `preset = "standard"`), rig.NewSite(t)
	a.Host.Grant(t, till.URL("/"), "--write")
	person := a.Host.Present(t)
	a.Load(fmt.Sprintf("<iframe src=%q></iframe>", till.Page("/till", `<button onclick="this.textContent = 'Paid'">Pay now</button>`)))
	running := rig.Begin(t, a.Command("click", `button "Pay now"`, "--json"))
	person.Prompt()
	enforce(t, a.Host, fmt.Sprintf("preset = 'standard'\n[site.%q]\npreset = 'read-only'", a.Site.Hostname))
	person.Answer("once")
	rig.Equal(t, running.Wait().Fails(client.PermissionDenied, "action_denied").Effect(), client.EffectNone)
	rig.Lacks(t, a.Do("observe"), "Paid")
}

func TestReadOnlyRefusesEveryWayToType(t *testing.T) {
	a := under(t, `preset = "read-only"`)
	a.Load(`<textarea>Notes</textarea><button onclick="this.textContent = prompt('Name?')">Rename</button>`)
	a.Do("press", "End", "--selector", "textarea")
	denied(t, a, "action_denied", "press", "Enter", "--selector", "textarea")
	denied(t, a, "action_denied", "type", "--value", "Typed")
	a.Fails(client.DialogPending, "", "click", "button")
	denied(t, a, "action_denied", "dialog", "accept", "--text", "Typed")
	a.Do("dialog", "dismiss")
}

func TestABlankFrameIsJudgedAsTheSiteThatMadeIt(t *testing.T) {
	wiki := rig.NewSite(t)
	a := under(t, fmt.Sprintf("preset = 'open'\n[site.%q]\npreset = 'read-only'", wiki.Hostname))
	a.Host.Grant(t, wiki.URL("/"))
	a.Load(fmt.Sprintf("<iframe src=%q></iframe>", wiki.Page("/edit", `<iframe srcdoc="<input aria-label=Plain>" height="40"></iframe>
		<iframe sandbox srcdoc="<input aria-label=Sandboxed>" height="40"></iframe>`)))
	denied(t, a, "action_denied", "fill", `textbox "Plain"`, "--value", "x")
	denied(t, a, "action_denied", "fill", `textbox "Sandboxed"`, "--value", "x")
}
