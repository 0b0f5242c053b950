package command

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bsk/client"
	"bsk/client/wire"
)

// ReasonParse is the reason of an error in how a command was typed.
const ReasonParse = "cli_parse_error"

// readText reads a file that a person wrote, or standard input for "-". It takes UTF-8, and the
// UTF-16 that Windows tools save, and drops the byte-order mark.
func readText(env *Env, path string) (string, error) {
	source := env.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	}
	content, err := io.ReadAll(io.LimitReader(source, wire.MaxRequest+1))
	if err != nil {
		return "", err
	}
	if len(content) > wire.MaxRequest {
		return "", fmt.Errorf("%s has more than %d bytes", path, wire.MaxRequest)
	}
	if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil || !utf8.Valid(content) {
		return "", client.Errorf(client.Local, "%s is not UTF-8 text", path).WithHint("save it as UTF-8")
	}
	return string(content), nil
}

func temporaryName(kind, extension string) string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("bsk-%s-%d.%s", kind, time.Now().UnixMilli(), extension))
}

// save lets produce write a file, which appears at path whole or not at all. A path that cannot
// be written fails before produce runs. It returns the absolute path.
func save[R any](path string, overwrite bool, produce func(io.Writer) (R, error)) (result R, saved string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return result, "", err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir():
		return result, "", client.Errorf(client.Local, "%s is a directory", path).WithHint("give --out a file name")
	case !overwrite:
		return result, "", client.Errorf(client.Local, "%s exists", path).WithHint("add --overwrite, or choose another --out")
	case !info.Mode().IsRegular():
		result, err = writeTo(path, os.O_WRONLY, produce) // a device or a pipe must not be replaced
		return result, path, err
	}

	partial := filepath.Join(filepath.Dir(path), ".bsk-"+rand.Text()[:10]+".partial")
	if result, err = writeTo(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, produce); err != nil {
		_ = os.Remove(partial)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = client.Errorf(client.Local, "cannot write %s: %v", path, pathErr.Err).WithHint("choose another --out")
		}
		return result, "", err
	}
	if _, err := os.Lstat(path); err == nil && !overwrite {
		return result, "", client.Errorf(client.Local, "%s appeared meanwhile, so the file was kept as %s", path, partial)
	}
	return result, path, os.Rename(partial, path)
}

func writeTo[R any](path string, flags int, produce func(io.Writer) (R, error)) (result R, err error) {
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return result, err
	}
	result, err = produce(file)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return result, err
}

// saveIfAsked is save for an optional --out.
func saveIfAsked[R any](path string, produce func(io.Writer) (R, error)) (R, error) {
	if path == "" {
		return produce(io.Discard)
	}
	result, _, err := save(path, true, produce)
	return result, err
}
