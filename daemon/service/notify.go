package service

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"bsk/daemon/internal/watch"

	"github.com/coreos/go-systemd/v22/daemon"
)

// Notify tells systemd that the daemon is ready, then feeds its watchdog for as
// long as healthy succeeds, until ctx ends. Call it once the daemon listens, in
// a goroutine. Outside systemd it returns nil at once.
//
// A check that fails or hangs for the whole watchdog period gets the daemon
// restarted, so healthy should test the daemon itself and not the browser.
func Notify(ctx context.Context, healthy func(context.Context) error) error {
	period, err := daemon.SdWatchdogEnabled(false)
	if err != nil {
		return fmt.Errorf("read systemd's watchdog period: %w", err)
	}
	sent, err := daemon.SdNotify(false, daemon.SdNotifyReady)
	if err != nil {
		return fmt.Errorf("notify systemd at %s: %w", os.Getenv("NOTIFY_SOCKET"), err)
	}
	if sent && period > 0 {
		feedWatchdog(ctx, period/3, healthy)
	}
	return nil
}

func feedWatchdog(ctx context.Context, interval time.Duration, healthy func(context.Context) error) {
	for watch.Sleep(ctx, interval) == nil {
		checkCtx, cancel := context.WithTimeout(ctx, interval)
		err := healthy(checkCtx)
		cancel()
		if err == nil {
			_, err = daemon.SdNotify(false, daemon.SdNotifyWatchdog)
		}
		if err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "the watchdog was not fed", "error", err)
		}
	}
}
