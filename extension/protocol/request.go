package protocol

// TabConfine comes before an agent's input to a tab. From then on, the tab's requests are held to the
// rules for [Confined] tabs, and it loses the channels that rules cannot close.
var TabConfine = op[Confine, Confinement]("tab.confine")

// Confine names a tab. Leaving says that its document is about to go, and its channels with it.
type Confine struct {
	TabID   int  `json:"tabId"`
	Leaving bool `json:"leaving,omitempty"`
}

// Confinement is what became of the channels of a tab's pages that may only be read.
type Confinement struct {
	// Closed counts the WebSockets that were closed just now.
	Closed int `json:"closed,omitempty"`
	// Channel describes one that can be neither watched nor blocked.
	Channel string `json:"channel,omitempty"`
}

// Events about a session's requests.
var (
	// RequestPaused waits for RequestRelease. A paused request is sent if the debugger leaves, so it never waits for a person.
	RequestPaused = event[PausedRequest]("request.paused")
	// RequestBlocked tells of one that the session's rules have stopped.
	RequestBlocked = event[Outgoing]("request.blocked")
	// RequestUnprompted tells of a write from a tab that has had no input. Its fields have no values.
	RequestUnprompted = event[Outgoing]("request.unprompted")
)

// RequestRelease sends a paused request, or fails it.
var RequestRelease = op[Release, Empty]("request.release")

// PausedRequest is a request that has not left yet.
type PausedRequest struct {
	ID int `json:"id"`
	Outgoing
}

// Release is the daemon's word on a paused request.
type Release struct {
	ID   int  `json:"id"`
	Send bool `json:"send,omitempty"`
}

// Outgoing is a request, as far as it takes to judge it.
type Outgoing struct {
	TabID  int         `json:"tabId,omitempty"` // none for a worker's
	Method string      `json:"method"`
	URL    string      `json:"url"`
	Kind   RequestKind `json:"kind"`
	// Page is the address of the tab's page or, where that is not known, the origin that made the request.
	Page string `json:"page,omitempty"`
	// SignedIn says that it carries cookies or an authorization.
	SignedIn bool `json:"signedIn,omitempty"`
	// Fields are those of its body. Values are shortened, and secret ones masked.
	Fields []SentField `json:"fields,omitempty"`
	// GraphQL has the documents of a body that holds nothing else, and Operation the name that it chooses.
	GraphQL   []string `json:"graphql,omitempty"`
	Operation string   `json:"operation,omitempty"`
}

// RequestKind is what a request is for.
type RequestKind string

// The kinds of request.
const (
	ForPage   RequestKind = "page"
	ForFrame  RequestKind = "frame"
	ForData   RequestKind = "data"
	ForBeacon RequestKind = "beacon"
	ForSocket RequestKind = "socket"
)

// Values lists the kinds, for the generator.
func (RequestKind) Values() []RequestKind {
	return []RequestKind{ForPage, ForFrame, ForData, ForBeacon, ForSocket}
}

// Submission is the page script's function that says what an element's form would send. It has no
// method if nothing would be, as when a field is not valid.
var Submission = function[Locator, Outgoing]("submission")
