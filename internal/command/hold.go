package command

import (
	"cmp"
	"fmt"
	"time"

	"bsk/client"
)

// Pause holds agents.
var Pause = define(Spec{
	Name: "pause", Group: Setup, Access: Admin, Example: "pause --principal sandbox",
	Summary: "Keep all agents, or one principal's, out of every browser",
	Detail:  "Their running commands end. The hold lasts until `bsk resume`, or Resume in the extension, also across restarts.",
}, printHolds)

// Resume lifts holds.
var Resume = define(Spec{
	Name: "resume", Group: Setup, Access: Admin, Example: "resume",
	Summary: "Let agents go on after a pause, a Stop or a Take over",
	Detail:  "It prints the holds that remain. One that was placed in a remote browser stays in force in that browser.",
}, printHolds)

func printHolds(out *Printer, _ client.HoldParams, r client.Holds) {
	for _, hold := range r.Holds {
		out.Line("held: %s", DescribeHold(hold))
	}
	if len(r.Holds) == 0 {
		out.Line("(no agent is held)")
	}
}

// DescribeHold says who is held, how and since when.
func DescribeHold(h client.Hold) string {
	who, where := cmp.Or(h.Principal, "all agents"), "on the host"
	if h.Browser != "" {
		where = "in browser " + string(h.Browser)
	}
	if h.OnlyThere {
		who += " in that browser"
	}
	return fmt.Sprintf("%s (%s %s, %s)", who, h.How, where, time.UnixMilli(h.SinceMS).Format(time.DateTime))
}
