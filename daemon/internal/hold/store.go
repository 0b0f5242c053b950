package hold

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/link"
	"bsk/internal/atomicfile"
)

const fileVersion = 1

type file struct {
	Version int     `json:"version"`
	Holds   []entry `json:"holds"`
}

// Open takes up the holds that an earlier daemon left. A file that cannot be read is an error, and not a lift.
func Open(path string, hub *link.Hub, trail *audit.Trail) (*Table, error) {
	t := &Table{hub: hub, trail: trail, path: path, running: map[*work]bool{}, browsers: map[client.BrowserID]*listener{}}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return nil, err
	}
	var stored file
	if json.Unmarshal(content, &stored) != nil || stored.Version != fileVersion {
		return nil, client.Errorf(client.Local, "%s is damaged, or from a newer bsk", path).
			WithHint("upgrade bsk, or move the file away, which lifts what `bsk pause` held")
	}
	t.entries = stored.Holds
	return t, nil
}

func (t *Table) saveLocked() error {
	content, _ := json.Marshal(file{Version: fileVersion, Holds: t.entries})
	if err := atomicfile.Write(t.path, content); err != nil {
		t.trail.Errors.Error("store the holds", "error", err)
		return client.Errorf(client.ProtocolError, "the change is in force, but will not outlast the daemon: %v", err).
			WithReason("store_unavailable").WithHint("free some disk space")
	}
	return nil
}
