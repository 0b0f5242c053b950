package command

import (
	"strings"

	"bsk/client"
)

// lacking holds the commands of BrowserSkill 0.5 that bsk does not have, by what to do instead.
var lacking = map[string]string{
	"debug console":                     "use `bsk console`",
	"debug operations, debug operation": "each action's receipt lists its requests",
	"debug replay":                      "repeat a GET with `bsk fetch`",
	"debug export":                      "redirect the output of `bsk debug requests` to a file",
	"debug pages, debug performance, debug aggregate, debug duplicates, debug pin, debug unpin, debug rules, debug rule_add, " +
		"debug rule_enable, debug rule_disable, debug rule_remove, debug capabilities, debug activity, " +
		"debug wait": "its debug actions are start, stop, status, requests and request",
	"cooperate status, cooperate wait, cooperate enable": "`bsk session heartbeat --wait` waits while the person holds you",
	"step":             "add --observe to the action, or use `bsk plan`",
	"view":             "use `bsk find`, or `bsk observe --cursor`",
	"recipe":           "use `bsk session save` and `bsk replay`",
	"operation":        "a command returns when it is done; `bsk ledger status` lists those whose effect is unknown",
	"extract discover": "`bsk extract table` and `bsk extract list` take the largest by themselves",
	"video":            "use `bsk screenshot`",
	"session request":  "use `bsk session start`",
	"update":           "install the new release as you did this one",
}

// Lacking returns the error for a command that scripts may know and bsk does not have, and nil for any other.
func Lacking(name string) error {
	for names, instead := range lacking {
		for known := range strings.SplitSeq(names, ", ") {
			if known == strings.ReplaceAll(name, "-", "_") {
				return client.Errorf(client.Unsupported, "bsk does not have `%s`", name).WithReason("not_implemented").WithHint("%s", instead)
			}
		}
	}
	return nil
}

// LackingHints returns the hints by lists of commands, for the reference.
func LackingHints() map[string]string { return lacking }
