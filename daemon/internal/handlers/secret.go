package handlers

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/vault"
	"bsk/internal/command"
	"bsk/sidecar"
)

var secretName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)

func registerSecrets(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.SecretAdd, addSecret)
	pipeline.Handle(p, command.SecretList, listSecrets)
	pipeline.Handle(p, command.SecretRemove, removeSecret)
}

func addSecret(ctx context.Context, call *pipeline.Call, p command.SecretParams) (none command.AddedSecret, _ error) {
	description, err := describeSecret(p)
	if err != nil {
		return none, invalid(err).WithHint("nothing was stored; see `bsk secret add --help`")
	}
	line := ""
	if p.Command != nil {
		line = *p.Command
	}
	added, err := call.Gate.Vault.Add(ctx, description, p.Value, line)
	if err == nil {
		auditSecret(call, []string{fmt.Sprintf("%s %s at %s for %s", added.Kind, added.Name, added.Sites, added.Principals)}, nil)
	}
	return command.AddedSecret(added), err
}

func describeSecret(p command.SecretParams) (s client.Secret, _ error) {
	switch {
	case !secretName.MatchString(p.Name):
		return s, fmt.Errorf("a secret's name has letters, digits, dots, dashes and underscores")
	case p.Command != nil && strings.TrimSpace(*p.Command) == "":
		return s, fmt.Errorf("--command is empty")
	case p.Command != nil && (p.Store != "" || p.Value != ""):
		return s, fmt.Errorf("with --command there is no value to store")
	}
	s = client.Secret{Name: p.Name, Kind: p.Kind, Store: p.Store, Principals: slices.Compact(slices.Sorted(slices.Values(p.Principals)))}
	for _, principal := range s.Principals {
		if err := policy.CheckPrincipal(principal); err != nil {
			return s, err
		}
	}
	for _, site := range p.Sites {
		origin, err := vault.ParseSite(site)
		if err != nil {
			return s, fmt.Errorf("--site %w", err)
		}
		if !slices.Contains(s.Sites, origin) {
			s.Sites = append(s.Sites, origin)
		}
	}
	return s, nil
}

func removeSecret(ctx context.Context, call *pipeline.Call, p command.SecretName) (command.RemovedSecret, error) {
	notes, err := call.Gate.Vault.Remove(ctx, p.Name)
	if err == nil {
		auditSecret(call, nil, []string{p.Name})
	}
	return command.RemovedSecret{Name: p.Name, Notes: notes}, err
}

func auditSecret(call *pipeline.Call, added, removed []string) {
	r := audit.By(call.Caller, "")
	r.Kind, r.Command, r.Added, r.Removed = audit.PolicyChange, call.Spec.Name, added, removed
	call.Gate.Trail.Note(r)
}

func listSecrets(_ context.Context, call *pipeline.Call, _ client.None) ([]client.Secret, error) {
	all, err := call.Gate.Vault.List()
	listed := []client.Secret{}
	for _, s := range all {
		if call.Caller.Principal == sidecar.Host {
			listed = append(listed, s.Secret)
		} else if sites := call.Gate.SitesToList(s); len(sites) > 0 {
			listed = append(listed, client.Secret{Name: s.Name, Kind: s.Kind, Sites: sites})
		}
	}
	return listed, err
}

// checkSecret fails if a step would enter a secret that does not exist, so that no earlier step runs in vain.
func checkSecret(call *pipeline.Call, params any) error {
	fill, fills := params.(*command.FillParams)
	if !fills || fill.FromSecret == "" {
		return nil
	}
	_, err := call.Gate.FindSecret(fill.FromSecret)
	return err
}
