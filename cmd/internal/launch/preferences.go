package launch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"bsk/extension/protocol"
	"bsk/internal/atomicfile"
)

// allow is the browser's number for that content setting.
const allow = 1

// offWithoutDeveloperMode is the browser's list of reasons for such an extension.
const offWithoutDeveloperMode = "[16777216]"

// writableDeveloperMode is false where the browser signs that preference, and resets one that another program wrote.
const writableDeveloperMode = runtime.GOOS == "linux"

// setPreferences has the browser download into the profile, and not among the person's own files, and pins the
// extension. No flag does either. The browser must not be running, or it would write its own preferences over these.
func (p Profile) setPreferences() error {
	folder, path := filepath.Join(p.Dir, "Downloads"), filepath.Join(p.Dir, "Default", "Preferences")
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var preferences map[string]any
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.UseNumber()
	if decoder.Decode(&preferences) != nil || preferences == nil { // the browser too starts afresh from a damaged file
		preferences = map[string]any{}
	}
	section(preferences, "download")["default_directory"] = folder
	section(preferences, "download")["prompt_for_download"] = false // Brave would ask where to save each file
	// Otherwise the second file of a click waits for an answer that nobody may be there to give.
	if content := section(section(preferences, "profile"), "default_content_setting_values"); content["automatic_downloads"] == nil {
		content["automatic_downloads"] = allow
	}
	if extensions := section(preferences, "extensions"); extensions["pinned_extensions"] == nil {
		extensions["pinned_extensions"] = []string{protocol.ExtensionID}
	}
	if writableDeveloperMode {
		section(section(preferences, "extensions"), "ui")["developer_mode"] = true
		// Where a policy overrides that, an upgrade leaves the extension switched off, and the browser would keep it so.
		settings, _ := section(preferences, "extensions")["settings"].(map[string]any)
		if own, ok := settings[protocol.ExtensionID].(map[string]any); ok && fmt.Sprint(own["disable_reasons"]) == offWithoutDeveloperMode {
			delete(own, "disable_reasons")
		}
	}
	changed, err := json.Marshal(preferences)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, changed)
}

func section(parent map[string]any, name string) map[string]any {
	child, ok := parent[name].(map[string]any)
	if !ok {
		child = map[string]any{}
		parent[name] = child
	}
	return child
}
