//go:build keychain

package secrets

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// busConfig has no directory of services, so the bus starts none of this machine's.
const busConfig = `<busconfig><type>session</type><listen>unix:path=%s</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// keychain is GNOME Keyring on a bus of its own, in namespaces that can write only to its directory.
type keychain struct {
	t        *testing.T
	dir, bus string
	service  *rig.Running
}

func startKeychain(t *testing.T) *keychain {
	dir, err := os.MkdirTemp("", "keys") // a test's own directory is too long for a socket
	rig.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	k, config := &keychain{t: t, dir: dir, bus: filepath.Join(dir, "bus")}, filepath.Join(dir, "bus.conf")
	rig.Must(t, os.WriteFile(config, fmt.Appendf(nil, busConfig, k.bus), 0o600))
	rig.Begin(t, k.command(rig.Tool(t, "dbus-daemon"), "--nofork", "--config-file", config))
	rig.Eventually(t, "the bus listens", func() bool { _, err := os.Stat(k.bus); return err == nil })
	service := k.command("gnome-keyring-daemon", "--foreground", "--components=secrets", "--unlock")
	service.Stdin = strings.NewReader("login")
	k.service = rig.Begin(t, service)
	rig.Eventually(t, "the keychain answers", func() bool { return k.command("secret-tool", "search", "service", "bsk").Run() == nil })
	return k
}

func (k *keychain) command(line ...string) *exec.Cmd {
	unpacked := filepath.Join(rig.Root, ".tools", "keychain", "usr")
	libraries, _ := filepath.Glob(filepath.Join(unpacked, "lib", "*-linux-gnu"))
	if len(libraries) == 0 {
		k.t.Fatal("GNOME Keyring is missing; `make keychain` unpacks it")
	}
	walls := []string{"--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/run", "--bind", k.dir, k.dir}
	cmd := exec.Command(rig.Tool(k.t, "bwrap"), slices.Concat(walls, line)...)
	cmd.Env = []string{
		"HOME=" + k.dir, "XDG_RUNTIME_DIR=" + k.dir, "DBUS_SESSION_BUS_ADDRESS=unix:path=" + k.bus, "LANG=C.UTF-8",
		"PATH=" + filepath.Join(unpacked, "bin"), "LD_LIBRARY_PATH=" + libraries[0],
	}
	return cmd
}

// items returns bsk's items with their values, as another program reads them.
func (k *keychain) items() string {
	return rig.Run(k.t, k.command("secret-tool", "search", "--all", "service", "bsk")).OK()
}

func TestTheKeychainHoldsTheValueAndNoFileDoes(t *testing.T) {
	k, first, second := startKeychain(t), "first-"+newPassword(), newPassword()
	h := onBus(t, k.bus)
	h.Launch(t, "--headless")
	a := h.NewAgent(t)
	flags := []string{"shop", "--site", a.Site.URL(""), "--principal", "sandbox"}
	rig.Contains(t, add(t, h, first, flags...).OK(), "added", "store=keychain")
	rig.Contains(t, k.items(), first)
	rig.Contains(t, add(t, h, second, flags...).OK(), "replaced", "store=keychain")
	rig.Lacks(t, k.items(), first)
	rig.Contains(t, h.Bsk(t, "secret", "list").OK(), "keychain")

	h.AwaitReconnect(t, func() { h.Bsk(t, "daemon", "restart", "--port", "0").OK() })
	a.Load(passwordField + telling)
	a.Do(fillFrom("shop")...)
	gotOnly(t, a.Site, second)
	for path, content := range h.Files(t) {
		if strings.Contains(content, "Tr0ub4dor") {
			t.Errorf("%s holds the password", path)
		}
	}
	h.Bsk(t, "secret", "remove", "shop").OK()
	rig.Equal(t, k.items(), "")

	add(t, h, first, flags...).OK()
	rig.Must(t, k.service.Process.Kill())
	k.service.Wait()
	rig.Eventually(t, "the keychain has gone", func() bool { return k.command("secret-tool", "search", "service", "bsk").Run() != nil })
	a.Fails(client.ProtocolError, "secret_unavailable", fillFrom("shop")...)
	rig.Contains(t, h.Bsk(t, "secret", "remove", "shop").Exits(0).Stderr, "the keychain still holds")
	a.Fails(client.NotFound, "secret_not_found", fillFrom("shop")...)
}
