package person

import (
	"fmt"
	"os"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestABorrowedTabGoesBackAsItWas(t *testing.T) {
	d := newDesk(t, counter)
	d.Fails(client.PermissionDenied, "agent_window_scope", "click", "button", "--tab-id", d.tab)
	for _, arrange := range []string{
		"TAB",
		"chrome.tabs.get(TAB).then(t => chrome.tabs.group({tabIds: TAB, createProperties: {windowId: t.windowId}}))" +
			".then(id => chrome.tabGroups.update(id, {title: 'Bills'}))",
		"chrome.tabs.update(TAB, {pinned: true})",
	} {
		d.worker.Eval(fmt.Sprintf("(TAB => %s)(%s)", arrange, d.tab))
		before := d.place()
		rig.Contains(t, d.Borrow(d.person, d.tab), "borrowed tab_id="+d.tab)
		rig.Contains(t, d.place(), fmt.Sprintf("window=%d ", d.Info.AgentWindowID))
		d.Do("click", "button")
		rig.Lacks(t, d.Do("tab", "return", d.tab), "fallback")
		rig.Equal(t, d.place(), before)
	}
	rig.Equal(t, d.person.Find(d.url).Eval("out.textContent"), "3")
	d.Fails(client.PermissionDenied, "agent_window_scope", "click", "button", "--tab-id", d.tab)
	d.Fails(client.NotFound, "tab_not_borrowed", "tab", "return", d.tab)
	rig.Equal(t, d.Eval("location.href"), "about:blank")
}

func TestAPromptNamesWhoAsksAndFailsClosed(t *testing.T) {
	d := newDesk(t, counter, "--name", "<b>bills</b>")
	before := d.place()
	borrow := func() *rig.Running { return rig.Begin(t, d.Command("tab", "borrow", d.tab, "--no-confirm", "--json")) }

	asking := borrow()
	d.person.Prompt()
	d.worker.Await(`chrome.action.getBadgeText({}).then(text => text === "1")`)
	d.worker.Await(`chrome.notifications.getAll().then(all => Object.keys(all).length === 1)`)
	rival := d.Host.NewAgent(t)
	rival.Fails(client.PermissionDenied, "borrow_conflict", "tab", "borrow", d.tab)
	rig.Lacks(t, rival.Do("tab", "list"), "prompt.html")
	promptTab := d.person.TabID(d.person.Prompt().URL)
	rival.Fails(client.NotFound, "tab_not_found", "click", ".agree", "--tab-id", promptTab)
	rival.Fails(client.NotFound, "tab_not_found", "tab", "borrow", promptTab)
	rig.Contains(t, d.person.Answer("refuse"), "sandbox", d.ID(), "<b>bills</b>", d.Site.Hostname)
	asking.Wait().Fails(client.Cancelled, "user_denied")

	asking = borrow()
	d.person.Prompt().Close()
	asking.Wait().Fails(client.Cancelled, "user_denied")

	d.Fails(client.Timeout, "confirmation_timeout", "tab", "borrow", d.tab, "--timeout", "1s")
	d.awaitNoPrompt(t, "1")

	asking = borrow()
	d.person.Prompt()
	rig.Must(t, asking.Process.Signal(os.Interrupt))
	asking.Wait().Fails(client.Cancelled, "")
	d.awaitNoPrompt(t, "1")
	rig.Equal(t, d.place(), before)
	d.Do("session", "stop")
	d.awaitNoPrompt(t, "")
}

func TestAHeadlessBrowserHasNobodyToAsk(t *testing.T) {
	host := rig.Start(t)
	a := host.NewAgent(t)
	tabs := rig.JSON[client.TabList](a.Run("tab", "list", "--scope", "user", "--json")).Tabs
	a.Fails(client.Unsupported, "confirmation_ui_unavailable", "tab", "borrow", fmt.Sprint(tabs[0].TabID))
	a.Fails(client.Unsupported, "confirmation_ui_unavailable", "request-help", "--prompt", "Sign in")
}

func TestAPromptWorksByKeyboard(t *testing.T) {
	d := newDesk(t, counter)
	asking := rig.Begin(t, d.Command("tab", "borrow", d.tab))
	prompt := d.person.Prompt()
	prompt.Call("Emulation.setFocusEmulationEnabled", map[string]bool{"enabled": true}, nil)
	prompt.Await(`!document.querySelector(".agree").disabled`)
	for _, label := range []string{"Refuse", "Lend the tab"} {
		prompt.Call("Input.dispatchKeyEvent", map[string]any{"type": "rawKeyDown", "key": "Tab", "windowsVirtualKeyCode": 9}, nil)
		rig.Equal(t, prompt.Eval("document.activeElement.textContent"), label)
	}
	// The answer closes the page, perhaps before it acknowledges the key.
	_ = prompt.Try(
		"Input.dispatchKeyEvent",
		map[string]any{"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13},
		nil,
	)
	rig.Contains(t, asking.Wait().OK(), "borrowed")
}

func TestStopReturnsTabsAndUsesAFallbackWindow(t *testing.T) {
	d := newDesk(t, counter)
	before := d.place()
	d.Borrow(d.person, d.tab)
	d.Host.NewAgent(t).Fails(client.PermissionDenied, "borrow_conflict", "tab", "borrow", d.tab)
	d.Fails(client.PermissionDenied, "agent_window_scope", "tab", "close", d.tab)
	rig.Contains(t, d.Do("session", "stop"), "returned borrowed tabs: ["+d.tab+"]")
	rig.Equal(t, d.place(), before)

	a := d.Host.NewAgent(t)
	home := d.worker.Eval("chrome.tabs.get(" + d.tab + ").then(tab => tab.windowId)")
	a.Borrow(d.person, d.tab)
	d.worker.Eval("chrome.windows.remove(" + home + ")")
	rig.Contains(t, a.Do("tab", "return", d.tab), "(fallback window)")
	rig.Lacks(t, d.place(), fmt.Sprintf("window=%d ", a.Info.AgentWindowID))
}

func TestAReturnThatFailsLeavesTheSessionStoppable(t *testing.T) {
	d := newDesk(t, counter)
	before := d.place()
	d.Borrow(d.person, d.tab)
	// This is how the browser answers while the person drags a tab.
	d.worker.Eval(`{ const move = chrome.tabs.move;
		chrome.tabs.move = async () => { chrome.tabs.move = move; throw new Error("Tabs cannot be edited right now") } }`)
	var result client.StopSessionResult
	d.Run("session", "stop", "--json").Exits(2).Decode(&result)
	rig.Contains(t, fmt.Sprint(result.ReturnFailures), d.tab, "cannot be edited")
	rig.Contains(t, d.Do("session", "stop"), "stopped "+d.ID(), d.tab)
	rig.Equal(t, d.place(), before)
}

func TestOnlyATabThatTheSessionOpenedNeedsNoPrompt(t *testing.T) {
	d := newDesk(t, counter)
	d.Load(fmt.Sprintf(`<button onclick="window.open('%s', '', 'popup')">Sign in</button>`, d.Site.Page("/popup", counter)))
	d.Do("click", "button")
	d.person.Find("/popup")
	popup := d.person.TabID(d.Site.URL("/popup"))
	d.Fails(client.PermissionDenied, "agent_window_scope", "observe", "--tab-id", popup)
	d.Do("tab", "borrow", popup)
	rig.Contains(t, d.Do("click", "button"), `+ "1"`)

	d.worker.Eval(fmt.Sprintf("chrome.tabs.move(%s, {windowId: %d, index: -1})", d.tab, d.Info.AgentWindowID))
	d.Fails(client.PermissionDenied, "agent_window_scope", "observe", "--tab-id", d.tab)
	d.Fails(client.Timeout, "confirmation_timeout", "tab", "borrow", d.tab, "--timeout", "1s")
	d.Do("session", "stop")
	rig.Equal(t, len(d.person.Targets(d.url)), 1)
	rig.Eventually(t, "the popup has closed", func() bool { return len(d.person.Targets(d.Site.URL("/popup"))) == 0 })
}

func TestThePersonTakesATabBackByDraggingItOut(t *testing.T) {
	d := newDesk(t, counter)
	d.Borrow(d.person, d.tab)
	d.worker.Eval("chrome.windows.create({tabId: " + d.tab + "})")
	rig.Eventually(t, "the loan has ended", func() bool { return d.Run("evaluate", "1", "--tab-id", d.tab).Exit == 1 })
	d.Fails(client.PermissionDenied, "agent_window_scope", "click", "button", "--tab-id", d.tab)
}

func TestClosingTheAgentWindowEndsTheSessionAndReopensABorrowedPage(t *testing.T) {
	d := newDesk(t, counter)
	before := d.place()
	d.Borrow(d.person, d.tab)
	d.worker.Eval(fmt.Sprintf("chrome.windows.remove(%d)", d.Info.AgentWindowID))
	rig.Eventually(t, "the session has ended", func() bool { return d.Run("tab", "list").Exit == 1 })
	rig.Contains(t, d.Fails(client.NotFound, "session_not_found", "observe").Message, "closed its Agent Window")
	d.person.Find(d.url)
	d.tab = d.person.TabID(d.url)
	rig.Eventually(t, "the page is where it was", func() bool { return d.place() == before })
}
