package tab

import (
	"context"
	"fmt"
	"slices"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/internal/printable"
)

// briefDialog is how much of a message a receipt or an error quotes.
const briefDialog = 500

func dialogPending(dialog client.Dialog) *client.Error {
	message := printable.Quote(printable.Clip(dialog.Message, briefDialog))
	if dialog.Type == "beforeunload" {
		message = `"Leave this page? Changes may be lost."`
	}
	return client.Errorf(client.DialogPending, "a %s dialog is open: %s", dialog.Type, message).
		WithReason(ReasonDialog).With("dialog", dialog).With("operation_id", fmt.Sprint(dialog.Sequence)).
		WithHint("answer it with `bsk dialog accept` or `bsk dialog dismiss`")
}

func (t *Tab) onDialog(e *cdppage.EventJavascriptDialogOpening) {
	t.dialogs++
	if len(e.Message) > briefDialog {
		e.Message = t.Mask(e.Message)
	}
	t.dialog = &client.Dialog{
		TabID: t.ID, Type: string(e.Type), Message: printable.Clip(e.Message, maxLogText), URL: e.URL,
		DefaultPrompt: e.DefaultPrompt, HasBrowserHandler: e.HasBrowserHandler, Sequence: t.dialogs,
	}
	if e.Type != "alert" {
		return
	}
	// An alert has one answer, so it is given at once.
	text := "alert dialog: " + printable.Quote(printable.Clip(e.Message, briefDialog))
	t.unreported.add(time.Now(), client.Effect{Kind: client.EffectDialog, Text: text})
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), writeWait)
		defer cancel()
		_, _ = t.askBrowser(ctx, command(cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true}))
	}()
}

func (t *Tab) onDialogClosed(e *cdppage.EventJavascriptDialogClosed) {
	if t.dialog == nil {
		return
	}
	dialog := *t.dialog
	t.dialog, dialog.Handled = nil, Handled(e.Result)
	if len(t.unreported.dialogs) < maxReported {
		t.unreported.dialogs = append(t.unreported.dialogs, dialog)
	}
	if dialog.Type == "beforeunload" && e.Result {
		t.load.requested = time.Now()
	}
}

// Handled is the word for how a dialog was answered.
func Handled(accepted bool) string {
	if accepted {
		return "accepted"
	}
	return "dismissed"
}

// Dialog returns the open dialog, or nil. It is the same pointer for as long as that dialog is open.
func (t *Tab) Dialog(ctx context.Context) (*client.Dialog, error) {
	err := t.attach(ctx)
	return watch.Read(&t.mu, func() *client.Dialog { return t.dialog }), err
}

// awaitAnswered waits for a dialog to close. The command that answered it reports it.
func (t *Tab) awaitAnswered(ctx context.Context, open *client.Dialog) error {
	err := t.mu.Until(ctx, func() bool { return t.dialog != open })
	t.mu.Change(func() {
		t.unreported.dialogs = slices.DeleteFunc(t.unreported.dialogs, func(told client.Dialog) bool { return told.Sequence == open.Sequence })
	})
	return err
}
