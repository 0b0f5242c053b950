//go:build figures

package gitea

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// agent is a scripted agent that knows of a page only what bsk has printed. It counts every call,
// and keeps all output.
type agent struct {
	t       *testing.T
	host    *rig.Host
	dir     string
	outputs []string
	// sandboxed runs each command in a sandbox of its own.
	sandboxed bool

	// person, if present, gives each question the answer.
	person    *rig.Person
	answer    string
	questions []string
}

func (a *agent) run(args ...string) string {
	a.t.Helper()
	return a.try(args...).OK()
}

func (a *agent) try(args ...string) rig.Result {
	a.t.Helper()
	cmd := a.host.Command(rig.Client, args...)
	if cmd.Dir = a.dir; a.sandboxed {
		cmd = rig.Sandboxed(a.t, rig.Client, a.host.Home, a.dir, args...)
	}
	var result rig.Result
	if a.person == nil {
		result = rig.Run(a.t, cmd)
	} else {
		var asked []string
		result, asked = a.person.Attend(cmd, a.answer)
		a.questions = append(a.questions, asked...)
	}
	a.outputs = append(a.outputs, result.Stdout+result.Stderr)
	a.t.Logf("$ bsk %s\n%s", strings.Join(args, " "), result.Stdout+result.Stderr)
	return result
}

// ref returns the ref of the control that was last printed with this description.
func (a *agent) ref(description string) string {
	a.t.Helper()
	pattern := regexp.MustCompile(`(@e\d+) ` + regexp.QuoteMeta(description))
	for _, output := range slices.Backward(a.outputs) {
		if matches := pattern.FindAllStringSubmatch(output, -1); matches != nil {
			return matches[len(matches)-1][1]
		}
	}
	a.t.Fatalf("bsk has printed no %s", description)
	return ""
}

// named returns a role and a name as a target, for a control that was printed on an earlier page.
func (a *agent) named(description string) string {
	a.t.Helper()
	a.ref(description)
	return description
}

type step map[string]any

func click(target string) step { return step{"action": "click", "target": target} }

func fill(target, value string) step { return step{"action": "fill", "target": target, "value": value} }

func (s step) submit() step {
	s["submit"] = true
	return s
}

func (a *agent) tryPlan(steps ...step) rig.Result {
	a.t.Helper()
	encoded, err := json.Marshal(steps)
	rig.Must(a.t, err)
	return a.try("plan", "--steps", string(encoded))
}

func (a *agent) plan(steps ...step) string {
	a.t.Helper()
	output := a.tryPlan(steps...).OK()
	rig.Contains(a.t, output, fmt.Sprintf("plan ok completed=%d/%[1]d", len(steps)))
	return output
}
