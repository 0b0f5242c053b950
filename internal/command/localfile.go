package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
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
	} else {
		path = "standard input"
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

// ReadInput returns the text on standard input.
func ReadInput(env *Env) (string, error) { return readText(env, "-") }

// uniqueDigits tell apart the files of processes that run at once, even in different sandboxes.
func uniqueDigits() string {
	return fmt.Sprintf("%d%09d", time.Now().UnixMilli(), rand.N(1_000_000_000))
}

// saveOrName is save for an --out whose default is a new file, named after pattern, in the temporary directory.
func saveOrName[R any](path, pattern string, produce func(io.Writer) (R, error)) (R, string, error) {
	if path != "" {
		return save(path, true, produce)
	}
	_ = os.MkdirAll(os.TempDir(), 0o700) // save reports a directory that cannot be written
	return save(filepath.Join(os.TempDir(), fmt.Sprintf(pattern, uniqueDigits())), false, produce)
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
		device, err := os.OpenFile(path, os.O_WRONLY, 0) // a device or a pipe must not be replaced
		if err != nil {
			return result, "", err
		}
		result, err = produce(device)
		return result, path, cmp.Or(err, device.Close())
	}
	unique := uniqueDigits()
	partial := filepath.Join(filepath.Dir(path), ".bsk-"+unique+".partial")
	defer os.Remove(partial)
	if result, err = writeNew(partial, produce); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = client.Errorf(client.Local, "cannot write %s: %v", path, pathErr.Err).WithHint("choose another --out")
		}
		return result, "", err
	}
	if _, err := os.Lstat(path); err == nil && !overwrite {
		kept := filepath.Join(filepath.Dir(path), "bsk-"+unique+filepath.Ext(path))
		appeared := client.Errorf(client.Local, "%s appeared meanwhile, so the file was kept as %s", path, kept)
		return result, "", cmp.Or(os.Rename(partial, kept), error(appeared))
	}
	return result, path, os.Rename(partial, path)
}

// writeNew creates the file only with its first byte, so that a process that is killed while it
// waits for the daemon leaves nothing. It tries first whether it can.
func writeNew[R any](path string, produce func(io.Writer) (R, error)) (result R, _ error) {
	create := func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) }
	probe, err := create()
	if err == nil {
		err = cmp.Or(probe.Close(), os.Remove(path))
	}
	if err != nil {
		return result, err
	}
	open := lazyFile(sync.OnceValues(create))
	result, err = produce(open)
	file, openErr := open()
	return result, cmp.Or(err, openErr, file.Close())
}

type lazyFile func() (*os.File, error)

func (open lazyFile) Write(p []byte) (int, error) {
	file, err := open()
	if err != nil {
		return 0, err
	}
	return file.Write(p)
}

// saveIfAsked is save for an optional --out.
func saveIfAsked[R any](path string, produce func(io.Writer) (R, error)) (R, error) {
	if path == "" {
		return produce(io.Discard)
	}
	result, _, err := save(path, true, produce)
	return result, err
}
