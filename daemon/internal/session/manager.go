package session

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/hold"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/ownership"
	"bsk/daemon/internal/screen"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
	"bsk/sidecar"
)

const (
	// rememberedEndings is how many ended sessions can still say why they ended.
	rememberedEndings = 200
	browserTimeout    = 20 * time.Second
	maxHarness        = 40
)

// Manager holds every session. Call Restore before anything else.
type Manager struct {
	Hub   *link.Hub
	Trail *audit.Trail
	Log   *slog.Logger
	// Gate has the policy and the grants.
	Gate *gate.Services
	// Dir holds a file for each session.
	Dir string
	// Holds are taken up from HoldsFile.
	Holds     *hold.Table
	HoldsFile string
	// IdleLimit is the lease of a session that asks for no other. Zero means for ever, and nil the default.
	IdleLimit *time.Duration

	// Resumed, if set, is called when a session has its browser again.
	Resumed func(context.Context, *Session)

	claims ownership.Table
	starts starts

	mu       sync.Mutex
	sessions map[client.SessionID]*Session
	endings  []ending
	// unreadable says why each of the stored sessions that were not restored cannot be used.
	unreadable map[client.SessionID]error
}

// Starter is who starts a session. Only the caller is known for sure; the rest is what it says.
type Starter struct {
	sidecar.Caller
	Scope, Harness string
}

// Start opens an Agent Window.
func (m *Manager) Start(ctx context.Context, by Starter, p client.StartSessionParams) (*Session, error) {
	return m.start(ctx, by, &Session{}, p)
}

// Implicit returns the scope's implicit session, and starts it if there is none.
func (m *Manager) Implicit(ctx context.Context, by Starter, p client.StartSessionParams) (*Session, error) {
	who, scope := by.Principal, by.Scope
	if s := m.implicit(who, scope); s != nil {
		return s, nil
	}
	release, err := m.starts.takeScope(ctx, who, scope)
	if err != nil {
		return nil, err
	}
	defer release()
	if s := m.implicit(who, scope); s != nil {
		return s, nil
	}
	return m.start(ctx, by, &Session{Implicit: true}, p)
}

func (m *Manager) implicit(who sidecar.Principal, scope string) *Session {
	for _, s := range m.inScope(who, scope) {
		if s.Implicit {
			return s
		}
	}
	return nil
}

func (m *Manager) start(ctx context.Context, by Starter, s *Session, p client.StartSessionParams) (*Session, error) {
	s.Principal, s.Scope = by.Principal, by.Scope
	harness := printable.Clip(printable.Line(by.Harness), maxHarness)
	s.rests = p.TTL == nil && m.IdleLimit == nil
	if (p.Width == 0) != (p.Height == 0) {
		return nil, client.Errorf(client.InvalidParams, "--width and --height go together")
	}
	ctx, stop, err := m.Holds.Unless(ctx, hold.Agent{Principal: s.Principal})
	if err != nil {
		return nil, err
	}
	defer stop()
	release, err := m.reserve(s)
	if err != nil {
		return nil, err
	}
	defer release()
	ttl, err := m.ttlFor(p)
	if err != nil {
		return nil, err
	}
	browser, err := m.Hub.Choose(ctx, p.Browser)
	if err == nil {
		err = m.Holds.Tell(ctx, browser.ID)
	}
	if err != nil {
		return nil, err
	}
	s.Channel = link.Channel{Hub: m.Hub, Browser: browser.ID, Session: m.unusedID()}
	// A cancelled start must still learn of its window, or nobody would close it.
	opening, cancel := context.WithTimeout(context.WithoutCancel(ctx), browserTimeout)
	defer cancel()
	opened, err := link.Ask(opening, s.Channel, protocol.SessionOpen, protocol.OpenSession{
		Principal: string(s.Principal), Name: p.Name, Harness: harness,
		Focus: p.Focus, Size: protocol.Size{Width: p.Width, Height: p.Height},
	})
	if err != nil {
		return nil, err
	}
	s.Trail = m.Trail.ForSession(by.Caller, s.Channel.Session)
	s.Trail.Start(browser.ID, harness)
	m.add(s, p.Name, ttl, opened)
	if err := cmp.Or(context.Cause(ctx), s.Save()); err != nil {
		_, _ = m.Stop(opening, s, "its start was cancelled, or could not be stored")
		return nil, err
	}
	return s, nil
}

func (m *Manager) add(s *Session, name string, ttl time.Duration, opened protocol.OpenedSession) {
	s.Info = client.SessionInfo{
		SessionID: s.Channel.Session, BrowserInstanceID: s.Channel.Browser, AgentWindowID: client.WindowID(opened.WindowID),
		CreatedAtMS: time.Now().UnixMilli(), Principal: string(s.Principal), Name: name,
		TTLMS: client.Millis(ttl.Milliseconds()), Interaction: interaction(opened.Preferences),
	}
	s.current = client.TabID(opened.TabID)
	m.prepare(s, new(tab.Refs))
	s.setKind(s.current, protocol.OwnTab)
	m.admit(s)
	m.Log.Info("session start", "session", s.ID(), "principal", s.Principal)
}

func (m *Manager) prepare(s *Session, refs *tab.Refs) {
	s.manager, s.refs, s.turn, s.tabs = m, refs, make(chan struct{}, 1), map[client.TabID]*Tab{}
	s.Secrets.Save = s.Save
	s.life, s.end = context.WithCancelCause(context.Background())
	s.Screen = screen.New(m.Gate.Policy, m.Gate.Grants, string(s.Principal), s.ID(), func() { go s.refreshRules() })
}

// admit makes a session known, and starts its lease.
func (m *Manager) admit(s *Session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sessions[s.ID()] = s
	go s.keepLease()
}

func interaction(p protocol.Preferences) client.Interaction {
	result := client.Interaction{BorrowConfirmation: "never", RequestHelp: "disabled"}
	if p.ConfirmBorrow {
		result.BorrowConfirmation = "always"
	}
	if p.AllowHelp {
		result.RequestHelp = "enabled"
	}
	return result
}

// unusedID need not be secret: knowing an id gives another principal nothing.
func (m *Manager) unusedID() client.SessionID {
	m.mu.Lock()
	defer m.mu.Unlock()
	for {
		letters := make([]byte, 4)
		for i := range letters {
			letters[i] = byte('a' + rand.IntN(26))
		}
		id := client.SessionID(letters)
		if m.sessions[id] == nil && m.unreadable[id] == nil && !slices.ContainsFunc(m.endings, func(e ending) bool { return e.id == id }) {
			return id
		}
	}
}

func (m *Manager) where(keep func(*Session) bool) []*Session {
	m.mu.Lock()
	all := slices.Collect(maps.Values(m.sessions))
	m.mu.Unlock()
	all = slices.DeleteFunc(all, func(s *Session) bool { return !keep(s) })
	slices.SortFunc(all, func(a, b *Session) int {
		return cmp.Or(cmp.Compare(a.Info.CreatedAtMS, b.Info.CreatedAtMS), cmp.Compare(a.ID(), b.ID()))
	})
	return all
}

// Visible returns the sessions that a principal may list and stop: its own, or any for the host.
func (m *Manager) Visible(who sidecar.Principal) []*Session {
	return m.where(func(s *Session) bool { return s.Principal == who || who == sidecar.Host })
}

func (m *Manager) inScope(who sidecar.Principal, scope string) []*Session {
	return m.where(func(s *Session) bool { return s.Principal == who && s.Scope == scope })
}

// HasAny reports whether a principal has a session in a scope.
func (m *Manager) HasAny(who sidecar.Principal, scope string) bool {
	return len(m.inScope(who, scope)) > 0
}

func (m *Manager) byID(id client.SessionID) *Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sessions[id]
}

// Find returns one of a principal's own sessions. Without an id, that is the scope's implicit
// session, or else the only one that was started in the scope.
func (m *Manager) Find(who sidecar.Principal, id client.SessionID, scope string) (*Session, error) {
	isAskedFor := func(itsID client.SessionID, its sidecar.Principal, itsScope string) bool {
		return its == who && (itsID == id || id == "" && itsScope == scope)
	}
	if s := m.implicit(who, scope); id == "" && s != nil {
		return s, nil
	}
	found := m.where(func(s *Session) bool { return isAskedFor(s.ID(), s.Principal, s.Scope) })
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return nil, client.Errorf(client.InvalidParams, "you have %d sessions", len(found)).
			WithReason("session_required").WithHint("choose one with --session; see `bsk session list`")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range slices.Backward(m.endings) {
		if isAskedFor(e.id, e.principal, e.scope) {
			return nil, e.why
		}
	}
	if err := m.unreadable[id]; err != nil {
		return nil, err
	}
	if id == "" {
		return nil, noSession("you have no session")
	}
	return nil, noSession(fmt.Sprintf("you have no session %q", id))
}

func noSession(message string) *client.Error {
	return client.Errorf(client.NotFound, "%s", message).WithReason("session_not_found").
		WithHint("start one with `bsk open URL` or `bsk session start`")
}

// Event passes a browser's event to the session that it is about, or else to the holds.
func (m *Manager) Event(browser client.BrowserID, message protocol.Message) {
	if message.Session == "" {
		m.Holds.Event(browser, message)
	} else if s := m.byID(client.SessionID(message.Session)); s != nil && s.Channel.Browser == browser {
		s.onEvent(message)
	}
}
