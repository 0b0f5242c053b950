package handlers

import (
	"context"
	"fmt"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/session"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

// sessionCommands start, list and stop sessions.
type sessionCommands struct{ *pipeline.Pipeline }

func registerSessions(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.SessionStart, sessionCommands{p}.start)
	pipeline.Handle(p, command.SessionStop, sessionCommands{p}.stop)
	pipeline.Handle(p, command.SessionList, func(_ context.Context, call *pipeline.Call, _ client.None) ([]client.SessionInfo, error) {
		return sessionInfos(p, call), nil
	})
	pipeline.Handle(p, command.Open, open)
	pipeline.Handle(p, command.Sync, pageState)
}

func (c sessionCommands) start(ctx context.Context, call *pipeline.Call, params command.StartParams) (none client.SessionInfo, _ error) {
	s, err := c.Sessions.Start(ctx, call.Starter(), params.StartSessionParams)
	if err != nil {
		return none, err
	}
	return s.Info, nil
}

func (c sessionCommands) stop(ctx context.Context, call *pipeline.Call, params client.StopSessionParams) (client.StopSessionResult, error) {
	result := client.StopSessionResult{
		Stopped: []client.SessionID{}, Failed: []client.StopFailure{},
		ReturnedTabIDs: []client.TabID{}, ReturnFailures: []client.ReturnFailure{},
	}
	chosen, err := sessionsToStop(c.Pipeline, call, params)
	for _, s := range chosen {
		closed, err := c.Sessions.Stop(ctx, s, fmt.Sprintf("%s stopped it", call.Caller.Principal))
		noteReturns(&result, closed)
		if err != nil {
			failure := call.Explain(err)
			result.Failed = append(result.Failed, client.StopFailure{SessionID: s.ID(), Code: failure.Code, Message: failure.Message})
		} else {
			result.Stopped = append(result.Stopped, s.ID())
		}
	}
	return result, err
}

func open(ctx context.Context, call *pipeline.Call, params command.OpenParams) (client.PageState, error) {
	navigation, err := call.Tab.Actor.Navigate(ctx, client.NavigateParams{URL: params.URL, LoadParams: client.LoadParams{WaitUntil: "load"}})
	if err != nil {
		return client.PageState{}, err
	}
	state, err := pageState(ctx, call, params.SyncParams)
	state.Effects = navigation.Effects
	return state, err
}

func noteReturns(result *client.StopSessionResult, closed protocol.Closed) {
	for _, id := range closed.Returned {
		result.ReturnedTabIDs = append(result.ReturnedTabIDs, client.TabID(id))
	}
	for _, tab := range closed.Failures {
		failure := client.ReturnFailure{TabID: client.TabID(tab.TabID), Code: client.ProtocolError, Message: tab.Message}
		result.ReturnFailures = append(result.ReturnFailures, failure)
	}
}

func sessionInfos(p *pipeline.Pipeline, call *pipeline.Call) []client.SessionInfo {
	infos := []client.SessionInfo{}
	for _, s := range p.Sessions.Visible(call.Caller.Principal) {
		infos = append(infos, s.Info)
	}
	return infos
}

func sessionsToStop(p *pipeline.Pipeline, call *pipeline.Call, params client.StopSessionParams) ([]*session.Session, error) {
	visible := p.Sessions.Visible(call.Caller.Principal)
	if params.All {
		if params.ID != "" {
			return nil, client.Errorf(client.InvalidParams, "give either an id or --all")
		}
		return visible, nil
	}
	id := params.ID
	if id == "" {
		id = client.SessionID(call.Request.Session)
	}
	if i := slices.IndexFunc(visible, func(s *session.Session) bool { return s.ID() == id }); i >= 0 {
		return visible[i : i+1], nil
	}
	s, err := p.Sessions.Find(call.Caller.Principal, id, call.Request.Scope)
	if client.ReasonOf(err) == "session_not_found" {
		return nil, call.Explain(err).WithHint("there is nothing to stop; `bsk session list` shows your sessions")
	} else if err != nil {
		return nil, err
	}
	return []*session.Session{s}, nil
}

func pageState(ctx context.Context, call *pipeline.Call, params client.SyncParams) (client.PageState, error) {
	state, err := call.Tab.Reader.Sync(ctx, params)
	count := call.Session.CountObservation()
	state.SessionID, state.ObservationID = call.Session.ID(), fmt.Sprintf("o%d", count)
	state.Ctx = fmt.Sprintf("c%d", count)
	state.ContextID = state.Ctx
	return state, err
}
