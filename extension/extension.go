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
	worker, _ := files.ReadFile("bundles/" + workerFile)
	build := crc32.ChecksumIEEE(worker)
	err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(path)
		if err != nil {
			return err
		}
		name := entry.Name()
		switch name {
		case "manifest.json":
			content = stamp(content, build)
		case workerFile:
			name = workerOf(build)
		}
		return update(filepath.Join(dir, name), content)
	})
	if err != nil {
		return err
	}
	return removeOtherWorkers(dir, build)
}

func workerOf(build uint32) string { return fmt.Sprintf("worker-%08x.js", build) }

// stamp marks a manifest with the worker's checksum. A browser runs its cached worker until both the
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

func update(path string, content []byte) error {
	if existing, err := os.ReadFile(path); err == nil && bytes.Equal(existing, content) {
		return nil
	}
	return atomicfile.Write(path, content)
}
