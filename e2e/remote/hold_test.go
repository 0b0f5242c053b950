package remote

import (
	"encoding/json"
	"regexp"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

func TestAServerThatIgnoresAStopIsKeptOut(t *testing.T) {
	l := sharedLaptop(t)
	link := pairedMock(t, l)
	s := link.Open("abcd", "sandbox")
	l.Find("front.html?session=abcd").Click("[data-control=stop]")
	var id []string
	rig.Eventually(t, "the server hears of it", func() bool {
		id = regexp.MustCompile(`"holds.changed".*?"id":("\w+")`).FindStringSubmatch(link.Heard())
		return id != nil
	})
	s.Ask(protocol.HoldsSet.Name, json.RawMessage(`{"lifted": [`+id[1]+`]}`)).OK()
	s.Evaluate(s.TabID, "1").Refused("human_intervention")
	s.Ask(protocol.SessionClose.Name, protocol.Closing{}).OK()
	link.As("efgh").Ask(protocol.SessionOpen.Name, protocol.OpenSession{Principal: "invented"}).Refused("human_intervention")
	rig.Shared(t).NewAgent(t).Do("observe") // the local sandbox is someone else

	l.popup.Click("#holds button")
	l.popup.Await(`!document.querySelector("#holds li")`)
	link.Open("efgh", "invented")
}

func TestAServerAndItsBrowsersPersonEachLiftOnlyTheirOwnHold(t *testing.T) {
	s, l := newServer(t), sharedLaptop(t)
	l.pair(s.link(t))
	s.awaitBrowsers(t, 1)
	a := s.NewAgent(t)
	front := l.Find("front.html?session=" + a.ID())
	s.Bsk(t, "pause").OK()
	front.Await(`document.querySelector(".held").innerText.includes("on that server")`)
	front.Click("[data-control=stop]")
	rig.Eventually(t, "the server knows", func() bool { return len(s.Status(t).Holds) == 2 })

	rig.Contains(t, s.Bsk(t, "resume").OK(), "held: all agents in that browser")
	a.Fails(client.UserAborted, "human_intervention", "observe")
	s.Bsk(t, "session", "start", "--json").Fails(client.UserAborted, "human_intervention")
	front.Click("[data-control=resume]")
	a.Do("session", "heartbeat", "--wait")
	a.Do("observe")
}
