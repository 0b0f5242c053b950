package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

const (
	clickSave = `{"op": "click", "target": {"role": "button", "name": "Save"}}`
	saving    = `<button onclick="fetch('/did', {method: 'POST', body: 'save'})">Save</button>`
)

func TestReplayNeverGuesses(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	foreign := rig.NewSite(t).Page("/frame", saving)
	fromOurSite := strings.Replace(clickSave, `"Save"`, `"Save", "origin": "`+a.Site.URL("")+`"`, 1)
	for _, c := range []struct{ page, step, reason, message string }{
		{saving + saving, clickSave, "ambiguous_target", "matches 2 controls"},
		{strings.Replace(saving, "Save", "Save all", 1), clickSave, "target_gone", `has no button "Save"`},
		{strings.Replace(saving, "Save", "SAVE", 1), clickSave, "target_gone", `has no button "Save"`},
		{`<iframe src="` + foreign + `"></iframe>`, fromOurSite, "target_gone", "only one from"},
		{saving, `{"op": "click", "tab": 2, "target": {"role": "button", "name": "Save"}}`, "target_gone", "has not opened"},
		{saving, `{"op": "dialog", "message": "Sure?", "accepted": true}`, "target_gone", "no dialog"},
	} {
		var result client.PlanResult
		a.Run("replay", writeTrace(t, a.Site.Page("/{$}", c.page), c.step, clickSave), "--wait", "300ms", "--json").Exits(1).Decode(&result)
		rig.Equal(t, result.Stopped.Index, 1)
		rig.Equal(t, result.Stopped.Error.Reason(), c.reason)
		rig.Equal(t, result.Stopped.Error.Effect(), client.EffectNone)
		rig.Contains(t, result.Stopped.Error.Message, c.message)
		rig.Equal(t, len(result.NotRun), 1)
	}
	rig.Equal(t, posted(a.Site, "/did"), "")
}

func TestReplayLeavesADifferentQuestionUnanswered(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	start := a.Site.Page("/{$}", `<button onclick="confirm('Lose all?')">Save</button>`)
	result := a.Run("replay", writeTrace(t, start, clickSave, `{"op": "dialog", "message": "Sure?", "accepted": true}`), "--wait", "100ms").
		Exits(1)
	rig.Contains(t, result.Stderr, `the dialog asks "Lose all?", not "Sure?"`)
	rig.Contains(t, a.Do("dialog", "status"), "Lose all?")
}

func TestABadTraceRunsNothing(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	start := a.Site.Page("/{$}", saving)
	for step, message := range map[string]string{
		`{"op": "click", "target": {"role": "button", "name": "Save", "context": "Dune"}}`: `unknown field "context"`,
		`{"op": "click"}`:  `step 2 (click) needs a "target"`,
		`{"op": "click",}`: "line 6",
	} {
		rig.Contains(t, a.Fails(client.InvalidParams, "", "replay", writeTrace(t, start, clickSave, step)).Message, message)
	}
	good := writeTrace(t, start, clickSave)
	a.Fails(client.InvalidParams, "cli_parse_error", "replay", good, "--set", "title")
	a.Fails(client.Local, "", "replay", t.TempDir())
	rig.Equal(t, len(a.Site.Requests("GET", "/")), 0)
}

func TestFilesWithABOMAndCRLFReadLikeCleanOnes(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	site.Page("/did", "")
	saving, clickSave := strings.Replace(saving, "Save", "Sav\u00e9", 1), strings.Replace(clickSave, "Save", "Save\u0301", 1)
	// The button comes late, and the replay waits for it.
	dir := writeTrace(t, site.Page("/{$}", "<body><script>setTimeout(() => document.body.innerHTML = `"+saving+"`, 700)</script>"), clickSave)
	fromWindows := func(path, text string) string {
		rig.Must(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600))
		return path
	}
	clean, err := os.ReadFile(filepath.Join(dir, "trace.json"))
	rig.Must(t, err)
	fromWindows(filepath.Join(dir, "trace.json"), string(clean))

	rig.Contains(t, h.Client(t, "replay", dir).OK(), "replay ok completed=1/1") // in the implicit session, which it starts
	steps := fromWindows(filepath.Join(dir, "steps.json"), "[\n{\"action\": \"click\", \"target\": \"button\"}\n]\n")
	rig.Contains(t, h.Client(t, "plan", "--steps", steps).OK(), "plan ok completed=1/1")
	h.Client(t, "close").OK()
	awaitPosted(t, site, "/did", "save\nsave")
}
