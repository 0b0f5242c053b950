// Package socket opens the local sockets between clients and the daemon: Unix sockets, or on
// Windows named pipes that stand for the same paths. Like package wire, it is exported for the
// daemon's sake and is not a stable API.
package socket

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// RemovedMarker is the file that is left in the BSK_HOME of a sidecar that was removed.
const RemovedMarker = "bsk-removed"

// In returns the path of the daemon's socket in a BSK_HOME.
func In(home string) string { return filepath.Join(home, "run", "daemon.sock") }

// pipeName is the named pipe that stands for a path on Windows, where case does not count.
func pipeName(path string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(filepath.Clean(path))))
	return fmt.Sprintf(`\\.\pipe\bsk-daemon-%x`, sum[:8])
}

// pipeSecurity is the descriptor of a pipe that one user owns and nobody else may open.
func pipeSecurity(sid string) string { return fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", sid) }

// OtherUserError says that a socket is served by a user whom the client has no reason to trust.
type OtherUserError struct{ User string }

func (e *OtherUserError) Error() string { return "it is served by another user (" + e.User + ")" }
