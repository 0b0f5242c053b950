package client

import (
	"context"
	"encoding/json"
)

// The versions of the trace format.
const (
	// TraceVersion is that of a person's recording.
	TraceVersion = 3
	// SavedTraceVersion is that of an agent's session. It adds the ops and the fields that are marked as saved.
	SavedTraceVersion = 4
)

// Trace is a task as a person showed it, or an agent did it. Its JSON is a bundle's trace.json.
type Trace struct {
	Version    int           `json:"version"` // 3 for a recording, 4 for a saved session, which has no states
	RecordedAt string        `json:"recorded_at,omitempty"`
	StartedAt  string        `json:"started_at,omitempty"`
	Purpose    string        `json:"purpose,omitempty"`
	StoppedBy  string        `json:"stopped_by,omitempty"` // "user_finish", "cli_stop" or "interrupted"
	Recorder   TraceRecorder `json:"recorder"`
	Entry      TraceEntry    `json:"entry"`
	States     []TraceState  `json:"states"`
	Steps      []TraceStep   `json:"steps"`
}

// TraceRecorder holds the versions of bsk and of its page text.
type TraceRecorder struct {
	BSK string `json:"bsk"`
	VOM int    `json:"vom"`
}

// TraceEntry is where a trace begins.
type TraceEntry struct {
	StartURL string `json:"start_url"`
	// Reads are the origins that the start needs to read. Saved.
	Reads []string `json:"reads,omitempty"`
}

// TraceState is a page as it was seen between steps.
type TraceState struct {
	ID    string `json:"id"`
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
	// Page is the file that holds the page's text, relative to the bundle.
	Page string `json:"page"`
}

// TraceStep is one thing that was done.
type TraceStep struct {
	ID int `json:"id"`
	// Op is navigate, click, hover, fill, select, press, scroll or dialog, which can be replayed,
	// or upload, drag or gap, which cannot. In a saved trace it may also be upload, drag, or the name of another command.
	Op string `json:"op"`
	// Tab counts the recording's tabs from 1, in the order in which they opened.
	Tab    int          `json:"tab,omitempty"`
	State  string       `json:"state,omitempty"`  // the last page that was read before the step
	Result *TraceResult `json:"result,omitempty"` // its "state" is the first one after it
	Target *TraceTarget `json:"target,omitempty"`

	To    string `json:"to,omitempty"`    // navigate
	Cause string `json:"cause,omitempty"` // navigate: typed, history or reload; gap: what is missing

	Button  string `json:"button,omitempty"`  // click, if not the left one
	Count   int    `json:"count,omitempty"`   // click, if not one
	Checked *bool  `json:"checked,omitempty"` // click: how it left a checkbox, a radio button or a switch

	Value     *string       `json:"value,omitempty"`    // fill, and the answer to a prompt
	Redacted  bool          `json:"redacted,omitempty"` // Value is a mask
	Commit    string        `json:"commit,omitempty"`   // fill: enter or blur
	Selection []TraceOption `json:"selection,omitempty"`
	// Variable is the name under which a replay can be given another value, option or address.
	Variable string `json:"variable,omitempty"`

	Key       string    `json:"key,omitempty"`
	Modifiers Modifiers `json:"modifiers,omitempty"`
	DeltaX    float64   `json:"delta_x,omitempty"`
	DeltaY    float64   `json:"delta_y,omitempty"`

	Message  string `json:"message,omitempty"` // dialog
	Accepted bool   `json:"accepted,omitempty"`

	// The rest is only in a saved trace.

	// Secret names the stored secret that a fill enters.
	Secret string `json:"from_secret,omitempty"`
	// Params are the command's other parameters, under their JSON names.
	Params  json.RawMessage `json:"params,omitempty"`
	Timeout Millis          `json:"timeout_ms,omitempty"`
	Expect  []Expectation   `json:"expect,omitempty"`
	Drop    *TraceTarget    `json:"drop,omitempty"`    // drag
	NewTab  bool            `json:"new_tab,omitempty"` // navigate: it opens the step's tab
	Reads   []string        `json:"reads,omitempty"`   // the origins that the step needs to read
	Writes  []string        `json:"writes,omitempty"`  // and those that it needs to change
	// Outcome is "write" for a step that must send a change, and "content" for a read that found something.
	Outcome string `json:"outcome,omitempty"`
	// Tolerates are the requests that failed while the step worked.
	Tolerates []string `json:"tolerates,omitempty"`
}

// TraceResult names the state that followed a step.
type TraceResult struct {
	State string `json:"state"`
}

// TraceTarget describes a control as an observation would.
type TraceTarget struct {
	Ref  string `json:"ref,omitempty"` // in the step's state; a replay does not use it
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	// Ctx is the text with which the control's row begins.
	Ctx string `json:"ctx,omitempty"`
	// Origin is that of the control's frame.
	Origin string `json:"origin,omitempty"`
	// Unmatched says that the rest does not single the element out.
	Unmatched bool `json:"unmatched,omitempty"`

	// The rest is only in a saved trace.

	// Placeholder stands in for the name of a field that has none.
	Placeholder string `json:"placeholder,omitempty"`
	// Near is the context that an observation printed to tell it from its namesakes.
	Near string `json:"near,omitempty"`
	// Href is where a link leads. One that still leads there may have other numbers in its name.
	Href string `json:"href,omitempty"`
	// Written is a selector or a text, for an element that Role and Name cannot find.
	Written Target `json:"written,omitempty"`
}

// TraceOption is a chosen option.
type TraceOption struct {
	Value string `json:"value"`
	Label string `json:"label,omitempty"`
}

// RecordParams are the parameters of [Session.Record].
type RecordParams struct {
	Purpose       string `json:"purpose,omitempty" max:"500" help:"what the task is; the person sees it, and the trace keeps it"`
	MaxPageTokens int    `json:"max_page_tokens,omitempty" min:"100" max:"100000" default:"3000" help:"budget for the text of each state"`
	RedactValues  bool   `json:"redact_values,omitempty" help:"mask all that is typed, not only secrets"`
}

// Recording is a finished recording.
type Recording struct {
	Trace Trace `json:"trace"`
	// Pages holds the text of each of the trace's states.
	Pages        []string `json:"pages,omitempty" mask:"line"`
	WindowClosed bool     `json:"window_closed"`
	// LeftOut describes the steps that [Session.Save] did not take, and why.
	LeftOut []string `json:"left_out,omitempty" mask:"line"`
	Masks
}

// Record records what the person does in the session's current tab, and in the tabs that it opens.
// It returns when they finish, or at [Client.StopRecording].
func (s Session) Record(ctx context.Context, p RecordParams) (Recording, error) {
	return run[Recording](ctx, s, Call{Command: "record start", Params: p})
}

// StopRecording ends the caller's recording and returns it. If none is running, it returns the
// caller's last one, which the daemon keeps in memory.
func (c *Client) StopRecording(ctx context.Context) (Recording, error) {
	return run[Recording](ctx, c.With(Options{}), Call{Command: "record stop"})
}

// SaveParams are the parameters of [Session.Save].
type SaveParams struct {
	Purpose string `json:"purpose,omitempty" max:"280" help:"what the task is; the person sees it when a replay asks for its sites"`
	From    int    `json:"from,omitempty" min:"1" help:"begin at this step, on the page where it was done"`
}

// Save returns the steps that worked in the session, as a trace for [Session.Replay].
func (s Session) Save(ctx context.Context, p SaveParams) (Recording, error) {
	saved, err := run[Recording](ctx, s, Call{Command: "session save", Params: p})
	for i, step := range saved.Trace.Steps {
		saved.Trace.Steps[i].Params = legible(step.Params)
	}
	return saved, err
}

// ReplayParams are the parameters of [Session.Replay].
type ReplayParams struct {
	Trace Trace `json:"trace"`
	// Values replace recorded ones, by the steps' variables. Secrets do too, and are masked in output.
	Values  map[string]string `json:"values,omitempty"`
	Secrets map[string]string `json:"secrets,omitempty"`
	// FromSecrets name the stored secrets that fill steps enter, by the steps' variables.
	FromSecrets map[string]string `json:"from_secrets,omitempty"`
	// Files are what upload steps give, by the steps' variables. Together they may have [MaxReplayFiles] bytes.
	Files map[string][]ReplayFile `json:"files,omitempty"`
	Wait  Millis                  `json:"wait_ms,omitempty" flag:"wait" default:"10s" max:"600000" help:"how long each step waits for its target"`
}

// MaxReplayFiles is how many bytes of files fit in a replay's one request.
//
//bsk:limit quota
const MaxReplayFiles = 5 << 20

// ReplayFile is a file with its content.
type ReplayFile struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// Replay runs a trace in the session. A step that does not match ends it with a result whose OK is
// false. Step 0 is the way to the trace's first page.
func (s Session) Replay(ctx context.Context, p ReplayParams) (PlanResult, error) {
	return run[PlanResult](ctx, s, Call{Command: "replay", Params: p})
}
