package command

import (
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
