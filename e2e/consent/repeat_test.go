package consent

import (
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestAReplayAsksForItsSitesInOneQuestion(t *testing.T) {
	a, person := withPerson(t)
	news := rig.NewSite(t)
	first := news.Page("/{$}", "<p>Today's word is plum")
	form := a.Site.Page("/{$}", `<form method=post action=/word><input name=word aria-label=Word><input type=password name=key aria-label=Key>
		<button>Keep</button></form>`)
	add := rig.Shared(t).Command(rig.Bsk, "secret", "add", "words", "--store", "file", "--site", form, "--principal", a.Info.Principal)
	add.Stdin = strings.NewReader("Zq8-lantern-41\n")
	rig.Run(t, add).OK()
	defer rig.Shared(t).Bsk(t, "secret", "remove", "words")
	person.Attend(a.Command("access", "request", "--read", first, "--write", form), "task")
	a.Do("open", first)
	a.Do("navigate", form)
	a.Do("fill", "[name=word]", "--value", "plum")
	a.Do("fill", "[name=key]", "--from-secret", "words", "--submit")
	rig.Contains(t, a.Do("session", "save", "--purpose", "Keep the word"), "key=secret:words")
	trace := filepath.Join(a.Dir, "trace")

	b := a.Host.NewAgent(t)
	result, questions := person.Attend(b.Command("replay", trace, "--set", "word=pear"), "task")
	rig.Contains(t, result.OK(), "Today's word is plum")
	rig.Equal(t, len(questions), 1)
	rig.Contains(t, questions[0], "2 sites", news.Hostname, a.Site.Hostname, "Keep the word")
	rig.Equal(t, a.Site.Requests("POST", "/word")[1].Body, "word=pear&key=Zq8-lantern-41")
	rig.Contains(t, b.Do("access", "list"), "read", news.Hostname)

	result, _ = answered(t, a.Host.NewAgent(t), person, "refuse", "replay", trace, "--json")
	rig.Equal(t, result.Fails(client.Cancelled, "user_denied").Effect(), client.EffectNone)
	rig.Equal(t, len(news.Requests("GET", "/")), 2)
}

func TestAnExpectationIsCheckedAfterThePersonHasAnswered(t *testing.T) {
	a, person := withPerson(t)
	grant(t, a, a.Site, "--write")
	a.Load(`<p id=total>12</p><form method=post action=/order><button>Pay now</button></form>`)
	const twelve = `[{"target": "#total", "field": "text", "equals": "12"}]`
	paying := rig.Begin(t, a.Command("click", "button", "--expect", twelve, "--json"))
	person.Prompt()
	person.Find(a.Site.URL("/")).Eval(`total.textContent = "120"`)
	person.Answer("once")
	rig.Equal(t, paying.Wait().Fails(client.PermissionDenied, "precondition_failed").Effect(), client.EffectNone)
	rig.Equal(t, len(a.Site.Requests("POST", "/order")), 0)

	// Leaving a page needs no grant, but reading it on the way out does.
	rig.Shared(t).Bsk(t, "access", "revoke", a.Site.URL("/"), "--principal", a.Info.Principal).OK()
	result, _ := answered(t, a, person, "refuse", "navigate", "about:blank", "--expect", twelve)
	rig.Lacks(t, result.Exits(2).Stderr, `"120"`)
}
