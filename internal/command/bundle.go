package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bsk/client"
	"bsk/internal/atomicfile"
)

// A bundle is a directory with a trace, and the text of each of its states.
const (
	traceFile = "trace.json"
	statesDir = "states"
)

func checkBundlePath(dir string) error {
	if dir == "" || strings.EqualFold(filepath.Ext(dir), ".json") {
		return client.Errorf(client.InvalidParams, "--output names a directory, not %q", dir).
			WithHint("it will hold %s and %s/", traceFile, statesDir)
	}
	return nil
}

func occupied(dir string) *client.Error {
	return client.Errorf(client.Local, "%s already holds a trace", dir).WithHint("add --overwrite, or choose another --output")
}

// prepareBundle fails now if saving would fail later, before the person has spent their time.
func prepareBundle(p BundleParams) error {
	if err := checkBundlePath(p.Output); err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(p.Output, traceFile)); err == nil && !p.Overwrite {
		return occupied(p.Output)
	}
	_, missing := os.Lstat(p.Output)
	err := os.MkdirAll(p.Output, 0o700)
	if err == nil {
		var probe string
		probe, err = os.MkdirTemp(p.Output, ".bsk-")
		_ = os.Remove(probe)
	}
	if err != nil {
		return client.Errorf(client.Local, "cannot write to %s: %v", p.Output, err).WithHint("choose another --output")
	}
	if missing != nil {
		_ = os.Remove(p.Output)
	}
	return nil
}

// saveBundle may run in `record start` and `record stop` at once, which then write the same files.
func saveBundle(p BundleParams, recording client.Recording) (none SavedTrace, _ error) {
	dir, err := filepath.Abs(p.Output)
	if err != nil {
		return none, err
	}
	saved := SavedTrace{
		Recording: recording, Output: dir, TraceVersion: recording.Trace.Version,
		TraceJSON: filepath.Join(dir, traceFile), StatesDir: filepath.Join(dir, statesDir),
	}
	if err := writeBundle(saved, p.Overwrite); err != nil {
		return none, client.AsError(err).WithHint("the daemon still has the recording: save it with `bsk record stop --output DIR`")
	}
	saved.Pages = nil
	return saved, nil
}

func writeBundle(saved SavedTrace, overwrite bool) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(saved.Trace); err != nil {
		return err
	}
	if there, err := os.ReadFile(saved.TraceJSON); err == nil && !overwrite && !bytes.Equal(there, encoded.Bytes()) {
		return occupied(saved.Output)
	}
	if err := os.MkdirAll(saved.StatesDir, 0o700); err != nil {
		return err
	}
	// The files are named here: a path from the daemon is never followed.
	stateFile := func(i int) string { return filepath.Join(saved.StatesDir, fmt.Sprintf("s%d.txt", i+1)) }
	for i, text := range saved.Pages {
		if err := atomicfile.Write(stateFile(i), []byte(strings.TrimSuffix(text, "\n")+"\n")); err != nil {
			return err
		}
	}
	for i := len(saved.Pages); overwrite && os.Remove(stateFile(i)) == nil; i++ {
		continue // the rest of a longer trace
	}
	return atomicfile.Write(saved.TraceJSON, encoded.Bytes())
}

// readTrace refuses a field that it does not know: a misspelt "ctx" would otherwise widen a match.
func readTrace(env *Env, path string) (trace client.Trace, _ error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, traceFile)
	}
	text, err := readText(env, path)
	if errors.Is(err, fs.ErrNotExist) {
		return trace, client.Errorf(client.Local, "there is no trace at %s", path).
			WithHint("give the directory that `bsk session save` or `bsk record start` wrote")
	} else if err != nil {
		return trace, err
	}
	var head struct{ Version int }
	if err = json.Unmarshal(
		[]byte(text),
		&head,
	); err == nil && head.Version != client.TraceVersion &&
		head.Version != client.SavedTraceVersion {
		return trace, client.Errorf(client.InvalidParams, "%s has version %d, and this bsk replays versions %d and %d",
			path, head.Version, client.TraceVersion, client.SavedTraceVersion).
			WithHint("record it again, or upgrade bsk")
	}
	if err == nil {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&trace)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	if err != nil {
		return trace, client.Errorf(client.InvalidParams, "%s is not a valid trace: %v", path, err).WithHint("nothing was run")
	}
	trace.States = nil // only for those who read the trace
	return trace, nil
}
