package handlers

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/internal/command"
)

// registerFiles registers the commands that take or give a stream of bytes.
func registerFiles(p *pipeline.Pipeline) {
	pipeline.Handle(p, command.Screenshot, screenshot)
	pipeline.Handle(p, command.PDF, func(ctx context.Context, call *pipeline.Call, p command.PDFParams) (client.PDF, error) {
		return call.Tab.PDF(ctx, p.PDFParams, call.Download)
	})
	pipeline.Handle(p, command.Upload, func(ctx context.Context, call *pipeline.Call, p command.UploadParams) (client.UploadResult, error) {
		return call.Tab.Actor.Upload(ctx, p.UploadParams, call.Upload)
	})
	pipeline.Handle(p, command.Download, download)
}

func screenshot(ctx context.Context, call *pipeline.Call, p command.ScreenshotParams) (client.Screenshot, error) {
	return call.Tab.Reader.Screenshot(ctx, p.ScreenshotParams, call.Download)
}

func download(ctx context.Context, call *pipeline.Call, p command.DownloadParams) (none client.DownloadResult, _ error) {
	if err := call.Session.Channel.NeedsSameMachine(ctx, "download"); err != nil {
		return none, err
	}
	return call.Tab.Actor.Download(ctx, p.DownloadParams, call.Download)
}
