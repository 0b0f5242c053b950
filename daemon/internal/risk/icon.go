package risk

import (
	"slices"
	"strings"
)

// Icon is what hints at the meaning of a control that has no words.
type Icon struct {
	Tips      []string `json:"tips,omitempty"`      // tooltips and titles
	Names     []string `json:"names,omitempty"`     // classes, ids, and the names of symbols and image files
	Addresses []string `json:"addresses,omitempty"` // to which a script would send
}

func (j judge) inIcon() Finding {
	const where = "its icon says"
	if j.isTextField() {
		return Finding{}
	}
	for _, tip := range j.Icon.Tips {
		if f := j.custom.search(split(tip), where); f.Kind != "" {
			return f
		}
		if f := j.inLabel(builtIn().read(tip), where); f.Kind != "" {
			return f
		}
	}
	for _, address := range j.Icon.Addresses {
		if f := judgeRequest(Request{URL: address}, Rules{}); f.Kind != "" {
			return f
		}
	}
	// Words for people outrank those for programs: a cross that is called "delete" may say "Close".
	t := terms()
	if len(j.Icon.Tips) > 0 ||
		slices.ContainsFunc(j.Icon.Names, func(name string) bool { return splitIdentifier(name).containsAny(t.Dismissing) }) {
		return Finding{}
	}
	if strings.Contains(j.Name, "🗑") {
		return Finding{Delete, "its icon is a wastebasket"}
	}
	for _, name := range j.Icon.Names {
		if f := inOperation(splitIdentifier(name), where, t.Icons); f.Kind != "" {
			return f
		}
	}
	return Finding{}
}
