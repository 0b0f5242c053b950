package client

import "context"

// DebugStartParams are the parameters of [Session.DebugStart].
type DebugStartParams struct {
	Name string `json:"name,omitempty" max:"120" help:"a name for the capture"`
}

// DebugRequestsParams are the parameters of [Session.DebugRequests].
type DebugRequestsParams struct {
	RunID        string `json:"run_id,omitempty" help:"an earlier capture, such as d1; default: the latest"`
	URL          string `json:"url,omitempty" help:"only addresses that hold this text"`
	Method       string `json:"method,omitempty" help:"only this method"`
	Status       int    `json:"status,omitempty" min:"100" max:"599" help:"only this status"`
	ResourceType string `json:"resource_type,omitempty" help:"only this type, such as Fetch, XHR or Document"`
	State        string `json:"request_state,omitempty" flag:"state" enum:"pending,complete,failed,redirected,interrupted" help:"only this state"`
	Kind         string `json:"kind,omitempty" enum:"all,business,resource,extension" default:"all" help:"business is pages and data, and resource the rest"`
	Fields       string `json:"request_fields,omitempty" flag:"fields" help:"only these fields and the id, as in method,url,status"`
	Since        int    `json:"since,omitempty" min:"0" help:"show entries after this sequence number"`
	Limit        int    `json:"limit,omitempty" min:"1" max:"100" default:"30" help:"most entries to show"`
	DebugBudget
}

// DebugBudget bounds a result.
type DebugBudget struct {
	Budget int `json:"budget,omitempty" min:"4" max:"262144" default:"65536" help:"most bytes of the result, from 4096; up to 256, it counts KiB"`
}

// DebugRequestParams are the parameters of [Session.DebugRequest].
type DebugRequestParams struct {
	ID       string `json:"request_id" arg:"ID" required:"true"`
	Part     string `json:"part,omitempty" enum:"metadata,request,response,headers,timing" default:"metadata" help:"request and response are the bodies"`
	Offset   int    `json:"offset,omitempty" min:"0" help:"begin the body at this character"`
	MaxChars int    `json:"max_chars,omitempty" min:"1" max:"16384" default:"4096" help:"most characters of the body"`
	Pointer  string `json:"pointer,omitempty" help:"only this part of JSON, as in /items/0"`
	DebugBudget
}

// Debugged is the result of each debug command.
type Debugged struct {
	SessionID SessionID      `json:"session_id"`
	Run       *DebugRun      `json:"run,omitempty"`
	Runs      []DebugRun     `json:"runs,omitzero"`
	Requests  []DebugRequest `json:"requests,omitzero"`
	Request   *DebugRequest  `json:"request,omitempty"`
	// NextSince continues a list, and NextOffset a body.
	NextSince  int      `json:"next_since,omitempty"`
	NextOffset int      `json:"next_offset,omitempty"`
	Truncated  bool     `json:"truncated"`
	Warnings   []string `json:"warnings,omitempty" mask:"line"`
	Masks
}

// DebugRun is one capture of a tab's requests.
type DebugRun struct {
	ID    string `json:"id"`
	Name  string `json:"name,omitempty"`
	TabID TabID  `json:"tab_id"`
	// State is capturing or stopped.
	State     string `json:"state"`
	StartedAt int64  `json:"started_at"`
	StoppedAt int64  `json:"stopped_at,omitempty"`
	// Requests counts those that are kept, and Dropped the oldest, which have made room.
	Requests int `json:"requests"`
	Dropped  int `json:"dropped,omitempty"`
	Bytes    int `json:"bytes"`
	// Gaps says that requests may have been missed, while the debugger was away or the page flooded it.
	Gaps bool `json:"gaps,omitempty"`
}

// DebugRequest is a captured request. Each hop of a redirect is one.
type DebugRequest struct {
	ID        string `json:"id"`
	RunID     string `json:"run_id,omitempty"`
	Sequence  int    `json:"sequence,omitempty"`
	StartedAt int64  `json:"started_at,omitempty"`
	Method    string `json:"method,omitempty"`
	URL       string `json:"url,omitempty"`
	// State is pending, complete, failed, redirected or interrupted.
	State         string `json:"state,omitempty"`
	Status        int    `json:"status,omitempty"`
	MIMEType      string `json:"mime_type,omitempty"`
	ResourceType  string `json:"resource_type,omitempty"`
	DurationMS    int    `json:"duration_ms,omitempty"`
	TransferBytes int    `json:"transfer_bytes,omitempty"`
	Error         string `json:"error,omitempty"`

	RequestHeaders  map[string]string `json:"request_headers,omitempty" mask:"done"`
	ResponseHeaders map[string]string `json:"response_headers,omitempty" mask:"done"`
	// Timing has the milliseconds of each phase that the request went through.
	Timing       map[string]float64 `json:"timing,omitempty"`
	RequestBody  *DebugBody         `json:"request_body,omitempty"`
	ResponseBody *DebugBody         `json:"response_body,omitempty"`
}

// DebugBody is a body, or why there is none.
type DebugBody struct {
	// State is one of pending, available, empty, truncated (only its start is kept), unavailable (the request failed,
	// or the browser did not keep it), omitted (binary, a script, a style, or the person was using the tab) and evicted.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	Text   string `json:"text,omitempty" mask:"done"`
	// Chars counts all that is kept, of which Text is the part from Offset on.
	Chars      int  `json:"chars,omitempty"`
	Offset     int  `json:"offset,omitempty"`
	NextOffset int  `json:"next_offset,omitempty"`
	Redacted   bool `json:"redacted,omitempty"`
}

// DebugStart begins to capture the tab's requests, with their headers and bodies.
func (s Session) DebugStart(ctx context.Context, p DebugStartParams) (Debugged, error) {
	return run[Debugged](ctx, s, Call{Command: "debug start", Params: p})
}

// DebugStop ends the capture, which can still be read.
func (s Session) DebugStop(ctx context.Context) (Debugged, error) {
	return run[Debugged](ctx, s, Call{Command: "debug stop"})
}

// DebugStatus lists the session's captures.
func (s Session) DebugStatus(ctx context.Context) (Debugged, error) {
	return run[Debugged](ctx, s, Call{Command: "debug status"})
}

// DebugRequests lists captured requests, without headers or bodies.
func (s Session) DebugRequests(ctx context.Context, p DebugRequestsParams) (Debugged, error) {
	return run[Debugged](ctx, s, Call{Command: "debug requests", Params: p})
}

// DebugRequest returns a part of one captured request.
func (s Session) DebugRequest(ctx context.Context, p DebugRequestParams) (Debugged, error) {
	return run[Debugged](ctx, s, Call{Command: "debug request", Params: p})
}
