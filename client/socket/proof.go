package socket

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// A Proof shows that a caller may write in the state directory, and so could change the rules without the daemon's help.
// To reach the control socket shows nothing: a pipe on Windows is in no directory, and Seatbelt and Landlock
// judge a connection apart from the files. Nor would a key, since most sandboxes may read everything.
//
// The caller creates a file there, and sends the token from which its name follows. The name gives the token
// away to no reader, and it depends on the caller's process id, so a token that was overheard is of no use either.
type Proof struct {
	Token string
	path  string
}

// Proofs is the directory for the proofs of those who call on a control socket.
func Proofs(control string) string { return filepath.Join(filepath.Dir(control), "proofs") }

func proofPath(control, token string, pid int) string {
	return filepath.Join(Proofs(control), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %s", pid, token))))
}

// Prove makes a proof for one call of this process.
func Prove(control string) (Proof, error) {
	token := rand.Text()
	path := proofPath(control, token, os.Getpid())
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return Proof{}, err
	}
	return Proof{token, path}, file.Close()
}

// Withdraw removes a proof that the daemon has not used up.
func (p Proof) Withdraw() { _ = os.Remove(p.path) }

// Redeem reports whether the process has made a proof with this token, and uses it up.
func Redeem(control, token string, pid int) bool {
	path := proofPath(control, token, pid)
	_, err := os.Lstat(path)
	_ = os.Remove(path) // a virus scanner may have it open, and the caller then withdraws it
	return err == nil
}
