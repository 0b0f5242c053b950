package command

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"bsk/client"
)

// Evaluate runs JavaScript.
var Evaluate = define(Spec{
	Name: "evaluate", Group: Acting, Access: DriveTab, Mutates: true, SingleInput: true, Needs: "evaluate", Timeout: 30 * time.Second,
	Summary: "Run JavaScript in the page", Example: "evaluate document.title", Expects: true,
	Detail: "Prints a string as it is and any other value as JSON. An exception goes to stderr, and the exit code stays 0.",
}, func(out *Printer, _ client.EvaluateParams, r client.EvaluateResult) {
	var text string
	var compact bytes.Buffer
	switch {
	case r.Error != nil:
		out.raw = true
		out.Problem("evaluate threw: %s", r.Error.Text)
	case bytes.HasPrefix(r.Value, []byte(`"`)) && json.Unmarshal(r.Value, &text) == nil:
		out.Raw(text)
	case json.Compact(&compact, r.Value) == nil:
		out.Raw(compact.String())
	default:
		out.Raw("null")
	}
})

// PlanParams add the text from which the steps are read.
type PlanParams struct {
	client.PlanParams
	Source string `json:"-" flag:"steps" required:"true" help:"the steps as JSON, a file that holds them, or - for standard input"`
}

// Plan runs several actions.
var Plan = define(Spec{
	Name: "plan", Group: Acting, Access: DriveTab, Timeout: 2 * time.Minute, Batch: true, Expects: true,
	Summary: "Run up to 20 actions in one call, and stop at the first that fails",
	Detail: `Each step is an object: "action" names a command that navigates, waits or sends input, or is find or observe, and the other ` +
		`keys are its arguments and flags, with _ for -. A fill or a type may have "env" in place of "value", and a fill "from_secret". ` +
		`A step may have an "expect"; --expect belongs to the first that can check it. ` +
		`A step also fails if a write that it set off fails, or if a form refuses it as invalid. ` +
		`Each step prints a short line and its receipt, without the lines about controls that a later step took away; --json has all.`,
	Example: `plan --steps "[{'action':'fill','target':'textbox \'Name\'','value':'Dune'},{'action':'press','key':'Tab'}]"`,
}, printPlan).Runs(func(ctx context.Context, env *Env, p PlanParams) (client.PlanResult, error) {
	var err error
	if p.Source != "" { // MCP gives the steps themselves
		if p.Steps, err = readSteps(env, p.Source); err != nil {
			return client.PlanResult{}, err
		}
	}
	result, err := env.Session.Plan(ctx, p.PlanParams)
	if result.Stopped != nil {
		env.Out.Exit = result.Stopped.Error.Code.ExitCode()
	}
	return result, err
})

func readSteps(env *Env, source string) ([]client.Step, error) {
	text := bytes.TrimSpace(bytes.TrimPrefix([]byte(source), []byte("\ufeff")))
	if !bytes.HasPrefix(text, []byte("[")) && !bytes.HasPrefix(text, []byte("{")) {
		content, err := readText(env, source)
		if err != nil {
			return nil, err
		}
		text = []byte(content)
	}
	var steps []client.Step
	if err := json.Unmarshal([]byte(strictJSON(string(text))), &steps); err != nil {
		return nil, client.Errorf(client.InvalidParams, "--steps is not a JSON list of objects: %v", err).
			WithHint(`write it as "[{'action':'click','target':'e3'}]"`)
	}
	for i, step := range steps {
		if err := resolveVariable(step); err != nil {
			failure := client.AsError(err)
			failure.Message = fmt.Sprintf("step %d: %s", i+1, failure.Message)
			return nil, failure
		}
	}
	return steps, nil
}

// resolveVariable makes a secret value of the "env" of a fill or a type. The daemon, whose environment is another, refuses that key.
func resolveVariable(step client.Step) error {
	name, named := step["env"].(string)
	if !named || step["action"] != Fill.Name && step["action"] != Type.Name {
		return nil
	}
	if _, both := step["value"]; both {
		return client.Errorf(client.InvalidParams, `give only one of "value" and "env"`)
	}
	value, err := readVariable(name)
	delete(step, "env")
	step["value"], step["secret"] = value, true
	return err
}
