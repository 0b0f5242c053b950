package person

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// room is a desktop on which the person writes a letter, beside the windows of bsk.
type room struct {
	*rig.Desktop
	t      *testing.T
	host   *rig.Host
	person *rig.Person
	worker *rig.View
	letter string
	url    string
}

func newRoom(t *testing.T) *room {
	h := rig.NewHost(t)
	r := &room{Desktop: rig.NewDesktop(t, h), t: t, host: h, url: rig.NewSite(t).Page("/", `<title>Letter</title><textarea></textarea>`)}
	h.StartDaemon(t)
	h.Launch(t, r.url)
	r.person, r.letter = h.Person(t), r.Window("Letter")
	r.worker = r.person.Worker()
	r.Do("windowsize", r.letter, "600", "900", "windowmove", r.letter, "0", "0")
	return r
}

// write takes the pointer and the focus back to the letter.
func (r *room) write() {
	r.Do("mousemove", "5", "990", "windowactivate", "--sync", r.letter)
}

// newAgent starts a session whose window is clear of the letter, and returns its front page.
func (r *room) newAgent() (*rig.Agent, *rig.View) {
	a := r.host.NewAgent(r.t, "--width", "900", "--height", "700")
	a.Load(counter)
	r.Do("windowmove", "--sync", r.Window("Agent Window: "+a.ID()), "650", "50")
	return a, r.person.Find("front.html?session=" + a.ID())
}

func (r *room) awaitHeld(how string) {
	r.t.Helper()
	rig.Eventually(r.t, "the holds are "+strconv.Quote(how), func() bool {
		var all []string
		for _, hold := range r.host.Status(r.t).Holds {
			all = append(all, hold.How)
		}
		return strings.Join(all, " ") == how
	})
}

func (r *room) awaitActiveTab(a *rig.Agent, title string) {
	r.t.Helper()
	r.worker.Await(
		fmt.Sprintf("chrome.tabs.query({windowId: %d, active: true}).then(([tab]) => tab.title.startsWith(%q))", a.Info.AgentWindowID, title),
	)
}

func TestEveryButtonTakesAPressOfHumanLength(t *testing.T) {
	r := newRoom(t)
	a, front := r.newAgent()
	// Each press is the one that focuses the window.
	pressOnFront := func(selector string, ms int) {
		r.write()
		front.Await(`!document.hasFocus() && document.visibilityState === "visible"`)
		r.Press(front, selector, ms)
	}
	for _, ms := range []int{50, 150, 400} {
		for _, how := range []string{"stop", "takeover"} {
			pressOnFront("[data-control="+how+"]", ms)
			r.awaitHeld(how)
			if how == "takeover" {
				r.awaitActiveTab(a, "Mine")
			}
			pressOnFront("[data-control=resume]", ms)
			r.awaitHeld("")
		}
	}

	t.Log("the agent cannot take the page from under the pointer, and a press beside the buttons shows the real tab")
	a.Do("tab", "select", r.person.TabID(a.Site.URL("/")))
	rig.Equal(t, front.Eval("document.visibilityState"), "visible")
	for _, selector := range []string{"#show", "h1"} {
		pressOnFront(selector, 200)
		r.awaitActiveTab(a, "Mine")
	}

	t.Log("a prompt")
	r.worker.Eval(fmt.Sprintf("chrome.tabs.query({url: %q}).then(([{windowId}]) => chrome.tabs.create({windowId, url: %q, active: false}))",
		r.url, a.Site.Page("/lent", counter)))
	r.person.Find("/lent")
	answer := func(selector string, ms int) rig.Result {
		r.write()
		asking := rig.Begin(t, a.Command("tab", "borrow", r.person.TabID(a.Site.URL("/lent")), "--json"))
		prompt := r.person.Prompt()
		window := r.Window("Lend a tab")
		r.Do("windowmove", "--sync", window, "700", "300", "windowraise", window)
		rig.Equal(t, r.Do("getactivewindow"), r.letter)
		r.Press(prompt, selector, ms)
		return asking.Wait()
	}
	answer("#refuse", 50).Fails(client.Cancelled, "user_denied")
	answer("[data-choice=allow]", 400).OK()

	t.Log("the popup")
	r.write()
	r.worker.Await("chrome.action.openPopup().then(() => true)")
	popup := r.person.Find("popup.html")
	pressInPopup := func(control string, ms int, held string) {
		r.Reach(popup, "[data-control="+control+"]")
		r.Hold(ms)
		r.awaitHeld(held)
	}
	pressInPopup("pause", 150, "pause")
	pressInPopup("resume", 150, "")
	pressInPopup("stop", 400, "stop")
	pressInPopup("resume", 50, "")
	pressInPopup("takeover", 150, "takeover")
	r.awaitActiveTab(a, "Mine")

	t.Log("ending the session lifts nothing, and the shortcut pauses all agents")
	pressOnFront("[data-control=end]", 400)
	rig.Eventually(t, "the session has ended", func() bool { return len(r.host.Status(t).Sessions) == 0 })
	r.write()
	r.Do("key", "alt+shift+h")
	r.awaitHeld("takeover pause")
	r.worker.Await(`chrome.action.getBadgeText({}).then(text => text === "II")`)
}

func TestClosingTheAgentWindowRestoresBorrowedTabs(t *testing.T) {
	r := newRoom(t)
	a, _ := r.newAgent()
	first, form := a.Site.Page("/first", "<title>First</title>"), a.Site.Page("/form", `<title>Form</title><textarea id="draft"></textarea>`)
	// Both tabs show one address, and so does a tab of the agent's.
	a.Do("navigate", form)
	drafts := []string{"Dear Ann", "Dear Bob"}
	for _, draft := range drafts {
		tab := r.worker.Eval(fmt.Sprintf(
			"chrome.tabs.query({url: %q}).then(([{windowId}]) => chrome.tabs.create({windowId, url: %q, active: false})).then(tab => tab.id)",
			r.url,
			first,
		))
		r.person.Find(first).Leave()
		a.Borrow(r.person, tab)
		a.Do("navigate", form)
		a.Do("fill", "#draft", "--value", draft)
		a.Eval(`history.replaceState(1, "")`) // the browser otherwise notes a form's state a second later
	}
	home := r.worker.Eval(fmt.Sprintf("chrome.tabs.query({url: %q}).then(([tab]) => tab.windowId)", r.url))
	r.Do("windowactivate", "--sync", r.Window("Agent Window"), "key", "ctrl+shift+w")

	rig.Eventually(t, "the session has ended", func() bool { return len(r.host.Status(t).Sessions) == 0 })
	rig.Contains(t, a.Fails(client.NotFound, "session_not_found", "observe").Message, "closed its Agent Window")
	r.worker.Await(fmt.Sprintf(`chrome.tabs.query({url: "http://*/*"}).then(async (tabs) => {
		const describe = ({id}) => chrome.scripting.executeScript({target: {tabId: id}, func: () => document.title + " " + history.length + " " + document.querySelector("textarea").value});
		const all = (await Promise.all(tabs.map(describe))).map(([{result}]) => result);
		return tabs.every((tab) => tab.windowId === %s) && tabs[0].active && all.slice(1).sort().join() === "Form 2 Dear Ann,Form 2 Dear Bob";
	})`, home))
	rig.Eventually(t, "the letter has the keyboard", func() bool { return r.Do("getactivewindow") == r.letter })
}
