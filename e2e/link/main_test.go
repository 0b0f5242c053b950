// Package link tests who may use the browser link, and what the extension refuses to a daemon.
package link

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"bsk/e2e/mock"
	"bsk/e2e/rig"
	"bsk/extension/protocol"
	"bsk/internal/atomicfile"
)

func TestMain(m *testing.M) { rig.Main(m) }

func configOf(t *testing.T, h *rig.Host) (config protocol.Config) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(h.ExtensionDir(), "config.json"))
	rig.Must(t, err)
	rig.Must(t, json.Unmarshal(content, &config))
	return config
}

func writeConfig(t *testing.T, dir string, config protocol.Config) {
	t.Helper()
	content, _ := json.Marshal(config)
	rig.Must(t, atomicfile.Write(filepath.Join(dir, "config.json"), content))
}

// divert sends the shared browser to a mock for the rest of the test.
func divert(t *testing.T, to *mock.Daemon) {
	t.Helper()
	h := rig.Shared(t)
	config := configOf(t, h)
	config.Port = to.Port
	writeConfig(t, h.ExtensionDir(), config)
	h.Bsk(t, "daemon", "stop").OK()
	t.Cleanup(func() {
		h.StartDaemon(t)
		rig.Eventually(t, "the browser is back", func() bool { return len(h.Status(t).Browsers) == 1 })
		person := h.Person(t)
		rig.Eventually(t, "the mock's sessions have ended", func() bool {
			return len(person.Targets("/front.html")) == len(h.Status(t).Sessions)
		})
	})
}

// misbehave connects the shared browser to a mock that holds the key.
func misbehave(t *testing.T) *mock.Link {
	t.Helper()
	daemon := mock.Local(t, configOf(t, rig.Shared(t)).Key, protocol.Version)
	divert(t, daemon)
	return daemon.Accept()
}
