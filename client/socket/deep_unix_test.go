//go:build unix

package socket

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADeepSocketIsReachedThroughALinkThatIsThenRemoved(t *testing.T) {
	deep := filepath.Join(t.TempDir(), strings.Repeat("d", maxPath))
	if err := os.Mkdir(deep, 0o700); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(deep, "bsk.sock")
	t.Setenv("TMPDIR", deep) // itself too long
	listener, err := throughLink(path, func(short string) (net.Listener, error) { return net.Listen("unix", short) })
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := throughLink(path, func(short string) (net.Conn, error) { return net.Dial("unix", short) })
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if left, _ := os.ReadDir(deep); len(left) != 1 || !Exists(path) || Exists(filepath.Dir(filepath.Dir(listener.Addr().String()))) {
		t.Errorf("the directory holds %v, and the link was %s", left, listener.Addr())
	}
}
