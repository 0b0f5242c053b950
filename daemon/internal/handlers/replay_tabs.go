package handlers

import (
	"context"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/session"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

// openTab adds a tab to the replay's own, after any that its pages have opened.
func (r *replayer) openTab(ctx context.Context) error {
	if _, err := r.openTabs(ctx); err != nil {
		return err
	}
	created, err := r.step(ctx, command.TabCreate.Spec, client.CreateTabParams{})
	if err == nil {
		r.tabs = append(r.tabs, created.(*client.CreatedTab).TabID)
	}
	return err
}

// openTabs also numbers those that the replay's pages have opened since it last looked.
func (r *replayer) openTabs(ctx context.Context) ([]protocol.Tab, error) {
	open, err := r.call.Session.Tabs(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(open, func(a, b protocol.Tab) int { return a.TabID - b.TabID })
	for _, tab := range open {
		isOlder := slices.ContainsFunc(r.older, func(old protocol.Tab) bool { return old.TabID == tab.TabID })
		if id := client.TabID(tab.TabID); tab.Kind == protocol.OpenedByAct && !isOlder && !slices.Contains(r.tabs, id) {
			r.tabs = append(r.tabs, id)
		}
	}
	return open, nil
}

// enter makes the trace's tab of that number the one that steps use.
func (r *replayer) enter(ctx context.Context, number int) (*session.Tab, error) {
	open, err := r.openTabs(ctx)
	if err != nil {
		return nil, err
	}
	if number > len(r.tabs) {
		return nil, mismatch("the step is in the trace's tab %d, which has not opened", number)
	}
	id := r.tabs[number-1]
	r.call.Request.TabID = 0
	if slices.ContainsFunc(open, func(tab protocol.Tab) bool { return tab.TabID == int(id) && !tab.Kind.Claimed() }) {
		if _, err := r.step(ctx, command.TabBorrow.Spec, client.TabParams{Tab: id}); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(open, func(tab protocol.Tab) bool { return tab.TabID == int(id) && tab.Active }) {
		if _, err := r.step(ctx, command.TabSelect.Spec, client.TabParams{Tab: id}); err != nil {
			return nil, err
		}
	}
	r.call.Request.TabID = int(id)
	tab, err := r.call.Session.Tab(ctx, id, false)
	if err == nil {
		r.call.Tab, r.call.Gate.Tab = r.call.Drive(tab), id // for --observe
	}
	return tab, err
}
