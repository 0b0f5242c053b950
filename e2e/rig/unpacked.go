package rig

import (
	"os"
	"path/filepath"
	"testing"

	"bsk/extension"
	"bsk/extension/protocol"
	"bsk/internal/dirs"
)

// ExtensionDir is where the default profile's browser loads the extension from.
func (h *Host) ExtensionDir() string { return dirs.Dirs{State: h.State}.ProfileExtension("default") }

// LaunchUnpaired starts a headless browser whose extension has no config.json, as one from a zip
// has none. edit, if given, may first change the extension's files. The host needs no daemon.
func (h *Host) LaunchUnpaired(t testing.TB, edit func(dir string)) *Person {
	t.Helper()
	dir := h.ExtensionDir()
	Must(t, extension.Install(dir, protocol.Config{}))
	Must(t, os.Remove(filepath.Join(dir, "config.json")))
	Must(t, os.MkdirAll(filepath.Join(h.State, "profiles", "default"), 0o700))
	if edit != nil {
		edit(dir)
	}
	keeper := Begin(t, h.Command(Bsk, "browser", "keep", "--headless"))
	t.Cleanup(func() {
		h.Bsk(t, "browser", "close").OK()
		keeper.Wait()
	})
	return h.Person(t)
}

// WorkerHasStarted is true in a worker that can be used. DevTools can reach one before its script has run.
const WorkerHasStarted = `self.serviceWorker?.state === "activated"`

// Popup opens the extension's popup as a tab, which closes with the test.
func (p *Person) Popup() *View {
	p.t.Helper()
	return p.openOwn("popup.html")
}

// AgentsPage opens the person's page, until the test ends.
func (p *Person) AgentsPage() *View {
	p.t.Helper()
	return p.openOwn("agents.html")
}

func (p *Person) openOwn(name string) *View {
	p.t.Helper()
	// Just after the browser's start, the extension may not be there yet.
	p.Worker().Await(WorkerHasStarted)
	page := p.Open(ExtensionOrigin + "/" + name)
	p.t.Cleanup(func() { _ = p.Try("", "Target.closeTarget", map[string]string{"targetId": page.TargetID}, nil) })
	return page
}
