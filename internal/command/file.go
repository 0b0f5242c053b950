package command

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bsk/client"
)

const transferTimeout = 2 * time.Minute

// ScreenshotParams add the file to write.
type ScreenshotParams struct {
	client.ScreenshotParams
	Out string `json:"-" flag:"out" help:"the file to write; default: a new one in the temporary directory"`
}

// Screenshot saves a picture.
var Screenshot = define(Spec{
	Name: "screenshot", Group: Files, Access: ReadTab, Timeout: transferTimeout,
	Summary: "Save a PNG of the tab and print its path", Example: "screenshot --out page.png",
}, func(out *Printer, _ ScreenshotParams, r client.Screenshot) {
	out.Raw(r.Path)
	if r.CaptureID != "" {
		out.Line("capture: %s (click it once with --capture, --image-x and --image-y)", r.CaptureID)
	}
	if r.PictureID != "" {
		out.Note(`%dx%d; a pixel of it is the target "point %s X,Y"`, r.Width, r.Height, r.PictureID)
	}
}).Runs(func(ctx context.Context, env *Env, p ScreenshotParams) (client.Screenshot, error) {
	r, path, err := saveOrName(p.Out, "bsk-screenshot-%s.png", func(w io.Writer) (client.Screenshot, error) {
		return env.Session.Screenshot(ctx, p.ScreenshotParams, w)
	})
	r.Path = path
	return r, err
})

// PDFParams add the file to write.
type PDFParams struct {
	client.PDFParams
	Out string `json:"-" flag:"out" help:"the file to write; default: a new one in the temporary directory"`
}

// PDF prints the page.
var PDF = define(Spec{
	Name: "pdf", Group: Files, Access: DriveTab, Timeout: transferTimeout,
	Summary: "Print the page to a PDF and print its path", Example: "pdf --out page.pdf",
}, func(out *Printer, _ PDFParams, r client.PDF) {
	out.Raw(r.Path)
}).Runs(func(ctx context.Context, env *Env, p PDFParams) (client.PDF, error) {
	r, path, err := saveOrName(p.Out, "bsk-page-%s.pdf", func(w io.Writer) (client.PDF, error) {
		return env.Session.PDF(ctx, p.PDFParams, w)
	})
	r.Path = path
	return r, err
})

// UploadParams add the files to read.
type UploadParams struct {
	client.UploadParams
	Paths []string `json:"-" flag:"file" required:"true" max:"20" help:"a file to upload; repeat for several"`
}

// Upload gives files to the page.
var Upload = define(Spec{
	Name: "upload", Group: Files, Access: DriveTab, Mutates: true, Needs: "upload", Expects: true, Timeout: transferTimeout,
	Summary: "Give files to a file chooser or a drop zone", Example: `upload "button 'Attach'" --file notes.txt`,
}, func(out *Printer, _ UploadParams, r client.UploadResult) {
	out.Line("upload ok tab=%d files=%s", r.TabID, strings.Join(r.FileNames, ", "))
}).Runs(func(ctx context.Context, env *Env, p UploadParams) (none client.UploadResult, _ error) {
	var contents []io.Reader
	for _, path := range p.Paths {
		info, err := os.Stat(path)
		if err != nil {
			return none, client.AsError(err).WithHint("check --file; nothing was clicked")
		}
		if !info.Mode().IsRegular() {
			return none, client.Errorf(client.Local, "%s is not a regular file", path).WithHint("check --file; nothing was clicked")
		}
		file, err := os.Open(path)
		if err != nil {
			return none, err
		}
		defer file.Close()
		p.Files = append(p.Files, client.File{Name: filepath.Base(path), Size: info.Size()})
		contents = append(contents, io.LimitReader(file, info.Size()))
	}
	return env.Session.Upload(ctx, p.UploadParams, io.MultiReader(contents...))
})

// DownloadParams add the file to write.
type DownloadParams struct {
	client.DownloadParams
	Out       string `json:"-" flag:"out" required:"true" help:"the file to write"`
	Overwrite bool   `json:"-" flag:"overwrite" help:"replace it if it exists"`
}

// Download saves what a click yields.
var Download = define(Spec{
	Name: "download", Group: Files, Access: DriveTab, Mutates: true, SendsFile: true, Expects: true, Timeout: transferTimeout,
	Summary: "Click an element and save the file that it yields; without one, save a download that has started",
	Example: `download "link 'Report'" --out report.csv`,
}, func(out *Printer, _ DownloadParams, r client.DownloadResult) {
	out.Raw(r.Path)
}).Runs(func(ctx context.Context, env *Env, p DownloadParams) (client.DownloadResult, error) {
	r, path, err := save(p.Out, p.Overwrite, func(w io.Writer) (r client.DownloadResult, _ error) {
		err := env.Session.Do(ctx, client.Call{Command: "download", Params: p.DownloadParams, Receive: w}, &r)
		return r, err
	})
	r.Path = path
	return r, err
})
