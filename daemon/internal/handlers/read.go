package handlers

import (
	"context"
	"errors"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/read"
	"bsk/internal/command"
)

// steps sends the input that a reading command needs as commands of their own, so that each is
// authorized and recorded as if the agent had typed it. It keeps the events that they report.
type steps struct {
	call   *pipeline.Call
	report client.Report
}

func (s *steps) run(ctx context.Context, name string, params any) error {
	result, failure := s.call.Step(ctx, name, params, 0)
	if failure != nil {
		return failure
	}
	expected := []client.EffectKind{
		client.EffectNavigation, client.EffectAdded, client.EffectRemoved, client.EffectMore, client.EffectNames,
		client.EffectNote, client.EffectNoChange, client.EffectLoading, client.EffectFocus,
	}
	report := result.(client.Reporter).TabReport()
	events := slices.DeleteFunc(report.Effects, func(e client.Effect) bool { return slices.Contains(expected, e.Kind) })
	s.report.Effects = append(s.report.Effects, events...)
	s.report.Earlier = append(s.report.Earlier, report.Earlier...)
	s.report.Dialogs = append(s.report.Dialogs, report.Dialogs...)
	return nil
}

func (s *steps) click(ctx context.Context, target client.Target) error {
	if err := s.run(ctx, command.Click.Name, client.ClickParams{Target: target}); err != nil {
		return err
	}
	return s.onDeniedSite()
}

func (s *steps) onDeniedSite() error {
	if s.call.Gate.Hides(s.call.Tab.URL()) {
		return errors.New("the click led to a site that the policy refuses")
	}
	return nil
}

func (s *steps) hover(ctx context.Context, target client.Target) error {
	return s.run(ctx, command.Hover.Name, client.HoverParams{Target: target})
}

// on returns the step of a command that takes only a target.
func (s *steps) on(name string) func(context.Context, client.Target) error {
	return func(ctx context.Context, target client.Target) error {
		return s.run(ctx, name, client.TargetParams{Target: target})
	}
}

func observe(ctx context.Context, call *pipeline.Call, params client.ObserveParams) (client.Observation, error) {
	if read.IsMarkdown(params.View) {
		return call.Tab.Reader.Observe(ctx, params)
	}
	if params.DebugSurfaces && !params.ProbeHover && params.Cursor == "" {
		result, err := call.Tab.Reader.Observe(ctx, params)
		result.Debug = &client.ObserveDebug{SurfaceProbes: []client.SurfaceProbe{}}
		return result, err
	}
	if params.Target != "" && !params.ProbeHover && params.Cursor == "" {
		input := steps{call: call}
		result, err := call.Tab.Actor.ObservePart(ctx, params, input.on(command.Focus.Name))
		result.Report = input.report
		return result, err
	}
	if !params.ProbeHover || params.Cursor != "" {
		return call.Tab.Reader.Observe(ctx, params)
	}
	if _, err := call.Session.Tab(ctx, call.Tab.ID, false); err != nil {
		return client.Observation{}, err
	}
	input := steps{call: call}
	result, err := call.Tab.Actor.ObserveHovering(ctx, params, input.hover)
	result.Report = input.report
	return result, err
}

func registerReading(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.Observe, observe)
	pipeline.Handle(p, command.ExtractTable,
		func(ctx context.Context, call *pipeline.Call, params command.ExtractTableParams) (client.Extraction, error) {
			return extract(ctx, call, client.ExtractListParams{ExtractParams: params.ExtractParams}, false)
		})
	pipeline.Handle(p, command.ExtractList,
		func(ctx context.Context, call *pipeline.Call, params command.ExtractListParams) (client.Extraction, error) {
			return extract(ctx, call, params.ExtractListParams, true)
		})
}

func extract(ctx context.Context, call *pipeline.Call, params client.ExtractListParams, list bool) (client.Extraction, error) {
	if params.Next != "" && params.Scroll {
		return client.Extraction{}, client.Errorf(client.InvalidParams, "--scroll does not go with --next")
	}
	if params.Next != "" || params.Scroll {
		if _, err := call.Session.Tab(ctx, call.Tab.ID, false); err != nil {
			return client.Extraction{}, err
		}
	}
	input := steps{call: call}
	if params.Scroll {
		result, err := call.Tab.Reader.ExtractScrolling(ctx, params, list, input.on(command.ScrollTo.Name))
		result.Report = input.report
		return result, err
	}
	result, err := call.Tab.Actor.Extract(ctx, params, list, input.click)
	if denied := input.onDeniedSite(); denied != nil && result.Truncated { // it may have arrived after the click's receipt
		result.Stopped = denied.Error()
	}
	result.Report = input.report
	return result, err
}
