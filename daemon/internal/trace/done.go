package trace

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/act"
	"bsk/daemon/internal/redact"
	"bsk/internal/command"
)

// reads are the commands that a replay runs for what they print or wait for.
var reads = []*command.Spec{
	command.Observe.Spec, command.Snapshot.Spec, command.Sync.Spec, command.Find.Spec, command.Read.Spec, command.GetHTML.Spec,
	command.ExtractTable.Spec, command.ExtractList.Spec, command.Fetch.Spec, command.WaitForElement.Spec, command.WaitForNavigation.Spec,
}

// plain are the other commands whose steps are just their names, targets and parameters.
var plain = []*command.Spec{
	command.Back.Spec, command.Forward.Spec, command.Reload.Spec, command.Focus.Spec, command.Blur.Spec, command.ScrollTo.Spec,
	command.Wheel.Spec, command.Drag.Spec, command.Evaluate.Spec, command.RequestHelp.Spec, command.Emulate.Spec,
}

// NextCursor stands, in a saved observe, for the cursor that the one before it returns.
const NextCursor = "next"

// Done is a command that an agent has run.
type Done struct {
	Spec    *command.Spec
	Params  any
	Expect  []client.Expectation
	Timeout client.Millis
	// Observed says that the page was printed after the receipt.
	Observed bool

	Result  any
	Failure *client.Error
	Effect  client.EffectState
	Subject act.Subject

	Tab client.TabID
	// From and To are the tab's addresses before and after, if the agent may know them.
	From, To string
	// MayWrite says that the person has granted changes to the page's site.
	MayWrite bool
	// Lasting is that of the tab's actor.
	Lasting func(client.Target) (client.Target, bool)
}

// step returns one without an Op for a command that is no part of a task.
func (d Done) step() client.TraceStep {
	step := client.TraceStep{Op: d.Spec.Name, Target: d.Subject.Target, Timeout: d.Timeout}
	switch p := d.Params.(type) {
	case *client.NavigateParams:
		step.To, step.Params = p.URL, d.rest("url")
	case *command.OpenParams:
		step.Op, step.To = "navigate", p.URL
	case *client.CreateTabParams:
		step.Op, step.To = "navigate", p.URL
	case *client.ClickParams:
		step.Checked, step.Params = d.Subject.Checked, d.rest("target")
		if p.Capture != "" && step.Target != nil {
			step.Target.Unmatched = true
		}
	case *command.DownloadParams: // its receipt says how to save the file
		if step.Op = "click"; p.Target == "" {
			step.Op = ""
		}
	case *client.HoverParams:
		step.Params = d.rest("target")
	case *command.FillParams:
		step.Secret, step.Params = p.FromSecret, d.rest("target", "value", "secret", "from_secret")
		d.setValue(&step, p.Value, p.Secret)
	case *command.TypeParams:
		if step.Params = d.rest("target", "value", "secret"); p.Target != "" {
			step.Op, step.Params = "fill", with(step.Params, "no_clear", true)
		}
		d.setValue(&step, p.Value, p.Secret)
	case *client.SelectParams:
		step.Selection = d.selection(p)
	case *client.PressParams:
		step.Key, step.Params = p.Key, d.rest("target", "key")
		if d.Subject.Sensitive && len([]rune(p.Key)) == 1 && len(p.Modifiers) == 0 {
			step = client.TraceStep{Op: "gap", Cause: "a secret was typed key by key"}
		}
	case *client.AcceptDialogParams:
		if step = d.answer(true); p.Text != nil { // nothing says whether a prompt asks for a secret
			d.setValue(&step, p.Text, true)
		}
	case *client.DismissDialogParams:
		step = d.answer(false)
	case *command.UploadParams:
		step.Params = d.rest("target", "files")
	default:
		step = d.plainStep(step)
	}
	if unnamed := step.Op == "press" || step.Op == "type" || step.Op == "wheel"; unnamed && step.Target != nil && d.ownTarget() == "" {
		if step.Target.Unmatched || step.Op == "wheel" {
			step.Target = nil // it went wherever the focus or the pointer was
		}
	}
	return d.withExpectations(step)
}

func (d Done) ownTarget() client.Target {
	if target := targetOf(d.Params); target != nil {
		return *target
	}
	return ""
}

// targetOf returns the first target among a command's parameters, which is the one that it acts on.
func targetOf(params any) *client.Target {
	for _, p := range command.Params(params) {
		if p.IsTarget() {
			return p.Pointer().(*client.Target)
		}
	}
	return nil
}

func (d Done) plainStep(step client.TraceStep) client.TraceStep {
	if slices.Contains(plain, d.Spec) {
		step.Drop, step.Params = d.Subject.Drop, d.rest("target", "source", "to", "targets")
		return step
	} else if !slices.Contains(reads, d.Spec) {
		return client.TraceStep{}
	}
	step.Target, step.Params = nil, d.rest("save")
	for _, p := range command.Params(d.Params) {
		if target, isTarget := p.Pointer().(*client.Target); isTarget && *target != "" {
			written, lasts := d.Lasting(*target)
			if step.Params = with(step.Params, p.JSONName(), written); !lasts {
				step.Target = &client.TraceTarget{Written: *target, Unmatched: true}
			}
		}
	}
	if p, observes := d.Params.(*client.ObserveParams); observes && p.Cursor != "" {
		step.Params = with(step.Params, "cursor", NextCursor)
	}
	if Found(d.Result) {
		step.Outcome = OutcomeContent
	}
	return step
}

func (d Done) withExpectations(step client.TraceStep) client.TraceStep {
	for _, e := range d.Expect {
		written, lasts := d.Lasting(e.Target)
		if !lasts {
			return client.TraceStep{
				Op:    "gap",
				Cause: "a " + step.Op + " whose --expect named " + string(e.Target) + ", which has no lasting name",
			}
		}
		e.Target = written
		step.Expect = append(step.Expect, e)
	}
	return step
}

// setValue keeps no text that was called a secret, went into a field for one, or looks like one.
func (d Done) setValue(step *client.TraceStep, value *string, secret bool) {
	if value == nil {
		return
	}
	label := ""
	if step.Target != nil {
		label = cmp.Or(step.Target.Name, step.Target.Placeholder)
	}
	if step.Value = new(*value); *value != "" && (secret || d.Subject.Sensitive || (redact.Redactor{}).Field(label, *value) != *value) {
		step.Value, step.Redacted = new(client.Mask), true
	}
}

func (d Done) selection(p *client.SelectParams) (options []client.TraceOption) {
	if chosen, known := d.Result.(*client.SelectResult); known && d.Failure == nil {
		for i, label := range chosen.SelectedLabels {
			option := client.TraceOption{Value: chosen.SelectedValues[i], Label: label}
			if slices.Contains(p.OptionValues, option.Value) { // its label may not be the only one that reads so
				option.Label = ""
			}
			options = append(options, option)
		}
		return options
	}
	for _, label := range slices.Concat(p.Labels, p.Values) {
		options = append(options, client.TraceOption{Label: label})
	}
	for _, value := range p.OptionValues {
		options = append(options, client.TraceOption{Value: value})
	}
	return options
}

func (d Done) answer(accepted bool) client.TraceStep {
	return client.TraceStep{Op: "dialog", Accepted: accepted, Message: d.Subject.Dialog}
}

// rest returns the parameters that differ from their defaults, without some keys.
func (d Done) rest(without ...string) json.RawMessage {
	defaults, rest := command.Params(d.Spec.NewParams()), json.RawMessage(nil)
	for i, p := range command.Params(d.Params) {
		if p.String() != "" {
			_ = defaults[i].Set(p.String()) // a test sets every default
		}
		if name := p.JSONName(); name != "-" && p.IsSet() && !slices.Contains(without, name) &&
			!reflect.DeepEqual(p.Pointer(), defaults[i].Pointer()) {
			rest = with(rest, name, p.Pointer())
		}
	}
	return rest
}

// with returns an object in which a key has a value or, for nil, is absent.
func with(object json.RawMessage, key string, value any) json.RawMessage {
	fields := map[string]any{}
	_ = json.Unmarshal(object, &fields) // it is empty, or from here
	if fields[key] = value; value == nil {
		delete(fields, key)
	}
	if len(fields) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(fields)
	return encoded
}

// has reports whether a step's parameters hold any of some keys.
func has(step client.TraceStep, keys ...string) bool {
	var fields map[string]any
	_ = json.Unmarshal(step.Params, &fields)
	return slices.ContainsFunc(keys, func(key string) bool { return fields[key] != nil })
}

// IsRead reports whether a step only prints or waits.
func IsRead(step client.TraceStep) bool { return slices.Contains(reads, command.Lookup(step.Op)) }

// OnlyLooks reports whether a step is a read that neither sends a request, nor clicks or scrolls.
func OnlyLooks(step client.TraceStep) bool {
	return IsRead(step) && step.Op != "fetch" && !has(step, "next", "scroll", "probe_hover")
}
