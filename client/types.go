package client

import "time"

// SessionID is four letters that name a session.
type SessionID string

// BrowserID is eight hex digits that name one browser profile.
type BrowserID string

// TabID is the browser's number for a tab.
type TabID int

// WindowID is the browser's number for a window.
type WindowID int

// Millis is a duration in milliseconds.
type Millis int64

// Duration converts m.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// Target names one element. It is a ref (`@e3` or `e3`), a role and a quoted name
// (`button "Save"`), visible text (`text "Total"`), a pixel of a screenshot (`point ID 120,40`, with
// its [Screenshot.PictureID]), or else a CSS selector. The prefix `css=` forces a selector.
type Target string

// Modifiers are held keys: alt, ctrl, meta and shift, or their usual other names. mod is meta on a Mac, and ctrl elsewhere.
type Modifiers []string

// Report is part of the result of every command that uses a tab.
type Report struct {
	// Dialogs are the JavaScript dialogs that were answered during the command.
	Dialogs []Dialog `json:"dialogs,omitempty"`
	// Earlier is what happened after the session's previous command had returned.
	Earlier []Effect `json:"earlier_effects,omitempty"`
	// Effects is the receipt of an action: what it was seen to cause.
	Effects []Effect `json:"effects,omitempty"`
	// Observation is the page after an action that ran with --observe, which is [Options.ThenObserve].
	Observation string `json:"observation,omitempty" mask:"done"`
	Masks
}

// Reporter is any result that embeds a [Report].
type Reporter interface{ TabReport() *Report }

// TabReport returns r itself.
func (r *Report) TabReport() *Report { return r }

// EffectKind classifies an [Effect]. Later releases may add kinds.
type EffectKind string

// The kinds of effect.
const (
	EffectNavigation EffectKind = "navigation"
	EffectNewTab     EffectKind = "new_tab"
	EffectDialog     EffectKind = "dialog"
	EffectDownload   EffectKind = "download"
	EffectInvalid    EffectKind = "invalid"   // form validation stopped a submit
	EffectAlert      EffectKind = "alert"     // an alert or a toast in the page
	EffectRequest    EffectKind = "request"   // a request that may change state, or one for data that failed
	EffectStopped    EffectKind = "stopped"   // a request that bsk kept from leaving
	EffectBeacon     EffectKind = "beacon"    // a request whose answer the page does not wait for
	EffectMessage    EffectKind = "message"   // sent by WebSocket
	EffectException  EffectKind = "exception" // one that the page's script threw and did not catch
	EffectFocus      EffectKind = "focus"     // the control that the focus has moved to
	EffectAdded      EffectKind = "added"     // a line that is new or changed
	EffectRemoved    EffectKind = "removed"
	EffectMore       EffectKind = "more"  // how many changed lines were left out
	EffectNames      EffectKind = "names" // controls of one role on the lines that were left out
	EffectNote       EffectKind = "note"
	EffectNoChange   EffectKind = "no_change"
	EffectLoading    EffectKind = "loading"
)

// Effect is one line of a receipt.
type Effect struct {
	Kind EffectKind `json:"kind"`
	// Text is the line as the command line prints it. Text from the page is quoted in it.
	Text   string `json:"text" mask:"line"`
	URL    string `json:"url,omitempty"`
	Method string `json:"method,omitempty"`
	Status int    `json:"status,omitempty"`
	// Error is why a request got no answer, such as net::ERR_CONNECTION_RESET.
	Error string `json:"error,omitempty"`
	// Message is what the server said to a write that it refused.
	Message string `json:"message,omitempty"`
	TabID   TabID  `json:"tab_id,omitempty"`
	// DownloadID names a download for [Session.FetchDownload].
	DownloadID int `json:"download_id,omitempty"`
	// Incidental marks a line that tells only of controls other than the action's own.
	Incidental bool `json:"incidental,omitempty"`
	// Outdated marks such a line in a plan, if a later step has taken those controls away.
	Outdated bool `json:"outdated,omitempty"`
}

// Dialog is a JavaScript dialog.
type Dialog struct {
	TabID             TabID  `json:"tab_id"`
	Type              string `json:"type"`
	Message           string `json:"message"`
	URL               string `json:"url,omitempty"`
	DefaultPrompt     string `json:"default_prompt,omitempty"`
	HasBrowserHandler bool   `json:"has_browser_handler,omitempty"`
	Handled           string `json:"handled,omitempty"` // "accepted" or "dismissed"; empty while open
	Sequence          int    `json:"sequence"`
}

// Used says which element an action used.
type Used struct {
	TabID        TabID  `json:"tab_id"`
	UsedRef      string `json:"used_ref,omitempty"`
	UsedSelector string `json:"used_selector,omitempty"`
}

// Point is a position in the viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// None is the parameters or the result of a command that has none.
type None struct{}
