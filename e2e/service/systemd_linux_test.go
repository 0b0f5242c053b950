// Package service tests the service manager's side of daemon/service under a real systemd. It needs root.
package service

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bsk/daemon/service"
	"bsk/e2e/rig"
	"bsk/e2e/rig/usersystemd"
)

// host is a real systemd user manager with the stand-in program in place of bsk.
type host struct {
	*usersystemd.Manager
	t      *testing.T
	config service.Config
}

// report is what the stand-in daemon says of itself.
type report struct {
	PID       int
	Arguments []string
	StateDir  string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newHost(t *testing.T) *host {
	t.Parallel()
	m := usersystemd.Start(t)
	const awkward = `a b %h 100% $HOME ${HOME} {{é}} ;`
	config := service.Config{
		Executable: filepath.Join(m.Dir, awkward, "standin"),
		Arguments:  []string{"serve", awkward, `"it's" \n \`, "$HOME", ";", ""},
		Home:       filepath.Join(m.Dir, awkward+` "it's" \n`),
		StateDir:   filepath.Join(m.Dir, awkward+`\`),
	}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", config.Executable, "./testdata/standin").
		CombinedOutput(); err != nil {
		t.Fatalf("build the stand-in: %v\n%s", err, out)
	}
	m.Run(t, "mkdir", config.Home)
	return &host{m, t, config}
}

func (h *host) do(verb string) string {
	h.t.Helper()
	return h.Run(h.t, h.config.Executable, verb, string(must(json.Marshal(h.config))))
}

// expectFailure runs a verb, through the given wrapper command if any.
func (h *host) expectFailure(verb, want string, wrapper ...string) {
	h.t.Helper()
	argv := slices.Concat(wrapper, []string{h.config.Executable, verb, string(must(json.Marshal(h.config)))})
	if out, err := h.Command(argv[0], argv[1:]...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
		h.t.Errorf("%s: %v: %s; want a failure with %q", verb, err, out, want)
	}
}

func (h *host) expectState(want service.State) {
	h.t.Helper()
	if got := h.do("status"); got != string(want) {
		h.t.Errorf("the service is %s, want %s", got, want)
	}
}

// awaitDaemon returns the report of the first daemon to come after previous.
func (h *host) awaitDaemon(previous report) (r report) {
	h.t.Helper()
	rig.Eventually(h.t, "a new daemon runs", func() bool {
		data, _ := os.ReadFile(filepath.Join(h.config.Home, "report"))
		return json.Unmarshal(data, &r) == nil && r.PID != previous.PID && h.do("status") == string(service.Running)
	})
	if !slices.Equal(r.Arguments, h.config.Arguments) || r.StateDir != h.config.StateDir {
		h.t.Errorf("the daemon got %+v, want the values of %+v", r, h.config)
	}
	return r
}

func (h *host) unit() string {
	return must(service.New(h.t.Context(), h.config)).Describe().Name + ".service"
}

func TestLifeCycleUnderSystemd(t *testing.T) {
	h := newHost(t)
	h.expectState(service.NotInstalled)
	h.expectFailure("start", service.ErrNotInstalled.Error())

	h.do("install")
	h.do("find")
	h.expectState(service.Stopped)
	unitPath := filepath.Join(usersystemd.Home, ".config/systemd/user", h.unit())
	if got, want := h.Run(t, "cat", unitPath), must(must(service.New(t.Context(), h.config)).Render()); got != strings.TrimSpace(want) {
		t.Errorf("installed:\n%s\nbut the dry run shows:\n%s", got, want)
	}
	h.Run(t, "systemd-analyze", "--user", "--recursive-errors=no", "verify", unitPath)

	h.Run(t, "systemctl", "--user", "restart", "default.target") // as at login
	first := h.awaitDaemon(report{})
	h.Run(t, "sh", "-c", `kill -9 "$0"`, strconv.Itoa(first.PID))
	second := h.awaitDaemon(first)

	h.config.Arguments = []string{"serve", "upgraded"}
	h.do("install")
	h.do("restart")
	h.expectState(service.Running)
	third := h.awaitDaemon(second)

	h.do("stop")
	h.expectState(service.Stopped)
	h.do("start")
	last := h.awaitDaemon(third)

	home := h.config.Home
	h.config.Home = h.Dir
	h.expectFailure("find", service.ErrNotInstalled.Error())
	h.expectFailure("uninstall", service.ErrNotInstalled.Error())
	h.config.Home = home

	h.do("uninstall")
	h.expectState(service.NotInstalled)
	h.Run(t, "test", "!", "-e", fmt.Sprint("/proc/", last.PID))
	h.Run(t, "test", "-e", filepath.Join(home, "report"))
	if left := h.Run(t, "find", usersystemd.Home+"/.config", "-name", "bsk*"); left != "" {
		t.Errorf("uninstall left %s", left)
	}
}

func TestWatchdogRestartsAnUnhealthyDaemon(t *testing.T) {
	h := newHost(t)
	h.Run(t, "sh", "-c", `mkdir -p "$0" && printf '[Service]\nWatchdogSec=1\nRestartSec=0\n' >"$0/quick.conf"`,
		filepath.Join(usersystemd.Home, ".config/systemd/user", h.unit()+".d"))
	h.do("install")
	h.do("start")
	first := h.awaitDaemon(report{})
	lastFed := func() string {
		return h.Run(t, "systemctl", "--user", "show", "--property=WatchdogTimestampMonotonic", h.unit())
	}
	before := lastFed()
	rig.Eventually(t, "the watchdog is fed", func() bool { return lastFed() != before })
	h.Run(t, "test", "-e", fmt.Sprint("/proc/", first.PID))

	h.Run(t, "touch", filepath.Join(h.config.Home, fmt.Sprint("ill.", first.PID)))
	h.awaitDaemon(first)
}

func TestFailuresAreExplained(t *testing.T) {
	h := newHost(t)
	h.expectFailure("install", "no service manager is available", "env", "-u", "XDG_RUNTIME_DIR")
	h.expectFailure("install", "systemd is not running",
		"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs tmpfs /run/systemd && exec "$@"`, "sh")
	h.expectFailure("install", "systemd would not enable", "env", "HOME="+h.Dir)
	if left := h.Run(t, "find", h.Dir, "-name", "*.service"); left != "" {
		t.Errorf("a failed install left %s", left)
	}
	h.expectState(service.NotInstalled)

	h.config.Home = filepath.Join(h.Dir, "missing") // so the daemon cannot start
	h.do("install")
	h.expectFailure("start", "journalctl --user -u "+h.unit())
	if state := h.do("status"); state == string(service.Running) {
		t.Error("a crash loop counts as running")
	}
	h.do("uninstall")

	if advice := h.do("linger"); !strings.Contains(advice, "loginctl enable-linger") {
		t.Errorf("advice without linger: %q", advice)
	}
	h.Run(t, "touch", "/var/lib/systemd/linger/"+usersystemd.User)
	if advice := h.do("linger"); advice != "" {
		t.Errorf("advice with linger: %q", advice)
	}

	h.config.System, h.config.User = true, "no-such-user"
	h.expectFailure("install", "unknown user")
	h.config.User = usersystemd.User
	h.expectFailure("install", "systemd does not answer") // there is only a user manager

	systemUnit := filepath.Join(h.Dir, h.unit())
	if err := os.WriteFile(systemUnit, []byte(must(must(service.New(t.Context(), h.config)).Render())), 0o644); err != nil {
		t.Fatal(err)
	}
	h.Run(t, "systemd-analyze", "--recursive-errors=no", "verify", systemUnit)
}
