package act

import (
	"cmp"
	"context"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/tab"
	"bsk/internal/command"
)

func init() {
	command.Bind(Commands, command.DialogAccept, (*Actor).acceptDialog)
	command.Bind(Commands, command.DialogDismiss, (*Actor).dismissDialog)
}

func (actor *Actor) acceptDialog(ctx context.Context, p client.AcceptDialogParams) (client.DialogAnswer, error) {
	return actor.answer(ctx, intent.AcceptDialog, p.ID, p.Text)
}

func (actor *Actor) dismissDialog(ctx context.Context, p client.DismissDialogParams) (client.DialogAnswer, error) {
	return actor.answer(ctx, intent.DismissDialog, p.ID, nil)
}

func (actor *Actor) answer(ctx context.Context, kind intent.Kind, id int, text *string) (none client.DialogAnswer, _ error) {
	open, err := actor.tab.Dialog(ctx)
	switch {
	case err != nil:
		return none, err
	case open == nil || id != 0 && id != open.Sequence:
		return none, client.Errorf(client.NotFound, "no such dialog is open").WithReason("dialog_not_found").WithHint("see `bsk dialog status`")
	case text != nil && open.Type != "prompt":
		return none, client.Errorf(client.InvalidParams, "--text answers a prompt, and this is a %s dialog", open.Type)
	}
	if answer := cmp.Or(text, &open.DefaultPrompt); kind == intent.AcceptDialog && refuseMask(*answer) != nil {
		return none, client.AsError(refuseMask(*answer)).WithHint("give another answer with --text, or run `bsk request-help`")
	}
	reply := actor.newAction(kind)
	actor.subject.Dialog = open.Message
	in := &reply.intent
	in.URLs = []string{open.URL}
	in.Dialog = intent.Dialog{Message: open.Message, BeforeUnload: open.Type == "beforeunload", EntersText: text != nil}
	if cut := actor.memory.interrupted; cut != nil {
		reply.before, in.Element, actor.memory.interrupted = cut.before, cut.element, nil
		in.URLs = append(in.URLs, cut.permit.Intent().URLs[1:]...)
	}
	if err := reply.getPermit(ctx, nil); err != nil {
		return none, err
	}
	if now, _ := actor.tab.Dialog(ctx); now != open {
		return none, changedWhileAsking("the dialog")
	}
	if text == nil {
		text = &open.DefaultPrompt
	}
	if err := actor.tab.AnswerDialog(ctx, reply.permit, open, *text); err != nil {
		return none, err
	}
	result := client.DialogAnswer{TabID: actor.tab.ID, Dialog: *open}
	result.Dialog.Handled = tab.Handled(kind == intent.AcceptDialog)
	result.Effects, err = reply.conclude(ctx, ending{unwitnessed: true})
	return result, err
}
