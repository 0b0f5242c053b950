package service

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"time"

	"bsk/daemon/internal/watch"
)

const restartDelay = time.Second

// superviseArguments is the command line with which a logon task reaches
// [Supervise].
func superviseArguments(config Config) []string {
	return slices.Concat([]string{"service", "supervise", "--"}, config.environment(), []string{"--", config.Executable}, config.Arguments)
}

// Supervise runs a program again whenever it exits, until ctx ends. Task
// Scheduler needs it, since it can neither set variables nor restart sooner
// than in a minute.
//
// The command `bsk service supervise` passes here what follows its first two dashes:
//
//	NAME=value... -- PROGRAM ARGUMENT...
func Supervise(ctx context.Context, args []string) error {
	split := slices.Index(args, "--")
	if split < 0 || split == len(args)-1 {
		return errors.New("usage: bsk service supervise NAME=value... -- PROGRAM [ARGUMENT...]")
	}
	if err := prepareSupervisor(); err != nil {
		return err
	}
	for {
		cmd := exec.CommandContext(ctx, args[split+1], args[split+2:]...) //nolint:gosec // the user's own command line
		cmd.Env = append(os.Environ(), args[:split]...)
		hideWindow(cmd)
		if err := cmd.Run(); ctx.Err() == nil {
			slog.WarnContext(ctx, "the daemon ended and will be restarted", "error", err)
		}
		if watch.Sleep(ctx, restartDelay) != nil {
			return nil
		}
	}
}
