package secrets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// onBus returns a host whose daemon looks for a keychain only on the session bus at a path.
func onBus(t *testing.T, path string) *rig.Host {
	t.Helper()
	h := rig.NewHost(t)
	h.Env = append(h.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+path)
	h.StartDaemon(t)
	return h
}

func add(t *testing.T, h *rig.Host, input string, args ...string) rig.Result {
	t.Helper()
	cmd := h.Command(rig.Bsk, append([]string{"secret", "add"}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	return rig.Run(t, cmd)
}

func TestWithoutAKeychainTheValueIsInAPrivateFile(t *testing.T) {
	h := onBus(t, filepath.Join(t.TempDir(), "none"))
	add(t, h, "word", "shop", "--site", "shop.example", "--store", "keychain", "--json").Fails(client.ProtocolError, "secret_unavailable")
	rig.Equal(t, h.Bsk(t, "secret", "list").OK(), "(no secrets)")

	const inUTF16 = "\xff\xfep\x00\xe9\x00!\x00\r\x00\n\x00"
	added := add(t, h, inUTF16, "shop", "--site", "Shop.example:443/login")
	rig.Equal(t, added.OK(), "added shop kind=password sites=[https://shop.example] principals=[] store=file")
	rig.Contains(t, added.Stderr, "no keychain took the value")
	rig.Contains(t, h.Bsk(t, "secret", "list").OK(), "STORE", "file")
	rig.Equal(t, h.Client(t, "secret", "list").OK(), "NAME  KIND      SITES\nshop  password  https://shop.example")
	rig.Contains(t, h.Files(t)["state/secrets.json"], `"pé!"`)
	info, err := os.Stat(filepath.Join(h.State, "secrets.json"))
	rig.Must(t, err)
	rig.Equal(t, info.Mode().Perm(), 0o600)

	for args, cause := range map[string]string{
		"../x --site a.example": "name", "x --site http://a.example": "https", "x --site a.example --principal builder": "sidecar:NAME",
		"x --site a.example --kind totp": "base32", "x --site a.example --command=": "empty",
	} {
		failure := add(t, h, "my-pass-1!", strings.Fields(args+" --json")...).Fails(client.InvalidParams, "")
		rig.Contains(t, failure.Message, cause)
		rig.Lacks(t, failure.Message, "my-pass")
	}
}

func TestThePromptShowsNothingOfWhatIsTyped(t *testing.T) {
	h := onBus(t, filepath.Join(t.TempDir(), "none"))
	for keys, exit := range map[string]int{"half\x03": client.Cancelled.ExitCode(), "typed-wordX\x7f\r": 0} {
		person, terminal := rig.Terminal(t)
		cmd := h.Command(rig.Bsk, "secret", "add", "shop", "--site", "shop.example", "--store", "file")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
		rig.Must(t, cmd.Start())
		var screen string
		readUntil := func(text string) {
			for piece := make([]byte, 1024); !strings.Contains(screen, text); {
				n, err := person.Read(piece)
				rig.Must(t, err)
				screen += string(piece[:n])
			}
		}
		readUntil(":")
		_, err := person.WriteString(keys)
		rig.Must(t, err)
		_ = cmd.Wait()
		rig.Equal(t, cmd.ProcessState.ExitCode(), exit)
		_, err = person.WriteString("echo is back")
		rig.Must(t, err)
		readUntil("echo is back")
		rig.Lacks(t, screen, keys[:4], "*")
	}
	rig.Contains(t, h.Files(t)["state/secrets.json"], `"typed-word"`)
}
