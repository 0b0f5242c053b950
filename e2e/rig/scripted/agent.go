// Package scripted is an agent whose part is a script. It knows of a site only what bsk has printed and what its task
// has given it, fails its test if it names anything else, and counts what its calls cost.
package scripted

import (
	"regexp"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// Agent runs commands, and keeps all output.
type Agent struct {
	T    *testing.T
	Host *rig.Host
	// Program decides the principal, and Dir is its working directory. Sandboxed runs each command in a sandbox of its own.
	Program, Dir string
	Sandboxed    bool
	// Expects lets it wait for what it has not been shown, as one does who knows the application.
	Expects bool

	// Person, if there is one, gives each question the Answer.
	Person    *rig.Person
	Answer    string
	Questions []string

	outputs []string
	knowledge
}

// New returns an agent in the place of a sandbox, whose task gives it some addresses.
func New(t *testing.T, host *rig.Host, addresses ...string) *Agent {
	return &Agent{T: t, Host: host, Program: rig.Client, Dir: t.TempDir(), knowledge: knowledge{addresses: addresses}}
}

// Calls is how many commands it has run.
func (a *Agent) Calls() int { return len(a.outputs) }

// TokensSince counts all that was printed after so many calls.
func (a *Agent) TokensSince(calls int) int {
	return rig.Tokens(a.T, strings.Join(a.outputs[calls:], ""))
}

// Try runs a command.
func (a *Agent) Try(args ...string) rig.Result {
	a.T.Helper()
	rig.Must(a.T, a.checkCommand(args, a.Expects))
	cmd := a.Host.Command(a.Program, args...)
	if cmd.Dir = a.Dir; a.Sandboxed {
		cmd = rig.Sandboxed(a.T, a.Program, a.Host.Home, a.Dir, args...)
	}
	var result rig.Result
	if a.Person == nil {
		result = rig.Run(a.T, cmd)
	} else {
		var asked []string
		result, asked = a.Person.Attend(cmd, a.Answer)
		a.Questions = append(a.Questions, asked...)
	}
	output := result.Stdout + result.Stderr
	a.outputs = append(a.outputs, output)
	a.learn(output)
	a.T.Logf("$ bsk %s\n%s", strings.Join(args, " "), output)
	return result
}

// Run runs a command that must succeed.
func (a *Agent) Run(args ...string) string {
	a.T.Helper()
	return a.Try(args...).OK()
}

// Control returns a target for the control that was last printed with a description that matches a pattern:
// its ref or, if it was only named, its role and name.
func (a *Agent) Control(pattern string) string {
	a.T.Helper()
	target, found := a.lastControl(pattern)
	if !found {
		a.T.Fatalf("bsk has printed no %s", pattern)
	}
	return target
}

// Seek is Control for one that may still be on its way. Unless the last output has it, it looks for a text until that shows it.
func (a *Agent) Seek(text, pattern string) string {
	a.T.Helper()
	described := regexp.MustCompile(`@e\d+ (?:` + pattern + `)`)
	rig.Eventually(a.T, "find shows "+pattern, func() bool {
		return described.MatchString(spellOut(a.outputs[len(a.outputs)-1])) || described.MatchString(a.Run("find", text))
	})
	return a.Control(pattern)
}

// ClickSought clicks what Seek returns. Where the application has drawn it anew, and so nothing was done, it looks again.
func (a *Agent) ClickSought(text, pattern string, flags ...string) {
	a.T.Helper()
	rig.Eventually(a.T, "a click lands on "+pattern, func() bool {
		result := a.Try(append([]string{"click", a.Seek(text, pattern)}, flags...)...)
		if strings.Contains(result.Stderr, "effect_state") {
			result.OK()
		} else if result.Exit != 0 {
			a.Run("find", text)
		}
		return result.Exit == 0
	})
}

// Open goes to an address that a task gives.
func (a *Agent) Open(address string, flags ...string) string {
	a.T.Helper()
	return a.Run(append([]string{"open", a.Given(address)}, flags...)...)
}

// Given notes that a task gives an address.
func (a *Agent) Given(address string) string {
	a.addresses = append(a.addresses, address)
	return address
}
