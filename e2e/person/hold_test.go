package person

import (
	"path/filepath"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const held = "human_intervention"

func TestAStopHoldsThePrincipalUntilThePersonResumes(t *testing.T) {
	h := rig.Start(t)
	h.Launch(t, "--headless", "--profile", "second")
	a, other := h.NewAgent(t, "--browser", "default"), h.NewAgent(t, "--browser", "second")
	url := a.Site.Page("/mine", counter)
	person := h.Person(t)
	person.Open(url)
	sibling, tab := h.NewAgent(t, "--browser", "default"), person.TabID(url)
	sibling.Do("observe", "--tab-id", tab)
	keptOut := func() {
		t.Helper()
		other.Fails(client.UserAborted, held, "navigate", url)
		sibling.Fails(client.UserAborted, held, "observe", "--tab-id", tab)
		for _, browser := range []string{"default", "second"} {
			h.Client(t, "session", "start", "--browser", browser, "--json").Fails(client.UserAborted, held)
			h.Client(t, "open", url, "--browser", browser, "--json").Fails(client.UserAborted, held)
		}
	}

	person.Find("front.html?session=" + a.ID()).Click("[data-control=stop]")
	rig.PersonAt(t, filepath.Join(h.State, "profiles", "second")).
		Find("front.html").
		Await(`document.querySelector(".held").checkVisibility()`)
	a.Do("session", "stop")
	keptOut()
	rig.Contains(t, h.Client(t, "status").OK(), "sandbox (stop in browser ")
	rig.Contains(t, h.Client(t, "doctor").OK(), "agents held", "the person has stopped you")
	h.Client(t, "policy", "show").OK()
	h.Client(t, "resume", "--json").Fails(client.PermissionDenied, "host_only")
	h.Bsk(t, "open", url, "--browser", "default").OK() // another principal

	t.Log("restarts lift nothing")
	h.Bsk(t, "browser", "close").OK()
	h.Bsk(t, "daemon", "restart", "--port", "0").OK()
	keptOut()
	rig.Contains(t, a.Do("session", "heartbeat"), "session=none", "held=stop")
	a.Fails(client.Timeout, held, "session", "heartbeat", "--wait", "--timeout", "100ms")
	waiting := rig.Begin(t, other.Command("session", "heartbeat", "--wait"))
	h.Launch(t, "--headless")
	keptOut()

	h.Person(t).Popup().Click("#holds button")
	rig.Lacks(t, waiting.Wait().OK(), "held")
	other.Do("navigate", url)
	h.NewAgent(t, "--browser", "default").Do("navigate", url)
	rig.Contains(t, h.Bsk(t, "audit").OK(), "pause principal=sandbox session="+a.ID()+" by=person reason=stop", "resume principal=sandbox")
}

func TestTheHostAndThePersonLiftEachOthersHolds(t *testing.T) {
	d := newDesk(t, counter)
	h, front := d.Host, d.person.Find("front.html?session="+d.ID())
	t.Cleanup(func() { h.Bsk(t, "resume").OK() })
	d.Load(counter)
	h.Bsk(t, "pause", "--principal", "sidecar:none", "--json").Fails(client.InvalidParams, "")
	h.Bsk(t, "pause", "--principal", "host").OK()
	running := d.hang(t)
	rig.Contains(t, h.Bsk(t, "pause").OK(), "held: host (pause on the host", "held: all agents")
	rig.Equal(t, running.Wait().Fails(client.UserAborted, held).Effect(), client.EffectUnknown)
	h.Bsk(t, "resume", "--principal", "sandbox", "--json").Fails(client.InvalidParams, "all_paused")

	front.Click("[data-control=resume]")
	d.Do("session", "heartbeat", "--wait")
	d.Do("observe")
	h.Bsk(t, "session", "start", "--json").Fails(client.UserAborted, held)

	front.Click("[data-control=stop]")
	front.Await(`document.querySelector(".held").checkVisibility()`)
	rig.Eventually(t, "the daemon knows", func() bool { return len(h.Status(t).Holds) == 2 })
	rig.Equal(t, h.Bsk(t, "resume").OK(), "(no agent is held)")
	d.Do("click", "button")
	front.Await(`!document.querySelector(".held").checkVisibility()`)
}
