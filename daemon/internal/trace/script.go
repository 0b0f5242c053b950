package trace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	// FromSecret is the stored secret that a fill enters.
	FromSecret string
	Command    *command.Spec
	// Params returns the command's parameters, given the ref that the step's target has by then.
	Params func(ref client.Target) any
}

// Script returns a trace's actions, the way to its first page first. It refuses a trace that could
// not be run to its end, since half a task can be worse than none.
func Script(p client.ReplayParams) ([]Action, error) {
	if p.Trace.Version != client.TraceVersion {
		return nil, refuse("the trace has version %d, and this bsk replays version %d", p.Trace.Version, client.TraceVersion)
	}
	if count := len(p.Trace.Steps); count == 0 || count > MaxSteps {
		return nil, refuse("the trace has %d steps, and must have from 1 to %d", count, MaxSteps)
	}
	entry := client.TraceStep{Op: "navigate", To: p.Trace.Entry.StartURL, Variable: StartURL}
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
	if err := checkVariables(steps, given); err != nil {
		return nil, err
	}
	actions := make([]Action, len(steps))
	for i, step := range steps {
		if actions[i].FromSecret = p.FromSecrets[step.Variable]; actions[i].FromSecret != "" {
			if step.Op != "fill" {
				return nil, refuse("step %d (%s) cannot take a stored secret: only a fill can", i, step.Op)
			}
			step.Value, step.Redacted = nil, true
		} else if value, set := given[step.Variable]; set {
			_, secret := p.Secrets[step.Variable]
			step.Value, step.To, step.Selection = &value, value, nil
			step.Redacted = step.Redacted || secret
		}
		step.Tab = cmp.Or(step.Tab, 1)
		actions[i].TraceStep = step
		if err := actions[i].prepare(); err != nil {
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

// isMasked also finds what the daemon's redaction masked after the page had let it out.
func isMasked(step client.TraceStep) bool {
	return step.Redacted || strings.Contains(step.To, client.Mask) || step.Value != nil && strings.Contains(*step.Value, client.Mask)
}

func (a *Action) prepare() error {
	if err := a.translate(); err != nil {
		return err
	}
	needsTarget := slices.Contains([]string{"click", "hover", "fill", "select"}, a.Op)
	switch {
	case a.Tab < 1:
		return errors.New(`has a "tab" below 1`)
	case a.Target == nil && needsTarget, a.Target != nil && a.Target.Role == "":
		return errors.New(`needs a "target" with a "role"`)
	case a.Target != nil && a.Target.Unmatched:
		return fmt.Errorf("was on an element that role, name and row did not single out: %s %q", a.Target.Role, a.Target.Name)
	}
	if _, err := keys.ParseModifiers(a.Modifiers); err != nil {
		return fmt.Errorf("is not valid: %w", err)
	}
	if err := command.Normalize(a.Params("e1")); err != nil {
		return fmt.Errorf("is not valid: %w", err)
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

func (a *Action) translate() error {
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
				FillParams: client.FillParams{Target: ref, Value: step.Value, Secret: step.Redacted, FromSecret: a.FromSecret},
			}
		})
		if step.Value == nil && a.FromSecret == "" {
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
	case "gap":
		return fmt.Errorf("stands for something that was not recorded: %s", step.Cause)
	default:
		return errors.New("cannot be replayed")
	}
	return nil
}
