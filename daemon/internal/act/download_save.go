package act

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/download"
	"bsk/daemon/internal/tab"
)

const reasonAmbiguousFile = "download_ambiguous"

func captureFailed(format string, args ...any) *client.Error {
	return client.Errorf(client.CDPFailed, format, args...).WithReason("download_capture_failed")
}

const stays = "the file is in the browser's download folder"

// unreadable gives the cause without the path, which is the person's.
func unreadable(err error, again string) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	failure := captureFailed("the daemon cannot read the downloaded file: %v", err)
	if !errors.Is(err, fs.ErrPermission) {
		return failure.WithHint(stays)
	}
	return failure.WithHint("ask the person to let bsk read the browser's download folder "+
		"(on a Mac: System Settings, Privacy & Security, Files & Folders), then %s; a dedicated profile needs no such step", again)
}

// downloadEarlier fetches a file without a click: the one with an id, or else the only one that can be meant.
func (actor *Actor) downloadEarlier(ctx context.Context, id int, w io.Writer) (client.DownloadResult, error) {
	result := client.DownloadResult{Used: client.Used{TabID: actor.tab.ID}}
	file, err := actor.chooseFile(ctx, id)
	if err == nil {
		err = actor.saveFile(ctx, file, "", w, &result)
	}
	if err != nil {
		return result, asTransferTimeout(ctx, err)
	}
	saved := download.File{Name: result.SuggestedFilename}
	result.Effects = []client.Effect{{Kind: client.EffectNote, Text: "saved " + saved.Label()}}
	return result, nil
}

func (actor *Actor) chooseFile(ctx context.Context, id int) (none download.File, _ error) {
	table := actor.tab.Downloads
	for id == 0 && len(table.Unfetched()) == 0 && table.Pending(actor.tab.ID, none) {
		if _, came := table.Await(ctx, nil, lookInterval); came {
			break
		}
		if err := cmp.Or(context.Cause(ctx), actor.tab.KeepAwake(ctx)); err != nil {
			return none, err
		}
	}
	files := table.Unfetched()
	if i := slices.IndexFunc(files, func(f download.File) bool { return f.ID == id }); i >= 0 {
		return files[i], nil
	}
	var failure *client.Error
	switch {
	case id != 0 || len(files) == 0:
		failure = client.Errorf(client.NotFound, "the session has no such download that is yet to be saved").
			WithReason("download_not_found").WithHint("give the element to click")
	case len(files) > 1:
		failure = client.Errorf(client.InvalidParams, "%d downloads are yet to be saved", len(files))
	case !files[0].Sure || table.Pending(actor.tab.ID, files[0]):
		failure = client.Errorf(client.InvalidParams, "%s may be the file of another action than your last", files[0].Label())
	default:
		files[0].Refused = false // only its id says that it is wanted all the same
		return files[0], nil
	}
	if failure.Reason() == "" {
		failure.WithReason(reasonAmbiguousFile).WithHint("choose with --id")
	}
	var lines []client.Effect
	for _, file := range files {
		lines = append(lines, file.Effect())
	}
	return none, failure.With("effects", lines)
}

// saveFile moves a file from the browser's folder to w. After a failure it can be fetched again.
func (actor *Actor) saveFile(ctx context.Context, file download.File, linkType string, w io.Writer, result *client.DownloadResult) error {
	again := "try again with " + file.Command()
	if err := actor.gate.AdmitDownload(ctx, file.Page, file.URL); err != nil {
		return err
	}
	done, err := actor.tab.AwaitDownload(ctx, file.ID)
	switch {
	case err != nil && tab.TimedOut(ctx):
		return client.Errorf(client.Timeout, "%s is still downloading", file.Label()).WithHint("%s", again)
	case err != nil:
		return err
	case done.Error != "":
		actor.tab.RemoveDownload(ctx, file.ID)
		return captureFailed("the download broke off: %s", done.Error).WithHint("see `bsk observe`, then try again")
	}
	if err := actor.gate.AdmitDownload(ctx, done.RedirectedTo); err != nil {
		return err
	}
	file.Name = cmp.Or(file.Name, filepath.Base(done.Path))
	info, err := os.Lstat(done.Path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is no ordinary file")
	}
	if err != nil {
		return unreadable(err, again)
	}
	if info.Size() > client.MaxTransfer {
		return captureFailed("the file has %d bytes, over the limit of %d MiB", info.Size(), client.MaxTransfer>>20).WithHint(stays)
	}
	opened, err := os.Open(done.Path)
	if err != nil {
		return unreadable(err, again)
	}
	content := bufio.NewReaderSize(io.LimitReader(opened, client.MaxTransfer), tab.PieceSize)
	head, _ := content.Peek(download.HeadSize)
	mismatch := file.Mismatch(done, head, linkType)
	if mismatch == "" || file.Refused {
		mismatch = ""
		result.ByteSize, err = content.WriteTo(w)
	}
	_ = opened.Close() // Windows deletes no open file
	switch {
	case mismatch != "":
		actor.tab.Downloads.Refuse(file.ID)
		return client.Errorf(client.CDPFailed, "%s was not saved, since it %s", file.Label(), mismatch).
			WithReason("download_not_the_file").With("download_id", file.ID).
			WithHint("the site may want a sign-in: see `bsk reload` and `bsk observe`; to have it all the same, run %s", file.Command())
	case err != nil:
		return captureFailed("the file could not be sent: %v", err).WithHint("%s", again)
	}
	result.SuggestedFilename, result.MIME, result.Danger = file.Name, done.MIME, done.Danger
	actor.tab.RemoveDownload(ctx, file.ID)
	return nil
}
