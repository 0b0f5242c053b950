package handlers

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/sidecar"
)

func registerDaemon(p *pipeline.Pipeline, daemon Daemon) {
	browsers := func(ctx context.Context, _ *pipeline.Call, wait client.BrowserWait) ([]client.Browser, error) {
		infos := []client.Browser{}
		for _, browser := range p.Hub.Browsers(ctx, wait.Wait.Duration()) {
			info := browser.Info()
			for _, s := range p.Sessions.Visible(sidecar.Host) {
				if s.Channel.Browser == browser.ID {
					info.SessionCount++
				}
			}
			infos = append(infos, info)
		}
		return infos, nil
	}
	pipeline.Handle(p, command.Browsers, browsers)

	pipeline.Handle(p, command.Status, func(ctx context.Context, call *pipeline.Call, wait client.BrowserWait) (client.Status, error) {
		all, err := browsers(ctx, call, wait)
		status := daemon.Describe()
		status.OnDemand = p.Hub.OnDemand()
		status.Browsers, status.VersionSkewBrowsers, status.Sessions = all, []client.Browser{}, sessionInfos(p, call)
		if status.Holds = p.Sessions.Holds.List(call.Caller.Principal); call.Caller.Principal == sidecar.Host {
			status.Holds = p.Sessions.Holds.List("")
		}
		for _, browser := range all {
			if browser.VersionSkew {
				status.VersionSkewBrowsers = append(status.VersionSkewBrowsers, browser)
			}
		}
		return status, err
	})

	openPages := func(ctx context.Context, _ *pipeline.Call, params command.OpenPagesParams) (none client.None, err error) {
		urls := make([]string, len(params.URLs))
		for i, url := range params.URLs {
			if urls[i], err = tab.CheckURL(url); err != nil {
				return none, err
			}
		}
		_, err = link.Ask(ctx, link.Channel{Hub: p.Hub, Browser: params.Browser}, protocol.OpenUserTabs, protocol.Pages{URLs: urls})
		return none, err
	}
	pipeline.Handle(p, command.BrowserOpen, openPages)

	pipeline.Handle(p, command.DaemonStop, func(context.Context, *pipeline.Call, client.None) (client.None, error) {
		daemon.Stop()
		return client.None{}, nil
	})
}
