package client

import "context"

// LoadParams say how far a page must load.
type LoadParams struct {
	WaitUntil string `json:"wait_until,omitempty" enum:"load,domcontentloaded,networkidle,commit" default:"load" help:"how far the page must load"`
}

// NavigateParams are the parameters of [Session.Navigate].
type NavigateParams struct {
	URL string `json:"url" arg:"URL" required:"true" help:"an http or https address, or about:blank"`
	LoadParams
}

// Navigation is the result of the commands that load a page or wait for one.
type Navigation struct {
	TabID       TabID  `json:"tab_id"`
	URL         string `json:"url,omitempty"`
	PreviousURL string `json:"previous_url,omitempty"`
	FinalURL    string `json:"final_url,omitempty"`
	Reached     string `json:"reached"`
	ErrorText   string `json:"error_text,omitempty"`
	Report
}

// Navigate loads a page.
func (s Session) Navigate(ctx context.Context, p NavigateParams) (Navigation, error) {
	return run[Navigation](ctx, s, Call{Command: "navigate", Params: p})
}

// Back goes one step back in the tab's history.
func (s Session) Back(ctx context.Context, p LoadParams) (Navigation, error) {
	return run[Navigation](ctx, s, Call{Command: "navigate-back", Params: p})
}

// Forward goes one step forward in the tab's history.
func (s Session) Forward(ctx context.Context, p LoadParams) (Navigation, error) {
	return run[Navigation](ctx, s, Call{Command: "navigate-forward", Params: p})
}

// ReloadParams are the parameters of [Session.Reload].
type ReloadParams struct {
	Hard bool `json:"hard,omitempty" help:"skip the cache"`
	LoadParams
}

// Reload loads the page again.
func (s Session) Reload(ctx context.Context, p ReloadParams) (Navigation, error) {
	return run[Navigation](ctx, s, Call{Command: "reload", Params: p})
}

// WaitForNavigation waits for a page to load. When time runs out, Reached is "timeout".
func (s Session) WaitForNavigation(ctx context.Context, p LoadParams) (Navigation, error) {
	return run[Navigation](ctx, s, Call{Command: "wait-for-navigation", Params: p})
}

// WaitForElementParams are the parameters of [Session.WaitForElement].
type WaitForElementParams struct {
	Target Target `json:"target" arg:"TARGET" required:"true"`
	State  string `json:"state,omitempty" enum:"visible,hidden,attached,detached" default:"visible" help:"the state to wait for"`
	PollMS int    `json:"poll_ms,omitempty" min:"16" max:"2000" default:"100" help:"time between looks"`
}

// ElementWait is the result of [Session.WaitForElement].
type ElementWait struct {
	Used
	Satisfied bool  `json:"satisfied"`
	Attached  *bool `json:"attached"` // nil if the page never answered
	Visible   *bool `json:"visible"`
	ElapsedMS int64 `json:"elapsed_ms"`
	// Warnings name the parts of the page that were not searched for an element that was not found.
	Warnings []string `json:"warnings,omitempty" mask:"line"`
	Report
}

// WaitForElement waits for an element's state. When time runs out, Satisfied is false.
func (s Session) WaitForElement(ctx context.Context, p WaitForElementParams) (ElementWait, error) {
	return run[ElementWait](ctx, s, Call{Command: "wait-for-element", Params: p})
}

// DialogStatus is the result of [Session.DialogStatus].
type DialogStatus struct {
	TabID  TabID   `json:"tab_id"`
	Dialog *Dialog `json:"dialog"` // nil if none is open
	Masks
}

// DialogStatus returns the dialog that waits for an answer.
func (s Session) DialogStatus(ctx context.Context) (DialogStatus, error) {
	return run[DialogStatus](ctx, s, Call{Command: "dialog status"})
}

// DismissDialogParams are the parameters of [Session.DismissDialog].
type DismissDialogParams struct {
	ID int `json:"id,omitempty" arg:"ID" min:"1" help:"answer only if this is still the open dialog"`
}

// AcceptDialogParams are the parameters of [Session.AcceptDialog].
type AcceptDialogParams struct {
	DismissDialogParams
	Text *string `json:"text,omitempty" help:"the answer to a prompt; default: its own default"`
}

// DialogAnswer is the result of answering a dialog.
type DialogAnswer struct {
	TabID  TabID  `json:"tab_id"`
	Dialog Dialog `json:"dialog"`
	Report
}

// AcceptDialog presses OK in the open dialog.
func (s Session) AcceptDialog(ctx context.Context, p AcceptDialogParams) (DialogAnswer, error) {
	return run[DialogAnswer](ctx, s, Call{Command: "dialog accept", Params: p})
}

// DismissDialog presses Cancel in the open dialog.
func (s Session) DismissDialog(ctx context.Context, p DismissDialogParams) (DialogAnswer, error) {
	return run[DialogAnswer](ctx, s, Call{Command: "dialog dismiss", Params: p})
}
