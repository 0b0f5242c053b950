//go:build figures

package gitea

import (
	"path/filepath"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/scripted"
)

// `make picture` runs this. It takes the README's picture, and logs the exchange that the README quotes.
func TestTakeTheReadmesPicture(t *testing.T) {
	gitea, h := startServer(t), rig.NewHost(t)
	desktop := rig.NewDesktop(t, h)
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	h.Launch(t)
	person := h.Present(t)
	signIn(person, gitea.URL).Close()
	for window := range strings.FieldsSeq(desktop.Do("search", "--onlyvisible", "--class", "chromium")) {
		_ = desktop.Command("xdotool", "windowmove", window, "0", "800").Run() // out of the picture, unless it has just closed
	}
	// Its exit status says nothing of whether it painted the desktop.
	_ = desktop.Command("gm", "display", "-window", "root", "-size", "8x8", "xc:#c9d3e0").Run()
	sandbox := h.Through(h.AddSidecar(t, "codex").Dir)
	sandbox.Env = append(sandbox.Env, "BSK_HARNESS=Codex")
	a := scripted.New(t, sandbox)
	a.Person, a.Answer = person, "task"
	issue := gitea.URL + "/alice/seed/issues/17"
	a.Run("access", "request", "--read", gitea.URL, "--reason", "Look into the invoice bug")
	a.Open(issue)

	window := desktop.Window("Agent Window")
	desktop.Do("windowsize", "--sync", window, "760", "600", "windowmove", "--sync", window, "16", "16")
	asking := rig.Begin(t, sandbox.Command(rig.Client, "access", "request", "--write", gitea.URL, "--reason", "Close the invoice bug"))
	prompt := person.Prompt()
	desktop.Do("windowmove", "--sync", desktop.Window(prompt.Eval("document.title")), "792", "140")
	person.Find("front.html").Await(`picture.checkVisibility() && picture.naturalWidth > 0 && picture.alt.includes("leap years")`)
	picture := filepath.Join(rig.Root, "docs", "person.png")
	rig.Run(t, desktop.Command("gm", "import", "-window", "root", "-crop", "1368x632+0+0", "-quality", "95", picture)).OK()
	person.Answer("task")
	asking.Wait().OK()

	a.Run("find", "Close Issue")
	a.Run("click", a.Control(`button "Close Issue"`)[1:])
	rig.Equal(t, get[struct{ State string }](gitea, "repos/alice/seed/issues/17").State, "closed")
}
