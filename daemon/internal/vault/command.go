package vault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"bsk/client"
)

// commandLimit leaves a person the time to unlock their password manager.
const commandLimit = time.Minute

// output runs an entry's command and returns the value that it prints. Its error goes on from "the command".
func (e *entry) output(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	var printed boundedText
	cmd := shell(ctx, e.Command)
	// Not the daemon's own directory, which may be one that an agent can write to. Its stderr goes
	// nowhere, since that may hold the value as well.
	cmd.Dir, _ = os.UserHomeDir()
	cmd.Stdout, cmd.WaitDelay = &printed, time.Second
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", errors.New("did not finish within a minute")
	case printed.full:
		return "", fmt.Errorf("printed a value that %w", errTooLong)
	case exited && exit.ExitCode() == 127:
		return "", errors.New("failed with exit status 127: its program is not in the daemon's PATH")
	case exited:
		return "", fmt.Errorf("failed with %s", exit.ProcessState)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // an agent process that it started may keep the pipe
		return "", errors.New("could not be started")
	}
	if code := strings.Join(strings.Fields(string(printed.text)), ""); e.Kind == client.TOTP && readyCode.MatchString(code) {
		return code, nil
	}
	value, err := clean(e.Kind, string(printed.text))
	if err != nil {
		return "", fmt.Errorf("printed a value that %w", err)
	}
	return value, nil
}

// boundedText ends a command that prints far more than a value.
type boundedText struct {
	text []byte
	full bool
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.full = len(b.text)+len(p) > 2*maxValue; b.full {
		return 0, errTooLong
	}
	b.text = append(b.text, p...)
	return len(p), nil
}
