package client

import (
	"context"
	"io"
)

// MaxTransfer is the most bytes that one upload or download may have.
//
//bsk:limit quota
const MaxTransfer = 512 << 20

// ScreenshotParams are the parameters of [Session.Screenshot].
type ScreenshotParams struct {
	Target   Target `json:"target,omitempty" help:"capture only this element"`
	FullPage bool   `json:"full_page,omitempty" help:"capture the whole page"`
	Scope    string `json:"scope,omitempty" enum:"follow,current" help:"with --full-page: follow (the default) first scrolls through the page to load lazy content"`
	Annotate bool   `json:"annotate,omitempty" help:"label the controls with their refs"`
}

// Screenshot describes a PNG image.
type Screenshot struct {
	TabID    TabID  `json:"tab_id"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	Format   string `json:"format"`
	Path     string `json:"path,omitempty"` // set by the command line
	ByteSize int64  `json:"byte_size"`
	Scope    string `json:"scope,omitempty"`
	// PictureID names the image in a [Target] that is a point of it.
	PictureID string `json:"picture_id,omitempty"`
	// CaptureID lets one click address a canvas by this image's pixels.
	CaptureID          string `json:"capture_id,omitempty"`
	CaptureUnavailable string `json:"capture_unavailable,omitempty"`
	Report
}

// Screenshot writes a PNG of the tab to w.
func (s Session) Screenshot(ctx context.Context, p ScreenshotParams, w io.Writer) (Screenshot, error) {
	return run[Screenshot](ctx, s, Call{Command: "screenshot", Params: p, Receive: w})
}

// PDFParams are the parameters of [Session.PDF].
type PDFParams struct {
	Landscape bool   `json:"landscape,omitempty" help:"turn the paper"`
	Paper     string `json:"paper,omitempty" enum:"a4,letter" default:"a4" help:"paper size"`
}

// PDF describes a printed page.
type PDF struct {
	TabID    TabID  `json:"tab_id"`
	Path     string `json:"path,omitempty"` // set by the command line
	ByteSize int64  `json:"byte_size"`
	Report
}

// PDF prints the page to w.
func (s Session) PDF(ctx context.Context, p PDFParams, w io.Writer) (PDF, error) {
	return run[PDF](ctx, s, Call{Command: "pdf", Params: p, Receive: w})
}

// File describes one file of an upload.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	MIME string `json:"mime,omitempty"` // default: by the name's extension
}

// UploadParams are the parameters of [Session.Upload].
type UploadParams struct {
	Target Target `json:"target" arg:"TARGET" required:"true"`
	Mode   string `json:"mode,omitempty" enum:"input,drop" default:"input" help:"input answers the file chooser that the target opens; drop drops the files on it"`
	Files  []File `json:"files" flag:"-" max:"20"`
}

// UploadResult is the result of [Session.Upload].
type UploadResult struct {
	Used
	FileNames []string `json:"file_names"`
	Report
}

// Upload gives files to the page. content holds the bytes of p.Files, one after another.
func (s Session) Upload(ctx context.Context, p UploadParams, content io.Reader) (UploadResult, error) {
	return run[UploadResult](ctx, s, Call{Command: "upload", Params: p, Send: content})
}

// DownloadParams say which file to download: the one that a click on Target yields, or else one that has begun earlier.
type DownloadParams struct {
	Target Target `json:"target,omitempty" arg:"TARGET"`
	ID     int    `json:"download_id,omitempty" flag:"id" min:"1" help:"without a target: which started download, as its receipt says"`
}

// DownloadResult is the result of [Session.Download] and [Session.FetchDownload].
type DownloadResult struct {
	Used
	SuggestedFilename string `json:"suggested_filename"`
	ByteSize          int64  `json:"byte_size"`
	MIME              string `json:"mime,omitempty"`
	Danger            string `json:"danger,omitempty"`
	Path              string `json:"path,omitempty"` // set by the command line
	Report
}

// Download clicks the target and writes the file that it yields to w.
func (s Session) Download(ctx context.Context, target Target, w io.Writer) (DownloadResult, error) {
	if target == "" {
		return DownloadResult{}, Errorf(InvalidParams, "TARGET is required").WithEffect(EffectNone)
	}
	return run[DownloadResult](ctx, s, Call{Command: "download", Params: TargetParams{Target: target}, Receive: w})
}

// FetchDownload writes to w a file that an earlier action has begun to download. id is its
// [Effect.DownloadID], or zero for the only one that has not been fetched.
func (s Session) FetchDownload(ctx context.Context, id int, w io.Writer) (DownloadResult, error) {
	return run[DownloadResult](ctx, s, Call{Command: "download", Params: DownloadParams{ID: id}, Receive: w})
}
