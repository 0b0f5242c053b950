//go:build apps && unix

package apps

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// agent is a script that knows of a page only what bsk has printed, and fails if it names anything else.
type agent struct {
	t    *testing.T
	host *rig.Host
	// program decides the principal. files is its working directory.
	program string
	files   folder
	outputs []string
	// report has a line for each task that is done.
	report []string
	// person, if there is one, allows once whatever bsk asks about.
	person *rig.Person
}

// newAgent starts a browser under the default preset, in which the sandbox may change one site.
func newAgent(t *testing.T, site string, files map[string]string) *agent {
	t.Helper()
	host := rig.NewHost(t)
	host.KeepDefaultPolicy(t)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	host.Grant(t, site, "--write")
	a := &agent{t: t, host: host, program: rig.Client, files: newFolder(t, files)}
	t.Cleanup(func() {
		t.Logf("%d tasks, %s\n%s", len(a.report), a.costSince(0), strings.Join(a.report, "\n"))
	})
	return a
}

func (a *agent) costSince(call int) string {
	return fmt.Sprintf("%d calls, %d tokens", len(a.outputs)-call, rig.Tokens(a.t, strings.Join(a.outputs[call:], "")))
}

// task does one task, which builds on those before it, and notes what it cost.
func (a *agent) task(name string, do func()) {
	a.t.Helper()
	a.t.Logf("== %s", name)
	first := len(a.outputs)
	do()
	a.report = append(a.report, name+": "+a.costSince(first))
}

// try runs a command that takes no target.
func (a *agent) try(args ...string) rig.Result {
	a.t.Helper()
	if args[0] == "evaluate" || args[0] == "get-html" || slices.Contains(args, "--selector") {
		a.t.Fatalf("a task may not use %v", args)
	}
	cmd := a.host.Command(a.program, args...)
	cmd.Dir = a.files.dir
	var result rig.Result
	if a.person == nil {
		result = rig.Run(a.t, cmd)
	} else {
		result, _ = a.person.Attend(cmd, "once")
	}
	a.outputs = append(a.outputs, result.Stdout+result.Stderr)
	a.t.Logf("$ bsk %s\n%s", strings.Join(args, " "), result.Stdout+result.Stderr)
	return result
}

func (a *agent) run(args ...string) string {
	a.t.Helper()
	return a.try(args...).OK()
}

// on runs a command on a target.
func (a *agent) on(command, target string, flags ...string) string {
	a.t.Helper()
	return a.run(append([]string{command, a.printed(target)}, flags...)...)
}

func (a *agent) click(target string, flags ...string) string {
	a.t.Helper()
	return a.on("click", target, flags...)
}

func (a *agent) fill(target, value string, flags ...string) string {
	a.t.Helper()
	return a.on("fill", target, append([]string{"--value", value}, flags...)...)
}

var targetForm = regexp.MustCompile(`^(@e\d+|[a-z]+ ".*"( \[ctx: .*\])?)$`)

// printed returns a target, provided that it is a ref, a role with a name, or a text that bsk has printed.
func (a *agent) printed(target string) string {
	a.t.Helper()
	words := strings.TrimPrefix(target, "text ")
	if !targetForm.MatchString(target) ||
		!slices.ContainsFunc(a.outputs, func(output string) bool { return strings.Contains(output, words) }) {
		a.t.Fatalf("bsk has printed no %s", target)
	}
	return target
}

// ref returns the ref of the control that was last printed with a description that matches a pattern.
func (a *agent) ref(pattern string) string {
	a.t.Helper()
	described := regexp.MustCompile(`(@e\d+) ` + pattern)
	for _, output := range slices.Backward(a.outputs) {
		if matches := described.FindAllStringSubmatch(output, -1); matches != nil {
			return matches[len(matches)-1][1]
		}
	}
	a.t.Fatalf("bsk has printed no %s", pattern)
	return ""
}

// await waits for what the agent expects to appear, which bsk then has printed.
func (a *agent) await(target string) string {
	a.t.Helper()
	if !targetForm.MatchString(target) {
		a.t.Fatalf("%s is a selector", target)
	}
	rig.Contains(a.t, a.run("wait-for-element", target, "--timeout", "2m"), "satisfied=true")
	return target
}

// find looks for a text until a line of the answer matches a pattern, and returns the ref at the start of that match.
func (a *agent) find(text, pattern string) string {
	a.t.Helper()
	described := regexp.MustCompile(`@e\d+ ` + pattern)
	rig.Eventually(a.t, "find shows "+pattern, func() bool { return described.MatchString(a.run("find", text)) })
	return a.ref(pattern)
}

// clickFound clicks what find shows. Where the application has drawn it anew, and so nothing was done, it looks again.
func (a *agent) clickFound(text, pattern string, flags ...string) {
	a.t.Helper()
	rig.Eventually(a.t, "a click lands on "+pattern, func() bool {
		result := a.try(append([]string{"click", a.find(text, pattern)}, flags...)...)
		if strings.Contains(result.Stderr, "effect_state") {
			result.OK()
		}
		return result.Exit == 0
	})
}
