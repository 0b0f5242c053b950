package client

import "context"

// ListTabsParams are the parameters of [Session.ListTabs].
type ListTabsParams struct {
	Scope string `json:"scope,omitempty" enum:"user,agent,all" default:"all" help:"which tabs to list"`
}

// Tab describes a tab.
type Tab struct {
	TabID    TabID    `json:"tab_id"`
	Title    string   `json:"title,omitempty"`
	URL      string   `json:"url,omitempty"`
	WindowID WindowID `json:"window_id,omitempty"`
	// Active marks the session's current tab, and the front tab of each of the person's windows.
	Active bool   `json:"active"`
	Scope  string `json:"scope,omitempty"` // "user" or "agent"
	// Claimed says that the session may act on the tab.
	Claimed bool `json:"claimed"`
}

// TabList is the result of [Session.ListTabs].
type TabList struct {
	Tabs []Tab `json:"tabs"`
	Masks
}

// ListTabs lists the session's tabs and the person's, but no other session's.
func (s Session) ListTabs(ctx context.Context, p ListTabsParams) (TabList, error) {
	return run[TabList](ctx, s, Call{Command: "tab list", Params: p})
}

// CreateTabParams are the parameters of [Session.CreateTab].
type CreateTabParams struct {
	URL      string `json:"url,omitempty" default:"about:blank" help:"the page to open"`
	NoActive bool   `json:"no_active,omitempty" help:"keep the session's current tab"`
	Index    *int   `json:"index,omitempty" min:"0" help:"position among the session's tabs"`
}

// CreatedTab is the result of [Session.CreateTab].
type CreatedTab struct {
	TabID    TabID    `json:"tab_id"`
	WindowID WindowID `json:"window_id"`
	URL      string   `json:"url"`
}

// CreateTab opens a tab in the Agent Window.
func (s Session) CreateTab(ctx context.Context, p CreateTabParams) (CreatedTab, error) {
	return run[CreatedTab](ctx, s, Call{Command: "tab create", Params: p})
}

// TabParams name one tab.
type TabParams struct {
	Tab TabID `json:"tab" arg:"TAB" required:"true" min:"1" help:"the tab's id, as in tab list"`
}

// SelectedTab is the result of [Session.SelectTab].
type SelectedTab struct {
	TabID    TabID    `json:"tab_id"`
	WindowID WindowID `json:"window_id"`
}

// SelectTab makes a claimed tab the session's current one.
func (s Session) SelectTab(ctx context.Context, tab TabID) (SelectedTab, error) {
	return run[SelectedTab](ctx, s, Call{Command: "tab select", Params: TabParams{Tab: tab}})
}

// ClosedTab is the result of [Session.CloseTab].
type ClosedTab struct {
	TabID TabID `json:"tab_id"`
}

// CloseTab closes a tab that the session made or opened.
func (s Session) CloseTab(ctx context.Context, tab TabID) (ClosedTab, error) {
	return run[ClosedTab](ctx, s, Call{Command: "tab close", Params: TabParams{Tab: tab}})
}

// ResizeParams are the parameters of [Session.ResizeWindow].
type ResizeParams struct {
	Width  int `json:"width" required:"true" min:"100" max:"7680" help:"outer width in pixels"`
	Height int `json:"height" required:"true" min:"100" max:"7680" help:"outer height in pixels"`
}

// WindowSize is the size that the Agent Window really took.
type WindowSize struct {
	WindowID WindowID `json:"window_id"`
	Width    int      `json:"width"`
	Height   int      `json:"height"`
}

// ResizeWindow resizes the Agent Window.
func (s Session) ResizeWindow(ctx context.Context, p ResizeParams) (WindowSize, error) {
	return run[WindowSize](ctx, s, Call{Command: "window resize", Params: p})
}

// EmulateParams are the parameters of [Session.Emulate]. The other fields override Device.
type EmulateParams struct {
	Device         string  `json:"device,omitempty" enum:"iphone-14,iphone-14-pro-max,iphone-se,pixel-7,galaxy-s23,ipad-mini,galaxy-tab-s8" help:"a preset"`
	Width          int     `json:"width,omitempty" min:"1" max:"7680" help:"viewport width"`
	Height         int     `json:"height,omitempty" min:"1" max:"7680" help:"viewport height"`
	DPR            float64 `json:"dpr,omitempty" min:"0.1" max:"10" help:"device pixel ratio"`
	Mobile         bool    `json:"mobile,omitempty" help:"lay the page out as a phone does"`
	NoMobile       bool    `json:"no_mobile,omitempty" help:"lay it out as a desktop does"`
	UA             string  `json:"ua,omitempty" help:"user agent"`
	AcceptLanguage string  `json:"accept_language,omitempty" help:"Accept-Language header; needs a user agent"`
	Touch          bool    `json:"touch,omitempty" help:"report a touch screen"`
	NoTouch        bool    `json:"no_touch,omitempty" help:"report none"`
	MaxTouchPoints int     `json:"max_touch_points,omitempty" min:"1" max:"16" help:"touch points to report"`
	Off            bool    `json:"off,omitempty" help:"clear all emulation"`
}

// Emulation is a device that a tab pretends to be.
type Emulation struct {
	Width             int     `json:"width"`
	Height            int     `json:"height"`
	DeviceScaleFactor float64 `json:"device_scale_factor"`
	Mobile            bool    `json:"mobile"`
	UserAgent         string  `json:"user_agent"`
	AcceptLanguage    string  `json:"accept_language"`
	Touch             bool    `json:"touch"`
	MaxTouchPoints    int     `json:"max_touch_points"`
}

// EmulateResult is the result of [Session.Emulate].
type EmulateResult struct {
	TabID   TabID      `json:"tab_id"`
	Cleared bool       `json:"cleared"`
	Note    string     `json:"note,omitempty"`
	Applied *Emulation `json:"applied,omitempty"`
}

// Emulate makes the tab pretend to be another device, in place of any earlier emulation.
func (s Session) Emulate(ctx context.Context, p EmulateParams) (EmulateResult, error) {
	return run[EmulateResult](ctx, s, Call{Command: "emulate", Params: p})
}
