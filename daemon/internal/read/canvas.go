package read

import (
	"context"
	"image"
	"math"
	"time"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

const canvasCaptureLife = 2 * time.Minute

// canvasCapture lets one click address a canvas by the pixels of a screenshot of it.
type canvasCapture struct {
	id    string
	ref   int
	box   protocol.Box
	size  image.Point
	taken time.Time
}

// AimAtPixel turns a click on a pixel of a capture into offsets within its canvas. For any other
// click it returns none.
func (r *Reader) AimAtPixel(ctx context.Context, p client.ClickParams) (x, y *float64, _ error) {
	if p.Capture == "" && p.ImageX == nil && p.ImageY == nil {
		return nil, nil, nil
	}
	if p.Capture == "" || p.ImageX == nil || p.ImageY == nil {
		return nil, nil, client.Errorf(client.InvalidParams, "--capture, --image-x and --image-y go together")
	}
	stale := func(why string) error {
		return client.Errorf(client.InvalidParams, "the capture %s", why).
			WithReason("visual_capture_stale").WithHint("take a new one with `bsk screenshot --ref`")
	}
	capture := r.canvas
	if capture == nil || capture.id != p.Capture || time.Since(capture.taken) > canvasCaptureLife {
		return nil, nil, stale("is unknown, used or over two minutes old")
	}
	if *p.ImageX >= float64(capture.size.X) || *p.ImageY >= float64(capture.size.Y) {
		return nil, nil, client.Errorf(client.InvalidParams, "the point lies outside the %dx%d image", capture.size.X, capture.size.Y)
	}
	var now protocol.Presence
	err := r.OnTarget(ctx, p.Target, func(at *Spot) (err error) {
		var doc *tab.Document
		if now, doc, err = tab.Run(ctx, r.tab, at.Frame, protocol.Probe, at.Locator); err == nil {
			now.Item = doc.Published(now.Item)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, nil, err
	case now.Item.Node != capture.ref:
		return nil, nil, stale("shows another element")
	case math.Abs(now.Box.Width-capture.box.Width) > 1 || math.Abs(now.Box.Height-capture.box.Height) > 1:
		return nil, nil, stale("shows the canvas at another size")
	}
	r.canvas = nil
	return new(*p.ImageX * now.Box.Width / float64(capture.size.X)), new(*p.ImageY * now.Box.Height / float64(capture.size.Y)), nil
}
