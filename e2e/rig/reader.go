package rig

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bsk/client"
)

// Reader is a sandboxed agent under the default policy that may only read a real application. The person is there, and
// any question to them fails the test.
type Reader struct {
	*Agent
	Person *Person
	// Pages and Inputs count what it has done.
	Pages, Inputs int
}

// NewReader starts a host of its own, on which the person signs in, and closes the tab.
func NewReader(t testing.TB, site string, signIn func(*Person) *View) *Reader {
	t.Helper()
	h := NewHost(t)
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	person := h.Present(t)
	signIn(person).Close()
	h.Grant(t, site)
	return &Reader{Agent: h.NewAgent(t), Person: person}
}

func (r *Reader) unasked(args ...string) Result {
	r.t.Helper()
	result, questions := r.Person.Attend(r.Command(args...), "refuse")
	r.t.Logf("$ bsk %s\n%.600s", strings.Join(args, " "), result.Stderr+result.Stdout)
	if len(questions) > 0 || strings.Contains(result.Stderr, "stopped") || result.Exit == client.Cancelled.ExitCode() {
		r.t.Errorf("bsk %s was held up: %s%q", strings.Join(args, " "), result.Stderr, questions)
	}
	return result
}

var disclosure = regexp.MustCompile(`(@e\d+) (?:tab ("[^"]*")|(?:button|menu) ("[^"]*")(?: \[[^]]*\])*? \[(?:collapsed|has-submenu)\])`)

// Leaf opens each page, and clicks each tab and closed menu whose name it has not met before, and is not told to pass over.
// A click that fails is not counted, since the one before may have hidden its target.
func (r *Reader) Leaf(pages []string, passOver ...string) {
	r.t.Helper()
	seen := map[string]bool{}
	for _, name := range passOver {
		seen[strconv.Quote(name)] = true
	}
	for _, page := range slices.Compact(slices.Sorted(slices.Values(pages))) {
		r.Pages++
		Lacks(r.t, r.unasked("navigate", page).OK(), "HTTP 40")
		for _, match := range disclosure.FindAllStringSubmatch(r.Do("snapshot"), -1) {
			name := match[2] + match[3]
			if !seen[name] && r.unasked("click", match[1], "--timeout", "3s").Exit == 0 {
				r.Inputs++
			}
			seen[name] = true
		}
	}
}

// Follow takes the steps on each line of a script: `PAGE | STEP | ... | TEXT`, where the page must end up showing the text.
// A step clicks a target, chooses with `TARGET = OPTION`, or enters text with `TARGET < TEXT`.
func (r *Reader) Follow(base, script string) {
	r.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		cells := strings.Split(strings.TrimSpace(line), " | ")
		r.unasked("navigate", base+cells[0]).OK()
		for _, step := range cells[1 : len(cells)-1] {
			args := []string{"click", step}
			if target, option, chooses := strings.Cut(step, " = "); chooses {
				args = []string{"select", target, "--value", option}
			} else if target, text, enters := strings.Cut(step, " < "); enters {
				args = []string{"fill", target, "--value", text, "--submit"}
			}
			if r.Inputs++; r.unasked(args...).Exit != 0 {
				r.t.Errorf("%s: %s failed", cells[0], step)
			}
		}
		want := cells[len(cells)-1]
		if !strings.Contains(r.Do("snapshot"), want) {
			r.t.Errorf("%s does not show %q", line, want)
		}
	}
}
