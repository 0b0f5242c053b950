package command

import (
	"time"

	"bsk/client"
)

// DaemonParams configure a daemon.
type DaemonParams struct {
	Port        *int           `json:"port" min:"0" max:"65535" default:"52800" help:"port for the extension; 0 takes any free one"`
	Foreground  bool           `json:"foreground" help:"run in this process, and log to stderr too; a server always does"`
	SessionIdle *time.Duration `json:"session_idle" help:"end a session after this long without a command; 0 for never (default: 1h, and borrowed tabs go back after 5m)"`
	DaemonIdle  *time.Duration `json:"daemon_idle" help:"exit after this long without sessions, browsers or commands; 0 for never (default 10m)"`
	ModeParams
}

// The commands that start and stop the daemon. They print nothing.
var (
	DaemonStart   = define[DaemonParams, client.None](onHost("daemon start", "Start the daemon, unless it is running"), nil)
	DaemonRestart = define[DaemonParams, client.None](onHost("daemon restart", "Stop the daemon and start it again"), nil)
	DaemonStop    = define[client.None, client.None](Spec{
		Name: "daemon stop", Group: Setup, Access: Admin, Summary: "Stop the daemon", Example: "daemon stop",
	}, nil)
)

func onHost(name, summary string) Spec {
	return Spec{Name: name, Summary: summary, Example: name, Group: Setup, Access: OnHost}
}

// LogsParams are the parameters of Logs.
type LogsParams struct {
	Lines  *int `json:"lines" short:"n" min:"0" default:"200" help:"how many lines to show"`
	Follow bool `json:"follow" short:"f" help:"keep printing new lines"`
}

// Logs prints the daemon's log.
var Logs = define[LogsParams, client.None](onHost("logs", "Print the end of the daemon's log"), nil)

// InstalledExtension says where the extension was written.
type InstalledExtension struct {
	Path        string `json:"path"`
	ExtensionID string `json:"extension_id"`
}

// ExtensionInstall writes the extension out.
var ExtensionInstall = define(onHost("extension install", "Write out the extension, to load in your own browser"),
	func(out *Printer, _ client.None, r InstalledExtension) {
		out.Line("%s", r.Path)
		out.Line("To load it in Chrome, Edge or Brave:")
		out.Line("  1. Open chrome://extensions (edge://extensions, brave://extensions).")
		out.Line("  2. Turn on Developer mode.")
		out.Line("  3. Choose \"Load unpacked\" and pick the folder above.")
		out.Line("Leave Developer mode on, and run `bsk doctor`. The extension follows upgrades of bsk by itself.")
	})

// ProfileParams name a dedicated browser profile.
type ProfileParams struct {
	Profile string `json:"profile" default:"default" max:"64" help:"the profile's name"`
}

// ForProfile spells out `bsk browser VERB` for a profile.
func ForProfile(verb, profile string) string {
	if profile == "default" {
		return "bsk browser " + verb
	}
	return "bsk browser " + verb + " --profile " + profile
}

// LaunchParams are the parameters of BrowserLaunch.
type LaunchParams struct {
	ProfileParams
	Headless bool     `json:"headless" help:"show no window"`
	URLs     []string `json:"urls" arg:"URL" help:"pages to open as your own tabs"`
}

// Launched describes a dedicated browser.
type Launched struct {
	InstanceID     client.BrowserID `json:"instance_id"`
	Profile        string           `json:"profile"`
	ProfileDir     string           `json:"profile_dir"`
	AlreadyRunning bool             `json:"already_running"`
}

// BrowserLaunch starts a browser on a dedicated profile.
var BrowserLaunch = define(onHost("browser launch", "Start a browser on a dedicated profile, with the extension loaded"),
	func(out *Printer, _ LaunchParams, r Launched) {
		state := "launched"
		if r.AlreadyRunning {
			state = "already running"
		}
		out.Line("%s browser=%s profile=%s", state, r.InstanceID, r.Profile)
	})

// KeepParams are the parameters of BrowserKeep.
type KeepParams struct {
	ProfileParams
	Headless bool `json:"headless" help:"show no window"`
	Recorded bool `json:"recorded" help:"start it as it was last launched, without taking the focus"`
}

// BrowserKeep is the detached parent of a dedicated browser.
var BrowserKeep = define[KeepParams, client.None](Spec{
	Name: "browser keep", Group: Setup, Access: OnHost, Hidden: true, Summary: "Run a dedicated browser until it ends",
}, nil)

// OpenPagesParams are the parameters of BrowserOpen.
type OpenPagesParams struct {
	Browser client.BrowserID `json:"browser"`
	URLs    []string         `json:"urls" max:"100"`
}

// BrowserOpen opens the pages given to BrowserLaunch. A headless browser takes only one on its
// command line, and one that is running takes none.
var BrowserOpen = define[OpenPagesParams, client.None](Spec{
	Name: "browser open", Group: Setup, Access: Admin, Hidden: true, Summary: "Open pages as the person's own tabs",
}, nil)

// ClosedBrowser says whether there was a browser to close.
type ClosedBrowser struct {
	Profile string `json:"profile"`
	Closed  bool   `json:"closed"`
}

// BrowserClose ends a dedicated browser.
var BrowserClose = define(onHost("browser close", "End a dedicated browser, and keep agents from starting it until the next launch"),
	func(out *Printer, _ ProfileParams, r ClosedBrowser) {
		if r.Closed {
			out.Line("closed profile=%s", r.Profile)
		} else {
			out.Line("not running profile=%s", r.Profile)
		}
	})
