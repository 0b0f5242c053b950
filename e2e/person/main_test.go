// Package person tests what keeps the person in charge: borrowing, help, Stop, leases and stale sign-ins.
package person

import (
	"fmt"
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// desk is an agent, and a person who has a window of three tabs. The middle one is there to be borrowed.
type desk struct {
	*rig.Agent
	person *rig.Person
	worker *rig.View
	url    string
	tab    string
}

func newDesk(t *testing.T, html string, startFlags ...string) *desk {
	t.Helper()
	return newDeskAt(t, rig.Shared(t), html, startFlags...)
}

func newDeskAt(t *testing.T, host *rig.Host, html string, startFlags ...string) *desk {
	t.Helper()
	d := &desk{Agent: host.NewAgent(t, startFlags...), person: host.Present(t)}
	d.worker, d.url = d.person.Worker(), d.Site.Page("/mine", html)
	other := d.Site.Page("/other", "<title>Other</title>")
	d.tab = d.worker.Eval(fmt.Sprintf("chrome.windows.create({url: [%q, %q, %[1]q]}).then(w => w.tabs[1].id)", other, d.url))
	d.person.Find(d.url)
	t.Cleanup(func() {
		d.worker.Eval(fmt.Sprintf("chrome.tabs.query({url: %q}).then(tabs => chrome.tabs.remove(tabs.map(tab => tab.id)))", d.Site.URL("/*")))
	})
	return d
}

// place describes where the tab is.
func (d *desk) place() string {
	return d.worker.Eval(`chrome.tabs.get(` + d.tab + `).then(async t => {
		const group = t.groupId < 0 ? "" : (await chrome.tabGroups.get(t.groupId)).title;
		return "window=" + t.windowId + " index=" + t.index + " pinned=" + t.pinned + " group=" + group;
	})`)
}

// awaitNoPrompt also waits for the badge, which counts the questions that can still be answered.
func (d *desk) awaitNoPrompt(t *testing.T, badge string) {
	t.Helper()
	rig.Eventually(t, "the question has gone", func() bool { return len(d.person.Targets(rig.PromptPage)) == 0 })
	d.worker.Await(`chrome.action.getBadgeText({}).then(text => text === "` + badge + `")`)
}

const counter = `<title>Mine</title><button onclick="out.textContent++">Add</button><p id="out">0</p>`
