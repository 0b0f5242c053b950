package command

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"bsk/client"
	"bsk/internal/skill"
)

type installSkillParams struct {
	Harnesses []string `json:"-" flag:"harness" short:"H" help:"a harness's id, as in --list; repeat for several"`
	All       bool     `json:"-" flag:"all" help:"every harness that is detected"`
	Yes       bool     `json:"-" flag:"yes" short:"y" help:"the same as --all, unless --harness is given"`
	List      bool     `json:"-" flag:"list" help:"list the harnesses, and install nothing"`
	Source    string   `json:"-" flag:"source" help:"install this SKILL.md in place of bsk's own; it is never refreshed"`
	Force     bool     `json:"-" flag:"force" help:"replace a copy that was edited"`
}

// SkillReport is the result of install-skill: the harnesses with --list, else the outcome.
type SkillReport struct {
	Harnesses []HarnessInfo `json:"harnesses,omitempty"`
	*SkillOutcome
}

// HarnessInfo describes a harness.
type HarnessInfo struct {
	ID              string `json:"id"`
	SkillsDir       string `json:"skills_dir"`
	Detected        bool   `json:"detected"`
	DetectionDetail string `json:"detection_detail,omitempty"`
	Installed       bool   `json:"installed"`
}

// SkillOutcome says what became of each harness's copy.
type SkillOutcome struct {
	Success  bool          `json:"success"`
	ExitCode int           `json:"exit_code"`
	Results  []SkillResult `json:"results"`
	Errors   []SkillError  `json:"errors"`
}

// SkillResult is a copy that was installed, updated or skipped.
type SkillResult struct {
	Harness string `json:"harness"`
	Path    string `json:"path"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"` // why it was skipped
}

// SkillError is a copy that could not be written.
type SkillError struct {
	Harness string `json:"harness"`
	Message string `json:"message"`
}

var _ = define(Spec{
	Name: "install-skill", Group: Setup, Access: Anywhere, Example: "install-skill --harness claude-code",
	Summary: "Give agent harnesses the skill that teaches bsk",
	Detail: "Without a choice of harnesses it asks. A copy that you have edited is left alone, unless you add --force. " +
		"The skill alone does not contain an agent: `bsk setup` installs it too, and does.",
}, printSkillReport).Runs(installSkill)

func printSkillReport(out *Printer, _ installSkillParams, r SkillReport) {
	if r.SkillOutcome == nil {
		list(out, r.Harnesses, "", []any{"HARNESS", "DETECTED", "INSTALLED", "SKILLS DIRECTORY"}, func(h HarnessInfo) []any {
			return []any{h.ID, h.Detected, h.Installed, h.SkillsDir}
		})
		return
	}
	for _, result := range r.Results {
		out.Note("%s", strings.TrimSuffix(result.Harness+": "+result.Status+" "+result.Path+": "+result.Reason, ": "))
	}
	for _, failure := range r.Errors {
		out.Problem("error: %s: %s", failure.Harness, failure.Message)
	}
	out.Note("note: outside a sandbox an agent is host, and is never asked for consent; `bsk setup` changes that")
}

func installSkill(ctx context.Context, env *Env, p installSkillParams) (none SkillReport, _ error) {
	if p.List {
		return listHarnesses()
	}
	content := skill.Bundled()
	if p.Source != "" {
		text, err := readText(env, p.Source)
		if err != nil {
			return none, err
		}
		if strings.TrimSpace(text) == "" {
			return none, client.Errorf(client.InvalidParams, "%s is empty", p.Source)
		}
		content = skill.Skill{skill.Main: []byte(strings.ReplaceAll(text, "\r\n", "\n"))}
	}
	harnesses, err := chooseHarnesses(ctx, env, p)
	if err != nil {
		return none, err
	}
	outcome := &SkillOutcome{Results: []SkillResult{}, Errors: []SkillError{}}
	for _, h := range harnesses {
		if result, err := installFor(h, content, p); err != nil {
			outcome.Errors, outcome.ExitCode = append(outcome.Errors, SkillError{h.ID, err.Error()}), client.Local.ExitCode()
		} else {
			outcome.Results = append(outcome.Results, result)
		}
	}
	outcome.Success, env.Out.Exit = outcome.ExitCode == 0, outcome.ExitCode
	return SkillReport{SkillOutcome: outcome}, nil
}

func installFor(h skill.Harness, content skill.Skill, p installSkillParams) (SkillResult, error) {
	installed, err := h.Copy()
	if err != nil {
		return SkillResult{}, err
	}
	result := SkillResult{Harness: h.ID, Path: filepath.Join(installed.Dir, skill.Main), Status: "updated"}
	switch state := installed.State(); {
	case state == skill.Absent:
		result.Status = "installed"
	case p.Force:
	case installed.Holds(content):
		result.Reason = "it is up to date"
	case state == skill.Edited:
		result.Reason = "it was edited, or not written by bsk; --force replaces it"
	case state == skill.Newer:
		result.Reason = "a newer bsk wrote it; --force replaces it"
	case state == skill.Custom && p.Source == "":
		result.Reason = "it came from --source; --force replaces it"
	}
	if result.Reason != "" {
		result.Status = "skipped"
		return result, nil
	}
	return result, installed.Write(content, p.Source != "")
}

func listHarnesses() (report SkillReport, _ error) {
	for _, h := range skill.Harnesses {
		installed, err := h.Copy()
		if err != nil {
			return report, err
		}
		info := HarnessInfo{ID: cmp.Or(h.ListedAs, h.ID), SkillsDir: filepath.Dir(installed.Dir), Installed: installed.State() != skill.Absent}
		if sign := h.Detect(); sign != "" {
			info.Detected, info.DetectionDetail = true, sign+" exists"
		}
		report.Harnesses = append(report.Harnesses, info)
	}
	return report, nil
}

func chooseHarnesses(ctx context.Context, env *Env, p installSkillParams) (chosen []skill.Harness, err error) {
	var detected []string
	for _, h := range skill.Harnesses {
		if h.Detect() != "" {
			detected = append(detected, h.ID)
		}
	}
	names := p.Harnesses
	switch {
	case p.All || p.Yes && len(names) == 0:
		names = slices.Concat(names, detected)
	case len(names) == 0:
		if names, err = askForHarnesses(ctx, env, detected); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, client.Errorf(client.NotFound, "no agent harness was detected").
			WithHint("name one with --harness; see `bsk install-skill --list`")
	}
	for _, name := range names {
		h, err := skill.Find(name)
		if err != nil {
			return nil, client.Errorf(client.InvalidParams, "%v", err)
		}
		if !slices.ContainsFunc(chosen, func(other skill.Harness) bool { return other.ID == h.ID }) {
			chosen = append(chosen, h)
		}
	}
	return chosen, nil
}

func askForHarnesses(ctx context.Context, env *Env, detected []string) ([]string, error) {
	unanswered := client.Errorf(client.InvalidParams, "no harness was chosen, and there is nobody at a terminal to ask").
		WithHint("add --harness ID or --all; see `bsk install-skill --list`")
	if !env.CanAsk() {
		return nil, unanswered
	}
	env.Out.Problem("Detected: %s", cmp.Or(strings.Join(detected, ", "), "none"))
	answer, err := env.Ask(ctx, "Install the skill for which harnesses? Type their ids, or press Enter for those detected.")
	if errors.Is(err, io.EOF) {
		return nil, unanswered
	} else if err != nil {
		return nil, client.Errorf(client.Cancelled, "nothing was installed")
	}
	if names := strings.Fields(strings.ReplaceAll(answer, ",", " ")); len(names) > 0 {
		return names, nil
	}
	return detected, nil
}

// refreshingSkill updates the installed copies of the skill as a task begins. A home that cannot be
// written is usual in a sandbox, so only doctor reports that.
func refreshingSkill[P, R any](def Def[P, R]) Def[P, R] {
	run := def.run
	def.run = func(ctx context.Context, env *Env, params any) (any, error) {
		_, _ = skill.Refresh()
		return run(ctx, env, params)
	}
	return def
}
