package rig

import (
	"fmt"
	"os/exec"
	"testing"
	"time"
)

// PromptPage begins the address of every question for the person.
const PromptPage = ExtensionOrigin + "/prompt.html"

// Present returns the person, watching the browser. Without that, a headless one has nobody to ask.
func (h *Host) Present(t testing.TB) *Person {
	t.Helper()
	p := h.Person(t)
	p.Worker()
	return p
}

// Prompt waits for a question. This person is patient: as with "Let it ask again", they hold no
// earlier question against its asker.
func (p *Person) Prompt() *View {
	p.t.Helper()
	view := p.Find(PromptPage)
	// As a person would, wait until it is drawn: a click on a window that is still settling misses.
	view.Await(`document.querySelector("#title").textContent !== "" && !document.querySelector(".agree:disabled") &&
		[...document.images].every((image) => image.complete)`)
	view.Eval(`chrome.runtime.sendMessage({kind: "question", id: new URLSearchParams(location.search).get("id")})
		.then((view) => chrome.runtime.sendMessage({kind: "letAsk", asker: view.asker.principal.split(" (")[0]}))`)
	return view
}

// Answer waits for a question and clicks the choice with the given id, or "refuse". It returns the
// question's text.
func (p *Person) Answer(choice string) string {
	p.t.Helper()
	view := p.Prompt()
	text := view.Eval("document.body.innerText")
	if choice == "refuse" {
		view.Click("#refuse")
	} else {
		view.Click(fmt.Sprintf("[data-choice=%s]", choice))
	}
	Eventually(p.t, "the question has gone", func() bool { return len(p.Targets(view.URL)) == 0 })
	return text
}

// TabID returns the id of the tab that shows an address.
func (p *Person) TabID(url string) string {
	p.t.Helper()
	return p.Worker().Eval(fmt.Sprintf("chrome.tabs.query({}).then(tabs => tabs.find(tab => tab.url === %q).id)", url))
}

// Borrow borrows a tab, to which the person agrees.
func (a *Agent) Borrow(p *Person, tab string) string {
	a.t.Helper()
	borrowing := Begin(a.t, a.Command("tab", "borrow", tab))
	p.Answer("allow")
	return borrowing.Wait().OK()
}

// Attend runs a command, and gives the same answer to each question that it raises. It returns the questions' texts too.
func (p *Person) Attend(cmd *exec.Cmd, choice string) (result Result, questions []string) {
	p.t.Helper()
	running, ended := Begin(p.t, cmd), make(chan Result, 1)
	go func() { ended <- running.Wait() }()
	for {
		select {
		case result = <-ended:
			return result, questions
		case <-time.After(100 * time.Millisecond):
			if len(p.Targets(PromptPage)) > 0 {
				questions = append(questions, p.Answer(choice))
			}
		}
	}
}
