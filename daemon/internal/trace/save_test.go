package trace

import (
	"encoding/json"
	"strings"
	"testing"

	"bsk/client"
	"bsk/daemon/internal/act"
	"bsk/internal/command"
)

const shop = "https://shop.test/"

func did(spec *command.Spec, params any, role, name string, effects ...client.Effect) Done {
	d := Done{
		Spec:   spec,
		Params: params,
		Tab:    7,
		From:   shop,
		To:     shop,
		Result: &client.PointerResult{Report: client.Report{Effects: effects}},
	}
	if role != "" {
		d.Subject = act.Subject{Target: &client.TraceTarget{Role: role, Name: name}}
	}
	return d
}

func filled(name, value string) Done {
	return did(command.Fill.Spec, &command.FillParams{FillParams: client.FillParams{Value: &value}}, "textbox", name)
}

func clicked(name string, effects ...client.Effect) Done {
	return did(command.Click.Spec, &client.ClickParams{}, "button", name, effects...)
}

func post(url string, status int) client.Effect {
	return client.Effect{Kind: client.EffectRequest, Method: "POST", URL: url, Status: status, Text: "POST " + url}
}

func failed(d Done, code client.Code, effect client.EffectState) Done {
	d.Result, d.Failure, d.Effect = nil, client.Errorf(code, "no"), effect
	return d
}

func outlineOf(t *testing.T, l *Log, from int) string {
	t.Helper()
	saved, err := l.Save(client.SaveParams{From: from})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, step := range saved.Trace.Steps {
		lines = append(lines, strings.ReplaceAll(step.String(), `"`, ""))
	}
	return strings.Join(lines, "; ")
}

func TestOnlyWhatWorkedIsSaved(t *testing.T) {
	observed := did(command.Observe.Spec, &client.ObserveParams{}, "", "")
	refused, taken := clicked("Save", post(shop, 422)), clicked("Save", post(shop, 201))
	corrected, redirected := filled("B", "2"), clicked("Send", post(shop, 303))
	corrected.Subject.Held = true
	for want, session := range map[string][]Done{
		"fill textbox B b=2; click button Save":                                          {filled("B", "1"), clicked("Save"), corrected, taken},
		"fill textbox B b=2; click button Send":                                          {filled("B", "1"), clicked("Send", post(shop, 200)), corrected, redirected},
		"fill textbox B b=1; click button Save; fill textbox B b_2=2; click button Save": {filled("B", "1"), taken, corrected, taken},
		"fill textbox C c=1; click button Save; fill textbox C c_2=2; click button Save": {filled("C", "1"), clicked("Save"), filled("C", "2"), taken},
		"observe; fill textbox A a=2; click button Save":                                 {filled("A", "1"), refused, observed, observed, filled("A", "2"), taken},
		"fill textbox A a=1; click button Add; fill textbox A a_2=2":                     {filled("A", "1"), clicked("Add"), filled("A", "2")},
		"fill textbox A a=1; observe; fill textbox A a_2=2":                              {filled("A", "1"), observed, filled("A", "2")},
		"click button Menu": {clicked("Menu", post("https://stats.test/", 500))},
		"click button Save": {clicked("Save", post(shop, 201), post(shop+"stats", 404))},
		"click button B":    {failed(clicked("A"), client.NotFound, client.EffectNone), clicked("B")},
		"click button A":    {failed(clicked("A"), client.Timeout, client.EffectUnknown), clicked("A")},
		"fill textbox Password password=•••; fill textbox Note note=•••":   {filled("Password", "hunter2go"), filled("Note", "ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")},
		"gap it is not known whether this worked: click button A; observe": {failed(clicked("A"), client.Timeout, client.EffectUnknown), observed},
	} {
		var l Log
		for _, d := range session {
			l.Add(d)
		}
		if got := outlineOf(t, &l, 0); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAPartOfASessionIsNotSavedAsTheWhole(t *testing.T) {
	var l Log
	for range 5 {
		l.Add(filled("A", strings.Repeat("word ", maxLogBytes/20)))
		l.Add(clicked("Add"))
	}
	saved, _ := l.Save(client.SaveParams{})
	if _, err := Script(client.ReplayParams{Trace: saved.Trace}); client.ReasonOf(err) != "step_not_replayable" || l.size > maxLogBytes {
		t.Errorf("with %d bytes kept: %v", l.size, err)
	}
	saved, _ = l.Save(client.SaveParams{From: 2})
	if _, err := Script(client.ReplayParams{Trace: saved.Trace}); err != nil || saved.Trace.Entry.StartURL != shop {
		t.Errorf("the rest begins at %s: %v", saved.Trace.Entry.StartURL, err)
	}
}

func TestLaterStepsFollowAChangedValue(t *testing.T) {
	p := replayOf(t,
		`{"op": "fill", "value": "Dune", "variable": "title", `+field+`}`,
		`{"op": "fill", "value": "2", "variable": "count", `+field+`}`,
		`{"op": "click", "target": {"role": "button", "name": "Dune", "ctx": "Dune"}}`,
		`{"op": "click", "target": {"role": "link", "name": "2", "ctx": "Dune Messiah"}}`)
	p.Values = map[string]string{"title": "Emma", "count": "3"}
	for version, want := range map[int]string{3: "Dune", 4: "Emma"} {
		p.Trace.Version = version
		actions, err := Script(p)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := json.Marshal([]any{actions[3].Target, actions[4].Target})
		if string(got) != `[{"role":"button","name":"Dune","ctx":"`+want+`"},{"role":"link","name":"2","ctx":"Dune Messiah"}]` {
			t.Errorf("version %d: %s", version, got)
		}
	}
}
