//go:build linux

package sidecar

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"bsk/client"
	"bsk/client/wire"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

// The commands, the update manifest and the policy are the manual's own.
func TestTheExtensionInstalledByPolicyDoesTheMainJob(t *testing.T) {
	h, site, manual := daemonOnly(t), rig.NewSite(t), read(t, rig.Root, "docs", "hosting.md")
	block := func(language, start string) string {
		return regexp.MustCompile("(?s)```" + language + `\s+(` + start + ".*?)```").FindStringSubmatch(manual)[1]
	}
	run(t, "cp", released(t, "bsk-extension_"+wire.Version+".zip"), h.Dir)
	asRoot := strings.Replace(block("sh", "unzip"), "chromium", "chromium --no-sandbox --headless "+rig.QuietBrowser, 1)
	id := rig.Run(t, h.Command("sh", "-ec", asRoot)).OK()
	fill := strings.NewReplacer("ID", id, "VERSION", wire.Version, "https://SERVER", fmt.Sprintf("http://127.0.0.1:%d", site.Port)).Replace
	rig.Must(t, os.WriteFile(filepath.Join(h.Dir, "update.xml"), []byte(fill(block("xml", "<gupdate"))), 0o600))
	for _, name := range []string{"/update.xml", "/bsk.crx"} {
		site.Handle(name, http.FileServer(http.Dir(h.Dir)).ServeHTTP)
	}

	// The policy is mounted where only this browser sees it. A second one lets the test's person into the popup.
	const browse = `mount -t tmpfs tmpfs /etc/chromium; mkdir -p /etc/chromium/policies/managed
		echo "$0" >/etc/chromium/policies/managed/bsk.json
		echo '{"DeveloperToolsAvailability": 1}' >/etc/chromium/policies/managed/person.json
		exec unshare --pid --fork --kill-child --mount-proc chromium --no-sandbox --headless --remote-debugging-port=0 "$@" about:blank`
	profile := filepath.Join(h.Dir, "profile")
	// Installing counts as background networking, so the browser is kept to loopback in another way.
	flags := append(strings.Fields(strings.Replace(rig.QuietBrowser, "--disable-background-networking", "", 1)), "--user-data-dir="+profile,
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost")
	browser := h.Command("sh", append([]string{"-ec", browse, fill(block("json", `\{ "Extension`))}, flags...)...)
	browser.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	rig.Begin(t, browser)
	person := rig.PersonAt(t, profile)
	worker := person.Find(id + "/worker")
	worker.Await(`typeof chrome.runtime?.id === "string"`)

	dial := fmt.Sprintf(`new Promise(done => Object.assign(new WebSocket("ws://127.0.0.1:%d%s"),
		{onopen: () => done("opened"), onerror: () => done("refused")}))`, h.Status(t).WSPort, protocol.Path)
	rig.Equal(t, worker.Eval(dial), "refused")
	h.Bsk(t, "extension", "trust", id+"a", "--json").Fails(client.InvalidParams, "")
	rig.Contains(t, h.Bsk(t, "extension", "trust", id).OK(), id)

	popup := person.Open("chrome-extension://" + id + "/popup.html")
	popup.Type("#pairing-link", h.Bsk(t, "daemon", "pair").OK())
	popup.Click("#pair [type=submit]")
	rig.Eventually(t, "the browser has connected", func() bool { return len(h.Status(t).Browsers) == 1 })
	box := newInbox(t, os.Getpid())
	person.Open(box.url + "welcome")
	rig.Eventually(t, "the person is signed in", box.signedIn.Load)
	doMainJob(t, box, bubblewrap(t, rig.Client, h.Home))

	rig.Lacks(t, h.Bsk(t, "extension", "trust", id, "--remove").OK(), id)
	rig.Equal(t, worker.Eval(dial), "refused")
}
