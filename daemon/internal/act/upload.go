package act

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"path"
	"time"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

const (
	// sendPatience is how long an upload waits for the page's requests, besides a second for each 100 KiB.
	//
	//bsk:limit wait
	sendPatience = 15 * time.Second
	slowestRate  = 100 << 10
)

// Upload gives files to the page. Their bytes are all there before anything is clicked.
func (actor *Actor) Upload(ctx context.Context, p client.UploadParams, content io.Reader) (none client.UploadResult, err error) {
	if err := checkFiles(p.Files); err != nil {
		return none, err
	}
	found := actor.newAction(intent.Upload)
	var target protocol.UploadTarget
	if found.target, err = read.ParseTarget(p.Target); err != nil {
		return none, err
	}
	err = found.persist(ctx, found.target, func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		target, doc, err = tab.Run(ctx, actor.tab, at.Frame, protocol.CheckUpload, at.Locator)
		return target.Element, doc, err
	})
	if err == nil {
		found.noteSubject()
		err = found.stage(ctx, p.Files, content)
	}
	if err != nil {
		return none, err
	}

	a := actor.newAction(intent.Upload)
	switch {
	case target.IsFileInput:
		err = a.giveToInput(ctx, found.ref())
	case p.Mode == "drop":
		a.intent.Kind = intent.Drop
		err = a.drop(ctx, found.ref())
	default:
		a.intent.Kind = intent.UploadByClick
		err = a.giveToChooser(ctx, found.ref())
	}
	if err != nil {
		return none, err
	}
	result := client.UploadResult{Used: found.used()}
	for _, file := range p.Files {
		result.FileNames = append(result.FileNames, file.Name)
	}
	result.Effects, err = a.concludeUpload(ctx, p.Files, result.FileNames)
	return result, err
}

// concludeUpload waits for what the page sends, and fails unless the page is seen to have taken the files.
func (a *action) concludeUpload(ctx context.Context, files []client.File, names []string) (_ []client.Effect, err error) {
	u, limit := uploaded{names: names, page: a.element.URL}, time.Now().Add(sendPatience)
	for _, file := range files {
		limit = limit.Add(time.Duration(file.Size/slowestRate) * time.Second)
	}
	state := tab.NewCall(a.handle.Doc.Frame, protocol.ReadUpload, protocol.Empty{}, &u.state)
	await := func() { u.unanswered = !a.tab.AwaitWrites(ctx, a.began, limit) }
	if u.effects, err = a.conclude(
		ctx,
		ending{patience: clickPatience, unwitnessed: true, also: []*tab.Call{state}, await: await},
	); err != nil {
		return nil, err
	}
	if u.effects = tab.WithoutNoChange(u.effects); a.tab.Replaced() {
		u.state = protocol.UploadState{}
	}
	if why := u.failure(); why != "" {
		return nil, client.Errorf(client.CDPFailed, "the files were given, but %s", why).
			WithReason("upload_failed").With("effects", u.effects).WithHint("see `bsk observe`")
	}
	if why := u.doubt(); why != "" {
		if !hasKind(u.effects, client.EffectStopped) || u.unanswered || u.wasSent() { // else it is known that nothing left
			a.permit.Doubt()
		}
		return nil, client.Errorf(client.CDPFailed, "the files were given, but %s", why).
			WithReason("upload_outcome_unknown").With("effects", u.effects).WithHint("run `bsk observe` before you repeat it")
	}
	return u.effects, nil
}

func checkFiles(files []client.File) error {
	if len(files) == 0 {
		return client.Errorf(client.InvalidParams, "there is no file to upload")
	}
	total := int64(0)
	for _, file := range files {
		if file.Name == "" || file.Size < 0 {
			return client.Errorf(client.InvalidParams, "each file needs a name and a size")
		}
		if total += min(file.Size, client.MaxTransfer+1); total > client.MaxTransfer {
			return client.Errorf(client.InvalidParams, "an upload may have at most %d MiB", client.MaxTransfer>>20).
				WithReason("transfer_too_large").WithHint("upload fewer or smaller files")
		}
	}
	return nil
}

// stage streams the files into the target's document.
func (a *action) stage(ctx context.Context, files []client.File, content io.Reader) error {
	buffer := make([]byte, tab.PieceSize)
	for i, file := range files {
		guessed, _, _ := mime.ParseMediaType(mime.TypeByExtension(path.Ext(file.Name)))
		piece := protocol.FilePiece{Index: i, Name: file.Name, MIME: cmp.Or(file.MIME, guessed)}
		for left, first := file.Size, true; left > 0 || first; first = false {
			n, err := io.ReadFull(content, buffer[:min(left, tab.PieceSize)])
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return client.Errorf(client.InvalidParams, "%s ended before its %d bytes", file.Name, file.Size).
					WithHint("the file changed while it was read; try again")
			} else if err != nil {
				return err
			}
			left -= int64(n)
			piece.Base64 = base64.StdEncoding.EncodeToString(buffer[:n])
			_, doc, err := tab.Run(ctx, a.tab, a.handle.Doc.Frame, protocol.StageFile, piece)
			if err == nil && doc != a.handle.Doc {
				err = &tab.Obstacle{Obstacle: protocol.Obstacle{Reason: tab.ReasonDocumentGone, Message: "belongs to a page that has gone"}}
			}
			if err != nil {
				return a.reader.Explain(ctx, a.target, err)
			}
		}
	}
	return nil
}

// giveToInput needs no click, so it also serves an input that the page hides.
func (a *action) giveToInput(ctx context.Context, target client.Target) error {
	err := a.ready(ctx, target, func(ctx context.Context, at read.Spot) (protocol.Element, *tab.Document, error) {
		focused, doc, err := runCheck(ctx, a, at.Frame, protocol.Focus, protocol.FocusArgs{Locator: at.Locator, Blur: true, CheckOnly: true})
		if err == nil {
			_, _, err = tab.Run(ctx, a.tab, at.Frame, protocol.Watch, protocol.Empty{})
		}
		return focused.Element, doc, err
	})
	if err != nil {
		return err
	}
	return change(ctx, a, protocol.GiveFiles, a.handle.Locator(), new(protocol.Empty))
}

func (a *action) giveToChooser(ctx context.Context, target client.Target) error {
	m, err := a.point(ctx, target, protocol.AimArgs{Gesture: protocol.Press}, client.Held{})
	if err == nil {
		err = a.input(ctx, m.clicks(1)...)
	}
	if err != nil {
		return err
	}
	// The files are in the target's document, and the permit is for that one.
	fileInput, frame := a.tab.AwaitChooser(ctx)
	if fileInput == 0 || string(frame) != a.handle.Doc.Frame.ID {
		effects, err := a.conclude(ctx, ending{})
		if err != nil {
			return err
		}
		return client.Errorf(client.CDPFailed, "%s was clicked, but opened no file chooser that can be answered", a.target.Text).
			WithReason("file_input_not_activated").With("effects", effects).
			WithHint("give the control that opens the chooser, or try --mode drop")
	}
	return a.explainInput(ctx, tab.Change(ctx, a.tab, a.permit, protocol.GiveFiles, protocol.Locator{}, int(fileInput), new(protocol.Empty)))
}

func (a *action) drop(ctx context.Context, target client.Target) error {
	if _, err := a.point(ctx, target, protocol.AimArgs{Gesture: protocol.Move}, client.Held{}); err != nil {
		return err
	}
	taken := true // stays so if the drop replaces the page
	if err := change(ctx, a, protocol.DropFiles, a.handle.Locator(), &taken); err != nil || taken {
		return err
	}
	a.permit.Doubt() // a page may take them without saying so
	return client.Errorf(client.CDPFailed, "%s did not take the dropped files", a.target.Text).
		WithReason("drop_not_accepted").WithHint("give the drop zone itself, or leave out --mode drop")
}
