//go:build linux

package usersystemd

import (
	"os"
	"strings"
	"testing"
)

func TestManagerIsRealAndPrivate(t *testing.T) {
	m := Start(t)
	if got := m.Run(t, "id", "-un"); got != User {
		t.Errorf("commands run as %s", got)
	}
	if got := m.Run(t, "systemctl", "--user", "is-active", "default.target"); got != "active" {
		t.Errorf("default.target is %s", got)
	}
	if got := m.Run(t, "cat", "/proc/net/fib_trie"); !strings.Contains(got, "127.0.0.1") {
		t.Errorf("loopback is down:\n%s", got)
	}
	for _, name := range []string{"mnt", "pid", "net", "cgroup"} {
		link := "/proc/self/ns/" + name
		if outside, err := os.Readlink(link); err != nil || m.Run(t, "readlink", link) == outside {
			t.Errorf("the %s namespace is not private (%v)", name, err)
		}
	}
}
