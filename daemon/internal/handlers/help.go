package handlers

import (
	"context"
	"errors"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/criteria"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

const (
	helpPollInterval = 500 * time.Millisecond
	// helpGrace is for all that surrounds the wait for the person.
	helpGrace = 30 * time.Second
	// helpTidyLimit fits in the time that a cancelled client waits for its reply.
	helpTidyLimit = 2500 * time.Millisecond
)

var errCriteriaHeld = errors.New("the completion criteria held")

func requestHelp(ctx context.Context, call *pipeline.Call, params command.HelpParams) (result client.HelpResult, err error) {
	ctx, cancel := context.WithTimeout(ctx, call.Limit()+helpGrace)
	defer cancel()
	call.WithoutClock(func() { result, err = awaitHelp(ctx, call, params.HelpParams) })
	return result, err
}

func awaitHelp(ctx context.Context, call *pipeline.Call, params client.HelpParams) (client.HelpResult, error) {
	result := client.HelpResult{TabID: call.Tab.ID}
	completion, err := criteria.Compile(params.Criteria)
	if err != nil {
		return result, err
	}
	request := protocol.Help{
		TabID: int(call.Tab.ID), Words: strings.TrimSpace(params.Title + "\n\n" + params.Prompt), TimeoutMS: call.Limit().Milliseconds(),
	}
	if completion != nil {
		request.Signs = completion.Signs
	}
	defer endHelp(ctx, call)
	if result.ResolvedTargets, err = prepareForHelp(ctx, call, params.Targets, request.Signs); err != nil {
		return result, err
	}

	ctx, finish := context.WithCancelCause(ctx)
	defer finish(nil)
	if completion != nil {
		go func() { finish(awaitCriteria(ctx, call.Session.Channel, completion)) }()
	}
	call.Progress("waiting for the person")
	reply, err := link.Ask(ctx, call.Session.Channel, protocol.HelpRequest, request)
	if errors.Is(err, errCriteriaHeld) {
		result.Outcome, result.CompletedBy = client.HelpCompleted, "system"
		return result, nil
	}
	result.Outcome, result.Note = client.HelpOutcome(reply.Outcome), reply.Note
	return result, err
}

func prepareForHelp(ctx context.Context, call *pipeline.Call, targets []string, signs []protocol.Sign) ([]client.ResolvedTarget, error) {
	var all []client.ResolvedTarget
	for _, sign := range signs {
		if sign.Selector == "" {
			continue
		}
		if err := call.Tab.Reader.CheckSelector(ctx, sign.Selector); err != nil {
			return nil, err
		}
	}
	for _, target := range targets {
		resolved, err := call.Tab.Reader.Highlight(ctx, client.Target(target), call.Limit())
		if err != nil {
			return nil, err
		}
		all = append(all, resolved)
	}
	return all, nil
}

func awaitCriteria(ctx context.Context, channel link.Channel, completion *criteria.Watch) error {
	for {
		if err := watch.Sleep(ctx, helpPollInterval); err != nil {
			return err
		}
		page, _ := link.Ask(ctx, channel, protocol.HelpCheck, protocol.Empty{}) // a failure leaves it unseen
		if completion.Complete(page, time.Now()) {
			return errCriteriaHeld
		}
	}
}

// endHelp makes sure that nothing stays over the page, and that the next command can read it.
func endHelp(ctx context.Context, call *pipeline.Call) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), helpTidyLimit)
		defer cancel()
	}
	_, _ = link.Ask(ctx, call.Session.Channel, protocol.HelpEnd, protocol.TabRef{TabID: int(call.Tab.ID)})
}
