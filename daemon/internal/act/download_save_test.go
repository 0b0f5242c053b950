package act

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"bsk/client"
)

func TestAFolderThatMayNotBeReadIsNamedWithItsCureAndWithoutItsPath(t *testing.T) {
	failure := client.AsError(unreadable(&fs.PathError{Op: "open", Path: "/Users/someone/Downloads/a", Err: syscall.EPERM}, "try again"))
	if !strings.HasSuffix(failure.Message, "file: operation not permitted") || !strings.Contains(failure.Hint, "Privacy & Security") {
		t.Errorf("%s; %s", failure.Message, failure.Hint)
	}
}
