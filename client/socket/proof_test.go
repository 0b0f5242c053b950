package socket

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAProofCountsOnceAndOnlyForItsMaker(t *testing.T) {
	control, me := filepath.Join(t.TempDir(), "control.sock"), os.Getpid()
	if err := os.Mkdir(Proofs(control), 0o700); err != nil {
		t.Fatal(err)
	}
	proof, err := Prove(control)
	if err != nil {
		t.Fatal(err)
	}
	for _, guess := range []string{"", ".", "..", filepath.Base(proof.path)} {
		if Redeem(control, guess, me) {
			t.Errorf("%q was taken for the token", guess)
		}
	}
	if Redeem(control, proof.Token, me+1) {
		t.Error("another process could use the token")
	}
	if !Redeem(control, proof.Token, me) || Redeem(control, proof.Token, me) {
		t.Error("the proof did not count exactly once")
	}
	if proof, err = Prove(control); err != nil {
		t.Fatal(err)
	}
	if proof.Withdraw(); Redeem(control, proof.Token, me) {
		t.Error("a withdrawn proof counted")
	}
}
