package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"bsk/client"
	"bsk/internal/command"
)

const stopLimit = 30 * time.Second

// beginnings are the actions that start a session when the server has none.
var beginnings = []string{"access request", "open", "navigate", "tab create", "tab list", "replay"}

// registry holds the sessions that this server started. The daemon cannot tell them from those of
// other agents of the same principal, so no other id is ever passed on.
type registry struct {
	// scope keeps a command line without --session from taking one of ours for its own.
	scope string
	// choosing keeps two calls from both starting the first session.
	choosing sync.Mutex

	mu  sync.Mutex
	own []client.SessionID
}

func newRegistry() *registry { return &registry{scope: "mcp-" + rand.Text()[:12]} }

func (r *registry) ids() []client.SessionID {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.own)
}

func (r *registry) forget(id client.SessionID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.own = slices.DeleteFunc(r.own, func(own client.SessionID) bool { return own == id })
}

func (r *registry) start(ctx context.Context, c *client.Client, p client.StartSessionParams) (*client.SessionInfo, error) {
	info := new(client.SessionInfo)
	if err := c.With(client.Options{Scope: r.scope}).Do(ctx, client.Call{Command: command.SessionStart.Name, Params: p}, info); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.own = append(r.own, info.SessionID)
	return info, nil
}

// list also forgets the sessions that have ended.
func (r *registry) list(ctx context.Context, c *client.Client) (*[]client.SessionInfo, error) {
	own := r.ids()
	all, err := c.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(info client.SessionInfo) bool { return !slices.Contains(own, info.SessionID) })
	for _, id := range own {
		if !slices.ContainsFunc(all, func(info client.SessionInfo) bool { return info.SessionID == id }) {
			r.forget(id)
		}
	}
	return &all, nil
}

// choose returns the session that a request names, or else the only one. A wait for the person may have none.
func (r *registry) choose(ctx context.Context, c *client.Client, call *request) (client.SessionID, error) {
	if call.Session != "" {
		if !slices.Contains(r.ids(), call.Session) {
			return "", noSession(fmt.Sprintf("this server has no session %q", call.Session))
		}
		return call.Session, nil
	}
	r.choosing.Lock()
	defer r.choosing.Unlock()
	begins := slices.Contains(beginnings, call.spec.Name)
	if count := len(r.ids()); count > 1 || count == 1 && begins {
		if _, err := r.list(ctx, c); err != nil {
			return "", err
		}
	}
	switch own := r.ids(); {
	case len(own) == 1:
		return own[0], nil
	case len(own) > 1:
		return "", client.Errorf(client.InvalidParams, "you have %d sessions", len(own)).
			WithReason("session_required").WithHint(`set "session" to one of %v`, own)
	case call.spec.AwaitsResume:
		return "", nil
	case !begins:
		return "", noSession("you have no session")
	}
	var params client.StartSessionParams
	if open, opens := call.params.(*command.OpenParams); opens {
		params.Browser = open.Browser
	}
	info, err := r.start(ctx, c, params)
	if err != nil {
		return "", err
	}
	return info.SessionID, nil
}

func noSession(message string) error {
	return client.Errorf(client.NotFound, "%s", message).WithReason("session_not_found").WithHint("start one with bsk_page's open")
}

// stopAll stops the sessions side by side, since a harness waits only briefly for its server to end.
func (r *registry) stopAll(ctx context.Context, c *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, stopLimit)
	defer cancel()
	own := r.ids()
	failures := make([]error, len(own))
	var stopping sync.WaitGroup
	for i, id := range own {
		stopping.Go(func() {
			result, err := c.StopSession(ctx, client.StopSessionParams{ID: id})
			if len(result.Failed) > 0 {
				err = errors.New(result.Failed[0].Message)
			}
			if err != nil && client.ReasonOf(err) != "session_not_found" {
				failures[i] = fmt.Errorf("session %s is left to its lease: %w", id, err)
			}
		})
	}
	stopping.Wait()
	return errors.Join(failures...)
}
