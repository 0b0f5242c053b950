package launch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"

	"bsk/client/socket"
	"bsk/internal/command"
	"bsk/internal/filelock"
)

// quitTimeout is how long the browser has to save its cookies and leave before it is killed.
const quitTimeout = 15 * time.Second

// Keep runs the browser until it ends, ctx ends, or [Profile.Close] is called.
func (p Profile) Keep(ctx context.Context, how command.KeepParams) error {
	// Another command may be looking at the lock just now.
	locking, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	lock, err := filelock.Wait(locking, p.lockPath())
	if err != nil {
		return fmt.Errorf("the profile is in use: %w", err)
	}
	defer lock.Close()

	ctx, end := context.WithCancel(ctx)
	defer end()
	_ = os.Remove(p.socketPath())
	requests, err := socket.Listen(p.socketPath())
	if err != nil {
		return err
	}
	defer requests.Close()
	go p.awaitClose(requests, end)

	// The record is read only now, so that a request to close either finds a listener or is found here.
	recipe, err := p.recipeFor(how)
	if err != nil {
		return err
	}
	if err := p.setPreferences(); err != nil {
		return fmt.Errorf("set the profile's preferences: %w", err)
	}
	return logExit(p.run(ctx, recipe, how.Recorded))
}

// awaitClose calls end when the person asks. On macOS and Windows a sandbox may be able to connect, but cannot leave the request.
func (p Profile) awaitClose(requests net.Listener, end func()) {
	for {
		conn, err := requests.Accept()
		if err != nil {
			return
		}
		if _, err := os.Lstat(p.closePath()); err == nil {
			end()
		}
		_ = conn.Close()
	}
}

// command prepares the browser, which is asked to quit when ctx ends.
func (p Profile) command(ctx context.Context, recipe Recipe, unasked bool) *exec.Cmd {
	cmd := exec.CommandContext(ctx, recipe.Program, p.arguments(recipe, situation{runtime.GOOS, isElevated(), unasked})...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = recipe.Env.over(os.Environ()), os.Stdout, os.Stderr, quitTimeout
	cmd.Cancel = func() error { return askToQuit(cmd.Process) }
	return cmd
}

// logExit adds the browser's exit status to its output. That is no failure of the keeper's.
func logExit(err error) error {
	if exit, ended := errors.AsType[*exec.ExitError](err); ended {
		_, err = fmt.Println(exit)
	}
	return err
}

func (p Profile) recipeFor(how command.KeepParams) (Recipe, error) {
	if how.Recorded {
		return p.recorded()
	}
	return p.recipe(how.Headless)
}
