package tab

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	cdpio "github.com/chromedp/cdproto/io"
	cdppage "github.com/chromedp/cdproto/page"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

// PDF prints the page to w.
func (t *Tab) PDF(ctx context.Context, p client.PDFParams, w io.Writer) (client.PDF, error) {
	result := client.PDF{TabID: t.ID}
	inches := map[string][2]float64{"a4": {8.27, 11.69}, "letter": {8.5, 11}}[p.Paper]
	params := map[string]any{
		"landscape": p.Landscape, "paperWidth": inches[0], "paperHeight": inches[1], "printBackground": true, "transferMode": "ReturnAsStream",
	}
	printed, err := first[struct{ Stream string }](t.sendCovered(ctx, protocol.Command{Method: cdppage.CommandPrintToPDF, Params: params}))
	if err != nil {
		return result, err
	}
	defer func() {
		_, _ = t.askBrowser(ctx, protocol.Command{Method: cdpio.CommandClose, Params: map[string]any{"handle": printed.Stream}})
	}()
	read := protocol.Command{Method: cdpio.CommandRead, Params: map[string]any{"handle": printed.Stream, "size": PieceSize}}
	for {
		piece, err := first[struct {
			Data               string
			Base64Encoded, EOF bool
		}](t.askBrowser(ctx, read))
		data := []byte(piece.Data)
		if err == nil && piece.Base64Encoded {
			data, err = base64.StdEncoding.DecodeString(piece.Data)
		}
		if err == nil {
			_, err = w.Write(data)
		}
		if result.ByteSize += int64(len(data)); err != nil || piece.EOF {
			return result, err
		}
	}
}

// sendCovered sends a command that makes a picture or a PDF. The extension covers the secrets that
// it knows, and those that the redactor finds in the page's text.
func (t *Tab) sendCovered(ctx context.Context, picture protocol.Command) ([]json.RawMessage, error) {
	if err := t.attach(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := t.unless(ctx, t.blockedLocked)
	defer cancel()
	texts, err := link.Ask(ctx, t.browser, protocol.PageTexts, protocol.Pictured{TabID: int(t.ID), Picture: picture})
	if err != nil {
		return nil, err
	}
	request := protocol.Commands{TabID: int(t.ID), Commands: []protocol.Command{picture}}
	for _, text := range texts {
		request.Cover = append(request.Cover, t.Redactor().Find(text)...)
	}
	slices.Sort(request.Cover)
	request.Cover = slices.Compact(request.Cover)
	return ask(ctx, t, protocol.CDP, request)
}

// ScreenshotParams is Page.captureScreenshot, with only the fields that the extension lets through.
type ScreenshotParams struct {
	Clip             *cdppage.Viewport `json:"clip,omitempty"`
	BeyondViewport   bool              `json:"captureBeyondViewport,omitempty"`
	OptimizeForSpeed bool              `json:"optimizeForSpeed,omitempty"`
}

// Layout is the part of Page.getLayoutMetrics that pictures need.
type Layout struct {
	CSSVisualViewport struct {
		OffsetX, OffsetY, PageX, PageY, ClientWidth, ClientHeight, Zoom float64
	}
	CSSContentSize protocol.Box
}

// Layout returns the sizes of the viewport and the page.
func (t *Tab) Layout(ctx context.Context) (Layout, error) {
	return first[Layout](t.askPage(ctx, command(cdppage.GetLayoutMetrics, cdp.Empty{})))
}

// Screenshot returns a PNG.
func (t *Tab) Screenshot(ctx context.Context, params ScreenshotParams) ([]byte, error) {
	shot, err := first[struct{ Data []byte }](t.sendCovered(ctx, protocol.Command{Method: cdppage.CommandCaptureScreenshot, Params: params}))
	return shot.Data, err
}
