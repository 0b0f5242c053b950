package handlers

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func registerBorrowing(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.TabBorrow, borrowTab)
	pipeline.Handle(p, command.TabReturn, returnTab)
}

func borrowTab(ctx context.Context, call *pipeline.Call, params command.BorrowParams) (loan client.BorrowedTab, err error) {
	tab, unknown := call.Session.Describe(ctx, params.Tab)
	if unknown == nil && gate.IsOnSite(tab.URL) { // otherwise, borrowing itself says better why it cannot have the tab
		call.Session.Trail.Borrowing(params.Tab, tab.URL)
		if err := call.Gate.Require(tab.URL, policy.Borrow); err != nil {
			return loan, pipeline.WithoutSite(err)
		}
		if err := call.Gate.RefuseIfWithheld(params.Tab, tab.URL); err != nil {
			return loan, err
		}
		call.Gate.NoteAddress(tab.URL)
	}
	if unknown == nil && tab.Kind == protocol.UserTab && call.Session.Info.Interaction.BorrowConfirmation == "always" {
		call.Progress("waiting for the person to lend the tab")
	} else if err := call.Gate.Admit(ctx, tab.URL, policy.MayRead); err != nil {
		return loan, err
	}
	var agreed string
	call.WithoutClock(func() { loan, agreed, err = call.Session.Borrow(ctx, params.Tab, call.Limit()) })
	switch {
	case agreed != "":
		err = call.Gate.Lent(agreed)
	case client.ReasonOf(err) == "user_denied":
		call.Gate.Withhold(params.Tab)
	}
	return loan, err
}

func returnTab(ctx context.Context, call *pipeline.Call, params client.TabParams) (client.ReturnedTab, error) {
	return call.Session.Return(ctx, params.Tab)
}
