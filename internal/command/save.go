package command

import (
	"context"
	"strings"

	"bsk/client"
)

// SaveParams add where the trace is written.
type SaveParams struct {
	BundleParams
	client.SaveParams
}

// SessionSave writes what the agent has done as a trace.
var SessionSave = define(Spec{
	Name: "session save", Group: Recording, Access: Session, OneLineJSON: true,
	Summary: "Save the steps that worked in your session as a trace for replay",
	Detail: "What you typed becomes a variable, named after its field. A secret is never saved. " +
		"Save before you close the session.",
	Example: `session save --output renewal --purpose "Renew a book"`,
}, printSavedSession).Runs(func(ctx context.Context, env *Env, p SaveParams) (none SavedTrace, _ error) {
	if err := prepareBundle(p.BundleParams); err != nil {
		return none, err
	}
	recording, err := env.Session.Save(ctx, p.SaveParams)
	if err != nil {
		return none, err
	}
	saved, err := saveBundle(p.BundleParams, recording)
	if err != nil {
		return none, client.AsError(err).WithHint("choose another --output, and save again")
	}
	return saved, nil
})

func printSavedSession(out *Printer, p SaveParams, r SavedTrace) {
	printSaved(out, p, r)
	out.Line("start_url=%s", r.Trace.Entry.StartURL)
	var needed []string
	if strings.Contains(r.Trace.Entry.StartURL, client.Mask) {
		needed = append(needed, "--set start_url=URL")
	}
	for _, step := range r.Trace.Steps {
		out.Line("%d %s", step.ID, step)
		if step.Op == "upload" {
			needed = append(needed, "--file "+step.Variable+"=PATH")
		} else if step.Redacted || strings.Contains(step.To, client.Mask) || step.Value != nil && strings.Contains(*step.Value, client.Mask) {
			needed = append(needed, "--set-env "+step.Variable+"=VARIABLE")
		}
	}
	for _, line := range r.LeftOut {
		out.Line("left out: %s", line)
	}
	if len(needed) > 0 {
		out.Line("a replay needs: %s", strings.Join(needed, " "))
	}
}
