package remote

import (
	"fmt"
	"strings"
	"testing"

	"bsk/e2e/mock"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

// pairedMock is a server that the person has paired, and that asks for whatever the test likes.
func pairedMock(t *testing.T, l laptop) *mock.Link {
	t.Helper()
	server := mock.Server(t)
	l.pair(fmt.Sprintf("ws://127.0.0.1:%d/#%s", server.Port, strings.Repeat("a", 64)))
	return server.Accept()
}

func TestAServerListsThePersonsTabsButReadsOnlyThoseItHasClaimed(t *testing.T) {
	l, site := sharedLaptop(t), rig.NewSite(t)
	link := pairedMock(t, l)
	mine := l.Open(site.Page("/mine", "<title>Mine</title><p>Dear diary"))
	defer mine.Close()

	var s mock.Session
	var tab int
	for i, principal := range []string{"host", "sandbox"} {
		s = link.Open(fmt.Sprint("abc", i), principal)
		tab = s.Tab(site.URL("/mine")).TabID
		for _, reply := range []mock.Reply{
			s.Ask(protocol.TabAttach.Name, protocol.TabRef{TabID: tab}),
			s.Ask(protocol.PageFrame.Name, protocol.FrameOwner{TabID: tab}),
			s.Ask(protocol.PageTexts.Name, protocol.TabRef{TabID: tab}),
			s.Ask(protocol.RecordNext.Name, protocol.RecordArgs{TabID: tab}),
			s.Page(tab, "html", `{"maxBytes": 1000}`),
			s.Page(tab, "capture", `{}`),
			s.CDP(tab, "Page.captureScreenshot", `{}`),
			s.CDP(tab, "Page.printToPDF", `{}`),
			s.Evaluate(tab, "document.body.innerText"),
		} {
			reply.Refused("agent_window_scope")
		}
	}
	l.sees("#sessions", "server 127.0.0.1:")

	borrow := protocol.BorrowRequest{TabID: tab, TimeoutMS: rig.Patience.Milliseconds()}
	asked := s.Begin(protocol.TabBorrow.Name, borrow)
	rig.Contains(t, l.Answer("refuse"), "server 127.0.0.1:")
	asked().Refused("user_denied")
	s.Page(tab, "html", `{"maxBytes": 1000}`).Refused("agent_window_scope")
	rig.Lacks(t, link.Heard(), "Dear diary")

	asked = s.Begin(protocol.TabBorrow.Name, borrow)
	l.Answer("allow")
	asked().OK()
	rig.Contains(t, s.Page(tab, "html", `{"maxBytes": 1000}`).OK(), "Dear diary")

	// Disconnecting needs no help from the server, and gives the tab back.
	l.popup.Click("#paired .disconnect")
	rig.Eventually(t, "the link has closed", link.Closed)
	l.awaitNoAgentWindow(t)
	rig.Equal(t, l.popup.Eval(fmt.Sprintf("chrome.tabs.get(%d).then((tab) => tab.windowId === %d)", tab, s.WindowID)), "false")
}

func TestAServerMustAskEvenWhereLocalAgentsNeedNot(t *testing.T) {
	h := rig.Start(t)
	l := newLaptop(t, h.Person(t))
	l.popup.Eval(`chrome.storage.local.get("settings").then(({settings}) =>
		chrome.storage.local.set({settings: {...settings, confirmBorrow: false}}))`)
	h.AwaitReconnect(t, l.Worker().Close) // the next worker reads the setting
	local := h.NewAgent(t)
	url := local.Site.Page("/mine", "<title>Mine</title>")
	l.Open(url)
	tab := tabTitled(t, local, "Mine")
	local.Do("tab", "borrow", tab)
	local.Do("tab", "return", tab)

	s := pairedMock(t, l).Open("0000", "host")
	rig.Equal(t, s.Preferences.ConfirmBorrow, true)
	s.Ask(protocol.TabBorrow.Name, protocol.BorrowRequest{TabID: s.Tab(url).TabID, TimeoutMS: 1}).Refused("confirmation_timeout")
}

func TestAServerGetsNothingThatSupposesASharedMachine(t *testing.T) {
	l, site := sharedLaptop(t), rig.NewSite(t)
	link := pairedMock(t, l)
	s := link.Open("abcd", "host")
	s.Navigate(site.Page("/", `<input autofocus style="position: fixed; inset: 0">`))
	rig.Equal(t, link.Hello.Profile, "")

	for _, reply := range []mock.Reply{
		s.Ask(protocol.OpenUserTabs.Name, protocol.Pages{URLs: []string{site.URL("/")}}),
		s.CDP(s.TabID, "Input.dispatchKeyEvent", `{"type": "rawKeyDown", "windowsVirtualKeyCode": 86, "modifiers": 2}`),
	} {
		reply.Refused("remote_browser")
	}
	s.CDP(s.TabID, "Input.dispatchKeyEvent", `{"type": "keyDown", "windowsVirtualKeyCode": 86, "text": "v"}`).OK()
	rig.Contains(t, s.Evaluate(s.TabID, "location.href").OK(), site.URL("/"))
	next := protocol.Link{URL: site.Page("/next", "")}
	s.Ask(protocol.OpenLink.Name, protocol.LinkToOpen{TabID: s.TabID, Operation: s.Operation(), Link: next}).OK()
	s.Tab(next.URL)
	s.CDP(s.TabID, "Network.getAllCookies", `{}`).Refused("method_not_allowed")
	s.CDP(s.TabID, "Page.navigate", `{"url": "file:///notes.txt"}`).Refused("restricted_tab_url")
}

func TestAServerCannotTouchOrHearAnotherDaemonsSessions(t *testing.T) {
	local := rig.Visit(t, `<title>Local work</title><button onclick="console.log('a local remark')">Note</button>`)
	l := sharedLaptop(t)
	link := pairedMock(t, l)
	rig.Equal(t, len(link.Hello.Sessions), 0)
	var tab int
	_, err := fmt.Sscan(tabTitled(t, local, "Local work"), &tab)
	rig.Must(t, err)

	impostor := link.As(local.ID())
	impostor.Ask(protocol.SessionOpen.Name, protocol.OpenSession{}).Refused("session_exists")
	impostor.Page(tab, "html", `{"maxBytes": 1000}`).Refused("session_not_found")
	impostor.Ask(protocol.SessionClose.Name, protocol.Empty{}).Refused("session_not_found")
	s := link.Open("0000", "host")
	s.Page(tab, "html", `{"maxBytes": 1000}`).Refused("tab_not_found")
	s.Ask(protocol.TabBorrow.Name, protocol.BorrowRequest{TabID: tab, TimeoutMS: 1000}).Refused("tab_not_found")

	local.Do("click", "button")
	rig.Contains(t, local.Do("console"), "a local remark")
	s.Ask(protocol.TabList.Name, protocol.Empty{}).OK()
	rig.Lacks(t, link.Heard(), "a local remark", "Local work", local.Site.Hostname)

	l.popup.Click("#paired .disconnect")
	rig.Eventually(t, "the link has closed", link.Closed)
	local.Do("click", "button")
}
