//go:build !unix

package mailbox

import (
	"io/fs"
	"os"
)

const peerOpenFlags = os.O_RDONLY

// Without flock, liveness rests on the heartbeat.
func tryLock(*os.File)            {}
func lockedByOwner(*os.File) bool { return false }
func awaitRelease(*os.File)       {}

// Without a link count, the ID in the header is what keeps other files out.
func hardLinked(fs.FileInfo) bool { return false }
