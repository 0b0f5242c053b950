package tab

import (
	"context"
	"io"
	"os"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

// PieceSize is how much of a file the daemon holds at a time.
const PieceSize = 1 << 20

// Downloading reports whether the last action has begun a download.
func (t *Tab) Downloading() bool {
	return watch.Read(&t.mu, func() bool { return t.awaited.download != nil })
}

// downloadPatience is how long a page with no request open may take to begin a download.
const downloadPatience = 5 * time.Second

// AwaitDownload waits for a download to begin, for as long as the page is working towards one.
func (t *Tab) AwaitDownload(ctx context.Context, since time.Time) (begun *Download) {
	working := func() bool {
		for _, r := range t.requests.open {
			if !r.began.Before(since) && r.feedsPage() {
				return true
			}
		}
		return t.load.pendingURL != ""
	}
	for activity := -1; ctx.Err() == nil; {
		t.await(ctx, downloadPatience, func() bool { begun = t.awaited.download; return begun != nil })
		was := activity
		activity = t.Activity()
		if begun != nil || !watch.Read(&t.mu, func() bool { return t.blockedLocked() == nil && (working() || was >= 0 && was != activity) }) {
			break
		}
	}
	return begun
}

// CopyDownload moves a download from the browser's folder to w. After a failure it stays there.
func (t *Tab) CopyDownload(ctx context.Context, begun *Download, w io.Writer, result *client.DownloadResult) error {
	ref := protocol.DownloadRef{TabID: int(t.ID), GUID: begun.GUID}
	done, err := link.Ask(ctx, t.browser, protocol.DownloadAwait, ref)
	if err != nil {
		return err
	}
	failed := func(format string, args ...any) error {
		return client.Errorf(client.CDPFailed, format, args...).WithReason("download_capture_failed").
			WithHint("the file is in the browser's download folder")
	}
	info, err := os.Lstat(done.Path)
	if err != nil || !info.Mode().IsRegular() {
		return failed("the daemon cannot read the downloaded file")
	}
	if info.Size() > client.MaxTransfer {
		return failed("the file has %d bytes, over the limit of %d MiB", info.Size(), client.MaxTransfer>>20)
	}
	file, err := os.Open(done.Path)
	if err != nil {
		return failed("the daemon cannot read the downloaded file")
	}
	result.ByteSize, err = io.CopyBuffer(w, io.LimitReader(file, client.MaxTransfer), make([]byte, PieceSize))
	_ = file.Close()
	if err != nil {
		return failed("the file could not be sent: %v", err)
	}
	result.SuggestedFilename, result.MIME, result.Danger = begun.SuggestedFilename, done.MIME, done.Danger
	_, _ = link.Ask(ctx, t.browser, protocol.DownloadRemove, ref) // a copy left behind is no reason to fail
	return nil
}
