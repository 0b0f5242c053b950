package handlers

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func registerTabs(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.TabList, listTabs)
	pipeline.Handle(p, command.TabCreate, createTab)
	pipeline.Handle(p, command.TabSelect, func(ctx context.Context, call *pipeline.Call, p client.TabParams) (client.SelectedTab, error) {
		return client.SelectedTab{TabID: p.Tab, WindowID: call.Session.Info.AgentWindowID}, call.Session.SelectTab(ctx, p.Tab)
	})
	pipeline.Handle(p, command.TabClose, func(ctx context.Context, call *pipeline.Call, params client.TabParams) (client.ClosedTab, error) {
		return client.ClosedTab{TabID: params.Tab}, call.Session.CloseTab(ctx, params.Tab)
	})
	resize := func(ctx context.Context, call *pipeline.Call, p client.ResizeParams) (client.WindowSize, error) {
		size, err := link.Ask(ctx, call.Session.Channel, protocol.WindowResize, protocol.Size(p))
		return client.WindowSize{WindowID: call.Session.Info.AgentWindowID, Width: size.Width, Height: size.Height}, err
	}
	pipeline.Handle(p, command.WindowResize, resize)
}

func listTabs(ctx context.Context, call *pipeline.Call, params client.ListTabsParams) (client.TabList, error) {
	tabs, err := call.Session.Tabs(ctx)
	list := client.TabList{Tabs: []client.Tab{}}
	for _, tab := range tabs {
		scope := "agent"
		if tab.Kind == protocol.UserTab {
			scope = "user"
		}
		if call.Gate.Hides(tab.URL) || tab.Kind == protocol.UserTab && call.Gate.Withheld(client.TabID(tab.TabID), tab.URL) {
			tab.Title, tab.URL = call.Gate.InPlaceOf(tab.URL)
		}
		if params.Scope == "all" || params.Scope == scope {
			list.Tabs = append(list.Tabs, client.Tab{
				TabID: client.TabID(tab.TabID), WindowID: client.WindowID(tab.WindowID), Title: tab.Title, URL: tab.URL,
				Active: tab.Active, Scope: scope, Claimed: tab.Kind.Claimed(),
			})
		}
	}
	return list, err
}

func createTab(ctx context.Context, call *pipeline.Call, params client.CreateTabParams) (none client.CreatedTab, _ error) {
	url, err := tab.CheckURL(params.URL)
	if err != nil {
		return none, err
	}
	created, err := call.Session.CreateTab(ctx, params.Index)
	if err != nil {
		return none, err
	}
	if url != "about:blank" {
		to := client.NavigateParams{URL: url, LoadParams: client.LoadParams{WaitUntil: "commit"}}
		navigation, err := call.Drive(created).Actor.Navigate(ctx, to)
		if err != nil {
			_ = call.Session.CloseTab(context.WithoutCancel(ctx), created.ID) // the caller never learns its id
			return none, err
		}
		url = navigation.FinalURL
	}
	if !params.NoActive {
		err = call.Session.SelectTab(ctx, created.ID)
	}
	return client.CreatedTab{TabID: created.ID, WindowID: call.Session.Info.AgentWindowID, URL: url}, err
}
