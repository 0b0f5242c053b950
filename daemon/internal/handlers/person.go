package handlers

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/hold"
	"bsk/daemon/internal/pipeline"
	"bsk/internal/command"
)

// registerWaits registers the commands that wait for the person, apart from borrowing.
func registerWaits(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.RequestHelp, requestHelp)
	pipeline.Handle(
		p,
		command.SessionHeartbeat,
		func(ctx context.Context, call *pipeline.Call, params client.HeartbeatParams) (client.Lease, error) {
			return heartbeat(ctx, p.Sessions.Holds, call, params)
		},
	)
}

func heartbeat(ctx context.Context, holds *hold.Table, call *pipeline.Call, params client.HeartbeatParams) (lease client.Lease, err error) {
	agent := hold.Agent{Principal: call.Caller.Principal}
	if s := call.Session; s != nil {
		agent, lease = s.Agent(), client.Lease{SessionID: s.ID(), TTLMS: s.Info.TTLMS}
	} else if all := holds.List(agent.Principal); len(all) > 0 {
		agent.Browser = all[0].Browser // in case it counts only there
	}
	if params.Wait {
		err = holds.AwaitResume(ctx, agent)
	}
	if err != nil && client.AsError(err).Code == client.Timeout {
		err = client.Errorf(client.Timeout, "the person has not resumed you yet").WithReason(hold.Reason).
			WithHint("tell them what you were doing, and wait again")
	}
	lease.Held = string(holds.On(agent))
	return lease, err
}
