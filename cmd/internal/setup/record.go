package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"bsk/client"
	agent "bsk/cmd/internal/harness"
	"bsk/cmd/internal/settings"
	"bsk/internal/atomicfile"
	"bsk/internal/dirs"
)

const (
	recordName    = "setup.json"
	recordVersion = 1
)

// record is what setup has done, so that only that is undone.
type record struct {
	Version int `json:"version"`
	// Service says that setup installed the service.
	Service   bool             `json:"service,omitempty"`
	Harnesses map[string]*done `json:"harnesses"`
	// Dirs are the directories that were made for settings and skills, outermost first.
	Dirs []string `json:"dirs,omitempty"`
}

// done is one harness's part of the record.
type done struct {
	Endpoint string `json:"endpoint"`
	// Sidecar says that setup added the sidecar, and Skill where it put a skill that was not there.
	Sidecar bool   `json:"sidecar,omitempty"`
	Skill   string `json:"skill,omitempty"`
	// Settings has a change for each file, since a variable can move a harness's directory.
	Settings map[string]*settings.Change `json:"settings,omitempty"`
}

func recordPath(d dirs.Dirs) string { return filepath.Join(d.State, recordName) }

func loadRecord(d dirs.Dirs) (*record, error) {
	content, err := os.ReadFile(recordPath(d))
	if os.IsNotExist(err) {
		return &record{Version: recordVersion, Harnesses: map[string]*done{}}, nil
	}
	if err != nil {
		return nil, err
	}
	r := new(record)
	if json.Unmarshal(content, r) != nil || !r.valid() {
		return nil, client.Errorf(client.Local, "%s is damaged, or from a newer bsk", recordPath(d)).WithReason("setup_record_unreadable").
			WithHint("upgrade bsk, or move the file away; what it lists must then be undone by hand")
	}
	return r, nil
}

func (r *record) valid() bool {
	for _, entry := range r.Harnesses {
		if entry == nil {
			return false
		}
		for _, change := range entry.Settings {
			if change == nil || slices.ContainsFunc(change.Added, func(e settings.Entry) bool { return len(e.Path) == 0 }) {
				return false
			}
		}
	}
	return r.Version == recordVersion && r.Harnesses != nil
}

func (r *record) save(d dirs.Dirs) error {
	content, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(recordPath(d), append(content, '\n'))
}

// of returns a harness's part, which it makes if need be.
func (r *record) of(id string) *done {
	if r.Harnesses[id] == nil {
		r.Harnesses[id] = &done{}
	}
	return r.Harnesses[id]
}

func (d *done) setChange(path string, change *settings.Change) {
	if d.Settings == nil {
		d.Settings = map[string]*settings.Change{}
	}
	if d.Settings[path] = change; change == nil {
		delete(d.Settings, path)
	}
}

// willMake notes the directories that are missing up to dir.
func (r *record) willMake(dir string) {
	if !exists(dir) && filepath.Dir(dir) != dir && !slices.Contains(r.Dirs, dir) {
		r.willMake(filepath.Dir(dir))
		r.Dirs = append(r.Dirs, dir)
	}
}

// prune removes those of the directories that are empty again.
func (r *record) prune() {
	for _, dir := range slices.Backward(r.Dirs) {
		removeIfEmpty(dir)
	}
	r.Dirs = slices.DeleteFunc(r.Dirs, func(dir string) bool { return !exists(dir) })
}

func removeIfEmpty(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir) // it fails if anything is in there
	}
}

// AgentEndpoint returns the endpoint of the harness whose agent has run this process, if that is set
// up. So an agent without a sandbox is not host by merely typing `bsk`.
func AgentEndpoint(d dirs.Dirs) (string, error) {
	ids := agent.OfAgent()
	if len(ids) == 0 {
		return "", nil
	}
	r, err := loadRecord(d)
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		if entry := r.Harnesses[id]; entry != nil && entry.Endpoint != "" {
			return entry.Endpoint, nil
		}
	}
	return "", nil
}
