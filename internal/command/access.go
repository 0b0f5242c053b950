package command

import (
	"bsk/client"
)

// AccessRequest asks the person for a task's sites.
var AccessRequest = define(Spec{
	Name: "access request", Group: Sessions, Access: Session, StartsSession: true, JoinsSession: true,
	Example: `access request --read docs.example --write git.example --for 30m --reason "File the bug"`,
	Summary: "Ask the person, once, for all the sites that a task needs",
	Detail: "With --read you may open, read, click and type, and with --write also send changes. The grants are for this session, " +
		"which is started if there is none. Without them, the person is asked at each first use.",
}, func(out *Printer, _ client.AccessParams, r client.Access) { printAccess(out, r, false) })

// AccessList prints the grants.
var AccessList = define(Spec{
	Name: "access list", Group: Sessions, Access: Daemon, Example: "access list",
	Summary: "Print the sites that you may read or change", Detail: "The host sees every principal's grants.",
}, func(out *Printer, _ client.None, r client.Access) { printAccess(out, r, r.Unasked) })

func printAccess(out *Printer, r client.Access, withPrincipals bool) {
	if r.Unasked {
		out.Line("you need no grant: the policy alone decides")
	} else if len(r.Grants) == 0 {
		out.Line("(no grants; ask with `bsk access request`)")
	}
	for _, grant := range r.Grants {
		if withPrincipals {
			out.Line("%s: %s", grant.Principal, grant)
		} else {
			out.Line("%s", grant)
		}
	}
}

// GranteeParams name a principal's site.
type GranteeParams struct {
	Site      string `json:"site" arg:"SITE" required:"true" help:"a host, which covers its subdomains, or an address on it"`
	Principal string `json:"principal" required:"true" help:"sandbox or sidecar:NAME"`
}

// GrantParams are the parameters of AccessGrant.
type GrantParams struct {
	GranteeParams
	Write bool          `json:"write,omitempty" help:"also let it send changes"`
	ForMS client.Millis `json:"for_ms,omitempty" flag:"for" span:"true" help:"how long, as in 30m, 8h or 7d; default: for good"`
}

// GrantChange is what a command has granted or revoked.
type GrantChange struct {
	Changed []client.Grant `json:"changed"`
	// Remaining are the principal's other grants that cover the site.
	Remaining []client.Grant `json:"remaining"`
}

// AccessGrant gives a grant without a question.
var AccessGrant = define(Spec{
	Name: "access grant", Group: Setup, Access: Admin, Example: "access grant git.example --write --principal sandbox --for 1h",
	Summary: "Let an agent read a site, or also change it",
	Detail:  "An address or localhost is granted on one port. A public suffix cannot be granted.",
}, func(out *Printer, _ GrantParams, r GrantChange) { printGrantChange(out, "granted to", r) })

// AccessRevoke ends grants.
var AccessRevoke = define(Spec{
	Name: "access revoke", Group: Setup, Access: Admin, Example: "access revoke git.example --principal sandbox",
	Summary: "End an agent's grants on a site, at both levels and at once",
}, func(out *Printer, _ GranteeParams, r GrantChange) { printGrantChange(out, "revoked from", r) })

func printGrantChange(out *Printer, verb string, r GrantChange) {
	for _, grant := range r.Changed {
		out.Line("%s %s: %s", verb, grant.Principal, grant)
	}
	for _, grant := range r.Remaining {
		out.Line("still in force: %s", grant)
	}
}
