package trace

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"bsk/client"
	"bsk/internal/printable"
)

// renamed holds, for each text that a saved task typed, the one that the replay types in its place. A later step
// that names the old text whole, such as the link that a search has found, means the new one.
type renamed map[string]string

// note passes over a number or a letter, which may well stand for something else.
func (r renamed) note(step client.TraceStep, now string) {
	if old := step.Value; old != nil && step.Op != "dialog" && len(*old) > 2 && strings.ContainsFunc(*old, unicode.IsLetter) {
		r[*old] = now
	}
}

func (r renamed) text(old string) string {
	if now, changed := r[old]; changed {
		return now
	}
	return old
}

func (r renamed) written(target client.Target) client.Target {
	for old, now := range r {
		if role, found := strings.CutSuffix(string(target), " "+printable.Quote(old)); found && role != "button" {
			return client.Target(role + " " + printable.Quote(now))
		}
	}
	return target
}

// target leaves the names of buttons and fields alone: those are the page's words, and not its data.
func (r renamed) target(old *client.TraceTarget) *client.TraceTarget {
	if old == nil {
		return nil
	}
	now := *old
	now.Ctx, now.Near, now.Written = r.text(old.Ctx), r.text(old.Near), r.written(old.Written)
	if !slices.Contains([]string{"button", "textbox", "searchbox", "combobox"}, old.Role) {
		now.Name = r.text(old.Name)
	}
	if now != *old {
		now.Href = ""
	}
	return &now
}

func (r renamed) apply(step *client.TraceStep) {
	if len(r) == 0 {
		return
	}
	step.Target, step.Drop, step.Expect = r.target(step.Target), r.target(step.Drop), slices.Clone(step.Expect)
	for i, e := range step.Expect {
		if text, isText := e.Equals.(string); isText {
			step.Expect[i].Equals = r.text(text)
		}
		step.Expect[i].Target = r.written(e.Target)
	}
	var named struct {
		Text   string
		Target client.Target
	}
	if !IsRead(*step) || json.Unmarshal(step.Params, &named) != nil {
		return
	}
	if named.Text != "" {
		step.Params = with(step.Params, "text", r.text(named.Text))
	}
	if named.Target != "" {
		step.Params = with(step.Params, "target", r.written(named.Target))
	}
}
