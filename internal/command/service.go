package command

import (
	"time"

	"bsk/client"
)

// ServiceTarget chooses a service. Each BSK_HOME has at most one.
type ServiceTarget struct {
	System bool   `json:"system" help:"a service that starts at boot, for a server; needs root"`
	User   string `json:"user"   help:"with --system: the account that it runs as, whose BSK_HOME it serves"`
}

// ServiceRunParams configure the daemon of a service.
type ServiceRunParams struct {
	Port        *int           `json:"port" min:"0" max:"65535" help:"port for the extension; default: the last one used, or 52800"`
	SessionIdle *time.Duration `json:"session_idle" help:"end a session after this long without a command; 0 for never (default: 1h, and borrowed tabs go back after 5m)"`
	ModeParams
}

// ServiceInstallParams are the parameters of ServiceInstall.
type ServiceInstallParams struct {
	ServiceTarget
	ServiceRunParams
	DryRun bool `json:"dry_run" help:"print the unit, property list or task, and change nothing"`
}

// ServiceState describes the service of a BSK_HOME.
type ServiceState struct {
	Name    string `json:"name"`
	Manager string `json:"manager"`
	State   string `json:"state"` // "not installed", "stopped", "starting", "running" or "failed"
	Path    string `json:"path,omitempty"`
	Home    string `json:"home"`
	// PID is set if a daemon answers, whoever started it.
	PID    int    `json:"pid,omitempty"`
	Advice string `json:"advice,omitempty"`
	// Definition is the output of --dry-run.
	Definition string `json:"definition,omitempty"`
}

func onService(verb, summary string) Def[ServiceTarget, ServiceState] {
	return define(onHost("service "+verb, summary), func(out *Printer, _ ServiceTarget, r ServiceState) { printService(out, r) })
}

func printService(out *Printer, r ServiceState) {
	rows := [][]any{{"service", r.Name + " (" + r.Manager + ")"}, {"state", r.State}, {"home", r.Home}}
	if r.Path != "" {
		rows = append(rows, []any{"file", r.Path})
	}
	if r.PID != 0 {
		rows = append(rows, []any{"daemon pid", r.PID})
	}
	out.Table(rows)
	if r.Advice != "" {
		out.Text(r.Advice)
	}
}

// The commands that manage the service.
var (
	ServiceInstall = define(onHost("service install", "Run the daemon as a service that starts at login and after a crash"),
		func(out *Printer, p ServiceInstallParams, r ServiceState) {
			if p.DryRun {
				out.Text(r.Definition)
			} else {
				printService(out, r)
			}
		})
	ServiceUninstall = onService("uninstall", "Stop and remove the service, and keep its data")
	ServiceStart     = onService("start", "Start the service")
	ServiceStop      = onService("stop", "Stop the service until it is next needed")
	ServiceRestart   = onService("restart", "Stop the service and start it again")
	ServiceStatus    = onService("status", "Say whether the service is installed and running")
)

// ServiceRun is what the service manager runs. Installed services name it, so it never changes.
var ServiceRun = define[ServiceRunParams, client.None](Spec{
	Name: "service run", Group: Setup, Access: OnHost, Hidden: true, Summary: "Run the daemon under a service manager",
}, nil)

// ServicePrepare is what root runs as a system service's user, before the service starts.
var ServicePrepare = define[client.None, client.None](Spec{
	Name: "service prepare", Group: Setup, Access: OnHost, Hidden: true,
	Summary: "Create the state directory, and stop a daemon that was started by hand",
}, nil)

// SuperviseParams are the parameters of ServiceSupervise.
type SuperviseParams struct {
	Arguments []string `json:"arguments" arg:"ARGUMENT" help:"variables, two dashes and a command line"`
}

// ServiceSupervise is what a Windows logon task runs.
var ServiceSupervise = define[SuperviseParams, client.None](Spec{
	Name: "service supervise", Group: Setup, Access: OnHost, Hidden: true, Summary: "Run a program again whenever it ends",
}, nil)
