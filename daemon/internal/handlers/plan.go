package handlers

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/trace"
	"bsk/internal/command"
)

// step is a step of a plan, understood.
type step struct {
	spec    *command.Spec
	params  any
	expect  []client.Expectation
	Timeout client.Millis `json:"timeout" max:"3600000"`
}

func runPlan(ctx context.Context, call *pipeline.Call, plan command.PlanParams) (client.PlanResult, error) {
	result := client.PlanResult{Total: len(plan.Steps), Steps: []client.StepResult{}, NotRun: []int{}}
	if len(plan.Steps) == 0 {
		return result, client.Errorf(client.InvalidParams, "the plan has no steps")
	}
	// A mistake in the last step must not be found after the first has run.
	steps := make([]step, len(plan.Steps))
	for i, written := range plan.Steps {
		if err := steps[i].parse(written); err != nil {
			return result, client.Errorf(client.InvalidParams, "step %d: %v", i+1, err).WithHint("nothing was run; see `bsk plan --help`")
		}
		if err := checkSecret(call, steps[i].params); err != nil {
			return result, err
		}
	}
	if first := slices.IndexFunc(steps, func(s step) bool { return s.spec.Expects }); first >= 0 {
		steps[first].expect = slices.Concat(call.Expect, steps[first].expect)
	} else if len(call.Expect) > 0 {
		return result, command.CannotCheck("a plan that only waits")
	}
	var values []any
	var told receipts
	for i, s := range steps {
		if result.Stopped != nil {
			result.NotRun = append(result.NotRun, i+1)
			continue
		}
		value, failure := call.Step(ctx, s.spec.Name, s.params, s.Timeout, s.expect...)
		told.add(trace.EffectsOf(value), call.Tab.Loader())
		if failure == nil {
			failure = unmetWait(value)
		}
		outcome := client.StepResult{Index: i + 1, Action: s.spec.Name, Params: s.shown(), Error: failure}
		if failure == nil {
			outcome.Result, _ = json.Marshal(value)
			if err := failedEffect(call, value); err != nil {
				outcome.Error = call.Explain(err)
			}
		}
		if outcome.Error != nil {
			result.Stopped = &outcome
			continue
		}
		result.Steps, values = append(result.Steps, outcome), append(values, value)
		result.Completed++
	}
	for i, value := range values { // again, now that it is known what is outdated
		result.Steps[i].Result, _ = json.Marshal(value)
	}
	result.OK = result.Stopped == nil
	return result, nil
}

// unmetWait stops a plan at a wait that ran out, which on its own is no error: the later steps count on it.
func unmetWait(result any) *client.Error {
	if !trace.GaveUp(result) {
		return nil
	}
	if help, asked := result.(*client.HelpResult); asked {
		return client.Errorf(client.UserAborted, "the request for help ended as %s", help.Outcome).WithHint("stop, and tell the person")
	}
	return client.Errorf(client.Timeout, "the wait ran out").WithHint("see `bsk observe`")
}

// failedEffect stops a plan at a failed write or a validation error. On its own, such an action
// succeeds and leaves the judgement to whoever reads its receipt.
func failedEffect(call *pipeline.Call, result any, tolerated ...string) error {
	effects := trace.EffectsOf(result)
	i := slices.IndexFunc(effects, func(e client.Effect) bool {
		return trace.Rejected(e) && !call.IsBlockedTracker(e) && !slices.Contains(tolerated, trace.Endpoint(e))
	})
	switch {
	case i < 0:
		return nil
	case effects[i].Kind == client.EffectInvalid:
		return client.Errorf(client.CDPFailed, "the form is not valid").WithReason("form_invalid").WithHint("correct the field that is named")
	default:
		return client.Errorf(client.CDPFailed, "a write that it set off failed").
			WithReason("write_failed").WithHint("the step itself has landed; see `bsk observe` before you repeat it")
	}
}

// shown returns the parameters without the text that was typed.
func (s *step) shown() json.RawMessage {
	if text := command.TextOf(s.params); text != nil {
		*text = nil
	}
	if fill, fills := s.params.(*command.FillParams); fills {
		fill.Replace = nil
	}
	encoded, _ := json.Marshal(s.params)
	return encoded
}

func (s *step) parse(written client.Step) error {
	action, _ := written["action"].(string)
	if s.spec = command.Lookup(strings.ReplaceAll(action, "_", "-")); s.spec == nil || !s.spec.Step {
		var actions []string
		for _, spec := range command.All() {
			if spec.Step {
				actions = append(actions, spec.Name)
			}
		}
		return fmt.Errorf(`"action" must be one of %s`, strings.Join(actions, ", "))
	}
	s.params = s.spec.NewParams()
	params := append(command.Params(s.params), command.Params(s)...)
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if key == "action" || key == "expect" {
			continue
		}
		if err := setParam(params, key, written[key]); err != nil {
			return fmt.Errorf("%q %w", key, err)
		}
	}
	if err := s.parseExpectations(written["expect"]); err != nil {
		return err
	}
	if command.LacksText(s.params) {
		return fmt.Errorf(`"value" is required`)
	}
	if text := command.TextOf(s.params); text != nil && *text != nil && strings.Contains(**text, client.Mask) {
		return fmt.Errorf(`"value" holds %s, which would overwrite a masked value; change a part with "replace"`, client.Mask)
	}
	return command.Normalize(s.params)
}

// parseExpectations takes a list, or its JSON as the flag would.
func (s *step) parseExpectations(written any) (err error) {
	if written == nil {
		return nil
	}
	if !s.spec.Expects {
		return fmt.Errorf(`%s cannot check an "expect"`, s.spec.Name)
	}
	encoded, _ := json.Marshal(written)
	if text, isText := written.(string); isText {
		encoded = []byte(text)
	}
	s.expect, err = command.ParseExpectations(encoded)
	return err
}

// setParam takes a key by its JSON name or its flag, and a value as the flag would.
func setParam(params []command.Param, key string, value any) error {
	flag := strings.ReplaceAll(key, "_", "-")
	i := slices.IndexFunc(params, func(p command.Param) bool {
		return p.JSONName() != "-" && (p.JSONName() == key || p.Flag() == flag || p.IsTarget() && (key == "ref" || key == "selector"))
	})
	if i < 0 {
		return fmt.Errorf("is not a parameter of this action")
	}
	if params[i].IsSet() {
		return fmt.Errorf("repeats another key")
	}
	values, isList := value.([]any)
	if !isList || !params[i].IsList() {
		values = []any{value}
	}
	for _, one := range values {
		var text string
		switch one := one.(type) {
		case string:
			text = one
		case json.Number:
			text = one.String()
			if number, err := one.Float64(); err == nil && params[i].IsNumber() { // as a count, 2.0 is 2
				text = strconv.FormatFloat(number, 'f', -1, 64)
			}
		case bool:
			text = strconv.FormatBool(one)
		default:
			return fmt.Errorf("must be a text, a number, true or false")
		}
		if key == "selector" {
			text = "css=" + text
		}
		if err := params[i].Set(text); err != nil {
			return err
		}
	}
	return nil
}
