package remote

import (
	"fmt"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

func TestThePageTakesAServersWordsAsTextAndOnlyWhileItIsOpen(t *testing.T) {
	l := sharedLaptop(t)
	link := pairedMock(t, l)
	hears := func(text string) {
		rig.Eventually(t, "the server hears "+text, func() bool { return strings.Contains(link.Heard(), text) })
	}
	show := func(overview any) { link.As("").Ask(protocol.OverviewShow.Name, overview).OK() }
	s := link.Open("abcd", "sandbox")
	rig.Lacks(t, link.Heard(), protocol.OverviewWatched.Name)
	page := l.AgentsPage()
	hears(`{"on":true}`)

	const section = ".daemon:last-child"
	hostile := "<img src=x>\u202e" + strings.Repeat("W", 400)
	show(map[string]any{"access": 7})
	page.Sees(section, "cannot be shown")
	show(protocol.Overview{Denied: []string{strings.Repeat("a", 2<<20)}})
	page.Sees(section, "too large")
	show(protocol.Overview{
		Denied:  []string{hostile},
		Access:  []protocol.Access{{Principal: "sandbox", Grants: []protocol.SiteGrant{{Site: "git.example", Reason: hostile}}}},
		History: []protocol.Entry{{ID: "1", Kind: protocol.ChangeEntry, Text: hostile, Harness: hostile, Details: []string{hostile}}},
	})
	s.Ask(protocol.SessionTask.Name, protocol.Activity{Text: hostile}).OK()
	page.Sees(section, "As the server 127.0.0.1:", "<img src=x>WWW")
	page.Sees("#sessions", "<img src=x>WWW")
	page.Call("Emulation.setDeviceMetricsOverride", map[string]any{"width": 360, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	page.Await(`document.documentElement.scrollWidth <= 360 && !document.querySelector("main img")`)
	page.Click(section + " .revoke")
	hears(`{"principal":"sandbox","site":"git.example"}`)

	t.Log("a prompt has room for all that it shows, and a late answer goes to the server")
	question := protocol.Question{
		Title:     "Send this?",
		Site:      "git.example",
		Words:     hostile,
		TimeoutMS: rig.Patience.Milliseconds(),
		Request: &protocol.AskedRequest{
			Method: "POST",
			Path:   "/issues",
			Fields: []protocol.SentField{{Name: "title", Value: hostile}},
			More:   2,
		},
		Sites: []protocol.AskedSite{{Site: "docs.example"}, {Site: "git.example", Write: true}},
	}
	for i, label := range []string{"This once", "This task", "Always", "It only reads"} {
		question.Choices = append(question.Choices, protocol.Choice{ID: fmt.Sprint("c", i), Label: label})
	}
	asked := s.Begin(protocol.PersonAsk.Name, question)
	l.Prompt().Await(`(main => main.scrollHeight <= main.clientHeight + 1 && main.scrollWidth <= innerWidth)(document.querySelector("main"))`)
	rig.Contains(t, l.Answer("c3"), "POST /issues", "title", "and 2 more fields", "docs.example", "Read and change")
	asked().OK()
	question.TimeoutMS, question.LateID = 100, "seven"
	s.Ask(protocol.PersonAsk.Name, question).Refused("confirmation_timeout")
	page.Sees("#questions", "stopped waiting")
	page.Click("#questions [data-choice=c2]")
	hears(`{"id":"seven","choice":"c2"}`)

	page.Close()
	hears(`{"on":false}`)
}
