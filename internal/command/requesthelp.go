package command

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"bsk/client"
	"bsk/internal/printable"
)

// HelpParams take the criteria as text.
type HelpParams struct {
	client.HelpParams
	CriteriaJSON string `json:"-" flag:"completion-criteria" help:"JSON that says when the person is done"`
}

// RequestHelp hands a tab to the person.
var RequestHelp = define(Spec{
	Name: "request-help", Group: Sessions, Access: DriveTab, Timeout: 5 * time.Minute,
	Summary: "Ask the person to do something in the tab, such as signing in, and wait",
	Detail: `The outcome is continued, cancelled, timed_out, completed or disabled, and all exit 0.
Criteria are {"any": [C], "all": [C], "stable_for_ms": 1000}. A condition C has any of url_contains,
url_matches, selector_exists, selector_missing, text_exists and text_missing.`,
	Example: `request-help --prompt "Please sign in" --completion-criteria "{'any':[{'url_contains':'/home'}]}"`,
}, func(out *Printer, _ HelpParams, r client.HelpResult) {
	note := ""
	if r.Note != "" {
		note = " note=" + printable.Quote(r.Note)
	}
	out.Line("tab=%d outcome=%s%s", r.TabID, r.Outcome, note)
	for _, target := range r.ResolvedTargets {
		if !target.Matched {
			out.Note("warning: %s%s was not found, so it was not highlighted", target.Ref, target.Selector)
		}
	}
}).Runs(requestHelp)

func requestHelp(ctx context.Context, env *Env, p HelpParams) (none client.HelpResult, _ error) {
	if criteria := strictJSON(p.CriteriaJSON); criteria != "" {
		decoder := json.NewDecoder(strings.NewReader(criteria))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&p.Criteria); err != nil || !json.Valid([]byte(criteria)) {
			why := "there is text after the JSON"
			if err != nil {
				why = err.Error()
			}
			return none, client.Errorf(client.InvalidParams, "--completion-criteria is not valid: %s", why).
				WithHint("see `bsk request-help --help`")
		}
	}
	return env.Session.RequestHelp(ctx, p.HelpParams)
}
