package handlers

import (
	"context"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/sidecars"
	"bsk/internal/command"
	"bsk/sidecar"
)

// RegisterHolds registers pause and resume.
func RegisterHolds(p *pipeline.Pipeline, named *sidecars.Registry) {
	holds := p.Sessions.Holds
	// A mistyped name must not look as if it had stopped someone.
	checkKnown := func(name string) error {
		all, err := named.List()
		if slices.Contains([]sidecar.Principal{"", sidecar.Host, sidecar.Sandbox}, sidecar.Principal(name)) ||
			slices.ContainsFunc(all, func(s command.Sidecar) bool { return s.Principal == name }) ||
			slices.ContainsFunc(holds.List(""), func(h client.Hold) bool { return h.Principal == name }) {
			return nil
		} else if err != nil {
			return err
		}
		return client.Errorf(client.InvalidParams, "there is no principal %q", name).
			WithHint("use host, sandbox, or sidecar:NAME from `bsk sidecar list`")
	}
	handle := func(def command.Def[client.HoldParams, client.Holds], change func(sidecar.Caller, sidecar.Principal) error) {
		pipeline.Handle(p, def, func(_ context.Context, call *pipeline.Call, params client.HoldParams) (client.Holds, error) {
			err := checkKnown(params.Principal)
			if err == nil {
				err = change(call.Caller, sidecar.Principal(params.Principal))
			}
			return client.Holds{Holds: holds.List("")}, err
		})
	}
	handle(command.Pause, holds.Pause)
	handle(command.Resume, holds.Resume)
}
