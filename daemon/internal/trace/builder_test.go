package trace

import (
	"fmt"
	"strings"
	"testing"

	"bsk/client"
	"bsk/extension/protocol"
)

const firstTab, secondTab client.TabID = 70, 31

// on is a step on the element with that name.
func on(op, role, name string) protocol.RecordedStep {
	return protocol.RecordedStep{Op: op, Subject: &protocol.Subject{Key: name, Role: role, Name: name}}
}

func expect(t *testing.T, recording client.Recording, describe func(client.TraceStep) string, want string) {
	t.Helper()
	var got []string
	for i, step := range recording.Trace.Steps {
		if got = append(got, describe(step)); step.ID != i+1 {
			t.Errorf("step %d has the id %d", i+1, step.ID)
		}
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("the steps are %q, want %s", got, want)
	}
}

func record(steps ...protocol.RecordedStep) client.Recording {
	b := NewBuilder(firstTab, "https://shop.test/", "")
	for _, step := range steps {
		b.Add(firstTab, step)
	}
	return b.Finish("user_finish")
}

func TestAStepReplacesThoseThatItMakesNeedless(t *testing.T) {
	type steps = []protocol.RecordedStep
	click, fill, choose := on("click", "textbox", "A"), on("fill", "textbox", "A"), on("select", "combobox", "A")
	double, toggle := click, click
	double.Count, toggle.Count, toggle.Checked = 2, 2, new(true)
	gap := func(cause string) protocol.RecordedStep { return protocol.RecordedStep{Op: "gap", Cause: cause} }
	for _, c := range []struct {
		steps steps
		want  string
	}{
		{steps{click, click, fill, fill}, "fill"},
		{steps{click, on("fill", "textbox", "B")}, "click, fill"},
		{steps{fill, on("press", "textbox", "A"), fill}, "fill, press, fill"},
		{steps{choose, choose}, "select"},
		{steps{click, click}, "click, click"},
		{steps{click, double}, "click"},
		{steps{click, toggle}, "click, click"},
		{steps{gap("a"), gap("a"), gap("b")}, "gap, gap"},
		{steps{{Op: "opened"}, {Op: "loaded"}}, ""},
	} {
		expect(t, record(c.steps...), func(step client.TraceStep) string { return step.Op }, c.want)
	}
}

func TestStepsNameTheirTabTheirRefAndTheStatesAroundThem(t *testing.T) {
	const form = "@e1 button \"Save\"\n@e2 button \"Edit\"\n@e3 button \"Edit\""
	b := NewBuilder(firstTab, "https://shop.test/", "")
	b.See(firstTab, "https://shop.test/", "Shop", form)
	b.Add(firstTab, on("click", "button", "Edit"))
	b.See(firstTab, "https://shop.test/", "Shop", form)
	b.Add(firstTab, on("click", "button", "Save"))
	b.See(secondTab, "https://shop.test/help", "Help", `@e4 link "Back"`)
	b.Add(secondTab, on("click", "link", "Back"))
	b.See(firstTab, "https://shop.test/", "Shop", "Saved")
	b.See(secondTab, "https://shop.test/faq", "Help", `@e4 link "Back"`)
	expect(t, b.Finish("cli_stop"), func(step client.TraceStep) string {
		return fmt.Sprintf("%d:%s:%s>%s", step.Tab, step.Target.Ref, step.State, step.Result.State)
	}, "1::s1>s1, 1:e1:s1>s3, 2:e4:s2>s4")
}

func TestPagesBeyondTheBudgetAreLeftOut(t *testing.T) {
	b := NewBuilder(firstTab, "", "")
	b.See(firstTab, "", "", strings.Repeat("x", maxPageBytes))
	b.See(firstTab, "", "", "one more")
	if pages := b.Finish("").Pages; len(pages[0]) != maxPageBytes || !strings.HasPrefix(pages[1], "@warning") {
		t.Errorf("the pages have %d bytes, and then %q", len(pages[0]), pages[1])
	}
}

func TestVariablesAreUniqueAndHoldNoSecret(t *testing.T) {
	recording := record(
		on("fill", "textbox", "First name:"), on("select", "combobox", "first-name"), on("fill", "textbox", "Start URL"),
		on("fill", "textbox", "?"), on("fill", "textbox", "Card 4242 4242 4242 4242"), on("fill", "textbox", strings.Repeat("é", 50)),
		protocol.RecordedStep{Op: "navigate"}, protocol.RecordedStep{Op: "dialog", Value: new("yes")}, on("click", "button", "Save"),
	)
	expect(t, recording, func(step client.TraceStep) string { return step.Variable },
		"first_name, first_name_2, start_url_2, field, card, "+strings.Repeat("é", maxVariableName)+", url, answer, ")
}
