package person

import (
	"fmt"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// newOwnDesk is a desk whose page lists nothing of other tests.
func newOwnDesk(t *testing.T, environment ...string) (*desk, *rig.View) {
	t.Helper()
	host := rig.Start(t)
	host.Env = append(host.Env, environment...)
	d := newDeskAt(t, host, counter)
	return d, d.person.AgentsPage()
}

func TestThePageShowsWhoWorksAndWhatTheyDid(t *testing.T) {
	d, page := newOwnDesk(t, "CLAUDECODE=1")
	d.Site.Page("POST /orders", "<h1>Thanks</h1>")
	d.Load(`<form method="post" action="/orders"><input aria-label="Item"><button>&lt;b>Send</button></form>`)
	d.Do("fill", "input", "--value", "typed words")
	d.Do("click", "button")
	d.Host.Bsk(t, "policy", "deny", "bank.localhost").OK()
	d.Fails(client.PermissionDenied, "site_denied", "navigate", "http://bank.localhost/")

	page.Sees("#sessions", "Claude Code", "sandbox, session "+d.ID(), d.Site.Hostname)
	page.Sees(".denied", "bank.localhost")
	page.Sees(".entries > :first-child", "Was not allowed to open bank.localhost", "Claude Code")
	page.Sees(".entries", "Filled in the field “Item”")
	useByKeyboard(t, page, "[data-filter=change]")
	page.Await(`document.querySelectorAll(".entries > li").length === 1`)
	page.Sees(".entries", "Clicked the button “<b>Send”", "Sent POST to /orders")

	t.Log("the history outlasts the daemon, and the page follows a new one")
	d.Host.AwaitReconnect(t, func() { d.Host.Bsk(t, "daemon", "restart", "--port", "0").OK() })
	d.Host.Bsk(t, "policy", "deny", "mail.localhost").OK()
	page.Sees(".denied", "mail.localhost")
	page.Sees(".entries", "Clicked the button “<b>Send”", "Claude Code")

	t.Log("a hold can be lifted after its session has gone")
	useByKeyboard(t, page, "[data-control=stop]")
	useByKeyboard(t, page, "[data-control=end]")
	page.Sees("#holds", "Stopped", "sandbox")
	useByKeyboard(t, page, "#holds button")
	page.Await(`!document.querySelector("#holds li")`)
	next := d.Host.NewAgent(t)

	useByKeyboard(t, page, "[data-control=pause]")
	page.Sees("#sessions", "Paused")
	next.Fails(client.UserAborted, "human_intervention", "observe")
	useByKeyboard(t, page, "[data-control=resume-all]")
	page.Sees("#pause", "Pause all agents")
	next.Do("observe")

	tab := d.person.TabID(page.URL)
	next.Fails(client.NotFound, "tab_not_found", "observe", "--tab-id", tab)
	next.Fails(client.NotFound, "tab_not_found", "tab", "borrow", tab)
}

func TestQuestionsThatRanOutAndQuestionsWithoutEnd(t *testing.T) {
	d, page := newOwnDesk(t)
	runOut := func(a *rig.Agent) (hint string) {
		return a.Fails(client.Timeout, "confirmation_timeout", "tab", "borrow", d.tab, "--timeout", "1s").Hint
	}
	answer := func(button string) {
		page.Sees("#questions", "Lend a tab?")
		page.Await(`!document.querySelector(".agree:disabled")`)
		useByKeyboard(t, page, "#questions "+button)
		page.Await(`!document.querySelector("#questions li")`)
	}

	t.Log("a late yes is good for one borrow, by that session, on that site")
	rig.Contains(t, runOut(d.Agent), "toolbar icon", "run the command again")
	answer(".agree")
	rival := d.Host.NewAgent(t)
	runOut(rival)
	rival.Do("session", "stop")
	page.Await(`!document.querySelector("#questions li")`)
	d.Do("tab", "borrow", d.tab)
	d.Do("tab", "return", d.tab)
	runOut(d.Agent)
	answer(".agree")
	elsewhere := rig.NewSite(t).Page("/bank", "<title>Bank</title>")
	d.worker.Eval(fmt.Sprintf("chrome.tabs.update(%s, {url: %q})", d.tab, elsewhere))
	d.person.Find(elsewhere)
	runOut(d.Agent)
	answer(".refuse")

	t.Log("an open question can be answered there too, and a yes does not count")
	asking := rig.Begin(t, d.Command("tab", "borrow", d.tab))
	answer(".agree")
	asking.Wait().OK()
	d.Do("tab", "return", d.tab)

	t.Log("two have gone unapproved; after three more, a new session cannot ask either")
	for range 3 {
		rig.Contains(t, d.Do("request-help", "--prompt", "Look", "--timeout", "1s"), "timed_out")
	}
	next := d.Host.NewAgent(t)
	rig.Contains(t, next.Fails(client.PermissionDenied, "too_many_questions", "tab", "borrow", d.tab).Hint, "Let it ask again")
	next.Fails(client.PermissionDenied, "too_many_questions", "request-help", "--prompt", "Look")
	rig.Contains(t, d.Host.Bsk(t, "audit").OK(), "too_many_questions")
	page.Sees("#silenced", "sandbox")
	useByKeyboard(t, page, "#silenced button")
	page.Await(`!document.querySelector("#silenced li")`)
	runOut(next)
}
