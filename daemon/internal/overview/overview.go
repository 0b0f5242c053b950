// Package overview tells the person's page what agents may do and what they did. It works only
// while such a page is in sight, and no command reaches it.
package overview

import (
	"context"
	"reflect"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/pipeline"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

const (
	refreshInterval = 500 * time.Millisecond
	// trailBytes is how far back the history looks: about ten thousand records.
	trailBytes = 4 << 20
)

// Server is a [link.Observer] that takes the page's events, and passes the rest to the pipeline's sessions.
type Server struct {
	*pipeline.Pipeline

	// unrevoked holds the browsers whose last revocation failed.
	unrevoked sync.Map

	mu       sync.Mutex
	watchers map[client.BrowserID]context.CancelFunc
}

// New returns a server that nobody watches.
func New(p *pipeline.Pipeline) *Server {
	return &Server{Pipeline: p, watchers: map[client.BrowserID]context.CancelFunc{}}
}

// Connected implements [link.Observer].
func (s *Server) Connected(browser client.BrowserID, hello protocol.Hello) {
	s.Sessions.Connected(browser, hello)
}

// Event implements [link.Observer].
func (s *Server) Event(browser client.BrowserID, message protocol.Message) {
	link.On(message, protocol.OverviewWatched, func(watching protocol.Watching) { s.setWatched(browser, watching.On) })
	link.On(message, protocol.OverviewRevoke, func(wanted protocol.Revocation) {
		go func() { // revoking waits for this browser
			if v, err := s.viewer(context.Background(), browser); err == nil {
				s.revoke(v, wanted)
			}
		}()
	})
	s.Sessions.Event(browser, message)
}

func (s *Server) setWatched(browser client.BrowserID, on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stop := s.watchers[browser]; stop != nil {
		stop()
		delete(s.watchers, browser)
	}
	if on {
		ctx, stop := context.WithCancel(context.Background())
		s.watchers[browser] = stop
		go s.serve(ctx, link.Channel{Hub: s.Hub, Browser: browser})
	}
}

// viewer is a browser whose person looks at the page.
type viewer struct {
	browser client.BrowserID
	// remote says that it may be anybody's. It is then told only of its own sessions.
	remote bool
}

func (s *Server) viewer(ctx context.Context, id client.BrowserID) (viewer, error) {
	browser, err := s.Hub.Await(ctx, id)
	if err != nil {
		return viewer{}, err
	}
	return viewer{id, browser.Info().Remote}, nil
}

// sessionsOf returns the running sessions that a viewer may know of.
func (s *Server) sessionsOf(v viewer) (infos []client.SessionInfo) {
	for _, session := range s.Sessions.Visible(sidecar.Host) {
		if !v.remote || session.Info.BrowserInstanceID == v.browser {
			infos = append(infos, session.Info)
		}
	}
	return infos
}

// serve sends each new overview, until ctx or the browser's connection ends.
func (s *Server) serve(ctx context.Context, channel link.Channel) {
	ctx, stop, err := channel.WhileConnected(ctx)
	if err != nil {
		return
	}
	defer stop()
	v, err := s.viewer(ctx, channel.Browser)
	if err != nil {
		return
	}
	past, tail := newHistory(v, s.sessionsOf(v)), audit.NewTail(s.Trail.Dir(), trailBytes)
	var sent *protocol.Overview
	for ticks := time.Tick(refreshInterval); ; {
		overview := s.access(v)
		if err := tail.Read(past.add); err != nil {
			s.Log.Debug("read the audit trail for the person's page", "error", err)
			overview.Problems = append(overview.Problems, "The audit trail cannot be read, so the history is incomplete. Run “bsk audit verify”.")
		}
		if overview.History = past.newestFirst(); !reflect.DeepEqual(&overview, sent) {
			if _, err := link.Ask(ctx, channel, protocol.OverviewShow, overview); err == nil {
				sent = &overview
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
