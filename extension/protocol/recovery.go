package protocol

// Operations that bring the daemon's records into line with the extension's.
var (
	// SessionReport makes the extension send SessionChanged before it replies.
	SessionReport = op[Empty, Empty]("session.report")
	// OperationExpect says that an action's input is about to come.
	OperationExpect = op[OperationRef, Empty]("operation.expect")
	// OperationSettle says what became of an action's input. None of it is sent afterwards.
	OperationSettle = op[OperationRef, Dispatch]("operation.settle")
	// TabObserved says that the agent has seen a tab as it was a moment ago.
	TabObserved = op[Observed, Empty]("tab.observed")
)

// SessionChanged carries the extension's record of a session.
var SessionChanged = event[SessionState]("session.changed")

// SessionState is what a session holds.
type SessionState struct {
	Tabs []Claim `json:"tabs"`
}

// Claim is one of a session's tabs.
type Claim struct {
	TabID int     `json:"tabId"`
	Kind  TabKind `json:"kind"`
}

// OperationRef names an action. Later actions have ids that sort later.
type OperationRef struct {
	Operation string `json:"operation"`
}

// Dispatch is how far an action's input got.
type Dispatch string

// The extension records Sent before it sends anything, so NotSent is certain.
const (
	NotSent      Dispatch = "not_sent"
	Sent         Dispatch = "sent"
	Acknowledged Dispatch = "acknowledged"
	Forgotten    Dispatch = "forgotten"
)

// Values lists the stages, for the generator.
func (Dispatch) Values() []Dispatch { return []Dispatch{NotSent, Sent, Acknowledged, Forgotten} }

// Observed names a tab, and how long ago its observation began.
type Observed struct {
	TabID int   `json:"tabId"`
	AgoMS int64 `json:"agoMs"`
}
