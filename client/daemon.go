package client

import "context"

// BrowserWait is how long to wait for a first browser to connect.
type BrowserWait struct {
	Wait Millis `json:"wait_ms,omitempty" max:"60000"`
}

// Status describes the daemon, with the sessions that the caller may see.
type Status struct {
	DaemonVersion       string        `json:"daemon_version"`
	ProtocolVersion     string        `json:"protocol_version"`
	PID                 int           `json:"pid"`
	UptimeSecs          int64         `json:"uptime_secs"`
	WSPort              int           `json:"ws_port"`
	SockPath            string        `json:"sock_path"`
	Browsers            []Browser     `json:"browsers"`
	Sessions            []SessionInfo `json:"sessions"`
	VersionSkewBrowsers []Browser     `json:"version_skew_browsers"`
	// OnDemand names the dedicated profiles whose browsers are closed, and start when a session needs them.
	OnDemand []string `json:"on_demand,omitempty"`
	// Holds are those on the caller, or all of them for the host.
	Holds []Hold `json:"holds"`
}

// Status describes the daemon.
func (c *Client) Status(ctx context.Context, p BrowserWait) (Status, error) {
	return run[Status](ctx, c.With(Options{}), Call{Command: "status", Params: p})
}

// Browser is a connected browser profile.
type Browser struct {
	InstanceID               BrowserID `json:"instance_id"`
	BrowserName              string    `json:"browser_name"`
	BrowserVersion           string    `json:"browser_version"`
	ExtensionVersion         string    `json:"extension_version"`
	Label                    string    `json:"label"`
	SessionCount             int       `json:"session_count"`
	ConnectedAtMS            int64     `json:"connected_at_ms"`
	VersionSkew              bool      `json:"version_skew"`
	ExtensionProtocolVersion string    `json:"extension_protocol_version"`
	// VersionHint says how to end a version skew.
	VersionHint string `json:"version_hint,omitempty"`
	// Profile is set for a browser that `bsk browser launch` started.
	Profile string `json:"profile,omitempty"`
	// Remote is set for a browser that was paired with a daemon in server mode.
	Remote bool `json:"remote,omitempty"`
}

// Browsers lists the connected browsers.
func (c *Client) Browsers(ctx context.Context, p BrowserWait) ([]Browser, error) {
	return run[[]Browser](ctx, c.With(Options{}), Call{Command: "browsers", Params: p})
}
