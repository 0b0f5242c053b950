package spine

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bsk/client"
	"bsk/client/wire"
	"bsk/daemon"
	"bsk/e2e/rig"
	"bsk/internal/command"
	"bsk/internal/dirs"
)

func TestADedicatedBrowserOutlivesTheDaemonAndKeepsItsCookies(t *testing.T) {
	h, site := rig.NewHost(t), rig.NewSite(t)
	h.Env = append(h.Env, "BSK_BROWSER_ARGS="+rig.QuietBrowser)
	h.StartDaemon(t)
	signIn := site.Handle("/in", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "known", MaxAge: 3600})
		rig.WriteHTML(w, "<title>Welcome</title>")
	})
	launch := h.Bsk(t, "browser", "launch", "--headless", "--profile", "work", signIn, site.Page("/news", "<title>News</title>"))
	rig.Contains(t, launch.OK(), "launched", "profile=work")
	rig.Equal(t, strings.Contains(launch.Stderr, "--no-sandbox"), os.Geteuid() == 0)
	if _, err := os.Stat(filepath.Join(h.State, "profiles/work/DevToolsActivePort")); err == nil {
		t.Error("the browser has a debugging port")
	}
	first := h.Status(t).Browsers[0]
	rig.Equal(t, first.Label, "work")
	rig.Contains(t, h.Bsk(t, "browser", "launch", "--headless", "--profile", "work").OK(), "already running")

	h.Bsk(t, "daemon", "restart", "--port", "0").OK() // and so on another port
	a := h.NewAgent(t, "--browser", "work")
	rig.Equal(t, a.Info.BrowserInstanceID, first.InstanceID)
	rig.Eventually(t, "both pages are the person's own tabs", func() bool {
		tabs := a.Do("tab", "list", "--scope", "user")
		return strings.Contains(tabs, "Welcome") && strings.Contains(tabs, "News") && !strings.Contains(tabs, "about:blank")
	})

	rig.Equal(t, h.Bsk(t, "browser", "close", "--profile", "work").OK(), "closed profile=work")
	rig.Equal(t, h.Bsk(t, "browser", "close", "--profile", "work").OK(), "not running profile=work")
	rig.Eventually(t, "the browser has gone", func() bool { return len(h.Status(t).Browsers) == 0 })
	h.Launch(t, "--headless", "--profile", "work")
	again := h.NewAgent(t)
	rig.Equal(t, again.Info.BrowserInstanceID, first.InstanceID)
	again.Do("navigate", site.Page("/again", ""))
	rig.Equal(t, site.Requests("GET", "/again")[0].Header.Get("Cookie"), "user=known")
}

// makeEarlierBuild gives an extension another version, whose worker is worker.js.
func makeEarlierBuild(t *testing.T, dir string) {
	path := filepath.Join(dir, "manifest.json")
	manifest, err := os.ReadFile(path)
	rig.Must(t, err)
	manifest = regexp.MustCompile(`"version": ".*?"`).ReplaceAll(manifest, []byte(`"version": "0.0.1"`))
	manifest = regexp.MustCompile(`"worker.*?js"`).ReplaceAll(manifest, []byte(`"worker.js"`))
	rig.Must(t, os.WriteFile(path, manifest, 0o600))
}

func TestADedicatedBrowserRunsTheNewWorkerAfterAnUpgrade(t *testing.T) {
	h := rig.NewHost(t)
	person := h.LaunchUnpaired(t, func(dir string) {
		makeEarlierBuild(t, dir)
		rig.Must(t, os.WriteFile(filepath.Join(dir, "worker.js"), []byte("// An earlier build, which never connects."), 0o600))
	})
	person.Worker().Await(rig.WorkerHasStarted)
	h.Bsk(t, "browser", "close").OK()

	h.StartDaemon(t)
	h.Launch(t, "--headless")
	h.NewAgent(t).Do("observe")
}

func script(t *testing.T, body string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "browser")
	rig.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o755))
	return path
}

func TestChromeIsNotMarkedAsAutomatedAndStartsWithoutTakingTheFocus(t *testing.T) {
	h, site := rig.NewHost(t), rig.NewSite(t)
	desktop := rig.NewDesktop(t, h)
	// Like branded Chrome, it takes no extension on its command line.
	h.Env = append(h.Env, "BSK_BROWSER_ARGS="+rig.QuietBrowser, "BSK_BROWSER="+script(t, fmt.Sprintf(`
		case "$*" in --version) echo "Google Chrome 156.0.0.0"; exit ;; *--load-extension*) exit 1 ;; esac
		exec %q "$@"`, rig.Browser(t))))
	page := site.Page("/", `<script>document.title = "automated: " + navigator.webdriver</script>
		<button onclick="document.cookie = 'a=a session cookie'">Go</button><script>document.write(document.cookie)</script>`)
	focused := func() string {
		name, _ := desktop.Command("xdotool", "getactivewindow", "getwindowname").Output()
		return string(name)
	}
	h.StartDaemon(t)
	h.Launch(t, page)
	rig.Eventually(t, "the person's page has the focus", func() bool { return strings.Contains(focused(), "automated:") })
	rig.Contains(t, focused(), "automated: false")
	desktop.Do("key", "ctrl+shift+w")
	h.AwaitBrowserEnd(t)

	rig.Contains(t, h.Client(t, "open", page).OK(), "automated: false")
	h.Client(t, "click", "button").OK()
	h.Client(t, "close").OK()
	rig.Contains(t, h.Client(t, "open", page).OK(), "a session cookie")
	rig.Equal(t, focused(), "")
	rig.Contains(t, h.Bsk(t, "browser", "launch").OK(), "already running")
	rig.Eventually(t, "the person has a window again", func() bool { return focused() != "" })
}

func TestAnUpgradeReachesARunningExtensionWhichFirstReturnsABorrowedTab(t *testing.T) {
	h, site := rig.NewHost(t), rig.NewSite(t)
	h.StartDaemon(t)
	person := h.LaunchUnpaired(t, func(dir string) {
		_, err := daemon.InstallExtension(dirs.Dirs{State: h.State}, "default")
		rig.Must(t, err)
		workers, _ := filepath.Glob(filepath.Join(dir, "worker-*.js"))
		rig.Must(t, os.Rename(workers[0], filepath.Join(dir, "worker.js")))
		makeEarlierBuild(t, dir)
	})
	page := site.Page("/", "<input>")
	own := person.Open(page)
	own.Eval(`document.querySelector("input").value = "a draft"`)
	place := fmt.Sprintf("chrome.tabs.get(%s).then((tab) => [tab.url, tab.pinned, tab.windowId])", person.TabID(page))
	person.Worker().Eval(place + `.then(([, , windowId]) => chrome.tabs.create({windowId, url: "about:blank"}))`)
	before := person.Worker().Eval(place)
	a := h.NewAgent(t)
	rig.Equal(t, h.Status(t).Browsers[0].ExtensionVersion, "0.0.1")
	a.Borrow(person, person.TabID(page))

	h.Bsk(t, "daemon", "restart", "--port", "0").OK()
	rig.Contains(t, a.Fails(client.NotFound, "session_not_found", "observe").Message, "upgraded")
	rig.Equal(t, h.Status(t).Browsers[0].ExtensionVersion, wire.Version)
	rig.Equal(t, person.Find(rig.ExtensionOrigin+"/worker-").Eval(place), before)
	rig.Equal(t, own.Eval(`document.querySelector("input").value`), "a draft")
	h.NewAgent(t).Do("observe")
}

func TestLaunchFailuresSayWhatToDo(t *testing.T) {
	h := rig.NewHost(t)
	h.StartDaemon(t)
	launch := func(env string, args ...string) rig.Result {
		cmd := h.Command(rig.Bsk, append([]string{"browser", "launch", "--json"}, args...)...)
		cmd.Env = append(cmd.Env, "BSK_BROWSER=", env)
		return rig.Run(t, cmd)
	}
	rig.Contains(t, launch("BSK_BROWSER=/no/such/browser").Fails(client.Local, "").Message, "BSK_BROWSER")
	rig.Contains(t, launch("BSK_BROWSER="+rig.Browser(t)).Fails(client.Local, "").Hint, "--headless")
	launch("X=", "--profile", "../escape").Fails(client.InvalidParams, "")
	broken := launch("BSK_BROWSER="+script(t, "echo libnss is missing >&2; exit 127"), "--headless")
	rig.Contains(t, broken.Fails(client.Local, "browser_exited").Message, "libnss is missing")
}

func TestTheInstalledExtensionConnectsFromThePersonsOwnBrowser(t *testing.T) {
	h := rig.NewHost(t)
	h.StartDaemon(t)
	rig.Contains(t, h.Bsk(t, "extension", "install").OK(), "Load unpacked", "edge://extensions", "brave://extensions")
	installed := rig.JSON[command.InstalledExtension](h.Bsk(t, "extension", "install", "--json"))
	args := append(
		strings.Fields(rig.QuietBrowser),
		"--headless",
		"--user-data-dir="+filepath.Join(h.Dir, "own"),
		"--load-extension="+installed.Path,
	)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	own := h.Command(rig.Browser(t), args...)
	rig.Must(t, own.Start())
	defer func(browser *exec.Cmd) { _ = browser.Process.Signal(os.Interrupt); _ = browser.Wait() }(own)

	h.Env = append(h.Env, "BSK_DOCTOR_BROWSER_WAIT_MS=60000")
	checks := func(result rig.Result) (statuses string) {
		for _, check := range rig.JSON[[]command.Check](result) {
			statuses += check.Name + ": " + check.Status + "\n"
		}
		return statuses
	}
	rig.Contains(t, checks(h.Bsk(t, "doctor", "--json")), "bsk home writable: ok", "daemon running: ok", "protocol compatible: ok",
		"extension connected: ok", "browser protocol compatible: ok", "session works: ok", "policy valid: ok")
	rig.Contains(t, checks(rig.Run(t, rig.Sandboxed(t, rig.Client, h.Home, t.TempDir(), "doctor", "--json"))),
		"bsk home writable: na", "session works: ok")
	rig.Equal(t, len(h.Status(t).Sessions), 0)
}
