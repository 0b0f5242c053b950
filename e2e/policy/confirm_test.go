package policy

import (
	"os"
	"path/filepath"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const shop = `<h1>Checkout</h1>
<form method="post" action="/pay" onsubmit="fetch(this.action, {method: 'POST'}); return false">
  <input aria-label="Coupon"> <label><input type="checkbox" id="gift"> Gift</label>
  <button id="pay"><b id="icon">✓</b> Pay now</button> <label id="also" for="pay">Go</label>
</form>
<button id="tidy" onclick="confirm('Delete all orders?') && fetch('/pay', {method: 'POST'})">Tidy</button>
<button id="chinese" onclick="fetch('/pay', {method: 'POST'})">立即支付</button>
<div role="dialog" aria-label="Delete this project?"><button id="ok" onclick="fetch('/pay', {method: 'POST'})">OK</button></div>
<form onsubmit="return false"><input type="search" aria-label="Search"><button>Search</button></form>
<form onsubmit="return false"><input type="password" aria-label="Password"><button>Sign in</button></form>
<div id="around" style="width: fit-content"><iframe srcdoc="<button style='width: 100%; height: 90vh'>Pay now</button>"></iframe></div>
<div id="wrapper" aria-label="Next" style="display: inline-flex"><button onclick="fetch('/pay', {method: 'POST'})">Pay now</button></div>
<ul><li onclick="fetch('/pay', {method: 'POST'})">Place order</ul>
<div style="position: fixed; top: 0; left: 600px; cursor: pointer" onclick="fetch('/pay', {method: 'POST'})"><svg width="20" height="20"></svg> Buy now</div>
<button>Save draft</button><button>Close ticket</button>`

func payments(a *rig.Agent) int { return len(a.Site.Requests("POST", "/pay")) }

func TestWithNobodyToAskEveryWayToPayFailsClosed(t *testing.T) {
	h := rig.NewHost(t)
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	a := h.NewAgent(t)
	h.Grant(t, a.Site.URL("/"), "--write")
	a.Load(shop)
	unasked := func(args ...string) {
		t.Helper()
		failure := refusalOf(a.Run(append(args, "--json")...))
		rig.Equal(t, failure.Reason(), "confirmation_ui_unavailable")
		rig.Contains(t, failure.Hint, "bsk policy use open --principal sandbox")
	}

	a.Do("fill", `searchbox "Search"`, "--value", "lamp", "--submit")
	a.Do("click", `button "Save draft"`)
	a.Do("click", `textbox "Coupon"`)
	a.Do("click", "#gift")
	// Masking what was typed as a password must not hide the button's words from the judge.
	a.Do("fill", `textbox "Password"`, "--value", "Pay now", "--submit")

	unasked("click", `text "Place order"`)
	unasked("click", "point "+rig.JSON[client.Screenshot](a.Run("screenshot", "--out", "shop.png", "--json")).PictureID+" 610,10")
	for _, target := range []string{"#pay", "#icon", "#also", "#chinese", "#ok", "iframe", "#around", "#wrapper"} {
		unasked("click", target)
	}
	unasked("press", "Enter", "--selector", "[aria-label=Coupon]")
	unasked("press", "Enter", "--selector", "#gift")
	unasked("press", "Space", "--selector", "#pay")
	unasked("fill", `textbox "Coupon"`, "--value", "FREE", "--submit")
	unasked("type", "--value", "BIE\n")
	unasked("drag", "#pay", "--dx", "1", "--dy", "0")
	unasked("download", "#pay", "--out", "file")
	unasked("evaluate", "document.forms[0].requestSubmit()")
	rig.Contains(t, a.Run("plan", "--steps", `[{"action": "click", "target": "#pay"}]`, "--json").Stdout, "confirmation_ui_unavailable")
	a.Fails(client.DialogPending, "", "click", "#tidy")
	unasked("dialog", "accept")
	a.Do("dialog", "dismiss")
	rig.Equal(t, payments(a), 0)
	recorded(t, h, "refusal", a.ID(), "confirmation_ui_unavailable", "立即支付")

	enforce(t, h, `confirm = ["close ticket"]`+"\nnever_confirm = ['立即支付']")
	unasked("click", `button "Close ticket"`)
	rig.Contains(t, a.Do("click", "#chinese"), "POST /pay")
}

func TestThePersonAnswersOnceForTheSiteOrNo(t *testing.T) {
	a := under(t, `preset = "standard"`)
	person := a.Host.Present(t)
	a.Load(shop)
	answered := func(choice string, args ...string) (rig.Result, string) {
		t.Helper()
		running := rig.Begin(t, a.Command(append(args, "--json")...))
		question := person.Answer(choice)
		return running.Wait(), question
	}

	paying := rig.Begin(t, a.Command("click", "#pay", "--json"))
	person.Prompt().Await(`document.querySelector(".picture")?.naturalWidth > 100`)
	if dir := os.Getenv("BSK_TEST_PICTURES"); dir != "" {
		rig.Must(t, os.WriteFile(filepath.Join(dir, "confirm.png"), person.Prompt().Screenshot("light"), 0o600))
	}
	rig.Contains(t, person.Answer("refuse"), "sandbox", a.ID(), a.Site.Hostname, "click", "Pay now")
	refusal := refusalOf(paying.Wait())
	rig.Equal(t, refusal.Reason(), "user_denied")
	rig.Equal(t, refusal.Effect(), client.EffectNone)
	rig.Equal(t, payments(a), 0)
	rig.Equal(t, recorded(t, a.Host, "refusal", a.ID(), "user_denied").By, "person")

	result, _ := answered("once", "click", "#pay")
	result.OK()
	result, _ = answered("site", "press", "Enter", "--selector", "[aria-label=Coupon]")
	result.OK()
	a.Do("click", "#chinese")
	rig.Equal(t, payments(a), 3)
	recorded(t, a.Host, "approval", a.ID(), "click", `"Rule":"once"`)
	rig.Equal(t, recorded(t, a.Host, "result", a.ID(), "立即支付", a.Site.URL("/pay")).By, "person")

	// That agreement covers neither scripts nor another site.
	result, question := answered("site", "evaluate", "6 * 7")
	rig.Contains(t, question, "run a script", "6 * 7")
	rig.Contains(t, result.OK(), "42")
	rig.Equal(t, a.Eval("1 + 1"), "2")
	other := rig.NewSite(t).Page("/", shop)
	a.Host.Grant(t, other, "--write")
	a.Do("navigate", other)
	result, _ = answered("refuse", "click", "#pay")
	rig.Equal(t, refusalOf(result).Reason(), "user_denied")
}

func TestAnApprovalIsBoundToItsElementAndDocument(t *testing.T) {
	a := under(t, `preset = "standard"`)
	person := a.Host.Present(t)
	for _, c := range []struct{ command, argument, change string }{
		{"click", "#pay", `pay.replaceWith(pay.cloneNode(true))`},
		{"click", "#pay", `document.forms[0].action = "/pay?more"`},
		{"click", "#pay", `location.reload()`},
		{"evaluate", `fetch("/pay", {method: "POST"})`, `location.reload()`},
	} {
		a.Load(shop)
		running := rig.Begin(t, a.Command(c.command, c.argument, "--json"))
		person.Prompt()
		page := person.Find(a.Site.URL("/"))
		page.Eval("window.old = true; " + c.change)
		if c.change == "location.reload()" {
			page.Await("!window.old && document.readyState === 'complete'")
		}
		person.Answer("once")
		if result := running.Wait(); result.Exit == 0 || refusalOf(result).Effect() != client.EffectNone {
			t.Errorf("%s after %s: %s", c.command, c.change, result.Stdout)
		}
	}
	rig.Equal(t, payments(a), 0)
}
