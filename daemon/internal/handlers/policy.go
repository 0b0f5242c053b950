package handlers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/tab"
	"bsk/internal/command"
	"bsk/sidecar"
)

// policyCommands read and edit the policy.
type policyCommands struct{ *pipeline.Pipeline }

func registerPolicy(p *pipeline.Pipeline) {
	commands := policyCommands{p}
	pipeline.Handle(p, command.PolicyShow, commands.show)
	pipeline.Handle(p, command.PolicyExplain, commands.explain)
	pipeline.Handle(p, command.PolicyUse, commands.use)
	pipeline.Handle(p, command.PolicyAllow, commands.editSite(policy.AllowSite))
	pipeline.Handle(p, command.PolicyDeny, commands.editSite(policy.DenySite))
	pipeline.Handle(p, command.PolicyForget, commands.editSite(policy.ForgetSite))
}

func (c policyCommands) show(_ context.Context, call *pipeline.Call, _ client.None) (state command.PolicyState, _ error) {
	principals := []string{string(call.Caller.Principal)}
	if call.Caller.Principal == sidecar.Host {
		state.Path, principals = c.Policy.Path(), append([]string{policy.Everyone}, c.Policy.Current().Principals()...)
	}
	for _, grant := range c.Grants.All() {
		if call.Caller.Principal == sidecar.Host && grant.Session == "" && !slices.Contains(principals, grant.Principal) {
			principals = append(principals, grant.Principal)
		}
	}
	if err := c.Policy.Err(); err != nil {
		state.Error, state.FailsClosed = err.Error(), c.Policy.Current().FailsClosed()
	}
	for _, principal := range principals {
		state.Rules = append(state.Rules, c.rulesOf(principal))
	}
	return state, nil
}

func (c policyCommands) rulesOf(principal string) command.PolicyRules {
	summary := c.Policy.Current().Summary(principal)
	rules := command.PolicyRules{
		Principal: cmp.Or(principal, "everyone"), Preset: string(summary.Preset),
		Deny: summary.Deny, Allow: summary.Allow, OnlyAllowed: summary.OnlyAllowed, SitePresets: map[string]string{},
	}
	for site, preset := range summary.Sites {
		rules.SitePresets[site] = string(preset)
	}
	for _, grant := range c.Grants.Of(principal, "") {
		rules.Grants = append(rules.Grants, describeGrant(grant))
	}
	return rules
}

func (c policyCommands) explain(_ context.Context, call *pipeline.Call, params command.ExplainParams) (none command.Explanation, _ error) {
	caller := string(call.Caller.Principal)
	principal := cmp.Or(params.Principal, caller)
	if err := policy.CheckPrincipal(principal); err != nil {
		return none, invalid(err)
	}
	if principal != caller && call.Caller.Principal != sidecar.Host {
		return none, client.Errorf(client.PermissionDenied, "only the host may ask about another principal").
			WithReason("host_only").WithHint("leave out --principal")
	}
	address, err := tab.CheckURL(params.URL)
	if err != nil && client.AsError(err).Code == client.InvalidParams {
		return none, err
	}
	decision := c.Policy.Current().Decide(principal, cmp.Or(address, params.URL), policy.Action(params.Action))
	if decision.Verdict != policy.Deny {
		c.explainConsent(&decision, principal, cmp.Or(address, params.URL), policy.Action(params.Action))
	}
	return command.Explanation{
		Verdict: string(decision.Verdict), Principal: principal, Action: params.Action,
		Site: decision.Site, Reason: decision.Reason, Rule: decision.Rule.Text, Line: decision.Rule.Line,
	}, nil
}

// explainConsent names the lasting grant behind a decision, or says that the person would be asked for one.
func (c policyCommands) explainConsent(decision *policy.Decision, principal, url string, action policy.Action) {
	needed, rules := policy.MayRead, c.Policy.Current()
	if action == policy.Post || action == policy.Evaluate {
		needed = policy.MayWrite
	}
	if rules.Level(principal, policy.Granted{}, url) >= needed {
		return
	}
	for _, grant := range c.Grants.Of(principal, "") {
		if grant.Level >= needed && grant.Site.Contains(url) && grant.Request.Address == "" {
			decision.Rule = policy.Rule{Text: "grant: " + describeGrant(grant).String()}
			decision.Reason = fmt.Sprintf("%s has a grant to %s on %s, and %s", principal, grant.Level, grant.Site, decision.Reason)
			return
		}
	}
	decision.Verdict, decision.Rule = policy.Ask, policy.Rule{Text: "nothing without consent"}
	decision.Reason = fmt.Sprintf("%s has no lasting grant to %s on %s, so the person is asked", principal, needed, decision.Site)
}

func (c policyCommands) use(_ context.Context, call *pipeline.Call, params command.PresetParams) (command.PolicyRules, error) {
	preset, err := policy.ParsePreset(params.Preset)
	if err != nil {
		return command.PolicyRules{}, invalid(err)
	}
	return c.apply(call, params.Principal, policy.UsePreset(params.Principal, preset))
}

func (c policyCommands) editSite(
	edit func(string, policy.Site) policy.Edit,
) func(context.Context, *pipeline.Call, command.SiteParams) (command.PolicyRules, error) {
	return func(_ context.Context, call *pipeline.Call, params command.SiteParams) (command.PolicyRules, error) {
		site, err := policy.ParseSite(params.Site)
		if err != nil {
			return command.PolicyRules{}, invalid(err)
		}
		return c.apply(call, params.Principal, edit(params.Principal, site))
	}
}

func (c policyCommands) apply(call *pipeline.Call, principal string, edit policy.Edit) (none command.PolicyRules, _ error) {
	if err := policy.CheckPrincipal(principal); principal != policy.Everyone && err != nil {
		return none, invalid(err)
	}
	author := policy.Author{Principal: string(call.Caller.Principal), PID: call.Caller.PID, Command: call.Spec.Name}
	if err := c.Policy.Apply(edit, author); err != nil {
		return none, invalid(err).WithHint("nothing was changed; the file is %s", c.Policy.Path())
	}
	return c.rulesOf(principal), nil
}

func invalid(err error) *client.Error { return client.Errorf(client.InvalidParams, "%v", err) }
