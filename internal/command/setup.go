package command

// Confirmation holds the flags of a command that shows its changes and asks.
type Confirmation struct {
	Print bool `json:"print" help:"show the changes, and make none"`
	Yes   bool `json:"yes" short:"y" help:"make the changes without asking"`
}

// SetupParams are the parameters of SetUp.
type SetupParams struct {
	Harnesses []string `json:"harnesses" arg:"HARNESS" help:"claude-code, codex, cursor, gemini-cli, copilot, opencode or workbuddy; default: all that are installed"`
	Confirmation
	Undo bool `json:"undo" help:"take out what setup added, and keep your own edits"`
}

// UninstallParams are the parameters of Uninstall.
type UninstallParams struct {
	Confirmation
	Purge bool `json:"purge" help:"also delete the browser profiles, the secrets, the audit trail and the policy, without a question for each"`
}

// SetupChange is one thing that is done to the machine.
type SetupChange struct {
	// For is a harness, or "host".
	For  string `json:"for"`
	What string `json:"what"`
	// Lines are settings, each after "+" or "-".
	Lines []string `json:"lines,omitempty"`
	// Error says why the change failed.
	Error string `json:"error,omitempty"`
}

// HarnessState is how far a harness is set up.
type HarnessState string

// The states.
const (
	Contained  HarnessState = "contained"  // doctor has run in its sandbox, and found nothing
	Unchecked  HarnessState = "unchecked"  // its sandbox is set up, but bsk cannot start one
	Connected  HarnessState = "connected"  // it has a principal, and no sandbox of bsk's making
	Incomplete HarnessState = "incomplete" // see its problems
)

// HarnessReport says where a harness stands.
type HarnessReport struct {
	ID        string `json:"id"`
	Principal string `json:"principal"`
	// State is empty with --print, unless there are problems.
	State    HarnessState `json:"state,omitempty"`
	Detail   string       `json:"detail,omitempty"`
	Problems []string     `json:"problems,omitempty"`
	// Add holds the lines for the person to add, where bsk has not.
	Add []string `json:"add,omitempty"`
	// Checks are doctor's, from inside the sandbox.
	Checks []Check `json:"checks,omitempty"`
}

// SetupReport is the result of SetUp and Uninstall.
type SetupReport struct {
	Changes   []SetupChange   `json:"changes"`
	Applied   bool            `json:"applied"`
	Harnesses []HarnessReport `json:"harnesses,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
}

// SetUp connects the agent harnesses of this machine.
var SetUp = define(Spec{
	Name: "setup", Group: Setup, Access: OnHost, Example: "setup --print",
	Summary: "Give each agent harness a principal of its own, the skill and, where bsk can, a sandbox",
	Detail: "It shows the changes and asks. It also installs the service, and starts a dedicated browser if there is none. " +
		"It exits with 1 if a harness is left incomplete.",
}, func(out *Printer, _ SetupParams, r SetupReport) { printSetup(out, r) })

// Uninstall removes bsk's traces.
var Uninstall = define(Spec{
	Name: "uninstall", Group: Setup, Access: OnHost, Example: "uninstall --print",
	Summary: "Remove what bsk has put on this machine",
	Detail: "It undoes `setup`, and removes the service, the skills, the endpoints and the state. It asks before it deletes " +
		"browser profiles, secrets, the audit trail or the policy; with --yes alone it keeps them.",
}, func(out *Printer, _ UninstallParams, r SetupReport) { printSetup(out, r) })

// ShowChanges prints changes that are about to be made.
func ShowChanges(out *Printer, changes []SetupChange) {
	for _, change := range changes {
		out.Line("%s: %s", change.For, change.What)
		for _, line := range change.Lines {
			out.Line("  %s", line)
		}
	}
	if len(changes) == 0 {
		out.Line("There is nothing to change.")
	}
}

// printSetup follows ShowChanges.
func printSetup(out *Printer, r SetupReport) {
	for _, change := range r.Changes {
		if change.Error != "" {
			out.Problem("error: %s: could not %s: %s", change.For, change.What, change.Error)
		}
	}
	if r.Applied && len(r.Harnesses) == 0 && out.Exit == 0 {
		out.Line("Done.")
	}
	for _, h := range r.Harnesses {
		if h.State != "" {
			out.Line("")
			out.Line("%s: %s. %s", h.ID, h.State, h.Detail)
		}
		for _, problem := range h.Problems {
			out.Line("  - %s", problem)
		}
		for _, line := range h.Add {
			out.Line("    %s", line)
		}
	}
	if len(r.Notes) > 0 {
		out.Line("")
	}
	for _, note := range r.Notes {
		out.Line("%s", note)
	}
}
