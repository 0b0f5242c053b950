package daemon

import (
	"cmp"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"

	"bsk/daemon/internal/redact"
)

// maxLogSize is the size at which the log becomes daemon.log.1, in place of the one before.
//
//bsk:limit kept
const maxLogSize = 5 << 20

type logFile struct {
	path string
	mu   sync.Mutex
	file *os.File
	size int64
}

func openLog(options Options) (_ *slog.Logger, closeLog func(), _ error) {
	log := &logFile{path: options.Log()}
	if err := log.open(); err != nil {
		return nil, nil, err
	}
	var out io.Writer = log
	if options.Echo != nil {
		out = io.MultiWriter(options.Echo, log)
	}
	out = redacting{out}
	var level slog.Level
	_ = level.UnmarshalText([]byte(cmp.Or(os.Getenv("BSK_LOG"), os.Getenv("RUST_LOG")))) // anything else leaves it at info
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})), log.close, nil
}

// redacting masks secrets in each line of the log: an error may quote an address.
type redacting struct{ to io.Writer }

func (r redacting) Write(line []byte) (int, error) {
	_, err := io.WriteString(r.to, redact.Redactor{}.Text(string(line)))
	return len(line), err
}

func (l *logFile) open() (err error) {
	if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	if l.size, err = l.file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	// A daemon that a command started has no standard error.
	return debug.SetCrashOutput(l.file, debug.CrashOptions{})
}

func (l *logFile) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.file.Close()
}

func (l *logFile) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size >= maxLogSize {
		_ = l.file.Close()
		_ = os.Rename(l.path, l.path+".1")
		if err := l.open(); err != nil {
			return 0, err
		}
	}
	l.size += int64(len(line))
	return l.file.Write(line)
}
