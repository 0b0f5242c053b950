//go:build apps && unix

package apps

import (
	"fmt"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/scripted"
)

// agent does tasks, each of which builds on those before it, and reports what they cost.
type agent struct {
	*scripted.Agent
	files  folder
	report []string
}

// newAgent starts a browser under the default preset, in which the sandbox may change one site.
func newAgent(t *testing.T, site string, files map[string]string) *agent {
	t.Helper()
	host := rig.NewHost(t)
	host.KeepDefaultPolicy(t)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	host.Grant(t, site, "--write")
	a := &agent{Agent: scripted.New(t, host), files: newFolder(t, files)}
	a.Dir, a.Expects = a.files.dir, true
	t.Cleanup(func() {
		t.Logf("%d tasks, %s\n%s", len(a.report), a.costSince(0), strings.Join(a.report, "\n"))
	})
	return a
}

func (a *agent) costSince(call int) string {
	return fmt.Sprintf("%d calls, %d tokens", a.Calls()-call, a.TokensSince(call))
}

func (a *agent) task(name string, do func()) {
	a.T.Helper()
	a.T.Logf("== %s", name)
	first := a.Calls()
	do()
	a.report = append(a.report, name+": "+a.costSince(first))
}
