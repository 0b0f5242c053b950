package link

import (
	"fmt"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func shows(text string) string { return fmt.Sprintf("document.body.innerText.includes(%q)", text) }

func TestThePopupFollowsTheLinkAndItsSessions(t *testing.T) {
	h := rig.Shared(t)
	popup := h.Person(t).Popup()
	popup.Await(shows("Connected") + "&&" + shows(string(h.Status(t).Browsers[0].InstanceID)))

	agent := h.NewAgent(t, "--name", "<b>Taxes</b>")
	agent.Load("<button>File</button>")
	agent.Do("click", "button")
	popup.Await(shows("<b>Taxes</b>") + "&&" + shows(agent.Site.Hostname) + "&&" + shows(`click button "File"`))
	agent.Do("session", "stop")
	popup.Await("!" + shows("Taxes"))

	h.Bsk(t, "daemon", "stop").OK()
	popup.Await(shows("Not connected"))
	h.StartDaemon(t)
	popup.Await(shows("Connected"))
}

func TestALabelFromThePopupChoosesTheBrowserAndLasts(t *testing.T) {
	h := rig.Start(t)
	popup := h.Person(t).Popup()
	popup.Await(`document.querySelector("#label").value === "default"`)
	popup.Type("#label", " 工作 ")
	popup.Click("#rename button")
	const label = "default 工作"
	labelled := func() bool { browsers := h.Status(t).Browsers; return len(browsers) == 1 && browsers[0].Label == label }
	rig.Eventually(t, "the daemon knows the label", labelled)

	h.Bsk(t, "daemon", "restart", "--port", "0").OK()
	rig.Eventually(t, "a new daemon knows it too", labelled)
	h.NewAgent(t, "--browser", label)
	h.NewAgent(t, "--browser", "default") // no longer its label, but still its profile
	h.Client(t, "session", "start", "--browser", "工作", "--json").Fails(client.NotFound, "browser_not_found")
}
