// Package session knows which sessions exist, whose they are, and which tabs each has claimed.
package session

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/download"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/redact"
	"bsk/daemon/internal/screen"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/trace"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

// MaxQueued is how many commands may wait for one session.
//
//bsk:limit quota
const MaxQueued = 64

// Session is one agent's work in one Agent Window.
type Session struct {
	Info      client.SessionInfo
	Principal sidecar.Principal
	Scope     string
	// Implicit marks the session that `open` started for its scope.
	Implicit  bool
	Channel   link.Channel
	Trail     *audit.SessionTrail
	Approvals gate.Approvals
	// Masked holds the secrets that the session's pages have shown under a name.
	Masked  redact.Memory
	Secrets gate.SecretUse
	Screen  *screen.Screen

	// activity is what the person is yet to be told.
	activity atomic.Pointer[string]
	Steps    trace.Log

	manager *Manager
	// rests says that it has the default lease, and so gives up what is the person's long before it ends.
	rests     bool
	refs      *tab.Refs
	downloads download.Table
	// lateAnswers holds a func(choice string) for each question that can still be answered, by id.
	lateAnswers sync.Map
	// life ends, with the reason as its cause, when the session does.
	life context.Context
	end  context.CancelCauseFunc
	// turn holds a token while a command runs.
	turn chan struct{}

	// saving guards saved, which stands for what is in the session's file. It is taken before mu.
	saving sync.Mutex
	saved  string

	// sendingRules guards rules, which the browser has, so that the newest arrive last.
	sendingRules sync.Mutex
	rules        sentRules

	// mu guards the rest. It is never held while the browser is asked.
	mu       watch.Mutex
	current  client.TabID
	tabs     map[client.TabID]*Tab
	commands int           // running or queued
	idle     time.Duration // how much of the lease is used up
	// behind says that the browser has connected again, and has not yet reported on the session.
	behind       bool
	observations int
	lost         losses
}

// ID is the session's id.
func (s *Session) ID() client.SessionID { return s.Info.SessionID }

// Enter starts a command: it stops the idle clock and, if queued, waits for the session's turn.
// The returned context also ends when the session does. Call leave when the command is over.
func (s *Session) Enter(ctx context.Context, queued bool) (_ context.Context, leave func(), _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	unhook := context.AfterFunc(s.life, func() { cancel(context.Cause(s.life)) })
	done := func() {
		unhook()
		cancel(nil)
		s.countCommand(-1)
	}
	if s.countCommand(+1) > MaxQueued && queued {
		done()
		return nil, nil, client.Errorf(client.Timeout, "%d commands are already waiting for session %s", MaxQueued, s.ID()).
			WithReason("session_busy").WithHint("wait for them to finish, or use another session")
	}
	if !queued {
		return ctx, done, nil
	}
	select {
	case s.turn <- struct{}{}:
		return ctx, func() { <-s.turn; done() }, nil
	case <-ctx.Done():
		defer done()
		return nil, nil, context.Cause(ctx)
	}
}

// CountObservation returns the number of the session's next observation.
func (s *Session) CountObservation() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observations++
	return s.observations
}

// Drain returns what has happened in the session's tabs and has not been reported. What began
// before since is reported as earlier.
func (s *Session) Drain(since time.Time, into *client.Report) {
	s.drainLosses(into)
	for _, tab := range s.openTabs() {
		tab.Drain(since, into)
	}
}

func (s *Session) openTabs() []*Tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.tabs), func(a, b *Tab) int { return int(a.ID - b.ID) })
}

func (s *Session) onEvent(message protocol.Message) {
	link.On(message, protocol.CDPEvent, func(event protocol.TabEvent) {
		if tab := s.knownTab(client.TabID(event.TabID)); tab != nil {
			tab.OnEvent(event.Method, event.Params)
		}
	})
	link.On(message, protocol.TabDetached, func(event protocol.Detached) {
		s.Trail.Detach(client.TabID(event.TabID))
		if tab := s.knownTab(client.TabID(event.TabID)); tab != nil {
			tab.OnDetached()
		}
	})
	link.On(message, protocol.TabFlooded, func(event protocol.Flood) {
		if tab := s.knownTab(client.TabID(event.TabID)); tab != nil {
			tab.OnFlooded(event)
		}
	})
	link.On(message, protocol.WorkerRequested, func(event protocol.WorkerRequest) {
		if tab := s.knownTab(client.TabID(event.TabID)); tab != nil {
			tab.OnWorkerRequest(event)
		}
	})
	link.On(message, protocol.WriteRefused, func(event protocol.RefusedWrite) {
		if tab := s.knownTab(client.TabID(event.TabID)); tab != nil {
			tab.OnWriteRefused(event)
		}
	})
	link.On(message, protocol.TabVisited, s.Trail.OnVisit)
	link.On(message, protocol.TabVisited, func(event protocol.Visit) { s.downloads.OnPage(client.TabID(event.TabID)) })
	link.On(message, protocol.PopupFailed, func(event protocol.TabRef) { s.downloads.OnPage(client.TabID(event.TabID)) })
	link.On(message, protocol.DownloadBegan, s.onDownload)
	link.On(message, protocol.RequestEnded, s.Trail.OnRequest)
	s.onRequestEvent(message)
	link.On(message, protocol.TabOpened, s.onOpened)
	link.On(message, protocol.TabReturned, s.onReturned)
	link.On(message, protocol.PersonAnswered, s.onLateAnswer)
	link.On(message, protocol.SessionChanged, s.onChanged)
	link.On(message, protocol.TabClosed, func(event protocol.TabRef) { s.forget(client.TabID(event.TabID)) })
	link.On(message, protocol.SessionEnded, func(event protocol.Ending) { s.manager.finish(s, audit.Clean, event.Reason) })
}
