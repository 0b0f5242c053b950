package protocol

// Operations that involve the person. One that asks fails with the reason user_denied,
// confirmation_timeout, confirmation_ui_unavailable or too_many_questions unless the person agrees.
// Cancelling it closes the prompt.
var (
	PersonAsk = op[Question, Answer]("person.ask")
	// TabBorrow asks the person if their preference says so. The daemon has no say in that.
	TabBorrow = op[BorrowRequest, Loan]("tab.borrow")
	TabReturn = op[TabRef, Returned]("tab.return")
)

// PersonAnswered carries the answer to a question that has a LateID, after its request has ended.
var PersonAnswered = event[LateAnswer]("person.answered")

// LateAnswer names a question and the person's choice. Without one, they refused.
type LateAnswer struct {
	ID     string `json:"id"`
	Choice string `json:"choice,omitempty"`
}

// TabReturned says that the person has a tab again.
var TabReturned = event[Returned]("tab.returned")

// Question is shown on a page of the extension's own, which adds the principal and the session.
// All of it is shown as text.
type Question struct {
	Title string `json:"title"`
	Site  string `json:"site,omitempty"`
	// Detail is in bsk's words, and Words in the agent's.
	Detail string `json:"detail,omitempty"`
	Words  string `json:"words,omitempty"`
	// Picture is a data: URL of a PNG or a JPEG.
	Picture string `json:"picture,omitempty"`
	// Sites are those that the agent asks for, and Request is what would be sent.
	Sites   []AskedSite   `json:"sites,omitempty"`
	Request *AskedRequest `json:"request,omitempty"`
	// Choices are the ways to agree. The extension adds one to refuse.
	Choices   []Choice `json:"choices"`
	TimeoutMS int64    `json:"timeoutMs"`
	// LateID, if set, keeps the question on the person's page when it runs out or is cancelled.
	LateID string `json:"lateId,omitempty"`
}

// AskedSite is a site to read or, with Write, also to change.
type AskedSite struct {
	Site  string `json:"site"`
	Write bool   `json:"write,omitempty"`
}

// AskedRequest is a request as the person sees it, masked. Path is a whole address if that is not on the question's site.
type AskedRequest struct {
	Method string      `json:"method"`
	Path   string      `json:"path"`
	Fields []SentField `json:"fields,omitempty"`
	// More counts the fields that are left out.
	More int `json:"more,omitempty"`
}

// SentField is a named value in a request. Those of JSON have dotted names.
type SentField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Choice is a button.
type Choice struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Answer is the id of the choice that the person made.
type Answer struct {
	Choice string `json:"choice"`
}

// BorrowRequest names a tab, and how long the person has to answer.
type BorrowRequest struct {
	TabID     int   `json:"tabId"`
	TimeoutMS int64 `json:"timeoutMs"`
}

// Loan says where a borrowed tab was. Kind is OwnTab for one that the session's action had opened.
type Loan struct {
	WindowID int     `json:"windowId"`
	Index    int     `json:"index"`
	Kind     TabKind `json:"kind"`
	// Agreed is the tab's address, if the person was asked.
	Agreed string `json:"agreed,omitempty"`
}

// Returned says where a tab went, and how it relates to the session now.
type Returned struct {
	TabID    int     `json:"tabId"`
	WindowID int     `json:"windowId"`
	Index    int     `json:"index"`
	Fallback bool    `json:"fallback,omitempty"`
	Kind     TabKind `json:"kind"`
}

// Closing says how a session ends.
type Closing struct {
	// Leaked is set when the agent did not stop it. The secrets that it typed are then cleared.
	Leaked bool `json:"leaked,omitempty"`
}

// Closed lists the borrowed tabs. If any was not returned, the session is still open.
type Closed struct {
	Returned []int       `json:"returned"`
	Failures []FailedTab `json:"failures"`
}

// FailedTab is a tab that could not be returned.
type FailedTab struct {
	TabID   int    `json:"tabId"`
	Message string `json:"message"`
}
