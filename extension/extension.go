// Package extension embeds the browser extension and writes it out.
package extension

//go:generate go run ./internal/build

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"bsk/client/wire"
	"bsk/extension/protocol"
	"bsk/internal/atomicfile"
)

//go:embed static bundles
var files embed.FS

const (
	configVersion = 1
	workerFile    = "worker.js"
	manifestFile  = "manifest.json"
)

// Install writes the extension to dir, with the file that tells it how to reach the daemon. It
// is safe while a browser has the extension loaded.
func Install(dir string, config protocol.Config) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	config.Version = configVersion
	content, err := json.Marshal(config)
	if err != nil {
		return err
	}
	if err := update(filepath.Join(dir, "config.json"), content); err != nil {
		return err
	}
	contents, build := embedded()
	manifest := stamp(contents[manifestFile], build)
	contents[workerOf(build)] = contents[workerFile]
	delete(contents, workerFile)
	delete(contents, manifestFile)
	for name, content := range contents {
		if err := update(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	// The manifest comes last, since a running extension reloads itself once that has changed.
	if err := update(filepath.Join(dir, manifestFile), manifest); err != nil {
		return err
	}
	return removeOtherWorkers(dir, build)
}

// AllowReload says whether the extension in dir may reload itself after an upgrade. It may unless it is told otherwise.
func AllowReload(dir string, allowed bool) error {
	marker := filepath.Join(dir, "no-reload")
	if allowed {
		return os.RemoveAll(marker)
	}
	return os.WriteFile(marker, nil, 0o600)
}

// embedded returns the extension's files by name, and a checksum of them all.
func embedded() (contents map[string][]byte, build uint32) {
	contents = map[string][]byte{}
	paths, _ := fs.Glob(files, "*/*")
	for _, name := range paths {
		content, _ := files.ReadFile(name)
		contents[path.Base(name)], build = content, crc32.Update(build, crc32.IEEETable, content)
	}
	return contents, build
}

func workerOf(build uint32) string { return fmt.Sprintf("worker-%08x.js", build) }

// stamp marks a manifest with the build's checksum. A browser runs its cached worker until both the
// version and the worker's address have changed, and two builds of one release may differ.
func stamp(manifest []byte, build uint32) []byte {
	version := `"version": "` + wire.Version
	stamped := strings.NewReplacer(version+`"`, fmt.Sprintf(`%s.%d"`, version, uint16(build)), workerFile, workerOf(build))
	return []byte(stamped.Replace(string(manifest)))
}

func removeOtherWorkers(dir string, build uint32) error {
	names, err := fs.Glob(os.DirFS(dir), "worker*.js")
	for _, name := range names {
		if name != workerOf(build) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return err
}

func update(file string, content []byte) error {
	if existing, err := os.ReadFile(file); err == nil && bytes.Equal(existing, content) {
		return nil
	}
	return atomicfile.Write(file, content)
}
