package command

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"bsk/client"
)

type cooperateParams struct {
	MaxTokens *int          `json:"-" flag:"max-tokens" min:"0" default:"5000" help:"budget for the page text; 0 lifts it"`
	Settle    client.Millis `json:"-" flag:"settle" min:"0" max:"60000" help:"how long to wait first"`
	SaveFull  string        `json:"-" flag:"save-full" help:"also write the reply to this file, with the whole page"`
	Policy    string        `json:"-" flag:"policy" enum:"auto,target,strict" help:"accepted; bsk always checks an action's own target"`
	Baseline  string        `json:"-" flag:"baseline" help:"accepted; the reply always has the page, and never a difference"`
}

// cooperation is a page's state in the words of BrowserSkill 0.4.
type cooperation struct {
	SessionID     client.SessionID `json:"session_id"`
	TabID         client.TabID     `json:"tab_id"`
	ContextID     string           `json:"context_id"`
	ObservationID string           `json:"observation_id"`
	ControlPolicy string           `json:"control_policy"`
	Kind          string           `json:"kind"`
	URL           string           `json:"url"`
	Title         string           `json:"title"`
	Observation   struct {
		Text       string `json:"text"`
		Truncated  bool   `json:"truncated"`
		NextCursor string `json:"next_cursor,omitempty"`
	} `json:"observation"`
	Warnings []string        `json:"warnings,omitempty"`
	Earlier  []client.Effect `json:"earlier_effects,omitempty"`
	Dialogs  []client.Dialog `json:"dialogs,omitempty"`
	client.Masks
}

var _ = define(Spec{
	Name: "cooperate sync", Group: Sessions, Access: ReadTab, Timeout: 30 * time.Second, SendsAs: "sync", AlwaysJSON: true,
	Summary: "Print the page as JSON, for scripts that were written for BrowserSkill 0.4", Example: "cooperate sync",
	Detail: "Input needs no sync first, so the ids that it prints may be passed to --context and --observation, or left out.",
}, (func(*Printer, cooperateParams, cooperation))(nil)).Runs(func(ctx context.Context, env *Env, p cooperateParams) (none cooperation, _ error) {
	select {
	case <-time.After(p.Settle.Duration()):
	case <-ctx.Done():
		return none, client.Errorf(client.Cancelled, "the wait was cancelled")
	}
	if p.SaveFull == "" {
		return p.sync(ctx, env, p.MaxTokens)
	}
	full, _, err := save(p.SaveFull, true, func(w io.Writer) (cooperation, error) {
		full, err := p.sync(ctx, env, new(0))
		if err == nil {
			err = json.NewEncoder(w).Encode(full)
		}
		return full, err
	})
	if err != nil {
		return none, err
	}
	reply, err := p.sync(ctx, env, p.MaxTokens)
	reply.Earlier, reply.Dialogs = append(full.Earlier, reply.Earlier...), append(full.Dialogs, reply.Dialogs...)
	return reply, err
})

func (p cooperateParams) sync(ctx context.Context, env *Env, budget *int) (cooperation, error) {
	state, err := env.Session.Sync(ctx, client.SyncParams{MaxTokens: budget})
	reply := cooperation{
		SessionID: state.SessionID, TabID: state.TabID, ContextID: state.ContextID, ObservationID: state.ObservationID,
		ControlPolicy: "target", Kind: "full", URL: state.URL, Title: state.Title,
		Earlier: append(state.Earlier, state.Effects...), Dialogs: state.Dialogs, Masks: state.Masks,
	}
	reply.Observation.Text, reply.Observation.NextCursor, reply.Observation.Truncated = state.VOM, state.NextCursor, state.NextCursor != ""
	if p.Policy == "strict" {
		reply.Warnings = []string{"bsk has no strict policy: a change elsewhere on the page stops an action only if --expect names it"}
	}
	return reply, err
}
