package protocol

// HoldsSet tells a browser what has been decided elsewhere. It needs no session, and lasts for one connection.
var HoldsSet = op[HoldNews, Empty]("holds.set")

// Events that need no session.
var (
	// HoldsChanged lists the holds that the person has placed in this browser on the daemon's agents.
	// It is the first event of each connection.
	HoldsChanged = event[[]Hold]("holds.changed")
	// HoldsResumed has the ids of holds from elsewhere that the person has lifted in this browser.
	HoldsResumed = event[[]string]("holds.resumed")
)

// Hold keeps a principal's agents out, or all agents if it names none.
type Hold struct {
	ID        string   `json:"id"`
	How       HoldKind `json:"how"`
	Principal string   `json:"principal,omitempty"`
	// Session is the one whose button the person pressed.
	Session string `json:"session,omitempty"`
	AtMS    int64  `json:"atMs"`
}

// HoldNews is what a browser cannot know by itself.
type HoldNews struct {
	// Elsewhere are the holds of the host and of other browsers.
	Elsewhere []Hold `json:"elsewhere,omitempty"`
	// Lifted are the ids of the browser's own that were lifted elsewhere. A server has no say in that.
	Lifted []string `json:"lifted,omitempty"`
}

// HoldKind is how a hold was placed.
type HoldKind string

// The kinds. HeldByDebugger is the Cancel button of the browser's debugging bar.
const (
	HeldByStop     HoldKind = "stop"
	HeldByTakeover HoldKind = "takeover"
	HeldByDebugger HoldKind = "debugger"
	HeldByPause    HoldKind = "pause"
)

// Values lists the kinds, for the generator.
func (HoldKind) Values() []HoldKind {
	return []HoldKind{HeldByStop, HeldByTakeover, HeldByDebugger, HeldByPause}
}
