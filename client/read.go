package client

import "context"

// View chooses what an observation shows.
type View struct {
	Target      Target `json:"target,omitempty" help:"show only this element"`
	MaxDepth    int    `json:"max_depth,omitempty" min:"1" help:"leave out what is nested deeper"`
	Interactive bool   `json:"interactive,omitempty" help:"show only controls"`
	Hidden      bool   `json:"hidden,omitempty" help:"also show text that no person can see"`
	Diff        bool   `json:"diff,omitempty" help:"show what changed since the last observation"`
	Format      string `json:"format,omitempty" enum:"text,markdown" help:"markdown is the main content, without refs"`
	URLs        bool   `json:"urls,omitempty" help:"add links' addresses"`
}

// SnapshotParams are the parameters of [Session.Snapshot].
type SnapshotParams struct {
	View
	MaxTokens int `json:"max_tokens,omitempty" min:"0" help:"budget, at about 4 characters a token; default: none"`
}

// ObserveParams are the parameters of [Session.Observe].
type ObserveParams struct {
	View
	MaxTokens     *int   `json:"max_tokens,omitempty" min:"0" default:"5000" help:"budget, at about 4 characters a token; 0 lifts it"`
	Cursor        string `json:"cursor,omitempty" help:"continue an observation that the budget cut"`
	ProbeHover    bool   `json:"probe_hover,omitempty" help:"hover over likely menus and list their items"`
	DebugSurfaces bool   `json:"debug_surfaces,omitempty" help:"in JSON, list each hover probe"`
}

// Observation is a page as text.
type Observation struct {
	Text       string        `json:"text" mask:"done"`
	RefCount   int           `json:"ref_count"`
	TabID      TabID         `json:"tab_id"`
	Truncated  bool          `json:"truncated"`
	NextCursor string        `json:"next_cursor,omitempty"`
	Debug      *ObserveDebug `json:"debug,omitempty"`
	Report
}

// ObserveDebug lists the hover probes of an observation.
type ObserveDebug struct {
	SurfaceProbes []SurfaceProbe `json:"surface_probes"`
}

// SurfaceProbe is what hovering over one element revealed.
type SurfaceProbe struct {
	Ref   string   `json:"ref"`
	Items []string `json:"items"`
}

// Observe returns the page as text, within a budget.
func (s Session) Observe(ctx context.Context, p ObserveParams) (Observation, error) {
	return run[Observation](ctx, s, Call{Command: "observe", Params: p})
}

// Snapshot returns the whole page as text.
func (s Session) Snapshot(ctx context.Context, p SnapshotParams) (Observation, error) {
	return run[Observation](ctx, s, Call{Command: "snapshot", Params: p})
}

// FindParams are the parameters of [Session.Find].
type FindParams struct {
	Text  string `json:"text" arg:"TEXT" required:"true" help:"what to look for, in any case"`
	Limit int    `json:"limit,omitempty" min:"1" max:"1000" default:"20" help:"most hits to show"`
}

// Found is the result of [Session.Find].
type Found struct {
	TabID TabID    `json:"tab_id"`
	Hits  []string `json:"hits" mask:"done"`
	Total int      `json:"total"`
	// Warnings name parts of the page that were not searched.
	Warnings []string `json:"warnings,omitempty" mask:"line"`
	Report
}

// Find returns the lines of the page that hold a text, with their refs.
func (s Session) Find(ctx context.Context, p FindParams) (Found, error) {
	return run[Found](ctx, s, Call{Command: "find", Params: p})
}

// ExtractParams are the parameters of [Session.ExtractTable].
type ExtractParams struct {
	Target   Target `json:"target,omitempty" arg:"TARGET"`
	MaxRows  int    `json:"max_rows,omitempty" min:"1" max:"100000" default:"500" help:"most rows to return"`
	Scroll   bool   `json:"scroll,omitempty" help:"scroll through a virtual or endless list"`
	Next     Target `json:"next,omitempty" flag:"next" help:"the control that leads to the next page"`
	MaxPages int    `json:"max_pages,omitempty" min:"1" max:"1000" default:"10" help:"most pages to read with --next"`
}

// ExtractListParams are the parameters of [Session.ExtractList].
type ExtractListParams struct {
	ExtractParams
	ItemSelector string `json:"item_selector,omitempty" help:"CSS selector of the items; default: the largest repeated group"`
}

// Extraction is a table or a list as data.
type Extraction struct {
	TabID   TabID      `json:"tab_id"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows" mask:"done"`
	Pages   int        `json:"pages"`
	// Truncated says that rows or pages were left, and Stopped says why.
	Truncated bool   `json:"truncated"`
	Stopped   string `json:"stopped,omitempty" mask:"line"`
	Report
}

// ExtractTable returns the rows of a table: the target, or else the page's largest.
func (s Session) ExtractTable(ctx context.Context, p ExtractParams) (Extraction, error) {
	return run[Extraction](ctx, s, Call{Command: "extract table", Params: p})
}

// ExtractList returns the items of a list.
func (s Session) ExtractList(ctx context.Context, p ExtractListParams) (Extraction, error) {
	return run[Extraction](ctx, s, Call{Command: "extract list", Params: p})
}

// HTMLParams are the parameters of [Session.HTML].
type HTMLParams struct {
	Target   Target `json:"target,omitempty" help:"return only this element"`
	MaxBytes int    `json:"max_bytes,omitempty" min:"1" max:"16777216" default:"524288" help:"cut the HTML here"`
}

// HTML is the result of [Session.HTML].
type HTML struct {
	HTML      string `json:"html" mask:"done"`
	Truncated bool   `json:"truncated"`
	ByteSize  int    `json:"byte_size"`
	TabID     TabID  `json:"tab_id"`
	// Warnings name the lists and editors that have only a part of their content in the markup.
	Warnings []string `json:"warnings,omitempty" mask:"line"`
	Report
}

// HTML returns the markup of the page or of one element.
func (s Session) HTML(ctx context.Context, p HTMLParams) (HTML, error) {
	return run[HTML](ctx, s, Call{Command: "get-html", Params: p})
}

// LogParams page through a tab's console or network log.
type LogParams struct {
	Since        int `json:"since,omitempty" min:"0" help:"show entries after this sequence number"`
	Limit        int `json:"limit,omitempty" min:"1" default:"50" help:"most entries to show; at most 200"`
	MaxTextChars int `json:"max_text_chars,omitempty" min:"1" default:"1000" help:"cut each text here; at most 4096"`
}

// ConsoleParams are the parameters of [Session.Console].
type ConsoleParams struct {
	LogParams
	IncludeStack bool `json:"include_stack,omitempty" help:"add stack traces"`
}

// Log is a part of a tab's console or network log.
type Log[Entry any] struct {
	TabID     TabID   `json:"tab_id"`
	NextSince int     `json:"next_since"`
	Truncated bool    `json:"truncated"` // entries were left out
	Entries   []Entry `json:"entries,omitempty"`
	Masks
}

// ConsoleEntry is a console message, an exception or a browser log line.
type ConsoleEntry struct {
	Sequence   int      `json:"sequence"`
	Kind       string   `json:"kind"`
	Level      string   `json:"level"`
	Text       string   `json:"text"`
	URL        string   `json:"url,omitempty"`
	Line       int      `json:"line,omitempty"`
	Column     int      `json:"column,omitempty"`
	Timestamp  int64    `json:"timestamp,omitempty"`
	StackTrace []string `json:"stack_trace,omitempty"`
	Truncated  bool     `json:"truncated"`
}

// Console returns the tab's console messages.
func (s Session) Console(ctx context.Context, p ConsoleParams) (Log[ConsoleEntry], error) {
	return run[Log[ConsoleEntry]](ctx, s, Call{Command: "console", Params: p})
}

// NetworkEntry is a response or a failed request.
type NetworkEntry struct {
	Sequence     int    `json:"sequence"`
	Kind         string `json:"kind"`
	Method       string `json:"method,omitempty"`
	URL          string `json:"url,omitempty"`
	Status       int    `json:"status,omitempty"`
	StatusText   string `json:"status_text,omitempty"`
	MIMEType     string `json:"mime_type,omitempty"`
	ResourceType string `json:"resource_type,omitempty"`
	ErrorText    string `json:"error_text,omitempty"`
	Timestamp    int64  `json:"timestamp,omitempty"`
	Truncated    bool   `json:"truncated"`
}

// Network returns the tab's requests, without headers or bodies.
func (s Session) Network(ctx context.Context, p LogParams) (Log[NetworkEntry], error) {
	return run[Log[NetworkEntry]](ctx, s, Call{Command: "network", Params: p})
}
