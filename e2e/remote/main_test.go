// Package remote tests server mode and pairing: the agent on one machine, the browser on another.
package remote

import (
	"fmt"
	"net"
	"strconv"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/internal/command"
)

func TestMain(m *testing.M) { rig.Main(m) }

// freePort is for a server, whose public address must be known before it listens.
func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// server is a host whose daemon runs in server mode.
type server struct {
	*rig.Host
	port int
	// through is a command that the daemon's is run with.
	through []string
	flags   []string
	process *rig.Running
}

// newServer starts a server on loopback, without TLS. Later flags override earlier ones.
func newServer(t *testing.T, flags ...string) *server {
	t.Helper()
	s := &server{Host: rig.NewHost(t), port: freePort(t)}
	s.flags = append([]string{"--public-url", fmt.Sprintf("ws://127.0.0.1:%d/bsk", s.port)}, flags...)
	s.start(t)
	return s
}

func (s *server) start(t *testing.T) {
	t.Helper()
	line := append(append(s.through, rig.Bsk, "daemon", "start", "--mode", "server", "--port", strconv.Itoa(s.port)), s.flags...)
	s.process = rig.Begin(t, s.Command(line[0], line[1:]...))
	t.Cleanup(func() { s.Bsk(t, "daemon", "stop").OK() })
	rig.Eventually(t, "the server answers", func() bool { return s.Bsk(t, "daemon", "devices").Exit == 0 })
}

func (s *server) stop(t *testing.T) {
	t.Helper()
	s.Bsk(t, "daemon", "stop").OK()
	s.process.Wait().OK()
}

func (s *server) link(t *testing.T) string {
	t.Helper()
	return s.Bsk(t, "daemon", "pair").OK()
}

func (s *server) devices(t *testing.T) []command.Device {
	t.Helper()
	return rig.JSON[[]command.Device](s.Bsk(t, "daemon", "devices"))
}

func (s *server) awaitBrowsers(t *testing.T, count int) (browsers []client.Browser) {
	t.Helper()
	rig.Eventually(t, fmt.Sprintf("the server has %d browsers", count), func() bool {
		browsers = s.Status(t).Browsers
		return len(browsers) == count
	})
	return browsers
}

// laptop is a person with the extension's popup open.
type laptop struct {
	*rig.Person
	popup *rig.View
}

// newLaptop leaves the person's browser paired with nothing at the end of the test.
func newLaptop(t *testing.T, person *rig.Person) laptop {
	t.Helper()
	l := laptop{person, person.Popup()}
	t.Cleanup(func() {
		l.popup.Await(`document.querySelector("#paired .disconnect")?.click(), !document.querySelector("#paired li")`)
	})
	return l
}

// sharedLaptop is the shared browser, which also has a local daemon.
func sharedLaptop(t *testing.T) laptop {
	t.Helper()
	return newLaptop(t, rig.Shared(t).Person(t))
}

// sees waits until a part of the popup shows every text.
func (l laptop) sees(selector string, texts ...string) { l.popup.Sees(selector, texts...) }

func (l laptop) paste(link string) {
	l.popup.Eval(`document.querySelector("#pairing-link").value = ""`)
	l.popup.Type("#pairing-link", link)
}

func (l laptop) submit(link string) {
	l.paste(link)
	l.popup.Click("#pair [type=submit]")
}

func (l laptop) pair(link string) {
	l.submit(link)
	l.popup.Await(`document.querySelector("#pairing-link").value === ""`)
	l.sees("#paired", "Connected")
}

func (l laptop) awaitNoAgentWindow(t *testing.T) {
	t.Helper()
	rig.Eventually(t, "the Agent Windows have closed", func() bool { return len(l.Targets("/front.html")) == 0 })
}
