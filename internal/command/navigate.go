package command

import (
	"context"
	"fmt"
	"time"

	"bsk/client"
	"bsk/internal/printable"
)

// Navigate loads a page.
var Navigate = define(Spec{
	Name: "navigate", Group: Moving, Access: DriveTab, Mutates: true, SingleInput: true, Leaves: true, Step: true, Timeout: 30 * time.Second,
	Summary: "Load a page", Example: "navigate https://example.com/", Expects: true,
}, func(out *Printer, _ client.NavigateParams, r client.Navigation) {
	out.Line("tab=%d reached=%s", r.TabID, r.Reached)
	out.Line("url=%s", r.FinalURL)
})

// The commands that move within a tab's history.
var (
	Back    = history[client.LoadParams]("navigate-back", "Go back", true, "navigate back")
	Forward = history[client.LoadParams]("navigate-forward", "Go forward", true, "navigate forward")
	Reload  = history[client.ReloadParams]("reload", "Load the page again", false)
)

func history[P any](name, summary string, leaves bool, aliases ...string) Def[P, client.Navigation] {
	return define(Spec{
		Name: name, Aliases: aliases, Summary: summary, Example: name,
		Expects: true, Group: Moving, Access: DriveTab, Mutates: true, SingleInput: true, Leaves: leaves, Step: true, Timeout: 15 * time.Second,
	}, func(out *Printer, _ P, r client.Navigation) {
		out.Line("%s: tab=%d reached=%s", name, r.TabID, r.Reached)
		out.Line("previous_url=%s", r.PreviousURL)
		out.Line("final_url=%s", r.FinalURL)
	})
}

// WaitForNavigation waits for a page to load.
var WaitForNavigation = define(Spec{
	Name: "wait-for-navigation", Group: Moving, Access: DriveTab, Step: true, Timeout: 30 * time.Second,
	Summary: "Wait for a page to load", Example: "wait-for-navigation --timeout 1s",
	Detail: "A navigation that the previous command set off counts, even if it has finished. " +
		"When time runs out, it prints reached=timeout and exits 0.",
}, func(out *Printer, _ client.LoadParams, r client.Navigation) {
	out.Line("tab=%d reached=%s", r.TabID, r.Reached)
})

// WaitForElement waits for an element's state.
var WaitForElement = define(Spec{
	Name: "wait-for-element", Group: Moving, Access: ReadTab, Step: true, Timeout: 10 * time.Second,
	Summary: "Wait until an element appears or goes", Example: `wait-for-element "button 'Save'"`,
	Detail: "When time runs out, it prints satisfied=false and exits 0.",
}, func(out *Printer, p client.WaitForElementParams, r client.ElementWait) {
	known := func(b *bool) string {
		if b == nil {
			return "null"
		}
		return fmt.Sprint(*b)
	}
	out.Line("wait-for-element ok %s state=%s satisfied=%t attached=%s visible=%s elapsed_ms=%d",
		used(r.Used), p.State, r.Satisfied, known(r.Attached), known(r.Visible), r.ElapsedMS)
	for _, warning := range r.Warnings {
		out.Line("@warning %s", warning)
	}
})

type waitParams struct {
	Duration *client.Millis `json:"duration_ms" arg:"DURATION" required:"true" min:"0" max:"300000" help:"such as 500, 2s or 1m"`
}

type waited struct {
	WaitedMS client.Millis `json:"waited_ms"`
}

var _ = define(Spec{
	Name: "wait-ms", Group: Moving, Access: Anywhere, Summary: "Wait for a fixed time", Example: "wait-ms 10",
}, func(out *Printer, _ waitParams, r waited) {
	out.Line("waited_ms=%d", r.WaitedMS)
}).Runs(func(ctx context.Context, _ *Env, p waitParams) (waited, error) {
	select {
	case <-time.After(p.Duration.Duration()):
		return waited{*p.Duration}, nil
	case <-ctx.Done():
		return waited{}, client.Errorf(client.Cancelled, "the wait was cancelled")
	}
})

// DialogStatus shows the open dialog.
var DialogStatus = define(Spec{
	Name: "dialog status", Group: Acting, Access: DriveTab, Example: "dialog status",
	Summary: "Show the dialog that waits for an answer",
}, func(out *Printer, _ client.None, r client.DialogStatus) {
	if r.Dialog == nil {
		out.Line("(no dialog)")
		return
	}
	out.Line("dialog id=%d tab=%d type=%s message=%s",
		r.Dialog.Sequence, r.TabID, r.Dialog.Type, printable.Quote(r.Dialog.Message))
})

// The commands that answer a dialog.
var (
	DialogAccept  = answer[client.AcceptDialogParams]("dialog accept", "Press OK in the open dialog", false)
	DialogDismiss = answer[client.DismissDialogParams]("dialog dismiss", "Press Cancel in the open dialog", true)
)

func answer[P any](name, summary string, leaves bool) Def[P, client.DialogAnswer] {
	return define(Spec{
		Name: name, Summary: summary, Example: name,
		Group: Acting, Access: DriveTab, Mutates: true, Leaves: leaves, Timeout: 30 * time.Second,
	}, func(out *Printer, _ P, r client.DialogAnswer) {
		out.Line("dialog %s tab=%d type=%s", r.Dialog.Handled, r.TabID, r.Dialog.Type)
	})
}
