package setup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/cmd/internal/doctor"
	"bsk/cmd/internal/settings"
	"bsk/internal/command"
	"bsk/internal/printable"
)

// checkTimeout leaves time for a browser to start.
const checkTimeout = 2 * time.Minute

// conclude says where a harness stands. It claims no more than it has seen.
func (p *plan) conclude(ctx context.Context, t *target, planOnly bool) command.HarnessReport {
	r := command.HarnessReport{ID: t.id, Principal: "sidecar:" + t.id, Add: settings.Lines(t.settingsPath(), t.lacking)}
	if t.problems = append(p.failures(t.id), t.problems...); len(t.problems) == 0 && !planOnly {
		p.check(ctx, t, &r)
	}
	if r.Problems = t.problems; len(r.Problems) > 0 {
		r.State, r.Detail = command.Incomplete, "Mend this, and run `bsk setup` again:"
		if t.sandbox != nil {
			r.Detail = "Its commands are NOT known to be contained. " + r.Detail
		}
		if !planOnly {
			p.Env.Out.Exit = 1
		}
	}
	return r
}

func (p *plan) check(ctx context.Context, t *target, r *command.HarnessReport) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if _, err := client.New(client.Config{Home: t.endpoint}).WhoAmI(ctx); err != nil {
		t.problem("its endpoint does not answer: %v; see `bsk sidecar list`", err)
		return
	}
	if t.sandbox == nil {
		r.State = command.Connected
		r.Detail = "It needs your consent for each site, but is not contained: its shell can read keys and cookies."
		return
	}
	var err error
	if r.Checks, err = p.doctorInside(ctx, t); err != nil {
		t.problem("%v", err)
		return
	}
	if r.Checks == nil {
		r.State, r.Detail = command.Unchecked, "Its sandbox is set up, but bsk cannot start one to test it. Ask the agent to run `bsk doctor`."
		return
	}
	r.State, r.Detail = command.Contained, "In its sandbox, bsk is "+r.Principal+", and can read no key and no cookie."
	for _, check := range r.Checks {
		advice := strings.TrimSuffix(check.Detail+"; "+check.Hint, "; ")
		switch {
		case check.Name == doctor.Caller && check.OK && check.Status != "na" && check.Detail != r.Principal:
			t.problem("in its sandbox, bsk is not %s: %s", r.Principal, check.Detail)
		case !slices.Contains(doctor.Containment, check.Name) && !check.OK:
			r.Detail += " It cannot browse yet: " + advice + "."
		case slices.Contains(doctor.Containment, check.Name) && (!check.OK || check.Status == "warn"):
			t.problem("in its sandbox, doctor says: %s", check.Detail)
		}
	}
}

// doctorInside returns no checks if the sandbox cannot be started from here.
func (p *plan) doctorInside(ctx context.Context, t *target) (checks []command.Check, _ error) {
	scratch, err := os.MkdirTemp("", "bsk-setup")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	words, err := t.sandbox.enter(ctx, t.merged, scratch)
	if words == nil || err != nil {
		return nil, err
	}
	p.Env.Out.Note("%s: running doctor in its sandbox", t.id)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, words[0], append(words[1:], p.Program, "doctor", "--json")...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = scratch, &stderr, time.Second
	if !exists(p.Dirs.Extension()) { // only the person's own browser is worth waiting for
		cmd.Env = append(os.Environ(), "BSK_DOCTOR_BROWSER_WAIT_MS=0")
	}
	output, err := cmd.Output()
	if json.Unmarshal(output, &checks) != nil || len(checks) == 0 {
		return nil, fmt.Errorf(
			"doctor did not run in its sandbox: %s",
			printable.Clip(cmp.Or(strings.TrimSpace(stderr.String()+string(output)), fmt.Sprint(err)), 600),
		)
	}
	return checks, nil
}
