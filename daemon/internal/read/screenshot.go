package read

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// maxPixels is the most pixels of a picture, which the browser and the daemon each hold whole. A longer page is cut.
//
//bsk:limit page
const maxPixels = 40_000_000

// Screenshot writes a PNG of the tab to w.
func (r *Reader) Screenshot(ctx context.Context, p client.ScreenshotParams, w io.Writer) (client.Screenshot, error) {
	result := client.Screenshot{TabID: r.tab.ID, Format: "png"}
	if p.FullPage && p.Target != "" || p.Scope != "" && !p.FullPage {
		return result, client.Errorf(client.InvalidParams, "--scope needs --full-page, which takes no target")
	}
	var shot picture
	err := r.OnTarget(ctx, p.Target, func(at *Spot) (err error) {
		switch {
		case at != nil:
			shot, err = r.shootElement(ctx, *at, &result)
		case p.FullPage:
			shot, err = r.shootPage(ctx, p.Scope, &result)
		default:
			shot, err = r.shoot(ctx, nil)
		}
		if err != nil {
			return err
		}
		if result.PictureID = r.keep(shot); !p.Annotate {
			return nil
		}
		labels, err := r.labels(ctx)
		if err != nil {
			return err
		}
		return shot.annotate(labels)
	})
	if err == nil {
		_, err = w.Write(shot.png)
	}
	result.Width, result.Height, result.ByteSize = shot.size.X, shot.size.Y, int64(len(shot.png))
	return result, err
}

// shoot captures a box in the plane of the top viewport, or the viewport itself.
func (r *Reader) shoot(ctx context.Context, box *protocol.Box) (none picture, _ error) {
	params := tab.ScreenshotParams{OptimizeForSpeed: true}
	moment, _, err := tab.Run(ctx, r.tab, tab.Frame{}, protocol.NotePicture, protocol.Empty{})
	if err != nil {
		return none, err
	}
	// The scroll bars are in a picture of the viewport, and only the page counts them.
	shot := picture{moment: moment, clipped: box != nil, shows: protocol.Box{Width: moment.View.Width, Height: moment.View.Height}}
	if box != nil {
		metrics, err := r.tab.Layout(ctx)
		if err != nil {
			return none, err
		}
		view := metrics.CSSVisualViewport
		x, y := box.X-view.OffsetX, box.Y-view.OffsetY
		params.BeyondViewport = x < 0 || y < 0 || x+box.Width > view.ClientWidth+1 || y+box.Height > view.ClientHeight+1
		params.Clip = &cdppage.Viewport{
			X: (view.PageX + x) * view.Zoom, Y: (view.PageY + y) * view.Zoom,
			Width: box.Width * view.Zoom, Height: box.Height * view.Zoom, Scale: 1,
		}
		shot.shows = *box
	}
	captured, err := r.tab.Screenshot(ctx, params)
	if err != nil {
		return none, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(captured))
	if err != nil {
		return none, client.Errorf(client.CDPFailed, "the browser returned no picture").
			WithReason("screenshot_capture_failed").WithHint("try a smaller part of the page")
	}
	shot.png, shot.size = captured, image.Pt(size.Width, size.Height)
	return shot, nil
}

// isReadOnly reports the refusal to do more than read in a tab of the person's.
func isReadOnly(err error) bool { return client.ReasonOf(err) == "agent_window_scope" }

func (r *Reader) shootElement(ctx context.Context, at Spot, result *client.Screenshot) (none picture, _ error) {
	// A scrolling box may hide the element. The person's own tab is taken as it lies.
	_, _, err := r.Aim(ctx, at, protocol.AimArgs{Gesture: protocol.Look})
	if err != nil && !isReadOnly(err) && tab.ReasonOf(err) != "element_moving" {
		return none, err
	}
	element, doc, err := tab.Run(ctx, r.tab, at.Frame, protocol.Probe, at.Locator)
	if err != nil {
		return none, err
	}
	boxes, err := r.toTop(ctx, at.Frame, []protocol.Box{element.Box})
	if err != nil {
		return none, err
	}
	box := boxes[0]
	if !element.Visible || box.Width < 1 || box.Height < 1 {
		return none, &tab.Obstacle{Obstacle: protocol.Obstacle{Reason: "element_not_visible", Message: "is not visible"}}
	}
	if err := r.fit(ctx, &box, result); err != nil {
		return none, err
	}
	shot, err := r.shoot(ctx, &box)
	switch {
	case err != nil || element.Item.Role != "canvas":
	case math.Abs(box.Width/box.Height-element.Box.Width/element.Box.Height) > 0.02:
		result.CaptureUnavailable = "the picture shows only a part of the canvas"
	default:
		result.CaptureID = newToken()
		r.canvas = &canvasCapture{result.CaptureID, doc.Published(element.Item).Node, element.Box, shot.size, time.Now()}
	}
	return shot, err
}

func (r *Reader) shootPage(ctx context.Context, scope string, result *client.Screenshot) (none picture, _ error) {
	if result.Scope = "current"; scope != "current" {
		_, _, err := tab.Run(ctx, r.tab, tab.Frame{}, protocol.ScrollThrough, protocol.ScrollLimit{MaxHeight: maxPixels / 1280})
		if err == nil {
			result.Scope = "follow"
		} else if !isReadOnly(err) {
			return none, err
		}
	}
	metrics, err := r.tab.Layout(ctx)
	if err != nil {
		return none, err
	}
	view, box := metrics.CSSVisualViewport, metrics.CSSContentSize
	box.X, box.Y = view.OffsetX-view.PageX, view.OffsetY-view.PageY
	if err := r.fit(ctx, &box, result); err != nil {
		return none, err
	}
	return r.shoot(ctx, &box)
}

// fit cuts a box down to the largest picture, and says so.
func (r *Reader) fit(ctx context.Context, box *protocol.Box, result *client.Screenshot) error {
	window, _, err := tab.Run(ctx, r.tab, tab.Frame{}, protocol.Probe, protocol.Locator{})
	scale := max(window.PixelRatio, 1)
	box.Width = min(box.Width, 8000)
	if limit := math.Floor(maxPixels / (box.Width * scale * scale)); box.Height > limit {
		text := fmt.Sprintf("the picture shows the first %.0f of %.0f pixels of height", limit, box.Height)
		box.Height, result.Effects = limit, []client.Effect{{Kind: client.EffectNote, Text: text}}
	}
	return err
}
