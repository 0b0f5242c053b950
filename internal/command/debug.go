package command

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bsk/client"
)

// The commands that capture requests. They always print JSON.
var (
	DebugStart = debugCommand[client.DebugStartParams](
		"start", DriveTab, "Begin to capture the tab's requests, with headers and bodies", "--name saving")
	DebugStatus   = debugCommand[client.None]("status", Session, "List the session's captures", "")
	DebugRequests = debugCommand[client.DebugRequestsParams]("requests", Session, "List captured requests", "--kind business")
	DebugRequest  = debugCommand[client.DebugRequestParams](
		"request", DriveTab, "Print a captured request's headers or a body, masked", "d1:n1 --part response")
	DebugStop = debugCommand[client.None]("stop", Session, "End the capture, which can still be read", "")
)

func debugCommand[P any](action string, access Access, summary, example string) Def[P, client.Debugged] {
	name := "debug " + action
	return define(Spec{
		Name:    name,
		Group:   Reading,
		Access:  access,
		Timeout: 30 * time.Second,
		Summary: summary,
		Example: strings.TrimSpace(name + " " + example),
	}, func(out *Printer, _ P, r client.Debugged) { out.compactJSON(r, `{"id":`) })
}

// otherDebugActions are those of BrowserSkill 0.5 that bsk does not have.
var otherDebugActions = strings.Fields("operations operation console pages export performance aggregate duplicates pin unpin " +
	"rules rule_add rule_enable rule_disable rule_remove replay capabilities activity wait")

// Lacking returns the error for a command that scripts may know and bsk does not have, and nil for any other.
func Lacking(name string) error {
	action, isDebug := strings.CutPrefix(name, "debug ")
	if !isDebug || !slices.Contains(otherDebugActions, strings.ReplaceAll(action, "-", "_")) {
		return nil
	}
	instead := map[string]string{
		"console":    "use `bsk console`",
		"operations": "each action's receipt lists its requests",
		"operation":  "each action's receipt lists its requests",
		"replay":     "repeat a GET with `bsk fetch`",
		"export":     "redirect the output of `bsk debug requests` to a file",
	}
	return client.Errorf(client.Unsupported, "bsk does not have `%s`", name).WithReason("not_implemented").
		WithHint("%s", cmp.Or(instead[action], "its debug actions are start, stop, status, requests and request"))
}
