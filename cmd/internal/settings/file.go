package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bsk/internal/atomicfile"
	"bsk/internal/dirs"
)

// maxSize is far above any real settings file. Each entry costs a parse of the whole.
const maxSize = 1 << 20

// File is a settings file as it was read.
type File struct {
	Path string
	// Content is nil if there is no such file.
	Content []byte
}

// Read reads a file, which need not exist.
func Read(path string) (File, error) {
	f := File{Path: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Lstat(path); err == nil {
			return f, errors.New("it is a link to a file that does not exist")
		}
		return f, nil
	case err != nil:
		return f, err
	case !info.Mode().IsRegular():
		return f, errors.New("it is not a file")
	case info.Size() > maxSize:
		return f, fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	}
	f.Content, err = os.ReadFile(path)
	return f, err
}

// Is reports whether the file has this content. Nil stands for no file.
func (f File) Is(content []byte) bool {
	return bytes.Equal(f.Content, content) && (f.Content == nil) == (content == nil)
}

// CheckWritable fails for a file that is meant to stay as it is, such as one that Nix manages.
func (f File) CheckWritable() error {
	if info, err := os.Stat(f.Path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	return nil
}

// Replace gives the file a new content or, for nil, deletes it. It keeps the permissions, and
// writes where a link leads. It refuses if someone else has written since Read.
func (f File) Replace(content []byte) error {
	if now, err := Read(f.Path); err != nil || !now.Is(f.Content) {
		return errors.New("it has changed in the meantime")
	}
	target, mode := dirs.Canonical(f.Path), fs.FileMode(0o600)
	if info, err := os.Lstat(f.Path); content == nil && err == nil && info.Mode().IsRegular() {
		return os.Remove(f.Path)
	}
	if _, isJSON := syntaxOf(f.Path).(jsonSyntax); content == nil && isJSON { // the person has made it a link since
		content = []byte("{}\n")
	}
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	if err := atomicfile.Write(target, content); err != nil {
		return err
	}
	return os.Chmod(target, mode)
}
