package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bsk/client"
	"bsk/internal/filelock"
)

// Host is one person's machine: a home directory of its own, with BSK_HOME and the state in it.
type Host struct {
	Dir, Home, State string
	// Env is the environment of the host's commands. A later entry overrides an earlier one.
	Env []string
}

// NewHost returns a host on which nothing runs yet. Its daemon and browsers end with the test.
func NewHost(t testing.TB) *Host {
	t.Helper()
	h := newHost(t)
	t.Cleanup(func() {
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(h.State, "daemon.log"))
			t.Logf("the daemon's log ends:\n%s", log[max(0, len(log)-3000):])
		}
		if err := h.close(); err != nil {
			t.Error(err)
		}
	})
	return h
}

// Start returns a new host with a daemon and a headless browser.
func Start(t testing.TB, daemonFlags ...string) *Host {
	t.Helper()
	h := NewHost(t)
	h.StartDaemon(t, daemonFlags...)
	h.Launch(t, "--headless")
	return h
}

func newHost(t testing.TB) *Host {
	t.Helper()
	dir, err := os.MkdirTemp("", "bsk")
	Must(t, err)
	h := &Host{Dir: dir, Home: filepath.Join(dir, "home"), State: filepath.Join(dir, "state")}
	// The port is for Person. bsk itself opens none.
	browserArgs := "--remote-debugging-port=0 " + QuietBrowser
	if _, isBenchmark := t.(*testing.B); !isBenchmark {
		// Tests compare pictures exactly. When Chromium redraws a part of a tile, a pixel at its edge may round the other way.
		browserArgs += " --disable-partial-raster"
	}
	h.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir, "LANG=C.UTF-8",
		"BSK_HOME=" + h.Home, "BSK_STATE_DIR=" + h.State, "BSK_AUTO_START=0", "BSK_BROWSER=" + os.Getenv("BSK_BROWSER"),
		"BSK_BROWSER_ARGS=" + browserArgs,
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race"),
	}
	if runtime.GOOS == "windows" { // where programs need many variables, and the browser is found by some
		h.Env = append(os.Environ(), h.Env...)
	}
	h.WritePolicy(t, openPolicy)
	return h
}

// QuietBrowser are the arguments that keep a test's browser off the network and the keyring.
const QuietBrowser = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update " +
	"--disable-sync --password-store=basic --use-mock-keychain"

func (h *Host) close() error {
	var problems []error
	quietly := func(args ...string) {
		if output, err := h.Command(Bsk, args...).CombinedOutput(); err != nil {
			problems = append(problems, fmt.Errorf("bsk %v: %w\n%s", args, err, output))
		}
	}
	profiles, _ := os.ReadDir(filepath.Join(h.State, "profiles"))
	for _, profile := range profiles {
		quietly("browser", "close", "--profile", profile.Name())
	}
	quietly("daemon", "stop")
	races, _ := filepath.Glob(filepath.Join(h.Dir, "race.*"))
	for _, path := range races {
		report, _ := os.ReadFile(path)
		problems = append(problems, fmt.Errorf("bsk has a data race:\n%s", report))
	}
	if log, _ := os.ReadFile(filepath.Join(h.State, "daemon.log")); strings.Contains(string(log), "panicked") {
		problems = append(problems, fmt.Errorf("the daemon panicked:\n%s", log))
	}
	_ = os.RemoveAll(h.Dir) // a helper process of the browser may still be writing
	return errors.Join(problems...)
}

// Command prepares a program to run on the host.
func (h *Host) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = slices.Clone(h.Env), h.Dir
	return cmd
}

// Bsk runs the host binary, whose principal is host.
func (h *Host) Bsk(t testing.TB, args ...string) Result {
	t.Helper()
	return Run(t, h.Command(Bsk, args...))
}

// Client runs the sandbox binary, whose principal is sandbox.
func (h *Host) Client(t testing.TB, args ...string) Result {
	t.Helper()
	return Run(t, h.Command(Client, args...))
}

// StartDaemon starts the daemon on a free port.
func (h *Host) StartDaemon(t testing.TB, flags ...string) {
	t.Helper()
	h.Bsk(t, append([]string{"daemon", "start", "--port", "0"}, flags...)...).OK()
}

// Launch starts a dedicated browser.
func (h *Host) Launch(t testing.TB, args ...string) {
	t.Helper()
	h.Bsk(t, append([]string{"browser", "launch"}, args...)...).OK()
}

// Status asks the daemon, without waiting for a browser.
func (h *Host) Status(t testing.TB) client.Status {
	t.Helper()
	cmd := h.Command(Bsk, "status", "--json")
	cmd.Env = append(cmd.Env, "BSK_BROWSER_WAIT_MS=0")
	return JSON[client.Status](Run(t, cmd))
}

// AwaitReconnect runs drop, and waits until the host's one browser has connected anew.
func (h *Host) AwaitReconnect(t testing.TB, drop func()) {
	t.Helper()
	before := h.Status(t).Browsers[0].ConnectedAtMS
	drop()
	Eventually(t, "the browser has connected anew", func() bool {
		browsers := h.Status(t).Browsers
		return len(browsers) == 1 && browsers[0].ConnectedAtMS > before
	})
}

// Sandboxed prepares a program to run in a new bubblewrap sandbox that holds only the program,
// home mounted read-only at another path, and work as /work.
func Sandboxed(t testing.TB, program, home, work string, args ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(Tool(t, "bwrap"), append([]string{
		"--unshare-all", "--clearenv", "--die-with-parent",
		"--ro-bind", program, "/bsk", "--ro-bind", home, "/mnt/bsk", "--bind", work, "/work", "--chdir", "/work",
		"--setenv", "BSK_HOME", "/mnt/bsk", "/bsk",
	}, args...)...)
}

// KillDaemon ends the host's daemon without warning.
func (h *Host) KillDaemon(t testing.TB) {
	t.Helper()
	daemon, err := os.FindProcess(h.Status(t).PID)
	Must(t, err)
	h.Kill(t, daemon)
}

// Kill is KillDaemon for a daemon that may no longer answer.
func (h *Host) Kill(t testing.TB, daemon *os.Process) {
	t.Helper()
	Must(t, daemon.Kill())
	awaitUnlocked(t, "the daemon has gone", filepath.Join(h.State, "daemon.lock"))
}

// AwaitBrowserEnd waits until the default profile's browser has ended.
func (h *Host) AwaitBrowserEnd(t testing.TB) {
	t.Helper()
	awaitUnlocked(t, "the browser has ended", filepath.Join(h.State, "profiles", "default", "bsk-keeper.lock"))
}

func awaitUnlocked(t testing.TB, what, path string) {
	t.Helper()
	Eventually(t, what, func() bool {
		lock, err := filelock.Try(path)
		return err == nil && lock.Close() == nil
	})
}
