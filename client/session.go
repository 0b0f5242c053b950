package client

import (
	"context"
	"time"
)

// StartSessionParams are the parameters of [Client.StartSession].
type StartSessionParams struct {
	Browser string `json:"browser,omitempty" help:"the browser's id or exact label, when several are connected"`
	Width   int    `json:"width,omitempty" min:"100" max:"7680" help:"width of the Agent Window"`
	Height  int    `json:"height,omitempty" min:"100" max:"7680" help:"height of the Agent Window"`
	Focus   bool   `json:"focus,omitempty" help:"give the new window the keyboard"`
	Name    string `json:"name,omitempty" max:"80" help:"what the person sees this session called"`
	// TTL is how long the session lasts without a command. Nil means the daemon's --session-idle.
	TTL *time.Duration `json:"ttl_ns,omitempty" flag:"ttl" help:"end the session after this long without a command; default: the daemon's --session-idle"`
}

// SessionInfo describes a session.
type SessionInfo struct {
	SessionID         SessionID   `json:"session_id"`
	BrowserInstanceID BrowserID   `json:"browser_instance_id"`
	AgentWindowID     WindowID    `json:"agent_window_id,omitempty"`
	CreatedAtMS       int64       `json:"created_at_ms"`
	Interaction       Interaction `json:"interaction"`
	Principal         string      `json:"principal"`
	Name              string      `json:"name,omitempty"`
	TTLMS             Millis      `json:"ttl_ms,omitempty"`
}

// Interaction holds the preferences that the person saved in the browser.
type Interaction struct {
	BorrowConfirmation string `json:"borrow_confirmation"` // "always" or "never"
	RequestHelp        string `json:"request_help"`        // "enabled" or "disabled"
}

// StartSession opens an Agent Window.
func (c *Client) StartSession(ctx context.Context, p StartSessionParams) (SessionInfo, error) {
	return run[SessionInfo](ctx, c.With(Options{}), Call{Command: "session start", Params: p})
}

// StopSessionParams are the parameters of [Client.StopSession].
type StopSessionParams struct {
	ID  SessionID `json:"id,omitempty" arg:"ID" help:"the session to stop; default: the implicit session"`
	All bool      `json:"all,omitempty" help:"stop every session that you may stop"`
}

// StopSessionResult says which sessions ended.
type StopSessionResult struct {
	Stopped        []SessionID     `json:"stopped"`
	Failed         []StopFailure   `json:"failed"`
	ReturnedTabIDs []TabID         `json:"returned_tab_ids"`
	ReturnFailures []ReturnFailure `json:"return_failures"`
}

// StopFailure is a session that could not be stopped.
type StopFailure struct {
	SessionID SessionID `json:"session_id"`
	Code      Code      `json:"code"`
	Message   string    `json:"message"`
}

// ReturnFailure is a borrowed tab whose return could not be confirmed.
type ReturnFailure struct {
	TabID   TabID  `json:"tab_id"`
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// StopSession ends sessions and closes their tabs. Check the result's Failed list.
func (c *Client) StopSession(ctx context.Context, p StopSessionParams) (StopSessionResult, error) {
	return run[StopSessionResult](ctx, c.With(Options{}), Call{Command: "session stop", Params: p})
}

// Sessions lists the sessions that the caller may see.
func (c *Client) Sessions(ctx context.Context) ([]SessionInfo, error) {
	return run[[]SessionInfo](ctx, c.With(Options{}), Call{Command: "session list"})
}

// SyncParams are the parameters of [Session.Sync].
type SyncParams struct {
	WaitFor   Target `json:"wait_for,omitempty" flag:"wait-for" help:"first wait until this target is visible"`
	WaitNot   Target `json:"wait_not,omitempty" flag:"wait-not" help:"first wait until this target is gone"`
	WaitLimit Millis `json:"wait_limit_ms,omitempty" flag:"timeout-ms" default:"5000" help:"limit for those waits, and for an empty page to fill"`
	MaxTokens *int   `json:"max_tokens,omitempty" min:"0" default:"5000" help:"budget for the page text; 0 lifts it"`
}

// OpenParams are the parameters of [Session.Open].
type OpenParams struct {
	URL     string `json:"url" arg:"URL" required:"true" help:"the page to open"`
	Browser string `json:"browser,omitempty" help:"the browser's id or exact label, if a session must be started"`
	Focus   bool   `json:"focus,omitempty" help:"give the window the keyboard, if a session must be started"`
	SyncParams
}

// PageState is where a session is and what it sees.
type PageState struct {
	SessionID SessionID `json:"session_id"`
	TabID     TabID     `json:"tab_id"`
	// Ctx, ContextID and ObservationID count the session's observations. Nothing requires them.
	Ctx           string `json:"ctx"`
	ContextID     string `json:"context_id"`
	ObservationID string `json:"observation_id"`
	URL           string `json:"url"`
	Title         string `json:"title"`
	VOM           string `json:"vom" mask:"done"`
	NextCursor    string `json:"next_cursor,omitempty"`
	Report
}

// Open navigates and observes, in the scope's implicit session if s names none. It starts that
// session when there is none.
func (s Session) Open(ctx context.Context, p OpenParams) (PageState, error) {
	return run[PageState](ctx, s, Call{Command: "open", Params: p})
}

// Sync returns where the session is and what it sees.
func (s Session) Sync(ctx context.Context, p SyncParams) (PageState, error) {
	return run[PageState](ctx, s, Call{Command: "sync", Params: p})
}
