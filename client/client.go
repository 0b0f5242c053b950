// Package client talks to a bsk daemon. It is the only Go API that bsk offers to other programs,
// and what both of its own binaries use.
//
// Every method returns an [*Error] on failure. Files cross to and from the daemon as bytes, so a
// program in a sandbox needs nothing but the mounted BSK_HOME.
package client

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

// Config says how to reach the daemon. The zero value suits a sandbox.
type Config struct {
	// Home is the directory that holds the daemon's socket. Empty means [DefaultHome].
	Home string
	// ControlSocket, if set, is tried before the socket in Home, by a process that may write in its directory.
	ControlSocket string
	// Start, if set, is called once when no daemon is listening, and returns when one is.
	Start func(context.Context) error
	// RestartWait is how long a call without Start waits for a daemon that is not listening just
	// now. Zero means three seconds, and a negative value not at all.
	RestartWait time.Duration
	// Progress, if set, hears what a slow command is waiting for.
	Progress func(message string)
	// Harness names the calling program to the person, who is told that it is the caller's own claim.
	Harness string
}

// Client sends commands to one daemon, each on a connection of its own. It is safe for
// concurrent use.
type Client struct{ config Config }

// New returns a client. It does not connect.
func New(config Config) *Client { return &Client{config: config} }

// DefaultHome returns $BSK_HOME, or else ~/.bsk, as an absolute path.
func DefaultHome() (string, error) {
	if home := os.Getenv("BSK_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", Errorf(Local, "neither BSK_HOME nor HOME is set").
			WithHint("set BSK_HOME to the directory that holds run/daemon.sock")
	}
	return filepath.Join(user, ".bsk"), nil
}

// Options apply to any command that runs in a session.
type Options struct {
	// Session names the session. Empty means the one that belongs to Scope.
	Session SessionID
	// Scope keeps apart the implicit sessions of agents that share a daemon. Empty means "default".
	Scope string
	// Tab is the tab to use. Zero means the session's current tab.
	Tab TabID
	// Timeout replaces the command's own time limit.
	Timeout time.Duration
	// ThenObserve appends a full observation to an action's receipt.
	ThenObserve bool
	// IdempotencyKey makes a repeat of a mutating command safe.
	IdempotencyKey string
}

// Session runs commands with fixed options. Copy it and change them to address another tab.
type Session struct {
	Options
	client *Client
	expect *[]Expectation
}

// Session returns a handle on the session with the given id.
func (c *Client) Session(id SessionID) Session { return c.With(Options{Session: id}) }

// With returns a handle that runs commands with the given options.
func (c *Client) With(options Options) Session { return Session{Options: options, client: c} }

func run[R any](ctx context.Context, s Session, call Call) (R, error) {
	var result R
	err := s.Do(ctx, call, &result)
	return result, err
}
