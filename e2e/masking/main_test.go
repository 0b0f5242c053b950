// Package masking tests that credentials are hidden from the agent in every way of reading, and that nothing else is.
package masking

import (
	"os"
	"path/filepath"
	"testing"

	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func page(t *testing.T, name string) string {
	t.Helper()
	html, err := os.ReadFile(filepath.Join("testdata", name+".html"))
	rig.Must(t, err)
	return string(html)
}
