package protocol

// SessionRules gives the browser the part of the policy that it enforces by itself. The rules stay
// in force until the session ends, whatever becomes of the daemon.
var SessionRules = op[Rules, Empty]("session.rules")

// Rules are a session's policy, in the browser's terms.
type Rules struct {
	// Requests are tried in order, and the first that matches decides. If none does, the request goes.
	Requests []RequestRule `json:"requests"`
	// Strict says that the policy names sites, is read-only or asks for consent, so popups and workers are watched too.
	Strict bool `json:"strict,omitempty"`
	// Screens has requests paused for the daemon to judge: see RequestPaused.
	Screens bool `json:"screens,omitempty"`
	// LastsMS is how long from now the first grant to write that has an end still holds. If no daemon is there to send
	// other rules by then, the tabs that have had input are held to reading.
	LastsMS int64 `json:"lastsMs,omitempty"`
	// Selectors find more elements to mask.
	Selectors []string `json:"selectors,omitempty"`
}

// RequestRule allows or blocks the requests that meet all its conditions.
type RequestRule struct {
	Allow bool `json:"allow,omitempty"`
	// Reads limits the rule to GET, HEAD and OPTIONS, Writes to all else, and Method to one method.
	Reads  bool   `json:"reads,omitempty"`
	Writes bool   `json:"writes,omitempty"`
	Method string `json:"method,omitempty"`
	// Pages limits it to the documents of tabs and frames, and Scripted to fetch and XMLHttpRequest.
	Pages    bool `json:"pages,omitempty"`
	Scripted bool `json:"scripted,omitempty"`
	// Domains are hosts, each with its subdomains, and Pattern an expression for the whole URL.
	Domains []string `json:"domains,omitempty"`
	Pattern string   `json:"pattern,omitempty"`
	// Address is the URL up to its query or, without a Method, its beginning.
	Address string `json:"address,omitempty"`
	// From are the hosts, with their subdomains, whose requests it is for, unless they are also in NotFrom.
	From    []string `json:"from,omitempty"`
	NotFrom []string `json:"notFrom,omitempty"`
	// When are the situations in which it holds. Without any it always does.
	When []Situation `json:"when,omitempty"`
}

// Situation is the state of what sends a request. A tab in which the person works is in none.
type Situation string

// The situations.
const (
	Untouched Situation = "untouched" // a tab that has had no input from the agent
	Confined  Situation = "confined"  // one that has, or a popup
	Screened  Situation = "screened"  // a confined tab whose requests are being paused
	Worker    Situation = "worker"    // a shared worker or service worker, once any tab is confined
)

// Values lists the situations, for the generator.
func (Situation) Values() []Situation { return []Situation{Untouched, Confined, Screened, Worker} }

// PageTexts returns the text of each frame in a picture, so that the daemon can name what that
// must not show.
var PageTexts = op[Pictured, []string]("page.texts")

// Pictured is a tab, and the command that will make a picture or a PDF of it.
type Pictured struct {
	TabID   int     `json:"tabId"`
	Picture Command `json:"picture"`
}

// FlushEvents returns once the events that a tab has had so far have been sent. Console messages are
// otherwise held back for a moment, until the secrets of their document are known.
var FlushEvents = op[TabRef, Empty]("events.flush")

// Events for the audit trail. They come for all of a session's tabs, with or without the debugger.
var (
	TabVisited   = event[Visit]("tab.visited")
	RequestEnded = event[EndedRequest]("request.ended")
)

// Visit says that a tab has arrived at a document.
type Visit struct {
	TabID int    `json:"tabId"`
	URL   string `json:"url"`
}

// EndedRequest is a request that may have changed something.
type EndedRequest struct {
	TabID  int    `json:"tabId,omitempty"` // none for a service worker's
	Method string `json:"method"`
	URL    string `json:"url"`
	Status int    `json:"status,omitempty"`
}

// Control is what input on an element would set off, for judging whether that can be undone.
type Control struct {
	Role      string `json:"role,omitempty"`
	Name      string `json:"name,omitempty"`
	InputType string `json:"inputType,omitempty"`
	Href      string `json:"href,omitempty"`
	// HrefType is the type of file that a link says it leads to.
	HrefType string `json:"hrefType,omitempty"`
	// TakesText marks a field, where a click only places the caret.
	TakesText bool `json:"takesText,omitempty"`
	// Opaque marks a frame or what holds one, where a click may land on something that was not described.
	Opaque bool `json:"opaque,omitempty"`
	// Folds marks the header of an accordion, whose words are the title of a section.
	Folds bool `json:"folds,omitempty"`
	// SubmitsOnEnter marks a field in which Enter uses the default button of its form.
	SubmitsOnEnter bool           `json:"submitsOnEnter,omitempty"`
	Form           *ControlForm   `json:"form,omitempty"`
	Dialog         *ControlDialog `json:"dialog,omitempty"`
	// Icon is set for a control without words.
	Icon *ControlIcon `json:"icon,omitempty"`
	// Language is the one that the page declares for the control.
	Language string `json:"language,omitempty"`
}

// ControlIcon is what hints at the meaning of a control without words.
type ControlIcon struct {
	Tips      []string `json:"tips,omitempty"`      // tooltips and titles
	Names     []string `json:"names,omitempty"`     // classes, ids, and the names of symbols and image files
	Addresses []string `json:"addresses,omitempty"` // to which a script would send
}

// ControlForm is the form that a control would submit.
type ControlForm struct {
	Action      string   `json:"action,omitempty"`
	Method      string   `json:"method,omitempty"`
	Fields      []string `json:"fields,omitempty"` // names, never values
	SubmitLabel string   `json:"submitLabel,omitempty"`
}

// ControlDialog is the in-page dialog around a control.
type ControlDialog struct {
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
}
