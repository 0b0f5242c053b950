//go:build figures

// Package gitea measures bsk on real pages: a Gitea server and Python's documentation. `make gitea`
// and `make figures` install what it needs, and run it.
package gitea

import (
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
