package setup

import (
	"path/filepath"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/usersystemd"
)

func TestSetupInstallsTheServiceAndUndoAndUninstallRemoveIt(t *testing.T) {
	t.Parallel()
	m := usersystemd.Start(t)
	program := filepath.Join(m.Dir, "bsk")
	rig.Run(t, rig.NewHost(t).Command(rig.Tool(t, "install"), rig.Bsk, program)).OK()
	bsk := func(args ...string) string {
		return m.Run(t, "env", append([]string{"GORACE=atexit_sleep_ms=0", "BSK_AUTO_START=0", program}, args...)...)
	}
	units := func() string { return m.Run(t, "find", ".config", "-name", "bsk*.service") }

	rig.Contains(t, bsk("setup", "codex", "--yes"), "install the systemd service", `bsk.service" = "read"`)
	rig.Equal(t, m.Run(t, "systemctl", "--user", "is-active", "bsk"), "active")
	rig.Contains(t, bsk("setup", "codex"), "nothing to change")

	m.Run(t, "systemctl", "--user", "restart", "bsk")
	rig.Contains(t, m.Run(t, "env", "BSK_HOME="+usersystemd.Home+"/.bsk-codex", program, "whoami"), "sidecar:codex")
	bsk("setup", "--undo", "--yes")
	rig.Equal(t, units(), "")

	bsk("service", "install")
	bsk("setup", "codex", "--yes")
	bsk("setup", "--undo", "--yes")
	rig.Contains(t, units(), "bsk.service") // the person installed this one
	bsk("uninstall", "--purge", "--yes")
	rig.Equal(t, m.Run(t, "find", ".", "-name", "*bsk*", "-o", "-type", "f"), "")
}
