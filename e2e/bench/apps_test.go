//go:build unix

package bench

import (
	"fmt"
	"net/http"
	"net/netip"
	"os/exec"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

// application is a real one with two controls, of which a click on either opens its own part and closes the other's.
type application struct {
	name     string
	start    func(b *testing.B) (url string)
	controls [2]string
	// open matches a control whose part is open, or an element around it.
	open string
}

var applications = []application{
	{"Gitea: open a filter of the issues", startGitea, [2]string{".label-filter", `.ui.dropdown:has([href*="sort=oldest"])`}, ".active"},
	{
		"JupyterLab: change the side panel",
		func(b *testing.B) string {
			return "http://" + rig.ServeJupyter(b, b.TempDir()) + "/lab?token=open-sesame"
		},
		[2]string{`[data-id="jp-running-sessions"]`, `[data-id="table-of-contents"]`}, ".lm-mod-current",
	},
	{
		"code-server: change the side bar",
		func(b *testing.B) string {
			dir := b.TempDir()
			return "http://" + rig.ServeCodeServer(b, dir, b.TempDir()) + "/?folder=" + dir
		},
		[2]string{".activitybar li:has(.codicon-search-view-icon)", ".activitybar li:has(.codicon-explorer-view-icon)"}, ".checked",
	},
}

func startGitea(b *testing.B) string {
	address := rig.FreeAddress(b)
	gitea := rig.Gitea(b, int(netip.MustParseAddrPort(address).Port()))
	rig.Run(b, gitea("migrate")).OK()
	rig.Run(b, gitea("admin", "user", "create", "--username", "alice", "--password", "Correct-Horse-42",
		"--email", "alice@example.test", "--must-change-password=false")).OK()
	rig.Begin(b, gitea("web"))
	creates := func(path, body string) bool {
		answer, err := http.Post("http://alice:Correct-Horse-42@"+address+"/api/v1/"+path, "application/json", strings.NewReader(body))
		return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusCreated
	}
	rig.Eventually(b, "Gitea makes a repository", func() bool { return creates("user/repos", `{"name": "seed"}`) })
	rig.Equal(b, creates("repos/alice/seed/labels", `{"name": "bug", "color": "#ee0701"}`), true)
	for i := range 20 {
		rig.Equal(b, creates("repos/alice/seed/issues", fmt.Sprintf(`{"title": "Issue %d"}`, i)), true)
	}
	return "http://" + address + "/alice/seed/issues"
}

func (a application) by(b *testing.B, t tool, url string) side {
	await := func(expression string) {
		rig.Eventually(b, t.name+" finds that "+expression, func() bool { return t.do(b, "evaluate", "!!("+expression+")") == "true" })
	}
	t.do(b, "navigate", url)
	for _, control := range a.controls {
		await(fmt.Sprintf("document.querySelector(%q)?.checkVisibility() && !document.querySelector('#jupyterlab-splash')", control))
	}
	return side{
		every: 1,
		start: func(i int) *exec.Cmd {
			await("document.getAnimations().every((one) => one.effect.getComputedTiming().endTime > 2000)")
			return t.prepare("click", a.controls[i%2])
		},
		check: func(i int, output string) {
			await(fmt.Sprintf("document.querySelector(%q).closest(%q)", a.controls[i%2], a.open))
			t.reported(b, output, "\n+ ")
		},
	}
}

// BenchmarkApplications prints the time of a click in real applications. Only bsk waits for what the click sets off.
func BenchmarkApplications(b *testing.B) {
	rows := "\n| Click | bsk | agent-browser | Ratio |\n|---|---|---|---|\n"
	for _, a := range applications {
		if !isChosen(a.name) {
			continue
		}
		b.Run(a.name, func(b *testing.B) {
			url := a.start(b)
			runs, _ := takeTurns(b, 16, a.by(b, bsk(b), url), a.by(b, agentBrowser(b), url))
			ms, peers := medianTime(runs[0]), medianTime(runs[1])
			rows += fmt.Sprintf("| %s | %.1f ms | %.1f ms | %.2f |\n", a.name, ms, peers, ms/peers)
		})
	}
	fmt.Print(rows)
}
