//go:build linux

package sidecar

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/internal/command"
)

func TestWhoAmIShowsWhatTheKernelSays(t *testing.T) {
	h := daemonOnly(t)
	asking := rig.Begin(t, h.Command(rig.Bsk, "whoami", "--json"))
	host := rig.JSON[client.Identity](asking.Wait())
	rig.Equal(t, host.Principal+" "+host.Via+" "+host.Program+" "+uidOf(host), "host control bsk 0")
	rig.Equal(t, host.PID, asking.Process.Pid)

	inside := bubblewrap(t, rig.Client, h.Home).whoAmI(t)
	rig.Equal(t, inside.Principal, "sandbox")
	rig.Equal(t, inside.SamePIDNamespace, false)

	// Even the control socket makes no host of a process in another PID namespace.
	apart := func(args ...string) rig.Result {
		return rig.Run(t, h.Command(rig.Tool(t, "unshare"), append([]string{"--pid", "--fork", rig.Bsk, "--json"}, args...)...))
	}
	me := rig.JSON[client.Identity](apart("whoami"))
	rig.Equal(t, me.Principal+" "+me.Via, "sandbox control")
	apart("daemon", "stop").Fails(client.PermissionDenied, "host_only")
	rig.Equal(t, h.Status(t).PID != 0, true)
}

func TestTheClientChecksWhoseDaemonItReached(t *testing.T) {
	const uid = 4321
	open := openDir(t)
	program, public := install(t, rig.Bsk, open), filepath.Join(open, "public")
	run(t, "install", "-d", "-m", "1777", public)
	theirs := &rig.Host{Env: []string{"BSK_HOME=" + public + "/home", "BSK_STATE_DIR=" + public + "/state"}}
	rig.Run(t, asUser(uid, theirs.Command(program, "daemon", "start", "--port", "0"))).OK()
	t.Cleanup(func() { rig.Run(t, asUser(uid, theirs.Command(program, "daemon", "stop"))).OK() })

	theirs.Client(t, "whoami", "--json").Fails(client.PermissionDenied, "server_not_trusted")
	rig.Must(t, os.Chmod(public, 0o755))
	rig.Contains(t, theirs.Client(t, "whoami").OK(), "sandbox")
}

func TestEachFailureToConnectNamesItsCause(t *testing.T) {
	h := daemonOnly(t)
	failure := func(home, reason string) string {
		t.Helper()
		return h.Through(home).Client(t, "status", "--json").Fails(client.Local, reason).Hint
	}
	rig.Contains(t, failure(filepath.Join(h.Dir, "unmounted"), "daemon_not_running"), "does not exist")
	rig.Contains(t, failure(filepath.Join(h.Home, "run", "daemon.sock"), "home_not_directory"), "not the socket")

	// What a mounted socket file is after a restart, and a socket on a virtual machine's share.
	stale := filepath.Join(h.Dir, "stale")
	rig.Must(t, os.MkdirAll(filepath.Join(stale, "run"), 0o700))
	dead, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(stale, "run", "daemon.sock")})
	rig.Must(t, err)
	dead.SetUnlinkOnClose(false)
	rig.Must(t, dead.Close())
	rig.Contains(t, failure(stale, "daemon_not_running"), "mount its directory", "Docker Desktop", "--tcp")

	for _, program := range []string{rig.Client, rig.Bsk} {
		blocked := withoutSockets(t, program, h.Home).run(t, "status", "--json").Fails(client.Local, "sockets_blocked")
		rig.Contains(t, blocked.Message+blocked.Hint, "the sandbox blocks sockets", "--mailbox")
	}

	homeless := &rig.Host{Env: []string{"HOME="}}
	rig.Contains(t, homeless.Client(t, "status").Exits(2).Stderr, "set BSK_HOME")
	deep := h.AddSidecar(t, "deep", "--dir", filepath.Join(t.TempDir(), strings.Repeat("d", 120)))
	homeless.Env = append(homeless.Env, "TMPDIR=/nowhere", "BSK_HOME="+deep.Dir)
	rig.Contains(t, homeless.Client(t, "whoami").OK(), "sidecar:deep")
}

func doctorSays(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var checks []command.Check
	rig.Run(t, cmd).Decode(&checks)
	var lines []string
	for _, check := range checks {
		lines = append(lines, check.Name+": "+check.Status+" "+check.Detail)
	}
	return strings.Join(lines, "\n")
}

// The recipe is run as the manual has it.
func TestTheBubblewrapRecipeHidesTheStateAndEveryOtherEndpoint(t *testing.T) {
	recipe := regexp.MustCompile("(?s)```sh\n(bwrap .*?)```").FindStringSubmatch(read(t, rig.Root, "docs", "sandboxes.md"))[1]
	rig.Contains(t, recipe, "--ro-bind / /")

	t.Setenv("TMPDIR", "/var/tmp") // the recipe hides /tmp anyway, which would prove nothing
	h := rig.NewHost(t)
	h.Home, h.State = filepath.Join(h.Dir, ".bsk"), ""
	h.Env = append(h.Env, "BSK_HOME=", "BSK_STATE_DIR=", "BSK_BROWSER_WAIT_MS=0", "PATH="+filepath.Dir(rig.Client)+":/usr/bin:/bin")
	h.StartDaemon(t)
	own, other := h.AddSidecar(t, "own"), h.AddSidecar(t, "other")
	mailbox := h.AddSidecar(t, "files", "--mailbox", "--dir", filepath.Join(h.Dir, ".bsk-sidecars", "files"))
	state, project := filepath.Dir(filepath.Dir(own.Dir)), filepath.Join(h.Dir, "project")
	rig.Must(t, os.Mkdir(project, 0o700))
	inRecipe := func(args ...string) *exec.Cmd {
		cmd := h.Command("/bin/sh", append([]string{"-c", recipe, "sh"}, args...)...)
		cmd.Env, cmd.Dir = append(cmd.Env, "endpoint="+own.Dir), project
		return cmd
	}
	careless := func(args ...string) *exec.Cmd {
		return h.Through(own.Dir).Command(rig.Tool(t, "bwrap"),
			append([]string{"--unshare-all", "--ro-bind", "/", "/", "--bind", own.Dir, own.Dir}, args...)...)
	}

	for _, path := range []string{state + "/link.json", state + "/control.sock", h.Home + "/run/daemon.sock", other.Dir, mailbox.Dir} {
		rig.Run(t, careless("test", "-e", path)).Exits(0)
		rig.Run(t, inRecipe("test", "!", "-e", path)).Exits(0)
	}
	rig.Contains(t, rig.Run(t, inRecipe("bsk", "whoami")).OK(), "sidecar:own")
	rig.Contains(t, doctorSays(t, inRecipe("bsk", "doctor", "--json")), "endpoint read-only: ok", "host state hidden: ok")
	rig.Contains(t, doctorSays(t, careless(rig.Client, "doctor", "--json")),
		"bsk home writable: na", "endpoint read-only: warn", "host state hidden: warn this process can see the state directory")
}

// The sandbox here is like Seatbelt's: it is the same user, among the same processes, and may read everything and connect.
func TestReachingTheControlSocketMakesNoHost(t *testing.T) {
	h := daemonOnly(t)
	confined := func(mount string, args ...string) rig.Result {
		return rig.Run(t, h.Command(rig.Tool(t, "bwrap"), append([]string{"--dev-bind", "/", "/", mount, h.State, h.State}, args...)...))
	}
	asked := func(mount string) string {
		me := rig.JSON[client.Identity](confined(mount, rig.Bsk, "whoami", "--json"))
		rig.Equal(t, me.SamePIDNamespace, true)
		return me.Principal + " " + me.Via
	}
	rig.Equal(t, asked("--bind"), "host control")
	rig.Equal(t, asked("--ro-bind"), "sandbox socket")
	confined("--ro-bind", rig.Bsk, "policy", "use", "open", "--json").Fails(client.PermissionDenied, "host_only")

	// A client that takes the control socket for the shared one sends no proof.
	direct := filepath.Join(h.Dir, "direct")
	rig.Must(t, os.MkdirAll(filepath.Join(direct, "run"), 0o700))
	rig.Must(t, os.Symlink(filepath.Join(h.State, "control.sock"), filepath.Join(direct, "run", "daemon.sock")))
	confined("--ro-bind", "env", "BSK_HOME="+direct, rig.Client, "whoami", "--json").Fails(client.PermissionDenied, "host_not_proven")

	left, err := os.ReadDir(filepath.Join(h.State, "proofs"))
	rig.Must(t, err)
	rig.Equal(t, len(left), 0)
}
