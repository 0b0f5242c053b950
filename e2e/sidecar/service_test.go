//go:build linux

package sidecar

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/e2e/rig/usersystemd"
	"bsk/internal/command"
)

// login is a user's session under a real systemd, with bsk and both its directories at awkward paths.
type login struct {
	*usersystemd.Manager
	t                    *testing.T
	program, home, state string
}

func newLogin(t *testing.T) login {
	m := usersystemd.Start(t)
	dir := filepath.Join(m.Dir, "100% my $HOME")
	m.Run(t, "mkdir", dir)
	return login{m, t, install(t, rig.Bsk, dir), filepath.Join(dir, "home %h"), filepath.Join(dir, "state $X")}
}

func (l login) command(args ...string) *exec.Cmd {
	return l.Command("env", append([]string{
		"BSK_HOME=" + l.home, "BSK_STATE_DIR=" + l.state, "BSK_BROWSER_WAIT_MS=0", "GORACE=atexit_sleep_ms=0",
		"BSK_BROWSER=" + os.Getenv("BSK_BROWSER"), "BSK_BROWSER_ARGS=" + rig.QuietBrowser, l.program,
	}, args...)...)
}

func (l login) bsk(args ...string) rig.Result {
	l.t.Helper()
	return rig.Run(l.t, l.command(args...))
}

func (l login) service(args ...string) command.ServiceState {
	l.t.Helper()
	return rig.JSON[command.ServiceState](l.bsk(append([]string{"service", "--json"}, args...)...))
}

func (l login) status() client.Status { return rig.JSON[client.Status](l.bsk("status", "--json")) }

// expectManaged checks that the daemon that answers is the one that systemd runs.
func (l login) expectManaged(name string) {
	l.t.Helper()
	answering := strconv.Itoa(l.status().PID)
	rig.Equal(l.t, answering, l.Run(l.t, "systemctl", "--user", "show", "--property=MainPID", "--value", name))
}

// lastingSandbox is one bubblewrap sandbox that stays up, which each command enters.
func (l login) lastingSandbox() (s sandbox, pid int) {
	work := filepath.Join(l.Dir, "work")
	l.Run(l.t, "mkdir", work)
	busybox := rig.Tool(l.t, "busybox")
	cmd := l.Command("bwrap", "--unshare-user", "--unshare-pid", "--clearenv", "--die-with-parent", "--ro-bind", busybox, "/busybox",
		"--ro-bind", install(l.t, rig.Client, l.Dir), "/bsk", "--ro-bind", l.home, "/mnt/bsk", "--bind", work, "/work",
		"/busybox", "sh", "-c", "echo up; read line")
	lifeline, err := cmd.StdinPipe()
	rig.Must(l.t, err)
	output, err := cmd.StdoutPipe()
	rig.Must(l.t, err)
	rig.Must(l.t, cmd.Start())
	l.t.Cleanup(func() {
		_ = lifeline.Close()
		_ = cmd.Wait()
	})
	_, err = bufio.NewReader(io.LimitReader(output, 3)).ReadString('\n')
	rig.Must(l.t, err)
	pid = lastDescendant(l.t, cmd.Process.Pid)
	return sandbox{work: work, command: func(args ...string) *exec.Cmd {
		enter := exec.Command("nsenter", append([]string{
			"--target", strconv.Itoa(pid), "--mount", "--pid", "--wdns=/work", "--setuid", strconv.Itoa(usersystemd.UID), "/bsk",
		}, args...)...)
		enter.Env = []string{"BSK_HOME=/mnt/bsk"}
		return enter
	}}, pid
}

func lastDescendant(t *testing.T, pid int) int {
	child, _, _ := strings.Cut(read(t, fmt.Sprintf("/proc/%d/task/%[1]d/children", pid)), " ")
	if next, err := strconv.Atoi(child); err == nil {
		return lastDescendant(t, next)
	}
	return pid
}

func TestASandboxGoesOnInItsSessionAfterTheServiceIsKilled(t *testing.T) {
	l := newLogin(t)
	installed := l.service("install")
	rig.Equal(t, installed.State, "running")
	rig.Contains(t, installed.Advice, "loginctl enable-linger", "Next: run `bsk browser launch`")

	s, pid := l.lastingSandbox()
	box := newInbox(t, pid).signIn(t, l.command)
	l.bsk("access", "grant", box.url, "--write", "--principal", "sandbox").OK()
	doMainJob(t, box, s, func() {
		l.Run(t, "systemctl", "--user", "kill", "--signal=KILL", installed.Name)
		// Under load the restart can outlast a client's own wait.
		rig.Eventually(t, "the daemon is back", func() bool { return s.run(t, "whoami").Exit == 0 })
	})
	l.expectManaged(installed.Name)
	rig.Equal(t, l.status().PID != installed.PID, true)

	// The service starts a closed browser, which has none of its restrictions and outlives it.
	keeper := func() string { return l.Run(t, "pgrep", "-f", "[b]rowser keep") }
	l.Run(t, "sh", "-c", `kill "$0" && flock "$1" true`, keeper(), filepath.Join(l.state, "profiles/default/bsk-keeper.lock"))
	s.run(t, "open", box.url).OK()
	started := keeper()
	rig.Contains(t, l.Run(t, "cat", "/proc/"+started+"/status"), "NoNewPrivs:\t0")
	l.service("restart")
	s.run(t, "observe").OK()
	rig.Equal(t, keeper(), started)

	l.bsk("browser", "close").OK()
	key := read(t, l.state, "link.json")
	removed := l.service("uninstall")
	rig.Equal(t, removed.State, "not installed")
	rig.Equal(t, removed.PID, 0)
	l.Run(t, "test", "!", "-e", installed.Path)
	rig.Equal(t, read(t, l.state, "link.json"), key)
}

func TestTheServiceTakesOverAndThenOwnsTheDaemon(t *testing.T) {
	l := newLogin(t)
	l.bsk("service", "start", "--json").Fails(client.Local, "service_not_installed")
	l.bsk("daemon", "start", "--port", "0").OK()
	byHand := l.status()
	unit := l.bsk("service", "install", "--dry-run").OK()
	l.bsk("service", "install", "--port", "1", "--json").Fails(client.Local, "port_unavailable")
	rig.Equal(t, l.service("status").State, "not installed")
	rig.Equal(t, l.status().PID, byHand.PID)

	installed := l.service("install")
	l.expectManaged(installed.Name)
	rig.Equal(t, l.status().WSPort, byHand.WSPort)
	rig.Equal(t, l.Run(t, "cat", installed.Path), unit)
	rig.Equal(t, l.Run(t, "systemctl", "--user", "is-enabled", installed.Name), "enabled")

	l.service("install", "--port", "52811", "--session-idle", "1h")
	rig.Equal(t, l.status().WSPort, 52811)
	l.bsk("daemon", "restart", "--port", "0", "--json").Fails(client.InvalidParams, "service_installed")

	l.bsk("daemon", "stop").OK()
	stopped := l.service("status")
	rig.Equal(t, fmt.Sprint(stopped.State, " ", stopped.PID), "stopped 0")
	var racing []*rig.Running
	for range 5 {
		racing = append(racing, rig.Begin(t, l.command("whoami")))
	}
	for _, autoStart := range racing {
		rig.Contains(t, autoStart.Wait().OK(), "control")
	}
	l.expectManaged(installed.Name)

	before := l.status().PID
	rig.Equal(t, l.service("restart").PID != before, true)
	rig.Equal(t, l.service("stop").State, "stopped")
	rig.Equal(t, l.service("start").State, "running")
	l.expectManaged(installed.Name)
}

func TestWithoutAServiceManagerInstallNamesTheAlternative(t *testing.T) {
	h := daemonOnly(t)
	before := h.Status(t).PID
	// An empty /run hides whatever manager this machine has.
	cmd := h.Command("/bin/sh", "-ec", `mount -t tmpfs tmpfs /run; exec "$0" service install --json`, rig.Bsk)
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	rig.Contains(t, rig.Run(t, cmd).Fails(client.Local, "no_service_manager").Hint, "bsk daemon start --foreground")
	rig.Equal(t, h.Status(t).PID, before)
}

func TestASystemUnitServesTheNamedUsersDirectories(t *testing.T) {
	h := rig.NewHost(t)
	plain := &rig.Host{Env: []string{"HOME=" + h.Dir, "XDG_STATE_HOME=" + h.Dir}}
	unit := plain.Bsk(t, "service", "install", "--system", "--user", "daemon", "--dry-run").OK()
	home := strings.Split(run(t, "getent", "passwd", "daemon"), ":")[5]
	rig.Contains(t, unit, "User=daemon", "BSK_HOME="+home+"/.bsk", "BSK_STATE_DIR="+home+"/.local/state/bsk/", "multi-user.target")
	for _, flags := range [][]string{{"--system"}, {"--user", "daemon"}, {"--system", "--user", "no such account"}} {
		plain.Bsk(t, append([]string{"service", "install", "--dry-run", "--json"}, flags...)...).Fails(client.InvalidParams, "")
	}
}
