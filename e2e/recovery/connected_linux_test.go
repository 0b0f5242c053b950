package recovery

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"bsk/client"
	"bsk/e2e/rig"
)

// otherExtension gives the host's browser a second extension, which puts a frame in a page when asked,
// as a password manager does with its menu.
func otherExtension(t *testing.T, host *rig.Host) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"manifest.json": `{"manifest_version": 3, "name": "Vault", "version": "1",
			"content_scripts": [{"matches": ["http://*/*"], "js": ["menu.js"]}],
			"web_accessible_resources": [{"resources": ["menu.html"], "matches": ["http://*/*"]}]}`,
		"menu.html": "Fill in",
		"menu.js": `addEventListener("menu", () => document.body.appendChild(document.createElement("div")).attachShadow({mode: "closed"})
			.append(Object.assign(document.createElement("iframe"), {src: chrome.runtime.getURL("menu.html"), onload: () => fetch("/menu")})))`,
		"browser": fmt.Sprintf("#!/bin/sh\nfor a; do shift; case $a in --load-extension=*) a=$a,%s;; esac; set -- \"$@\" \"$a\"; done\nexec %s \"$@\"\n",
			dir, rig.Tool(t, "chromium")),
	} {
		rig.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	host.Env = append(host.Env, "BSK_BROWSER="+filepath.Join(dir, "browser"))
}

func TestStayingConnected(t *testing.T) {
	host := rig.NewHost(t)
	otherExtension(t, host)
	host.StartDaemon(t)
	host.Launch(t, "--headless")
	daemon := host.Status(t).PID
	const counter = `<button onclick="out.textContent++">Add</button><p id="out">0</p>`
	visit := func(t *testing.T, flags ...string) *rig.Agent {
		a := host.NewAgent(t, flags...)
		a.Load(counter)
		return a
	}

	t.Run("a full disk refuses the action", func(t *testing.T) {
		a := visit(t)
		// The journal's pages lie beyond the limit, and the end of the audit trail does not.
		limit := func(size uint64) {
			rig.Must(t, unix.Prlimit(daemon, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
		}
		limit(8192)
		result := a.Run("click", "button", "--idempotency-key", "full", "--json")
		limit(unix.RLIM_INFINITY)
		rig.Equal(t, result.Fails(client.ProtocolError, "journal_unavailable").Effect(), client.EffectNone)
		rig.Contains(t, a.Do("click", "button", "--idempotency-key", "full"), `+ "1"`)
	})

	t.Run("another extension's frame", func(t *testing.T) {
		a := visit(t)
		host.Person(t).Find(a.Site.URL("/")).Eval(`dispatchEvent(new Event("menu"))`)
		rig.Eventually(t, "its frame has loaded", func() bool { return len(a.Site.Requests("GET", "/menu")) > 0 })
		rig.Contains(t, a.Do("click", "button"), `+ "1"`)
	})

	t.Run("an endless loop", func(t *testing.T) {
		a, other := visit(t), visit(t)
		a.Fails(client.Timeout, "", "evaluate", "for (;;);", "--timeout", "1s")
		a.Fails(client.Timeout, "page_unresponsive", "sync", "--timeout", "2s")
		rig.Contains(t, other.Do("click", "button"), `+ "1"`)
		tabs := rig.JSON[client.TabList](a.Run("tab", "list", "--scope", "agent", "--json")).Tabs
		a.Do("tab", "close", fmt.Sprint(tabs[0].TabID))
		a.Do("tab", "create", "--url", other.Site.URL("/"))
		rig.Contains(t, a.Do("click", "button"), `+ "1"`)
	})

	t.Run("a crashed tab", func(t *testing.T) {
		a := visit(t)
		page := host.Person(t).Find(a.Site.URL("/"))
		go func() { _ = page.Try("Page.crash", struct{}{}, nil) }() // it is never answered
		rig.Eventually(t, "the crash is named", func() bool { return strings.Contains(a.Run("sync", "--json").Stdout, "tab_crashed") })
		a.Do("reload")
		rig.Contains(t, a.Do("click", "button"), `+ "1"`)
	})

	t.Run("a discarded tab", func(t *testing.T) {
		a, worker := host.NewAgent(t), host.Person(t).Worker()
		tab := worker.Eval(fmt.Sprintf("chrome.tabs.create({url: %q, active: false}).then(tab => tab.id)", a.Site.Page("/old", counter)))
		worker.Await("chrome.tabs.get(" + tab + ").then(tab => tab.status === 'complete')")
		tab = worker.Eval("chrome.tabs.discard(" + tab + ").then(tab => tab.id)")
		a.Fails(client.CDPFailed, "tab_discarded", "observe", "--tab-id", tab)
	})

	t.Run("time asleep does not count against a lease", func(t *testing.T) {
		a := visit(t, "--ttl", "3s")
		rig.Must(t, syscall.Kill(daemon, syscall.SIGSTOP))
		time.Sleep(3500 * time.Millisecond)
		rig.Must(t, syscall.Kill(daemon, syscall.SIGCONT))
		a.Do("click", "button")
	})

	t.Run("two profiles", func(t *testing.T) {
		host.Launch(t, "--headless", "--profile", "work")
		host.Client(t, "session", "start", "--json").Fails(client.MultipleBrowsersOnline, "")
		work, usual := host.NewAgent(t, "--browser", "work"), host.NewAgent(t, "--browser", "default")
		if work.Info.BrowserInstanceID == usual.Info.BrowserInstanceID {
			t.Error("both labels chose the same browser")
		}
	})
}
