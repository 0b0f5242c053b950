package handlers

import (
	"context"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/policy"
	"bsk/internal/command"
	"bsk/sidecar"
)

// maxGrantTime keeps a grant's end within what a date can say.
const maxGrantTime = 3650 * 24 * time.Hour

// accessCommands ask for, list, give and end grants.
type accessCommands struct{ *pipeline.Pipeline }

func registerAccess(p *pipeline.Pipeline) {
	commands := accessCommands{p}
	pipeline.Handle(p, command.AccessRequest, commands.request)
	pipeline.Handle(p, command.AccessList, commands.list)
	pipeline.Handle(p, command.AccessGrant, commands.grant)
	pipeline.Handle(p, command.AccessRevoke, commands.revoke)
}

func (c accessCommands) request(ctx context.Context, call *pipeline.Call, params client.AccessParams) (none client.Access, _ error) {
	task := gate.Task{For: params.ForMS.Duration(), Reason: strings.TrimSpace(params.Reason)}
	if err := checkGrantTime(params.ForMS); err != nil {
		return none, err
	}
	for i, text := range slices.Concat(params.Write, params.Read) {
		site, err := policy.ParseGrantSite(text)
		if err != nil {
			return none, invalid(err).WithHint("give each site its own --read or --write")
		}
		wish := gate.Wish{Site: site, Level: policy.MayRead}
		if i < len(params.Write) {
			wish.Level = policy.MayWrite
		}
		if !slices.ContainsFunc(task.Wishes, func(w gate.Wish) bool { return w.Site.Covers(site) }) {
			task.Wishes = append(task.Wishes, wish)
		}
	}
	if task.Reason != "" {
		call.Session.NoteTask(task.Reason)
	}
	if err := call.Gate.RequestAccess(ctx, task); err != nil {
		return none, err
	}
	principal := string(call.Caller.Principal)
	access := c.accessOf(principal, c.Grants.Of(principal, call.Session.ID()))
	access.Grants = slices.DeleteFunc(access.Grants, func(g client.Grant) bool {
		return !slices.ContainsFunc(task.Wishes, func(w gate.Wish) bool { return covers(g, w.Site) })
	})
	return access, nil
}

func (c accessCommands) list(_ context.Context, call *pipeline.Call, _ client.None) (client.Access, error) {
	who := call.Caller.Principal
	grants := slices.DeleteFunc(c.Grants.All(), func(g consent.Grant) bool { return who != sidecar.Host && g.Principal != string(who) })
	if err := c.Grants.Err(); err != nil && who == sidecar.Host {
		return client.Access{}, client.Errorf(client.ProtocolError, "%v", err).WithReason("store_unreadable")
	}
	return c.accessOf(string(who), grants), nil
}

func (c accessCommands) accessOf(principal string, grants []consent.Grant) client.Access {
	rules := c.Policy.Current()
	access := client.Access{Grants: describeGrants(grants), Unasked: !rules.NeedsConsent(principal, "")}
	for _, site := range rules.Summary(principal).Allow {
		if !access.Unasked {
			access.Grants = append(access.Grants, client.Grant{Principal: principal, Site: site, Level: policy.MayWrite.String(), Standing: true})
		}
	}
	return access
}

func (c accessCommands) grant(_ context.Context, call *pipeline.Call, params command.GrantParams) (none command.GrantChange, _ error) {
	site, err := siteOfGrant(params.GranteeParams)
	if err == nil {
		err = checkGrantTime(params.ForMS)
	}
	if err != nil {
		return none, err
	}
	grant, action := consent.Grant{Principal: params.Principal, Site: site, Level: policy.MayRead}, policy.Read
	if params.Write {
		grant.Level, action = policy.MayWrite, policy.Post
	}
	if params.ForMS > 0 {
		grant.Until = time.Now().Add(params.ForMS.Duration()).Round(0)
	}
	if decision := c.Policy.Current().Decide(params.Principal, site.URL(), action); decision.Verdict == policy.Deny {
		return none, client.Errorf(client.InvalidParams, "a grant would do nothing, since the policy refuses this: %s", decision.Reason).
			WithHint("see `bsk policy show`")
	}
	if err := c.Grant(byHost(call), grant); err != nil {
		return none, err
	}
	c.SpreadRules()
	change := command.GrantChange{Changed: describeGrants([]consent.Grant{grant})}
	change.Remaining = slices.DeleteFunc(c.covering(params.Principal, site), func(g client.Grant) bool { return g == change.Changed[0] })
	return change, nil
}

func (c accessCommands) revoke(_ context.Context, call *pipeline.Call, params command.GranteeParams) (none command.GrantChange, _ error) {
	site, err := siteOfGrant(params)
	if err != nil {
		return none, err
	}
	revoked, err := c.RevokeNow(byHost(call), params.Principal, site)
	if err != nil {
		return none, err
	}
	change := command.GrantChange{Changed: describeGrants(revoked), Remaining: c.covering(params.Principal, site)}
	if len(change.Remaining) > 0 {
		return none, client.Errorf(client.InvalidParams, "%s can still use %s, by the wider grant %q", params.Principal, site, change.Remaining[0]).
			WithReason("still_granted").
			WithHint("end that one, or run `bsk policy deny %s --principal %s`", site, params.Principal)
	}
	if len(revoked) == 0 {
		return none, client.Errorf(client.NotFound, "%s has no grant on %s", params.Principal, site).
			WithReason("grant_not_found").WithHint("see `bsk access list`")
	}
	return change, nil
}

// covering returns a principal's grants, in any session, that hold on the whole of a site.
func (c accessCommands) covering(principal string, site policy.Site) []client.Grant {
	own := slices.DeleteFunc(c.Grants.All(), func(g consent.Grant) bool { return g.Principal != principal || g.Request.Address != "" })
	return slices.DeleteFunc(c.accessOf(principal, own).Grants, func(g client.Grant) bool { return !covers(g, site) })
}

func covers(grant client.Grant, site policy.Site) bool {
	var granted policy.Site
	return granted.UnmarshalText([]byte(grant.Site)) == nil && granted.Covers(site)
}

func siteOfGrant(params command.GranteeParams) (none policy.Site, _ error) {
	if err := policy.CheckPrincipal(params.Principal); err != nil {
		return none, invalid(err)
	}
	if params.Principal == string(sidecar.Host) {
		return none, client.Errorf(client.InvalidParams, "host needs no grant").WithHint("name sandbox or sidecar:NAME")
	}
	site, err := policy.ParseGrantSite(params.Site)
	if err != nil {
		return none, invalid(err)
	}
	return site, nil
}

func checkGrantTime(span client.Millis) error {
	if span != 0 && (span < 1000 || int64(span) > maxGrantTime.Milliseconds()) {
		return client.Errorf(client.InvalidParams, "--for must be between 1s and %s", command.FormatDuration(maxGrantTime))
	}
	return nil
}

func byHost(call *pipeline.Call) audit.Record {
	return audit.Record{By: string(sidecar.Host), PID: call.Caller.PID, Command: call.Spec.Name}
}

func describeGrants(grants []consent.Grant) []client.Grant {
	described := make([]client.Grant, len(grants))
	for i, grant := range grants {
		described[i] = describeGrant(grant)
	}
	return described
}

func describeGrant(g consent.Grant) client.Grant {
	described := client.Grant{
		Principal: g.Principal,
		Site:      g.Site.String(),
		Level:     g.Level.String(),
		Request:   g.Request.String(),
		SessionID: g.Session,
		Reason:    g.Reason,
	}
	if !g.Until.IsZero() {
		described.UntilMS = g.Until.UnixMilli()
	}
	return described
}
