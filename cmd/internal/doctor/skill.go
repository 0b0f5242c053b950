package doctor

import (
	"strings"

	"bsk/client"
	"bsk/internal/command"
	"bsk/internal/skill"
)

// checkSkill also updates the copies that are old.
func checkSkill() command.Check {
	const name = "agent skill up to date"
	found, err := skill.Refresh()
	if err != nil {
		return fail(name, client.AsError(err).WithHint("run `bsk install-skill --all` as a user who may write there"))
	}
	var parts []string
	for _, kind := range []struct {
		state skill.State
		words string
	}{
		{skill.Current, "current"},
		{skill.Old, "updated now"},
		{skill.Edited, "edited, so left alone"},
		{skill.Custom, "your own, so left alone"},
		{skill.Newer, "from a newer bsk"},
	} {
		if harnesses := found[kind.state]; len(harnesses) > 0 {
			parts = append(parts, kind.words+": "+strings.Join(harnesses, ", "))
		}
	}
	switch {
	case len(parts) == 0:
		return notApplicable(name, "not installed; `bsk setup` on the host installs it")
	case len(found[skill.Current])+len(found[skill.Old]) == 0:
		return notApplicable(name, strings.Join(parts, "; "))
	default:
		return pass(name, "%s", strings.Join(parts, "; "))
	}
}
