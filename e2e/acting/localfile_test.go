package acting

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bsk/e2e/rig"
)

func TestParallelScreenshotsEachGetAFile(t *testing.T) {
	a := rig.Visit(t, "<p>Hello")
	temporary := filepath.Join(a.Dir, "missing")
	var running []*rig.Running
	for range 8 {
		cmd := a.Command("screenshot")
		cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
		running = append(running, rig.Begin(t, cmd))
	}
	paths := map[string]bool{}
	for _, screenshot := range running {
		paths[strings.TrimSpace(screenshot.Wait().OK())] = true
	}
	files, err := os.ReadDir(temporary)
	rig.Must(t, err)
	rig.Equal(t, len(paths), len(running))
	rig.Equal(t, len(files), len(running))
}

func TestADownloadThatIsEndedLeavesNoFile(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(fmt.Sprint(signal), func(t *testing.T) {
			a := rig.Visit(t, `<button onclick="fetch('/clicked')">Export</button>`)
			cmd := a.Command("download", "button", "--out", "report.csv")
			download := rig.Begin(t, cmd)
			rig.Eventually(t, "the button is clicked", func() bool { return len(a.Site.Requests("GET", "/clicked")) > 0 })
			rig.Must(t, cmd.Process.Signal(signal))
			download.Wait()
			files, err := os.ReadDir(a.Dir)
			rig.Must(t, err)
			rig.Equal(t, len(files), 0)
		})
	}
}
