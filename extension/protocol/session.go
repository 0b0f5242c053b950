package protocol

// Operations on a session's window and tabs.
var (
	SessionOpen  = op[OpenSession, OpenedSession]("session.open")
	SessionClose = op[Closing, Closed]("session.close")
	// SessionRest empties the secrets that an idle session typed, and returns its borrowed tabs.
	SessionRest = op[Empty, Rested]("session.rest")
	// SessionActivity tells the person what the session last did.
	SessionActivity = op[Activity, Empty]("session.activity")
	// SessionTask tells them what its agent says it is here to do.
	SessionTask  = op[Activity, Empty]("session.task")
	WindowResize = op[Size, Size]("window.resize")
	TabList      = op[Empty, []Tab]("tab.list")
	// TabCreate opens a blank tab that the session has claimed.
	TabCreate = op[NewTab, Tab]("tab.create")
	// TabDisown gives up the claim on a tab that stands in for one that a link would have opened.
	TabDisown = op[TabRef, Empty]("tab.disown")
	TabSelect = op[TabRef, Empty]("tab.select")
	TabClose  = op[TabRef, Empty]("tab.close")
)

// OpenUserTabs opens pages as the person's own tabs. It needs no session, and works only in a
// dedicated profile.
var OpenUserTabs = op[Pages, Empty]("browser.open")

// Pages are addresses to open.
type Pages struct {
	URLs []string `json:"urls"`
}

// Events of a session's window and tabs.
var (
	TabOpened    = event[OpenedTab]("tab.opened")
	TabClosed    = event[TabRef]("tab.closed")
	SessionEnded = event[Ending]("session.ended")
)

// OpenSession describes a session to open.
type OpenSession struct {
	Principal string `json:"principal"`
	Name      string `json:"name,omitempty"`
	// Harness is the program that the agent says it runs in.
	Harness string `json:"harness,omitempty"`
	Size
	Focus bool `json:"focus,omitempty"`
}

// OpenedSession is a new Agent Window and its home tab.
type OpenedSession struct {
	WindowID    int         `json:"windowId"`
	TabID       int         `json:"tabId"`
	Preferences Preferences `json:"preferences"`
}

// Preferences are the person's, saved in the browser.
type Preferences struct {
	ConfirmBorrow bool `json:"confirmBorrow"`
	AllowHelp     bool `json:"allowHelp"`
}

// Rested is what a session has given up. Emptied are the tabs that had secrets.
type Rested struct {
	Closed
	Emptied []int `json:"emptied"`
}

// Activity is a few words on what a session does.
type Activity struct {
	Text string `json:"text"`
}

// Size is a window's outer size.
type Size struct {
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

// TabKind is how a tab relates to the session that asks.
type TabKind string

// The kinds of tab. Those of other sessions are never mentioned.
const (
	OwnTab      TabKind = "own"      // the home tab, or made by tab.create
	BorrowedTab TabKind = "borrowed" // claimed until it is returned
	OpenedByAct TabKind = "opened"   // opened by a page, through the session's action
	StrayTab    TabKind = "stray"    // otherwise opened from the session's tabs, or dragged in
	UserTab     TabKind = "user"
)

// Values lists the kinds, for the generator.
func (TabKind) Values() []TabKind {
	return []TabKind{OwnTab, BorrowedTab, OpenedByAct, StrayTab, UserTab}
}

// Claimed reports whether a session may act on a tab of this kind.
func (k TabKind) Claimed() bool { return k == OwnTab || k == BorrowedTab }

// Tab describes a tab.
type Tab struct {
	TabID    int     `json:"tabId"`
	WindowID int     `json:"windowId"`
	Kind     TabKind `json:"kind"`
	Title    string  `json:"title"`
	URL      string  `json:"url"`
	Active   bool    `json:"active"`
}

// TabRef names a tab.
type TabRef struct {
	TabID int `json:"tabId"`
}

// NewTab says where a new tab goes among the session's.
type NewTab struct {
	Index *int `json:"index,omitempty"`
}

// OpenedTab is a tab or popup that one of the session's tabs opened.
type OpenedTab struct {
	TabID    int     `json:"tabId"`
	OpenerID int     `json:"openerId"`
	Kind     TabKind `json:"kind"`
	URL      string  `json:"url"`
}

// Ending says why the browser ended a session.
type Ending struct {
	Reason string `json:"reason"`
}
