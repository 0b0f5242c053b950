package daemon

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"bsk/client"
	"bsk/extension"
	"bsk/extension/protocol"
	"bsk/internal/atomicfile"
	"bsk/internal/dirs"
)

// linkFile is link.json: the key of this installation, and the port that the daemon last used.
type linkFile struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	Port    int    `json:"port"`
}

const linkFileVersion = 1

func readLink(d dirs.Dirs) (linkFile, error) {
	var file linkFile
	content, err := os.ReadFile(d.Link())
	if err != nil {
		return file, err
	}
	if json.Unmarshal(content, &file) != nil || file.Version != linkFileVersion || file.Key == "" {
		return file, client.Errorf(client.Local, "%s is damaged, or from a newer bsk", d.Link()).
			WithHint("upgrade bsk, or move the file away to make a new key")
	}
	return file, nil
}

// publishLink records the port, tells every unpacked extension of it, and returns the key.
func publishLink(d dirs.Dirs, port int) (key string, _ error) {
	file, err := readLink(d)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = linkFile{Version: linkFileVersion, Key: rand.Text() + rand.Text()}, nil
	}
	if err == nil && file.Port != port {
		file.Port = port
		content, _ := json.Marshal(file)
		err = atomicfile.Write(d.Link(), content)
	}
	if err != nil {
		return "", err
	}
	profiles := []string{""}
	entries, _ := os.ReadDir(d.Profiles())
	for _, entry := range entries {
		profiles = append(profiles, entry.Name())
	}
	for _, profile := range profiles {
		if _, err := os.Stat(extensionDir(d, profile)); err != nil {
			continue
		}
		if _, err := InstallExtension(d, profile); err != nil {
			return "", err
		}
	}
	return file.Key, nil
}

func extensionDir(d dirs.Dirs, profile string) string {
	if profile == "" {
		return d.Extension()
	}
	return d.ProfileExtension(profile)
}

// InstallExtension writes out the extension for a dedicated profile, or for the person's own
// browser if profile is empty, and returns where. A daemon must have run before.
func InstallExtension(d dirs.Dirs, profile string) (string, error) {
	file, err := readLink(d)
	if errors.Is(err, fs.ErrNotExist) {
		return "", client.Errorf(client.Local, "no daemon has run with the state directory %s", d.State).
			WithHint("set BSK_STATE_DIR to the daemon's, or run `bsk daemon start`")
	}
	if err != nil {
		return "", err
	}
	dir := extensionDir(d, profile)
	return dir, extension.Install(dir, protocol.Config{Port: file.Port, Key: file.Key, Profile: profile})
}
