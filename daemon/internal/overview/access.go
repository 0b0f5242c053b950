package overview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

// access returns an overview without its history.
func (s *Server) access(v viewer) (overview protocol.Overview) {
	current := s.Policy.Current()
	if s.Policy.Err() != nil {
		overview.Problems = append(overview.Problems, "The policy file has a mistake, and is not applied. Run “bsk policy show”.")
	}
	if s.Grants.Err() != nil {
		overview.Problems = append(overview.Problems, "The stored grants cannot be read, so none is in force. Run “bsk logs”.")
	}
	if _, failed := s.unrevoked.Load(v.browser); failed {
		overview.Problems = append(overview.Problems, "The grant could not be revoked. Pause the agent, and run “bsk logs”.")
	}
	overview.Denied = current.Summary(policy.Everyone).Deny

	grants := map[string][]protocol.SiteGrant{}
	for _, grant := range s.grantsOf(v) {
		shown := protocol.SiteGrant{
			Site: grant.Site.String(), Write: grant.Level == policy.MayWrite, Request: grant.Request.String(), Session: string(grant.Session),
		}
		if !grant.Until.IsZero() {
			shown.UntilMS = grant.Until.UnixMilli()
		}
		if !v.remote || grant.Session != "" { // a lasting one may have been asked of another person
			shown.Reason = grant.Reason
		}
		grants[grant.Principal] = append(grants[grant.Principal], shown)
	}
	principals := slices.Collect(maps.Keys(grants))
	if !v.remote {
		principals = append(append(principals, string(sidecar.Sandbox)), current.Principals()...)
	}
	for _, session := range s.sessionsOf(v) {
		principals = append(principals, session.Principal)
	}
	slices.Sort(principals)
	for _, principal := range slices.Compact(principals) {
		rules := rulesOf(principal, current.Summary(principal), overview.Denied)
		overview.Access = append(overview.Access, protocol.Access{Principal: principal, Rules: rules, Grants: grants[principal]})
	}
	return overview
}

// grantsOf returns the grants that a viewer may see and revoke.
func (s *Server) grantsOf(v viewer) []consent.Grant {
	sessions := s.sessionsOf(v)
	return slices.DeleteFunc(s.Grants.All(), func(grant consent.Grant) bool {
		return grant.Session != "" &&
			!slices.ContainsFunc(sessions, func(info client.SessionInfo) bool { return info.SessionID == grant.Session })
	})
}

func (s *Server) revoke(v viewer, wanted protocol.Revocation) {
	s.unrevoked.Delete(v.browser)
	for _, grant := range s.grantsOf(v) {
		if grant.Principal != wanted.Principal || grant.Site.String() != wanted.Site {
			continue
		}
		if _, err := s.RevokeNow(audit.Record{By: "person"}, grant.Principal, grant.Site); err != nil {
			s.Log.Error("revoke a grant for the person", "error", err)
			s.unrevoked.Store(v.browser, true)
		}
		return
	}
}

var presetWords = map[policy.Preset]string{
	policy.Open:     "never has to ask",
	policy.Standard: "asks as usual",
	policy.ReadOnly: "can change nothing",
}

// rulesOf words what the policy file says of a principal, since a list of grants alone would look like all that it may do.
func rulesOf(principal string, summary policy.Summary, deniedToAll []string) (rules []string) {
	say := func(format string, sites []string) {
		if len(sites) > 0 {
			rules = append(rules, fmt.Sprintf(format, strings.Join(sites, ", ")))
		}
	}
	if principal == string(sidecar.Host) {
		rules = append(rules, "It runs as the host’s own user, and needs no grants.")
	}
	if summary.Preset != policy.Standard {
		rules = append(rules, fmt.Sprintf("By the policy, it %s.", presetWords[summary.Preset]))
	}
	for _, site := range slices.Sorted(maps.Keys(summary.Sites)) {
		rules = append(rules, fmt.Sprintf("On %s it %s.", site, presetWords[summary.Sites[site]]))
	}
	say("The policy allows it %s.", summary.Allow)
	if summary.OnlyAllowed {
		rules = append(rules, "Every site that the policy does not allow is denied.")
	}
	say("It is also denied %s.", slices.DeleteFunc(summary.Deny, func(site string) bool { return slices.Contains(deniedToAll, site) }))
	return rules
}
