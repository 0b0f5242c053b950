package protocol

import "bsk/client"

// Fetch sends one GET to the origin of a document, and follows no redirect.
var Fetch = tabOp[FetchRequest, FetchAnswer]("fetch")

// FetchRequest is an address as the daemon was told of it. The extension restores what it masked in a redirect.
type FetchRequest struct {
	TabID     int         `json:"tabId"`
	Operation string      `json:"operation"`
	Document  DocumentRef `json:"document"`
	URL       string      `json:"url"`
	// Binary asks for a body that is no text. Without it, only the size of one is told.
	Binary bool `json:"binary,omitempty"`
}

// FetchAnswer has a Status, or a Failure, or is a redirect.
type FetchAnswer struct {
	Status int    `json:"status,omitempty"`
	MIME   string `json:"mime,omitempty"`
	Size   int    `json:"size,omitempty"`
	Text   string `json:"text,omitempty"`
	// Charset is the encoding that Text came in, unless that is UTF-8.
	Charset string `json:"charset,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
	// Data is a binary body, in base64.
	Data string `json:"data,omitempty"`
	// Redirects is set also where the browser has not told the Location.
	Redirects bool         `json:"redirects,omitempty"`
	Location  string       `json:"location,omitempty"`
	Failure   FetchFailure `json:"failure,omitempty"`
	// Error is the browser's word for a failure of the network.
	Error string `json:"error,omitempty"`
}

// FetchFailure is why there is no body.
type FetchFailure string

// The failures.
const (
	FetchBroke       FetchFailure = "network"
	FetchTooLarge    FetchFailure = "too_large"
	FetchEndless     FetchFailure = "endless"
	FetchHoldsSecret FetchFailure = "holds_secret"
)

// Values lists the failures, for the generator.
func (FetchFailure) Values() []FetchFailure {
	return []FetchFailure{FetchBroke, FetchTooLarge, FetchEndless, FetchHoldsSecret}
}

// WriteRefused follows the end of each write by a page's script that was answered with a status of 400 or more.
var WriteRefused = event[RefusedWrite]("write.refused")

// RefusedWrite has the start of the answer, or no Text if that cannot be had.
type RefusedWrite struct {
	TabID     int    `json:"tabId"`
	RequestID string `json:"requestId"`
	MIME      string `json:"mime,omitempty"`
	Text      string `json:"text,omitempty"`
	Cut       bool   `json:"cut,omitempty"`
}

// Captures of a tab's requests. The extension keeps them, so that a body leaves the browser only when it is
// asked for, under the grants and with all the secrets of that moment.
var (
	CaptureStart = op[NewCapture, Captures]("capture.start")
	CaptureStop  = op[Empty, Captures]("capture.stop")
	CaptureList  = op[CaptureRef, Captures]("capture.list")
	CaptureRead  = op[CapturedPart, Captured]("capture.read")
)

// NewCapture names the tab to capture.
type NewCapture struct {
	TabID int    `json:"tabId"`
	Name  string `json:"name,omitempty"`
}

// CaptureRef names a capture. The default is the latest.
type CaptureRef struct {
	ID string `json:"id,omitempty"`
}

// Captures are a session's, the oldest first. Requests are those of the one that was named, without their parts.
type Captures struct {
	Runs     []client.DebugRun     `json:"runs"`
	Requests []client.DebugRequest `json:"requests,omitempty"`
}

// CapturedPart names a request, and a part as [client.DebugRequestParams] does. The tab's page helps to mask a body.
type CapturedPart struct {
	TabID int    `json:"tabId"`
	ID    string `json:"id"`
	Part  string `json:"part"`
}

// Captured is a request with one part. A truncated body goes on past what may be shown, since it may end in half a secret.
type Captured struct {
	Request client.DebugRequest `json:"request"`
	// MIME is the type of the body that was asked for, with its parameters.
	MIME string `json:"mime,omitempty"`
}
