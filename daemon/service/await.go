//go:build darwin || windows

package service

import (
	"context"
	"fmt"
	"time"

	"bsk/daemon/internal/watch"
)

// stopTimeout is a little longer than any manager waits before it kills.
const stopTimeout = 20 * time.Second

// awaitStopped is for managers whose stop command returns before the exit.
func awaitStopped(ctx context.Context, m manager) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	for {
		state, err := m.state(ctx)
		if err != nil || state == Stopped {
			return err
		}
		if err := watch.Sleep(ctx, 100*time.Millisecond); err != nil {
			return fmt.Errorf("still %s: %w", state, err)
		}
	}
}
