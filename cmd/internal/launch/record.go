package launch

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bsk/client"
	"bsk/internal/atomicfile"
	"bsk/internal/command"
)

const recordVersion = 1

// Recipe says how a browser is started.
type Recipe struct {
	Program  string   `json:"program"`
	Args     []string `json:"args,omitempty"`
	Headless bool     `json:"headless,omitempty"`
	// Env holds those of the person's variables that matter to a browser, which a service lacks.
	Env environment `json:"env,omitempty"`
}

// Record is a profile's last launch by the person. The daemon starts nothing but what is recorded here.
type Record struct {
	Version int `json:"version"`
	Recipe
	ID    client.BrowserID `json:"id"`
	Label string           `json:"label"`
	// Closed holds from `bsk browser close` until the next launch.
	Closed bool `json:"closed,omitempty"`
}

func (p Profile) recordPath() string { return filepath.Join(p.Dir, "bsk-launch.json") }

// record returns nil for a profile that has none.
func (p Profile) record() (*Record, error) {
	content, err := os.ReadFile(p.recordPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var record Record
	if json.Unmarshal(content, &record) != nil || record.Version != recordVersion || record.Program == "" {
		return nil, client.Errorf(client.Local, "%s is damaged, or from a newer bsk", p.recordPath()).
			WithHint("upgrade bsk, or move the file away and run `%s`", command.ForProfile("launch", p.Name))
	}
	return &record, nil
}

func (p Profile) write(record Record) error {
	record.Version = recordVersion
	content, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(p.recordPath(), content)
}

// keepClosed tells the daemon not to start the browser. Without a record that it can read, it starts none anyway.
func (p Profile) keepClosed() error {
	record, _ := p.record()
	if record == nil || record.Closed {
		return nil
	}
	record.Closed = true
	return p.write(*record)
}

// recipe is what the person asks for with this process's variables.
func (p Profile) recipe(headless bool) (Recipe, error) {
	program, err := p.program()
	return Recipe{Program: program, Args: strings.Fields(os.Getenv("BSK_BROWSER_ARGS")), Headless: headless, Env: ownEnvironment()}, err
}
