//go:build figures

package gitea

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bsk/e2e/oracle"
	"bsk/e2e/rig"
)

const leastAgreement = 99 // percent

// pythonDocs serves Python's documentation, and returns its address.
func pythonDocs(t *testing.T) string {
	t.Helper()
	return rig.NewSite(t).Handle("/", http.FileServer(http.Dir(rig.Installed(t, "python-docs/usr/share/doc/python3.11/html"))).ServeHTTP)
}

func compareWithChrome(t *testing.T, a *rig.Agent, base string, paths ...string) {
	t.Helper()
	person := a.Host.Person(t)
	var all oracle.Tally
	for _, path := range paths {
		a.Do("navigate", base+path, "--timeout", "2m")
		view := person.Find(base + path)
		var snapshot string
		rig.Eventually(t, "the page is at rest", func() bool { // its scripts may still be drawing it
			before := snapshot
			snapshot = a.Do("snapshot", "--timeout", "2m")
			return snapshot == before
		})
		tally := oracle.Controls(view, snapshot)
		t.Logf("%s: %v; missed: %s", path, tally, strings.Join(tally.Missed, ", "))
		all.Add(tally)
	}
	t.Logf("%d pages: %v", len(paths), all)
	if !(all.Percent() >= leastAgreement) {
		t.Errorf("fewer than %d%% agree", leastAgreement)
	}
}

func TestControlsOfGiteaAreChromes(t *testing.T) {
	gitea, a := startServer(t), rig.Shared(t).NewAgent(t)
	a.Do("navigate", gitea.URL+"/user/login")
	a.Do("fill", "#user_name", "--value", user)
	a.Do("fill", "#password", "--value", password, "--submit")
	compareWithChrome(t, a, gitea.URL,
		"/?page=1", "/explore/repos", "/issues", "/repo/create", "/user/settings", "/alice", "/alice/seed", "/alice/seed/issues",
		"/alice/seed/issues/17", "/alice/seed/issues/new", "/alice/seed/labels", "/alice/seed/commits/branch/main",
		"/alice/seed/src/branch/main/README.md", "/alice/seed/settings")
}

func TestControlsOfPythonsDocsAreChromes(t *testing.T) {
	compareWithChrome(t, rig.Shared(t).NewAgent(t), pythonDocs(t),
		"library/json.html", "library/functions.html", "library/stdtypes.html", "tutorial/controlflow.html", "py-modindex.html", "search.html")
}

// peerSnapshots returns what agent-browser prints for each address, in the same Chromium.
func peerSnapshots(t *testing.T, urls []string) []string {
	t.Helper()
	arch := map[string]string{"amd64": "x64"}[runtime.GOARCH]
	if arch == "" {
		arch = runtime.GOARCH
	}
	program := rig.Installed(t, fmt.Sprintf("peer/node_modules/agent-browser/bin/agent-browser-%s-%s", runtime.GOOS, arch))
	rig.Must(t, os.Chmod(program, 0o755)) // its install script, which would do this, is not run
	browser, args := os.Getenv("BSK_BROWSER"), strings.Fields(rig.QuietBrowser)
	if browser == "" {
		browser = rig.Tool(t, "chromium")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	home := rig.NewHost(t) // only for a home directory with a short path
	run := func(words ...string) string {
		cmd := home.Command(program, words...)
		cmd.Env = append(cmd.Env, "AGENT_BROWSER_EXECUTABLE_PATH="+browser, "AGENT_BROWSER_ARGS="+strings.Join(args, ","))
		return rig.Run(t, cmd).OK()
	}
	defer run("close")
	var snapshots []string
	for _, url := range urls {
		run("open", url)
		snapshots = append(snapshots, run("snapshot"))
	}
	return snapshots
}

func TestADocumentationPageTakesHalfThePeersTokens(t *testing.T) {
	docs, a := pythonDocs(t), rig.Shared(t).NewAgent(t)
	urls := []string{docs + "library/json.html", docs + "library/stdtypes.html"}
	for i, peer := range peerSnapshots(t, urls) {
		a.Do("navigate", urls[i], "--timeout", "2m")
		snapshot, view := a.Do("snapshot", "--timeout", "2m"), a.Host.Person(t).Find(urls[i])
		ours, theirs := rig.Tokens(t, snapshot), rig.Tokens(t, peer)
		missing, texts := oracle.MissingText(view, snapshot)
		controls := oracle.Controls(view, snapshot)
		t.Logf("%s: %d tokens against %d (%.1f%%), with %d of %d texts and %v",
			filepath.Base(urls[i]), ours, theirs, 100*float64(ours)/float64(theirs), texts-len(missing), texts, controls)
		if 2*ours > theirs || texts == 0 || len(missing)+len(controls.Missed) > 0 {
			t.Errorf("too many tokens, or something is missing: %q %q", missing[:min(len(missing), 20)], controls.Missed)
		}
	}
}
