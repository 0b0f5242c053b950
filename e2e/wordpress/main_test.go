//go:build figures

// Package wordpress tries consent on WordPress's administration, which acts on GET and puts nonces on its searches.
// `make wordpress-consent` installs what it needs, and runs it.
package wordpress

import (
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
