package spine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestScriptsForBrowserSkillRun(t *testing.T) {
	h, site, dir := rig.Shared(t), rig.NewSite(t), t.TempDir()
	run := func(line string) rig.Result { return h.Client(t, strings.Fields(line)...) }
	page := `<button onclick="document.title = 'Clicked'">Go</button>` + strings.Repeat("<p>A line of some length</p>", 80)
	run("open " + site.Page("/a", page) + " --scope a --no-focus").OK()
	defer run("close --scope a")
	run("--scope b open " + site.Page("/b", "<title>Other</title>")).OK()
	defer run("--scope=b close")

	run("click button --scope a").OK()
	rig.Contains(t, run("--quiet --scope a tab list --scope agent").OK(), "Clicked")
	rig.Contains(t, run("tab --scope=b list --scope agent").OK(), "Other")
	run("--scope a screenshot --full-page --scope current --out " + filepath.Join(dir, "a.png")).OK()
	run("screenshot --scope a --json").Fails(client.InvalidParams, "cli_parse_error")
	run("observe --scope c --json").Fails(client.NotFound, "session_not_found")
	run("session list --scope a").OK()

	var state struct {
		ContextID     string `json:"context_id"`
		ObservationID string `json:"observation_id"`
		Kind          string
		Observation   struct {
			Text      string
			Truncated bool
		}
	}
	full := filepath.Join(dir, "full.json")
	run("cooperate sync --scope a --policy auto --max-tokens 100 --settle 1 --baseline o1 --save-full " + full).Exits(0).Decode(&state)
	rig.Equal(t, state.Observation.Truncated, true)
	run(
		"--context " + state.ContextID + " --observation " + state.ObservationID + " --scope a click " + rig.RefIn(
			t,
			state.Observation.Text,
			"button",
		),
	).OK()
	saved, err := os.ReadFile(full)
	rig.Must(t, err)
	rig.Must(t, json.Unmarshal(saved, &state))
	rig.Equal(t, state.Observation.Truncated, false)
	run("cooperate sync --scope c").Fails(client.NotFound, "session_not_found")

	for _, line := range []string{"cooperate wait", "recipe list", "--scope a step --action click", "video start", "debug rule-add"} {
		run(line+" --json").Fails(client.Unsupported, "not_implemented")
	}
}

func TestEachConversationHasASessionOfItsOwn(t *testing.T) {
	page := rig.NewSite(t).Page("/", "<title>Home</title>")
	in := func(conversation string, args ...string) rig.Result {
		cmd := rig.Shared(t).Command(rig.Client, args...)
		cmd.Env = append(cmd.Env, "CURSOR_TRACE_ID=editor", conversation)
		return rig.Run(t, cmd)
	}
	for _, variable := range []string{"CLAUDE_CODE_SESSION_ID", "COPILOT_AGENT_SESSION_ID", "CODEBUDDY_SESSION_ID", "CURSOR_CONVERSATION_ID"} {
		in(variable+"=first", "open", page).OK()
		in(variable+"=second", "observe", "--json").Fails(client.NotFound, "")
		in(variable+"=first", "close").OK()
	}
}
