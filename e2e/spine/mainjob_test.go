package spine

import (
	"bytes"
	"debug/elf"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/guestbook"
	"bsk/e2e/rig"
)

const entry = "你好，世界 👋🏽"

// doMainJob has a person sign in, and an agent then write in their guest book, each command in a new sandbox.
func doMainJob(t *testing.T, h *rig.Host, clientBinary string) {
	t.Helper()
	book, site := guestbook.New(), rig.NewSite(t)
	url := site.Handle("/", book.ServeHTTP)
	own := h.Person(t).Open(url)
	own.Type("[name=password]", guestbook.Password)
	own.Click("button")
	own.Await(`document.body.innerText.includes("Signed in")`)
	rig.Equal(t, own.Eval("document.cookie"), "")

	before, work, session, printed := h.Status(t), t.TempDir(), []string{}, ""
	agent := func(args ...string) string {
		t.Helper()
		output := rig.Run(t, rig.Sandboxed(t, clientBinary, h.Home, work, append(args, session...)...)).OK()
		printed += output
		return output
	}
	id := agent("session", "start")
	session = []string{"--session", id}
	rig.Contains(t, agent("navigate", url), "reached=load")
	page := agent("observe")
	rig.Contains(t, page, "Signed in")
	agent("fill", rig.RefIn(t, page, `textbox "Message"`), "--value", entry)
	rig.Contains(t, agent("click", rig.RefIn(t, page, `button "Add"`)), "POST /entries 303")
	rig.Contains(t, agent("observe"), entry)
	rig.Equal(t, agent("screenshot", "--out", "page.png"), "/work/page.png")
	session = nil
	rig.Equal(t, agent("session", "stop", id), "stopped "+id)

	picture, err := os.ReadFile(filepath.Join(work, "page.png"))
	rig.Must(t, err)
	_, err = png.Decode(bytes.NewReader(picture))
	rig.Must(t, err)
	rig.Equal(t, fmt.Sprintf("%q", book.Entries()), fmt.Sprintf("%q", []string{entry}))
	rig.Lacks(t, printed, book.Cookie, guestbook.Password)
	after := h.Status(t)
	rig.Equal(t, after.PID, before.PID)
	rig.Equal(t, after.WSPort, before.WSPort)
	rig.Contains(t, own.Eval("document.body.innerText"), "Signed in") // the person's tab is as it was
}

func TestASandboxedAgentWorksInASignedInBrowser(t *testing.T) {
	doMainJob(t, rig.Shared(t), rig.Client)
}

func TestWithoutADaemonTheClientSaysSoAndStartsNothing(t *testing.T) {
	h := rig.NewHost(t)
	h.StartDaemon(t)
	h.Bsk(t, "daemon", "stop").OK()
	before := listing(t, h.Dir)

	sandboxed := rig.Run(t, rig.Sandboxed(t, rig.Client, h.Home, t.TempDir(), "session", "start")).Exits(2)
	rig.Contains(t, sandboxed.Stderr, "no bsk daemon", "on the host", "bsk daemon start")
	// Outside a sandbox, and allowed to, it still cannot.
	h.Env = append(h.Env, "BSK_AUTO_START=1")
	h.Client(t, "session", "start", "--json").Fails(client.Local, client.ReasonDaemonNotRunning)
	h.Client(t, "daemon", "start", "--json").Fails(client.Local, "host_only")
	rig.Equal(t, listing(t, h.Dir), before)
}

func TestTheClientIsSmallStaticAndFreeOfTheDaemon(t *testing.T) {
	info, err := os.Stat(rig.Client)
	rig.Must(t, err)
	t.Logf("bsk-client has %d bytes", info.Size())
	if info.Size() > 7_000_000 {
		t.Errorf("bsk-client has %d bytes, over 7 MB", info.Size())
	}
	binary, err := elf.Open(rig.Client)
	rig.Must(t, err)
	defer binary.Close()
	rig.Equal(t, binary.Section(".interp") == nil && binary.Section(".dynamic") == nil, true)

	dependencies := func(pkg string) []string {
		return strings.Fields(rig.Run(t, exec.Command("go", "list", "-deps", pkg)).OK())
	}
	for _, pkg := range dependencies("bsk/cmd/bsk-client") {
		if pkg == "os/exec" || strings.HasPrefix(pkg, "bsk/daemon") || strings.HasPrefix(pkg, "bsk/extension") {
			t.Errorf("bsk-client links %s", pkg)
		}
	}
	for _, pkg := range dependencies("bsk/client") {
		if strings.HasPrefix(pkg, "bsk/") && !strings.HasPrefix(pkg, "bsk/client") {
			t.Errorf("package client imports %s", pkg)
		}
	}
}

func TestGoInstallNeedsNeitherNodeNorTheCheckout(t *testing.T) {
	// A copy of what a clone has, with nothing that git ignores.
	clone, bin, path := t.TempDir(), t.TempDir(), t.TempDir()
	tracked := exec.Command(rig.Tool(t, "git"), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	tracked.Dir = rig.Root
	for name := range strings.SplitSeq(strings.TrimSuffix(rig.Run(t, tracked).OK(), "\x00"), "\x00") {
		if content, err := os.ReadFile(filepath.Join(rig.Root, name)); err == nil {
			rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(clone, name)), 0o755))
			rig.Must(t, os.WriteFile(filepath.Join(clone, name), content, 0o644))
		}
	}
	rig.Must(t, os.Symlink(rig.Tool(t, "go"), filepath.Join(path, "go")))
	install := exec.Command("go", "install", "./cmd/...")
	install.Dir, install.Env = clone, append(os.Environ(), "PATH="+path, "GOBIN="+bin, "CGO_ENABLED=")
	rig.Run(t, install).OK()
	rig.Equal(t, listing(t, bin), "bsk bsk-client bsk-mcp")
	rig.Must(t, os.RemoveAll(clone))

	h := rig.NewHost(t)
	for _, args := range [][]string{{"daemon", "start", "--port", "0"}, {"browser", "launch", "--headless"}} {
		rig.Run(t, h.Command(filepath.Join(bin, "bsk"), args...)).OK()
	}
	doMainJob(t, h, filepath.Join(bin, "bsk-client"))
}

func TestTheGoExampleAndTheDemoRun(t *testing.T) {
	h, site, programs := rig.Shared(t), rig.NewSite(t), t.TempDir()
	example, demo := filepath.Join(programs, "example"), filepath.Join(programs, "demo")
	rig.Must(t, rig.GoBuild(example, "./client/example", false))
	rig.Must(t, rig.GoBuild(demo, "./e2e/demo", false))

	url := site.Page("/", `<form method="post" action="/notes"><input name="note" aria-label="Note"></form>`)
	rig.Contains(t, rig.Run(t, h.Command(example, url, "Note", "hello")).OK(), "POST /notes 200")
	rig.Equal(t, site.Requests("POST", "/notes")[0].Body, "note=hello")
	rig.Contains(
		t,
		rig.Run(t, h.Command(demo, filepath.Dir(rig.Bsk))).OK(),
		"bubblewrap sandbox",
		"POST /entries 303",
		"has the message, once",
	)
}
