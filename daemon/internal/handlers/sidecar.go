package handlers

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/instance"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/sidecars"
	"bsk/internal/command"
	"bsk/sidecar"
)

// sidecarCommands manage the named endpoints.
type sidecarCommands struct {
	*pipeline.Pipeline
	registry *sidecars.Registry
}

// RegisterSidecars gives the pipeline the commands about callers and their endpoints.
func RegisterSidecars(p *pipeline.Pipeline, registry *sidecars.Registry) {
	commands := sidecarCommands{p, registry}
	pipeline.Handle(p, command.SidecarAdd, commands.add)
	pipeline.Handle(p, command.SidecarList, commands.list)
	pipeline.Handle(p, command.SidecarRemove, commands.remove)
	pipeline.Handle(p, command.WhoAmI, commands.whoAmI)
}

func (c sidecarCommands) add(_ context.Context, call *pipeline.Call, params command.SidecarParams) (command.Sidecar, error) {
	added, err := c.registry.Add(params, func() error {
		if params.Policy == "" {
			return nil
		}
		_, err := policyCommands{c.Pipeline}.apply(call,
			string(sidecar.Named(params.Name)), policy.UsePreset(string(sidecar.Named(params.Name)), policy.Preset(params.Policy)))
		return err
	})
	if err == nil {
		c.complete(&added)
	}
	return added, err
}

func (c sidecarCommands) list(context.Context, *pipeline.Call, client.None) ([]command.Sidecar, error) {
	all, err := c.registry.List()
	for i := range all {
		c.complete(&all[i])
	}
	return all, err
}

func (c sidecarCommands) complete(s *command.Sidecar) {
	s.Policy, s.Sessions = c.presetOf(sidecar.Principal(s.Principal)), len(c.Sessions.Visible(sidecar.Principal(s.Principal)))
}

func (c sidecarCommands) presetOf(who sidecar.Principal) string {
	return string(c.Policy.Current().Summary(string(who)).Preset)
}

func (c sidecarCommands) remove(ctx context.Context, call *pipeline.Call, params command.SidecarName) (command.RemovedSidecar, error) {
	name, err := c.registry.Remove(params.Name)
	result := command.RemovedSidecar{Name: name, Stopped: []client.SessionID{}}
	if err != nil {
		return result, err
	}
	for _, s := range c.Sessions.Visible(sidecar.Named(name)) {
		if _, stopErr := c.Sessions.Stop(ctx, s, "its sidecar was removed"); stopErr != nil {
			failure := call.Explain(stopErr)
			err = client.Errorf(failure.Code, "sidecar %s is removed, but session %s did not stop: %s", name, s.ID(), failure.Message).
				WithHint("run `bsk session stop %s`", s.ID())
			continue
		}
		result.Stopped = append(result.Stopped, s.ID())
	}
	return result, err
}

func (c sidecarCommands) whoAmI(_ context.Context, call *pipeline.Call, _ client.None) (client.Identity, error) {
	caller := call.Caller
	identity := client.Identity{
		Principal: string(caller.Principal), Via: string(caller.Via), PID: caller.PID, Program: caller.Program,
		ContainerID: caller.Container, SamePIDNamespace: caller.SameNamespace,
		Policy: c.presetOf(caller.Principal), ReadsUserTabs: caller.Principal.ReadsUserTabs(),
	}
	if caller.UID >= 0 {
		identity.UID = &caller.UID
	}
	// Other sidecars' directories are left out: a sandbox has no business knowing of them.
	if caller.Principal != sidecar.Host {
		identity.OutOfBounds = []client.HostFile{{Path: instance.LockPath(c.registry.Dirs), PartOf: "the state directory"}}
	}
	if !caller.Principal.ReadsUserTabs() {
		shared := client.HostFile{Path: c.registry.Dirs.SharedSocket(), PartOf: "the shared BSK_HOME"}
		identity.OutOfBounds = append(identity.OutOfBounds, shared)
	}
	return identity, nil
}
