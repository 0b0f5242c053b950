package trace

import (
	"encoding/json"
	"strings"
	"testing"

	"bsk/client"
)

const field = `"target": {"role": "textbox", "name": "Title"}`

func replayOf(t *testing.T, steps ...string) client.ReplayParams {
	t.Helper()
	trace := client.Trace{Version: client.TraceVersion, Entry: client.TraceEntry{StartURL: "https://shop.test/"}}
	if err := json.Unmarshal([]byte("["+strings.Join(steps, ",")+"]"), &trace.Steps); err != nil {
		t.Fatal(err)
	}
	return client.ReplayParams{Trace: trace}
}

// expectActions takes, for each action, its command and then parts of its parameters' JSON.
func expectActions(t *testing.T, p client.ReplayParams, want ...[]string) {
	t.Helper()
	actions, err := Script(p)
	if err != nil || len(actions) != len(want) {
		t.Fatalf("got %d actions and %v, want %d", len(actions), err, len(want))
	}
	for i, action := range actions {
		params, _ := json.Marshal(action.Params("e9"))
		for _, part := range want[i][1:] {
			if action.Command.Name != want[i][0] || !strings.Contains(string(params), part) {
				t.Errorf("action %d is %s %s, want %s with %s", i, action.Command.Name, params, want[i][0], part)
			}
		}
	}
}

func TestEachStepBecomesItsCommand(t *testing.T) {
	expectActions(t, replayOf(t,
		`{"op": "click", "button": "right", "count": 2, "modifiers": ["shift"], `+field+`}`,
		`{"op": "hover", `+field+`}`,
		`{"op": "fill", "value": "Dune", `+field+`}`,
		`{"op": "select", "selection": [{"value": "7", "label": "Large"}, {"value": "8"}], `+field+`}`,
		`{"op": "press", "key": "Enter"}`,
		`{"op": "scroll", "delta_y": 120}`,
		`{"op": "dialog", "accepted": true, "value": "yes"}`,
		`{"op": "dialog"}`),
		[]string{"navigate", `"https://shop.test/"`},
		[]string{"click", `"e9"`, `"right"`, `"click_count":2`, `["shift"]`},
		[]string{"hover", `"e9"`},
		[]string{"fill", `"Dune"`},
		[]string{"select", `"labels":["Large"]`, `"option_values":["8"]`},
		[]string{"press", `"Enter"`},
		[]string{"wheel", `"delta_y":120`},
		[]string{"dialog accept", `"yes"`},
		[]string{"dialog dismiss", "{"})
}

func TestVariablesReplaceRecordedValues(t *testing.T) {
	p := replayOf(t,
		`{"op": "fill", "value": "Dune", "variable": "pin", `+field+`}`,
		`{"op": "fill", "value": "•••", "redacted": true, "variable": "password", `+field+`}`,
		`{"op": "select", "selection": [{"value": "7", "label": "Large"}], "variable": "size", `+field+`}`)
	if _, err := Script(p); client.ReasonOf(err) != "value_required" {
		t.Errorf("without the masked value: %v", err)
	}
	p.Values = map[string]string{StartURL: "https://other.test/", "password": "open", "size": "Small"}
	p.Secrets = map[string]string{"pin": "1234"}
	expectActions(t, p,
		[]string{"navigate", `"https://other.test/"`},
		[]string{"fill", `"1234"`, `"secret":true`},
		[]string{"fill", `"open"`, `"secret":true`},
		[]string{"select", `"values":["Small"]`})
	p.Values["title"] = "Emma"
	if _, err := Script(p); client.ReasonOf(err) != "unknown_variable" {
		t.Errorf("with a variable that the trace lacks: %v", err)
	}
}

func TestATraceThatCannotBeRunToItsEndIsRefused(t *testing.T) {
	const good = `{"op": "press", "key": "Tab"}`
	refused := func(p client.ReplayParams, want string) {
		t.Helper()
		if actions, err := Script(p); actions != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %d actions and %v, want a refusal with %q", len(actions), err, want)
		}
	}
	for _, c := range [][2]string{
		{`{"op": "click"}`, `step 2 (click) needs a "target"`},
		{`{"op": "click", "target": {"name": "Save"}}`, `with a "role"`},
		{`{"op": "click", "target": {"role": "button", "unmatched": true}}`, "did not single out"},
		{`{"op": "click", "tab": -1, ` + field + `}`, "below 1"},
		{`{"op": "click", "modifiers": ["hyper"], ` + field + `}`, "not a modifier"},
		{`{"op": "fill", ` + field + `}`, `needs a "value"`},
		{`{"op": "fill", "value": "a ••• b", ` + field + `}`, "masked value"},
		{`{"op": "navigate", "to": "https://shop.test/?token=•••"}`, "masked value"},
		{`{"op": "navigate", "to": "about:crash"}`, "step 2 (navigate)"},
		{`{"op": "press"}`, "KEY is required"},
		{`{"op": "scroll"}`, `needs a "delta_x"`},
		{`{"op": "gap", "cause": "a browser page"}`, "not recorded: a browser page"},
		{`{"op": "upload"}`, "cannot be replayed"},
	} {
		refused(replayOf(t, good, c[0]), c[1])
	}
	refused(replayOf(t), "has 0 steps")
	refused(replayOf(t, strings.Repeat(good+",", MaxSteps)+good), "must have from 1 to")
	newer := replayOf(t, good)
	newer.Trace.Version = client.SavedTraceVersion + 1
	refused(newer, "has version")
}
