package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/act"
	"bsk/daemon/internal/download"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/ownership"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// MaxTabs is how many tabs one session may claim. No count stops a page's own popups.
//
//bsk:limit quota
const MaxTabs = 50

// Tab is a tab with the means to read it and to act on it.
type Tab struct {
	*tab.Tab
	Reader *read.Reader
	Actor  *act.Actor
}

// Tab returns a tab, or the current one if id is zero. The session must have
// claimed it, unless it only wants to read a user tab.
func (s *Session) Tab(ctx context.Context, id client.TabID, onlyRead bool) (*Tab, error) {
	s.mu.Lock()
	returned := s.checkNotReturnedLocked(id)
	if id == 0 {
		id = s.current
	}
	s.mu.Unlock()
	if returned != nil {
		return nil, returned
	}
	if id == 0 {
		return nil, client.Errorf(client.NotFound, "the session has no tab left").
			WithReason("tab_not_found").WithHint("open one with `bsk tab create`")
	}
	if !s.kind(id).Claimed() {
		tab, err := s.Describe(ctx, id)
		if err != nil {
			return nil, err
		}
		if !onlyRead || tab.Kind != protocol.UserTab || !s.Principal.ReadsUserTabs() {
			return nil, client.Errorf(client.PermissionDenied, "the session has not claimed tab %d", id).WithReason("agent_window_scope").
				WithHint("borrow it with `bsk tab borrow %d`, or open the page with `bsk tab create --url`", id)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tabs[id] == nil {
		t := tab.New(id, s.Channel, s.refs, &s.downloads)
		reader := read.New(t)
		s.tabs[id] = &Tab{t, reader, act.New(t, reader, s)}
	}
	return s.tabs[id], nil
}

func (s *Session) knownTab(id client.TabID) *Tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tabs[id]
}

// Tabs lists the tabs that the session may know of. Among its own, the current one is active.
func (s *Session) Tabs(ctx context.Context) ([]protocol.Tab, error) {
	tabs, err := link.Ask(ctx, s.Channel, protocol.TabList, protocol.Empty{})
	tabs = slices.DeleteFunc(tabs, func(tab protocol.Tab) bool {
		return s.claims().HeldByOther(s.holder(), client.TabID(tab.TabID))
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, tab := range tabs {
		if tab.Kind != protocol.UserTab {
			tabs[i].Active = client.TabID(tab.TabID) == s.current
		}
	}
	return tabs, err
}

// Describe returns one of [Session.Tabs].
func (s *Session) Describe(ctx context.Context, id client.TabID) (protocol.Tab, error) {
	tabs, err := s.Tabs(ctx)
	if err != nil {
		return protocol.Tab{}, err
	}
	if i := slices.IndexFunc(tabs, func(tab protocol.Tab) bool { return client.TabID(tab.TabID) == id }); i >= 0 {
		return tabs[i], nil
	}
	return protocol.Tab{}, client.Errorf(client.NotFound, "there is no tab %d", id).WithReason("tab_not_found").WithHint("see `bsk tab list`")
}

// Locate returns a tab's address, and whether the session has claimed it. It asks the browser
// unless the tab's events are being followed.
func (s *Session) Locate(ctx context.Context, t *Tab) (url string, claimed bool, _ error) {
	claimed = s.kind(t.ID).Claimed()
	if claimed && t.Attached() {
		return t.URL(), true, nil
	}
	described, err := s.Describe(ctx, t.ID)
	return described.URL, claimed, err
}

// CreateTab opens and claims a blank tab.
func (s *Session) CreateTab(ctx context.Context, index *int) (*Tab, error) {
	if err := s.checkRoom(); err != nil {
		return nil, err
	}
	tab, err := link.Ask(ctx, s.Channel, protocol.TabCreate, protocol.NewTab{Index: index})
	if err != nil {
		return nil, err
	}
	s.setKind(client.TabID(tab.TabID), protocol.OwnTab)
	return s.Tab(ctx, client.TabID(tab.TabID), false)
}

// System names the browser's operating system, as the extension does.
func (s *Session) System(ctx context.Context) (string, error) {
	browser, err := s.Channel.Hub.Await(ctx, s.Channel.Browser)
	if err != nil {
		return "", link.Unsent(err)
	}
	return browser.OS(), nil
}

// OpenBeside makes a tab for a link that wanted a new one, and lets load start it. Like any tab
// that a page opens, it is then not claimed.
func (s *Session) OpenBeside(ctx context.Context, load func(*tab.Tab) error) (client.TabID, error) {
	tab, err := s.CreateTab(ctx, nil)
	if err != nil {
		return 0, err
	}
	loadErr := load(tab.Tab)
	s.mu.Lock()
	delete(s.tabs, tab.ID)
	s.mu.Unlock()
	if s.kind(tab.ID) == "" {
		return tab.ID, loadErr
	}
	s.setKind(tab.ID, protocol.OpenedByAct)
	if _, err := link.Ask(ctx, s.Channel, protocol.TabDisown, protocol.TabRef{TabID: int(tab.ID)}); err != nil {
		return 0, err
	}
	return tab.ID, loadErr
}

// SelectTab makes a claimed tab the current one.
func (s *Session) SelectTab(ctx context.Context, id client.TabID) error {
	if _, err := s.Tab(ctx, id, false); err != nil {
		return err
	}
	if _, err := link.Ask(ctx, s.Channel, protocol.TabSelect, protocol.TabRef{TabID: int(id)}); err != nil {
		return err
	}
	s.setCurrent(id)
	return nil
}

// CloseTab closes a tab that the session made or opened.
func (s *Session) CloseTab(ctx context.Context, id client.TabID) error {
	tab, err := s.Describe(ctx, id)
	if err != nil {
		return err
	}
	if tab.Kind != protocol.OwnTab && tab.Kind != protocol.OpenedByAct {
		return client.Errorf(client.PermissionDenied, "tab %d is the person's", id).
			WithReason("agent_window_scope").WithHint("a session closes only tabs that it made or opened")
	}
	if _, err := link.Ask(ctx, s.Channel, protocol.TabClose, protocol.TabRef{TabID: int(id)}); err != nil {
		return err
	}
	s.forget(id)
	return nil
}

func (s *Session) claims() *ownership.Table { return &s.manager.claims }

func (s *Session) holder() ownership.Holder {
	return ownership.Holder{Browser: s.Channel.Browser, Session: s.ID()}
}

func (s *Session) kind(id client.TabID) protocol.TabKind { return s.claims().Kind(s.holder(), id) }

func (s *Session) setKind(id client.TabID, kind protocol.TabKind) {
	if s.life.Err() == nil {
		s.claims().Set(s.holder(), id, kind)
	}
}

func (s *Session) setCurrent(id client.TabID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current, s.lost.Current = id, 0
}

func (s *Session) checkRoom() error {
	if len(s.claims().Kinds(s.holder())) < MaxTabs {
		return nil
	}
	return client.Errorf(client.PermissionDenied, "the session already has %d tabs", MaxTabs).
		WithReason("too_many_tabs").WithHint("close some with `bsk tab close`")
}

func (s *Session) onOpened(opened protocol.OpenedTab) {
	s.setKind(client.TabID(opened.TabID), opened.Kind)
	if opener := s.knownTab(client.TabID(opened.OpenerID)); opener != nil {
		opener.OnOpened(client.TabID(opened.TabID), opened.URL)
	}
}

// onDownload tells of a download in the receipt of the tab whose action it came from.
func (s *Session) onDownload(begun protocol.BegunDownload) {
	page := ""
	if from := s.knownTab(client.TabID(begun.TabID)); from != nil {
		page = from.URL()
	}
	s.downloads.Add(begun, page, func(file download.File, toldIn client.TabID, leavesBlankTab bool) {
		current := watch.Read(&s.mu, func() client.TabID { return s.current })
		if tab := cmp.Or(s.knownTab(toldIn), s.knownTab(current)); tab != nil {
			tab.AddEffect(time.Now(), file.Effect())
		}
		if leavesBlankTab && s.kind(file.Tab) == protocol.OpenedByAct {
			go func() { _ = s.CloseTab(s.life, file.Tab) }()
		}
	})
}

// forget drops a tab that has closed.
func (s *Session) forget(id client.TabID) {
	s.claims().Close(s.holder(), id)
	s.Trail.Detach(id)
	if tab := s.knownTab(id); tab != nil {
		tab.OnClosed()
	}
	s.dropTab(id)
}

// dropTab lets go of a tab. If it was the current one, the newest claimed tab takes over.
func (s *Session) dropTab(id client.TabID) {
	kinds := s.claims().Kinds(s.holder())
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.tabs, id)
	if s.current != id {
		return
	}
	s.current = 0
	for other, kind := range kinds {
		if kind.Claimed() {
			s.current = max(s.current, other)
		}
	}
	if next := s.current; next != 0 {
		go func() { _, _ = link.Ask(s.life, s.Channel, protocol.TabSelect, protocol.TabRef{TabID: int(next)}) }()
	}
}
