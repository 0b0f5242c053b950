package scripted

import (
	"encoding/json"
	"fmt"

	"bsk/e2e/rig"
)

// Step is one of a plan.
type Step map[string]any

// Click returns a step that clicks.
func Click(target string) Step { return Step{"action": "click", "target": target} }

// Fill returns a step that fills a field.
func Fill(target, value string) Step { return Step{"action": "fill", "target": target, "value": value} }

// Select returns a step that chooses an option.
func Select(target, label string) Step {
	return Step{"action": "select", "target": target, "label": label}
}

// Type returns a step that types at the caret.
func Type(value string) Step { return Step{"action": "type", "value": value} }

// Press returns a step that presses a key.
func Press(key string) Step { return Step{"action": "press", "key": key} }

// Navigate returns a step that loads a page.
func Navigate(url string) Step { return Step{"action": "navigate", "url": url} }

// Find returns a step that looks for a text.
func Find(text string) Step { return Step{"action": "find", "text": text} }

// Observe returns a step that prints the page's controls.
func Observe() Step { return Step{"action": "observe", "interactive": true} }

// Await returns a step that waits for something to appear.
func Await(target string) Step {
	return Step{"action": "wait-for-element", "target": target, "timeout": "2m"}
}

// With adds a parameter.
func (s Step) With(key string, value any) Step {
	s[key] = value
	return s
}

// Submit has a fill press Enter afterwards.
func (s Step) Submit() Step { return s.With("submit", true) }

// TryPlan runs steps in one call.
func (a *Agent) TryPlan(steps ...Step) rig.Result {
	a.T.Helper()
	encoded, err := json.Marshal(steps)
	rig.Must(a.T, err)
	return a.Try("plan", "--steps", string(encoded))
}

// Plan runs steps that must all succeed.
func (a *Agent) Plan(steps ...Step) string {
	a.T.Helper()
	output := a.TryPlan(steps...).OK()
	rig.Contains(a.T, output, fmt.Sprintf("plan ok completed=%d/%[1]d", len(steps)))
	return output
}
