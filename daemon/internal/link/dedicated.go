package link

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/internal/command"
)

const (
	// startLimit is how long a browser that was started has to connect.
	startLimit = time.Minute
	// retryAfter is how long a failed start stands as the answer.
	retryAfter = 15 * time.Second
	// A browser that has been started maxStarts times within startsSpan keeps ending, and is left alone for a while.
	maxStarts  = 5
	startsSpan = 2 * time.Minute
)

// ReasonClosed is the reason of the error for a dedicated browser that is to stay closed.
const ReasonClosed = "browser_closed"

// Profile is a dedicated profile that the person has launched before.
type Profile struct {
	Name, Label string
	ID          client.BrowserID
	// Closed says that the person has closed it with bsk, so that it stays closed.
	Closed bool
}

// Launcher starts dedicated browsers.
type Launcher interface {
	Profiles() []Profile
	// Run starts a profile's browser, and says why it ended. If ctx ends first, the browser runs on.
	Run(ctx context.Context, name string) error
}

// Dedicated starts a dedicated browser when an agent needs it.
type Dedicated struct {
	Launcher Launcher
	// OthersBy is when the person's other browsers, if they are open, will have found this daemon.
	OthersBy time.Time

	mu     sync.Mutex
	starts map[string][]*start // of each profile, oldest first
}

// start is one attempt, which all callers share. Its failure is set before done is closed.
type start struct {
	at      time.Time
	done    chan struct{}
	failure error
	endedAt time.Time
}

func (h *Hub) profiles() []Profile {
	if h.Dedicated.Launcher == nil {
		return nil
	}
	return h.Dedicated.Launcher.Profiles()
}

// OnDemand names the profiles that are not connected, and that an agent's call would start.
func (h *Hub) OnDemand() []string {
	names := []string{}
	for _, profile := range h.profiles() {
		if !profile.Closed && !watch.Read(&h.mu, func() bool { return h.hasLocked(profile.Name) }) {
			names = append(names, profile.Name)
		}
	}
	return names
}

func (h *Hub) hasLocked(profile string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(h.browsers)), func(b *Browser) bool { return b.hello.Profile == profile })
}

// Wake starts the browser with the given id, if it is a dedicated one that is away, and waits until it has connected.
func (h *Hub) Wake(ctx context.Context, id client.BrowserID) error {
	if watch.Read(&h.mu, func() bool { return h.browsers[id] != nil }) {
		return nil
	}
	return h.wakeOneOf(ctx, slices.DeleteFunc(h.profiles(), func(p Profile) bool { return p.ID != id }))
}

// wakeFor starts the dedicated browser that a new session would use.
func (h *Hub) wakeFor(ctx context.Context, wanted string) error {
	found := func() bool { return len(h.matchingLocked(wanted)) > 0 }
	if watch.Read(&h.mu, found) {
		return nil
	}
	profiles := slices.DeleteFunc(h.profiles(), func(p Profile) bool {
		return !slices.Contains([]string{"", p.Name, p.Label, string(p.ID)}, wanted)
	})
	// With two browsers open, the agent's next call would have to choose.
	if len(profiles) > 0 && wanted == "" && h.mu.Within(ctx, time.Until(h.Dedicated.OthersBy), found) {
		return nil
	}
	return h.wakeOneOf(ctx, profiles)
}

func (h *Hub) wakeOneOf(ctx context.Context, profiles []Profile) error {
	if len(profiles) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var names []string
	for _, profile := range profiles {
		if !profile.Closed {
			names = append(names, profile.Name)
		}
	}
	switch len(names) {
	case 0:
		return client.Errorf(client.NoBrowserConnected, "no browser is connected: the person has closed the dedicated one").
			WithReason(ReasonClosed).WithHint("ask them to run `%s` on the host", command.ForProfile("launch", profiles[0].Name))
	case 1:
		attempt := h.attempt(names[0])
		select {
		case <-attempt.done:
			return attempt.error(names[0])
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	default:
		return client.Errorf(client.MultipleBrowsersOnline, "%d dedicated browsers could be started: %v", len(names), names).
			With("profiles", names).WithHint("choose one with --browser")
	}
}

// attempt returns the start that is under way or has just failed, or else begins one.
func (h *Hub) attempt(profile string) *start {
	d := &h.Dedicated
	d.mu.Lock()
	defer d.mu.Unlock()
	recent := slices.DeleteFunc(d.starts[profile], func(s *start) bool { return time.Since(s.at) > startsSpan })
	if d.starts == nil {
		d.starts = map[string][]*start{}
	}
	d.starts[profile] = recent
	attempt := &start{at: time.Now(), done: make(chan struct{})}
	if len(recent) > 0 {
		last := recent[len(recent)-1]
		if last.endedAt.IsZero() || last.failure != nil && (time.Since(last.endedAt) < retryAfter || len(recent) >= maxStarts) {
			return last
		}
	}
	if len(recent) >= maxStarts {
		attempt.failure = client.Errorf(client.Local, "it has ended %d times within %s", maxStarts, startsSpan)
		close(attempt.done)
		return attempt
	}
	d.starts[profile] = append(recent, attempt)
	go func() {
		failure := h.start(profile)
		d.mu.Lock()
		defer d.mu.Unlock()
		attempt.failure, attempt.endedAt = failure, time.Now()
		close(attempt.done)
	}()
	return attempt
}

// start has a time limit of its own, since the caller that began it may leave before the others.
func (h *Hub) start(profile string) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), startLimit,
		client.Errorf(client.Timeout, "its extension did not connect within %s", startLimit))
	defer cancel()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(h.Dedicated.Launcher.Run(running, profile)) }()
	err := h.mu.Until(running, func() bool { return h.hasLocked(profile) })
	h.Log.Info("browser start", "profile", profile, "error", err)
	return err
}

// error makes each caller an error of its own, which the pipeline adds to.
func (s *start) error(profile string) error {
	if s.failure == nil {
		return nil
	}
	cure := command.ForProfile("launch", profile)
	if client.AsError(s.failure).Code == client.Timeout { // it runs
		cure = command.ForProfile("close", profile) + "`, then `" + cure
	}
	return client.Errorf(client.NoBrowserConnected, "the dedicated browser could not be started: %v", s.failure).
		WithReason("browser_start_failed").WithHint("ask the person to run `%s` on the host", cure)
}
