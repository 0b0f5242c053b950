package mcpserver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bsk/client"
	"bsk/internal/command"
)

func resolveDirectory(dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("--files: %s is not a directory", dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// confine keeps a request's paths inside dir. A harness often runs its MCP servers outside the
// sandbox that it gives the model, where any other path would be a way out of that.
func confine(dir string, params any) error {
	var paths []*string
	switch p := params.(type) {
	case *command.UploadParams:
		for i := range p.Paths {
			paths = append(paths, &p.Paths[i])
		}
	case *command.DownloadParams:
		paths = append(paths, &p.Out)
	case *command.FetchParams:
		if p.Out != "" {
			paths = append(paths, &p.Out)
		}
	case *command.SaveParams:
		return confineBundle(dir, &p.Output)
	case *command.ReplayParams:
		for i, pair := range p.Paths {
			name, path, _ := strings.Cut(pair, "=")
			inside, err := resolveIn(dir, path)
			if err != nil {
				return err
			}
			p.Paths[i] = name + "=" + inside
		}
		return confineBundle(dir, &p.Dir)
	case *command.PDFParams:
		if p.Out == "" {
			return client.Errorf(client.InvalidParams, `pdf needs "out"`)
		}
		paths = append(paths, &p.Out)
	}
	for _, path := range paths {
		inside, err := resolveIn(dir, *path)
		if err != nil {
			return err
		}
		*path = inside
	}
	return nil
}

// confineBundle also looks at what a trace's directory holds, which may be links.
func confineBundle(dir string, path *string) (err error) {
	if *path, err = resolveIn(dir, *path); err != nil {
		return err
	}
	parts, _ := os.ReadDir(*path) // it may be new, or be trace.json itself
	for _, part := range parts {
		if part.Name() == "trace.json" || part.Name() == "states" {
			if _, err := resolveIn(dir, filepath.Join(*path, part.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolveIn follows the links in a path whose last part need not exist.
func resolveIn(dir, path string) (string, error) {
	full := path
	if !filepath.IsAbs(path) {
		full = filepath.Join(dir, path)
	}
	resolved, err := filepath.EvalSymlinks(full)
	if _, absent := os.Lstat(full); errors.Is(absent, fs.ErrNotExist) {
		resolved, err = filepath.EvalSymlinks(filepath.Dir(full))
		resolved = filepath.Join(resolved, filepath.Base(full))
	}
	if relative, _ := filepath.Rel(dir, resolved); err != nil || !filepath.IsLocal(relative) {
		return "", client.Errorf(client.PermissionDenied, "%s is not in a folder of %s", path, dir).
			WithReason("outside_files_directory").WithHint("this server reads and writes files only there")
	}
	return resolved, nil
}
