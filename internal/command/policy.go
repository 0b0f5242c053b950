package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bsk/client"
)

// PolicyState is the policy in force.
type PolicyState struct {
	// Path is the policy file's. Only the host is told.
	Path string `json:"path,omitempty"`
	// Error is what is wrong with the file. Its last good version then holds, unless FailsClosed
	// says that the daemon has read none, and refuses everything.
	Error       string        `json:"error,omitempty"`
	FailsClosed bool          `json:"fails_closed,omitempty"`
	Rules       []PolicyRules `json:"rules"`
}

// Meanwhile says what is in force while the file has an error.
func (s PolicyState) Meanwhile() string {
	if s.FailsClosed {
		return "every site is refused until it is fixed"
	}
	return "the last good policy holds until it is fixed"
}

// PolicyRules are what holds for one principal.
type PolicyRules struct {
	Principal string   `json:"principal"` // or "everyone"
	Preset    string   `json:"preset"`
	Deny      []string `json:"deny"`
	Allow     []string `json:"allow"`
	// OnlyAllowed says that every site outside Allow is refused.
	OnlyAllowed bool              `json:"only_allowed"`
	SitePresets map[string]string `json:"site_presets,omitempty"`
	// Grants are those that outlast a session.
	Grants []client.Grant `json:"grants,omitempty"`
}

// PolicyShow prints the policy.
var PolicyShow = define(Spec{
	Name: "policy show", Group: Setup, Access: Daemon, Example: "policy show",
	Summary: "Print the rules in force", Detail: "The host sees every principal's rules, and any other caller its own.",
}, func(out *Printer, _ client.None, r PolicyState) {
	if r.Path != "" {
		out.Line("file: %s", r.Path)
	}
	if r.Error != "" {
		out.Line("error: %s; %s", r.Error, r.Meanwhile())
	}
	for _, rules := range r.Rules {
		printRules(out, rules)
	}
})

func printRules(out *Printer, r PolicyRules) {
	out.Line("%s: preset=%s", r.Principal, cmp.Or(r.Preset, "none"))
	if len(r.Deny) > 0 {
		out.Line("  deny: %s", strings.Join(r.Deny, ", "))
	}
	if len(r.Allow) > 0 {
		out.Line("  allow: %s", strings.Join(r.Allow, ", "))
	}
	if r.OnlyAllowed {
		out.Line("  every site that is not allowed by name is refused")
	}
	for _, site := range slices.Sorted(maps.Keys(r.SitePresets)) {
		out.Line("  on %s: preset=%s", site, r.SitePresets[site])
	}
	for _, grant := range r.Grants {
		out.Line("  grant: %s", grant)
	}
}

// PolicyScope says whose rules to change.
type PolicyScope struct {
	Principal string `json:"principal,omitempty" help:"host, sandbox or sidecar:NAME; default: everyone"`
}

// PresetParams are the parameters of PolicyUse.
type PresetParams struct {
	Preset string `json:"preset" arg:"PRESET" required:"true" help:"standard, open or read-only"`
	PolicyScope
}

// SiteParams name a site in a list.
type SiteParams struct {
	Site string `json:"site" arg:"SITE" required:"true" help:"a host, which covers its subdomains, with an optional port"`
	PolicyScope
}

// The commands that edit the policy file. They keep its comments, and print the resulting rules.
var (
	PolicyUse   = editPolicy[PresetParams]("policy use", "read-only", "Choose a preset: standard, open or read-only")
	PolicyAllow = editPolicy[SiteParams]("policy allow", "example.com",
		"Put a site on the allow list; sites that are not on it are then refused")
	PolicyDeny   = editPolicy[SiteParams]("policy deny", "bank.example", "Put a site on the deny list")
	PolicyForget = editPolicy[SiteParams]("policy forget", "bank.example", "Take a site off the allow and deny lists")
)

func editPolicy[P any](name, example, summary string) Def[P, PolicyRules] {
	spec := Spec{Name: name, Group: Setup, Access: Admin, Summary: summary, Example: name + " " + example}
	return define(spec, func(out *Printer, _ P, r PolicyRules) { printRules(out, r) })
}

// ExplainParams are the parameters of PolicyExplain.
type ExplainParams struct {
	URL       string `json:"url" arg:"URL" required:"true"`
	Action    string `json:"action,omitempty" enum:"read,navigate,borrow,click,type,upload,evaluate,post,irreversible" default:"navigate" help:"what would be done there"`
	Principal string `json:"principal,omitempty" help:"who would do it; default: you. Only the host may name another"`
}

// Explanation is what the policy says of one action.
type Explanation struct {
	Verdict   string `json:"verdict"` // "allow", "ask" or "deny"
	Principal string `json:"principal"`
	Action    string `json:"action"`
	Site      string `json:"site,omitempty"`
	Reason    string `json:"reason"`
	Rule      string `json:"rule"`
	Line      int    `json:"line,omitempty"` // of the rule in the policy file
}

// PolicyExplain tries the policy on an address.
var PolicyExplain = define(Spec{
	Name: "policy explain", Group: Setup, Access: Daemon, Example: "policy explain https://example.com/ --action evaluate",
	Summary: "Say what the policy decides for an address, and by which rule", Detail: "Nothing is sent to the address.",
}, func(out *Printer, _ ExplainParams, r Explanation) {
	out.Line("%s: %s", r.Verdict, r.Reason)
	if r.Line > 0 {
		out.Line("rule: %s (line %d)", r.Rule, r.Line)
	} else if strings.HasPrefix(r.Rule, "grant: ") {
		out.Line("%s", r.Rule)
	} else {
		out.Line("rule: %s (built in)", r.Rule)
	}
})
