package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/keys"
	"bsk/daemon/internal/tab"
	"bsk/internal/command"
)

// StartURL is the variable for the address at which a replay begins.
const StartURL = "start_url"

// Action is a step as the command that replays it.
type Action struct {
	client.TraceStep
	Files   []client.ReplayFile
	Command *command.Spec
	// Params returns the command's parameters, given the ref that the step's target has by then.
	Params func(ref client.Target) any
}

// Script returns a trace's actions, the way to its first page first. It refuses a trace that could
// not be run to its end, since half a task can be worse than none.
func Script(p client.ReplayParams) ([]Action, error) {
	if p.Trace.Version != client.TraceVersion && p.Trace.Version != client.SavedTraceVersion {
		return nil, refuse(
			"the trace has version %d, and this bsk replays versions %d and %d",
			p.Trace.Version,
			client.TraceVersion,
			client.SavedTraceVersion,
		)
	}
	if count := len(p.Trace.Steps); count == 0 || count > MaxSteps {
		return nil, refuse("the trace has %d steps, and must have from 1 to %d", count, MaxSteps)
	}
	entry := client.TraceStep{Op: "navigate", To: p.Trace.Entry.StartURL, Variable: StartURL, Reads: p.Trace.Entry.Reads}
	steps := append([]client.TraceStep{entry}, p.Trace.Steps...)
	given := map[string]string{}
	maps.Copy(given, p.Values)
	maps.Copy(given, p.Secrets)
	for variable, secret := range p.FromSecrets {
		if _, twice := given[variable]; twice {
			return nil, refuse("%q is set twice", variable)
		}
		given[variable] = secret
	}
	if err := cmp.Or(checkVariables(steps, given), checkFiles(steps, p.Files)); err != nil {
		return nil, err
	}
	actions, typed, saved := make([]Action, len(steps)), renamed{}, p.Trace.Version == client.SavedTraceVersion
	for i, step := range steps {
		typed.apply(&step)
		value, set := given[step.Variable]
		if set {
			step.Secret = p.FromSecrets[step.Variable]
		}
		if step.Secret != "" {
			if step.Op != "fill" {
				return nil, refuse("step %d (%s) cannot take a stored secret: only a fill can", i, step.Op)
			}
			step.Value, step.Redacted = nil, true
		} else if set {
			_, secret := p.Secrets[step.Variable]
			if saved && !secret && !step.Redacted {
				typed.note(step, value)
			}
			if step.Value, step.Selection = &value, nil; step.Op == "navigate" {
				step.To, step.Reads = value, nil
			}
			step.Redacted = step.Redacted || secret
		}
		step.ID, step.Tab = i, cmp.Or(step.Tab, 1)
		actions[i].TraceStep, actions[i].Files = step, p.Files[step.Variable]
		if err := actions[i].prepare(saved); err != nil {
			return nil, refuse("step %d (%s) %v", i, step.Op, err).WithReason("step_not_replayable").With("step", i).
				WithHint("nothing was run; correct or remove that step in trace.json, or record again")
		}
	}
	return actions, nil
}

func refuse(format string, args ...any) *client.Error {
	return client.Errorf(client.InvalidParams, format, args...).WithHint("nothing was run")
}

func checkVariables(steps []client.TraceStep, given map[string]string) error {
	var known, missing []string
	for i, step := range steps {
		if step.Variable != "" && !slices.Contains(known, step.Variable) {
			known = append(known, step.Variable)
		}
		if value, set := given[step.Variable]; set && !strings.Contains(value, client.Mask) || !set && !isMasked(step) {
			continue
		}
		if step.Variable == "" {
			return refuse(`step %d has a masked value, and no "variable" to give it by`, i)
		}
		missing = append(missing, step.Variable)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return refuse("the trace has no variable %q; it has %s", name, strings.Join(known, ", ")).WithReason("unknown_variable")
		}
	}
	if len(missing) > 0 {
		return refuse("the trace does not hold the masked value of: %s", strings.Join(missing, ", ")).WithReason("value_required").
			With("variables", missing).
			WithHint("nothing was run; give each with --from-secret NAME=SECRET, --set-env NAME=VARIABLE or --set NAME=VALUE")
	}
	return nil
}

// checkFiles sees that the caller has named each file. A trace names none, or it could have any file sent to its site.
func checkFiles(steps []client.TraceStep, files map[string][]client.ReplayFile) error {
	for name := range files {
		if !slices.ContainsFunc(steps, func(s client.TraceStep) bool { return s.Op == "upload" && s.Variable == name }) {
			return refuse("the trace has no upload with the variable %q", name).WithReason("unknown_variable")
		}
	}
	for i, step := range steps {
		if step.Op == "upload" && step.Variable != "" && len(files[step.Variable]) == 0 {
			return refuse("step %d uploads a file, which the trace does not hold", i).WithReason("value_required").
				With("variables", []string{step.Variable}).WithHint("nothing was run; give it with --file %s=PATH", step.Variable)
		}
	}
	return nil
}

// isMasked also finds what the daemon's redaction masked after the page had let it out.
func isMasked(step client.TraceStep) bool {
	return step.Redacted || strings.Contains(step.To, client.Mask) || step.Value != nil && strings.Contains(*step.Value, client.Mask)
}

func (a *Action) prepare(saved bool) error {
	if err := a.translate(saved); err != nil {
		return err
	}
	if err := a.addParams(); err != nil {
		return err
	}
	needsTarget := slices.Contains([]string{"click", "hover", "fill", "select", "focus", "blur", "scroll-to", "drag", "upload"}, a.Op)
	switch {
	case a.Tab < 1:
		return errors.New(`has a "tab" below 1`)
	case a.Target == nil && needsTarget, a.Target != nil && a.Target.Role == "" && a.Target.Written == "":
		return errors.New(`needs a "target" with a "role"`)
	case len(a.Expect) > client.MaxExpectations || len(a.Expect) > 0 && !a.Command.Expects:
		return errors.New(`cannot check its "expect"`)
	case a.Timeout < 0 || a.Timeout.Duration() > time.Hour:
		return errors.New(`has a "timeout_ms" that is not between 1 ms and an hour`)
	}
	for _, target := range []*client.TraceTarget{a.Target, a.Drop} {
		if target != nil && target.Unmatched {
			return fmt.Errorf("was on an element that role, name and row did not single out: %s %q", target.Role, target.Name)
		}
	}
	if _, err := keys.PC.ParseModifiers(a.Modifiers); err != nil {
		return fmt.Errorf("is not valid: %w", err)
	}
	if err := command.Normalize(a.Params("e1")); err != nil {
		return fmt.Errorf("is not valid: %w", err)
	}
	return nil
}

// addParams lays the step's "params" over those that its own fields give.
func (a *Action) addParams() error {
	own, rest := a.Params, a.TraceStep.Params
	if len(rest) == 0 {
		return nil
	}
	if has(a.TraceStep, "value", "secret", "from_secret", "save", "files") || a.Op == "navigate" && has(a.TraceStep, "url") ||
		a.Target != nil && has(a.TraceStep, "target", "source") {
		return errors.New(`has a key in "params" that belongs elsewhere in the step`)
	}
	if strings.Contains(string(rest), client.Mask) {
		return errors.New(`has a masked value in its "params"`)
	}
	decode := func(params any) error {
		decoder := json.NewDecoder(bytes.NewReader(rest))
		decoder.DisallowUnknownFields()
		return decoder.Decode(params)
	}
	a.Params = func(ref client.Target) any {
		params := own(ref)
		_ = decode(params) // it has been tried
		return params
	}
	if err := decode(own("")); err != nil {
		return fmt.Errorf(`has "params" that are not valid: %w`, err)
	}
	return nil
}

// selection goes by labels, which are what the person chose: a value may be an id, which can change.
// A variable's text may be either.
func selection(step client.TraceStep, ref client.Target) *client.SelectParams {
	p := &client.SelectParams{Target: ref}
	for _, option := range step.Selection {
		if option.Label != "" {
			p.Labels = append(p.Labels, option.Label)
		} else {
			p.OptionValues = append(p.OptionValues, option.Value)
		}
	}
	if len(step.Selection) == 0 && step.Value != nil {
		p.Values = []string{*step.Value}
	}
	return p
}

func (a *Action) translate(saved bool) error {
	step, held := a.TraceStep, client.Held{Modifiers: a.Modifiers}
	as := func(spec *command.Spec, params func(ref client.Target) any) { a.Command, a.Params = spec, params }
	switch a.Op {
	case "navigate":
		as(command.Navigate.Spec, func(client.Target) any { return &client.NavigateParams{URL: step.To} })
		if _, err := tab.CheckURL(step.To); err != nil {
			return fmt.Errorf("is not valid: %w", err)
		}
	case "click":
		as(command.Click.Spec, func(ref client.Target) any {
			return &client.ClickParams{Target: ref, Button: step.Button, ClickCount: step.Count, Held: held}
		})
	case "hover":
		as(command.Hover.Spec, func(ref client.Target) any { return &client.HoverParams{Target: ref} })
	case "fill":
		as(command.Fill.Spec, func(ref client.Target) any {
			return &command.FillParams{
				FillParams: client.FillParams{Target: ref, Value: step.Value, Secret: step.Redacted, FromSecret: step.Secret},
			}
		})
		if step.Value == nil && step.Secret == "" {
			return errors.New(`needs a "value"`)
		}
	case "type":
		as(command.Type.Spec, func(client.Target) any {
			return &command.TypeParams{TypeParams: client.TypeParams{Value: step.Value, Secret: step.Redacted}}
		})
		if step.Value == nil {
			return errors.New(`needs a "value"`)
		}
	case "select":
		as(command.Select.Spec, func(ref client.Target) any { return selection(step, ref) })
	case "press":
		as(command.Press.Spec, func(ref client.Target) any { return &client.PressParams{Target: ref, Key: step.Key, Held: held} })
	case "scroll":
		as(command.Wheel.Spec, func(client.Target) any { return &client.WheelParams{DeltaX: step.DeltaX, DeltaY: step.DeltaY} })
		if step.DeltaX == 0 && step.DeltaY == 0 {
			return errors.New(`needs a "delta_x" or a "delta_y"`)
		}
	case "dialog":
		as(command.DialogDismiss.Spec, func(client.Target) any { return &client.DismissDialogParams{} })
		if step.Accepted {
			as(command.DialogAccept.Spec, func(client.Target) any { return &client.AcceptDialogParams{Text: step.Value} })
		}
	case "upload":
		if len(a.Files) == 0 {
			return errors.New("cannot be replayed")
		}
		as(command.Upload.Spec, func(ref client.Target) any {
			p := &command.UploadParams{UploadParams: client.UploadParams{Target: ref}}
			for _, file := range a.Files {
				p.Files = append(p.Files, client.File{Name: file.Name, Size: int64(len(file.Content))})
			}
			return p
		})
	case "gap":
		return fmt.Errorf("stands for something that was not recorded: %s", step.Cause)
	default:
		spec := command.Lookup(a.Op)
		if !saved || !slices.Contains(reads, spec) && !slices.Contains(plain, spec) {
			return errors.New("cannot be replayed")
		}
		as(spec, func(ref client.Target) any {
			params := spec.NewParams()
			if target := targetOf(params); target != nil && step.Target != nil {
				*target = ref
			}
			return params
		})
	}
	return nil
}
