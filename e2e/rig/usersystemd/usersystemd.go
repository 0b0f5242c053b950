//go:build linux

// Package usersystemd gives a test a real, throwaway `systemd --user`.
//
// The manager runs as a made-up user in private mount, PID, cgroup and network
// namespaces, with loopback up. It adds no account or unit to the machine and
// cannot reach the machine's own manager. It has no journal and no D-Bus.
//
// It needs root, cgroup v2, and the systemd, util-linux and iproute2 packages.
// Without them the test fails; it is never skipped.
package usersystemd

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The account that the manager and every command run as.
const (
	User = "bsktest"
	UID  = 4242
	Home = "/run/home" // exists only inside
)

const patience = 30 * time.Second

//go:embed boot.sh
var bootScript string

// Manager is a running user manager.
type Manager struct {
	// Dir belongs to the user and has the same path inside and outside. Put
	// programs there: the user cannot enter a test's own temporary directories.
	Dir string

	ctx     context.Context
	unshare int // the process that holds the namespaces
}

// Start boots a manager that ends with the test.
func Start(t testing.TB) *Manager {
	t.Helper()
	m, err := start(t)
	if err != nil {
		t.Fatalf("cannot run a private systemd, which needs root, cgroup v2, systemd, util-linux and iproute2: %v", err)
	}
	return m
}

// Command prepares a command that runs inside, as the user, in a login-like
// environment. Add variables by running it through env.
func (m *Manager) Command(name string, args ...string) *exec.Cmd {
	namespace := func(flag, file string) string { return fmt.Sprintf("--%s=/proc/%d/ns/%s", flag, m.unshare, file) }
	id := strconv.Itoa(UID)
	// The shell is there because env would take a name with "=" for a variable.
	return exec.CommandContext(m.ctx, "nsenter", append([]string{ //nolint:gosec // the test's own command
		namespace("mount", "mnt"), namespace("pid", "pid_for_children"), namespace("cgroup", "cgroup"), namespace("net", "net"),
		"setpriv", "--reuid", id, "--regid", id, "--clear-groups",
		"env", "-i", "PATH=/usr/bin:/bin", "USER=" + User, "HOME=" + Home, "XDG_RUNTIME_DIR=/run/user/" + id,
		"sh", "-c", `cd && exec "$@"`, "sh", name,
	}, args...)...)
}

// Run runs a command inside and returns its trimmed output. If the command
// fails, so does the test.
func (m *Manager) Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := m.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", name, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func start(t testing.TB) (*Manager, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("the test is not running as root")
	}
	dir, err := os.MkdirTemp("/tmp", "usersystemd") // TMPDIR may be private, or under /run
	if err != nil {
		return nil, err
	}
	cleanUp(t, func() error { return os.RemoveAll(dir) })
	if err := os.Chown(dir, UID, UID); err != nil {
		return nil, err
	}
	m := &Manager{Dir: dir, ctx: t.Context()}
	if m.unshare, err = boot(t); err != nil {
		return nil, err
	}
	var state []byte
	if !poll(func() bool {
		state, _ = m.Command("systemctl", "--user", "is-system-running").CombinedOutput()
		// Degraded means only that some unit of the distribution failed.
		return string(state) == "running\n" || string(state) == "degraded\n"
	}) {
		return nil, fmt.Errorf("the manager did not come up: %s", state)
	}
	return m, nil
}

// boot returns once the namespaces are ready to be entered.
func boot(t testing.TB) (pid int, err error) {
	systemd, err := exec.LookPath("/usr/lib/systemd/systemd")
	if err != nil {
		if systemd, err = exec.LookPath("/lib/systemd/systemd"); err != nil {
			return 0, err
		}
	}
	cgroup, err := newCgroup(t)
	if err != nil {
		return 0, err
	}
	defer func() { _ = cgroup.Close() }()

	// Without the test's context: it is ended through its input, and waited for.
	cmd := exec.Command("unshare", "--mount", "--pid", "--cgroup", "--net", "--fork", "--mount-proc", "--kill-child",
		"sh", "-c", bootScript, "boot", User, strconv.Itoa(UID), Home, systemd)
	cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(cgroup.Fd())}
	cmd.Stderr = t.Output()
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	cleanUp(t, func() error { return errors.Join(lifeline.Close(), cmd.Wait()) })
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		return 0, fmt.Errorf("preparing the namespaces failed, see the output above: %w", err)
	}
	return cmd.Process.Pid, nil
}

// newCgroup makes the cgroup that the manager will see as the root.
func newCgroup(t testing.TB) (*os.File, error) {
	mounts, err := exec.CommandContext(t.Context(), "findmnt", "--noheadings", "--list", "--types=cgroup2", "--output=TARGET").Output()
	if err != nil {
		return nil, fmt.Errorf("find the cgroup2 mount: %w", err)
	}
	mount, _, _ := strings.Cut(string(mounts), "\n")
	dir, err := os.MkdirTemp(mount, "bsktest")
	if err != nil {
		return nil, err
	}
	cleanUp(t, func() (err error) {
		// Processes leave a cgroup a moment after they die.
		poll(func() bool { err = removeCgroup(dir); return err == nil })
		return err
	})
	return os.Open(dir) //nolint:gosec // made above
}

func removeCgroup(root string) error {
	var dirs []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return err
	})
	for _, dir := range slices.Backward(dirs) {
		err = errors.Join(err, os.Remove(dir))
	}
	return err
}

func cleanUp(t testing.TB, undo func() error) {
	t.Cleanup(func() {
		if err := undo(); err != nil {
			t.Errorf("clean up the private systemd: %v", err)
		}
	})
}

func poll(done func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}
