package read

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// label is a ref and where its control is in the top viewport.
type label struct {
	ref int
	box protocol.Box
}

// toTop carries boxes from a frame's viewport into the top one.
func (r *Reader) toTop(ctx context.Context, frame tab.Frame, boxes []protocol.Box) (_ []protocol.Box, err error) {
	for owner := frame.Owner; owner != nil && err == nil; owner = owner.Doc.Frame.Owner {
		boxes, _, err = tab.Run(ctx, r.tab, owner.Doc.Frame, protocol.OutOfFrame, protocol.FramedBoxes{Locator: owner.Locator(), Boxes: boxes})
	}
	return boxes, err
}

// labels finds every control of the page.
func (r *Reader) labels(ctx context.Context) ([]label, error) {
	page, err := r.Capture(ctx, Options{MaxElements: MaxElements})
	if err != nil {
		return nil, err
	}
	var docs []*tab.Document
	refs, nodes := map[*tab.Document][]int{}, map[*tab.Document][]int{}
	for _, item := range page.Controls() {
		if handle, _, found := r.tab.Refs.Find(item.Node); found {
			if refs[handle.Doc] == nil {
				docs = append(docs, handle.Doc)
			}
			refs[handle.Doc], nodes[handle.Doc] = append(refs[handle.Doc], item.Node), append(nodes[handle.Doc], handle.Node)
		}
	}
	var labels []label
	for _, doc := range docs {
		boxes, _, err := tab.Run(ctx, r.tab, doc.Frame, protocol.Measure, protocol.MeasureArgs{Document: doc.Token, Nodes: nodes[doc]})
		if err == nil {
			boxes, err = r.toTop(ctx, doc.Frame, boxes)
		}
		if err != nil {
			return nil, err
		}
		for i, box := range boxes[:min(len(boxes), len(refs[doc]))] {
			labels = append(labels, label{refs[doc][i], box})
		}
	}
	return labels, nil
}

// picture is a screenshot, and the part of the top viewport's plane that it shows.
type picture struct {
	png   []byte
	size  image.Point
	shows protocol.Box
	// clipped says that it shows an element or the whole page, and not the viewport.
	clipped bool
	moment  protocol.Picture
}

// pixels returns where a box of the top viewport lies in the picture.
func (p picture) pixels(box protocol.Box) image.Rectangle {
	scale := float64(p.size.X) / p.shows.Width
	x, y := (box.X-p.shows.X)*scale, (box.Y-p.shows.Y)*scale
	return image.Rect(int(math.Floor(x)), int(math.Floor(y)), int(math.Ceil(x+box.Width*scale)), int(math.Ceil(y+box.Height*scale)))
}

// paint lets change draw on the picture. Nothing is ever drawn in the page, which would see it.
func (p *picture) paint(change func(*image.RGBA)) error {
	decoded, err := png.Decode(bytes.NewReader(p.png))
	if err != nil {
		return err
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
	change(canvas)
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas)
	p.png = out.Bytes()
	return err
}

// annotate frames each control and tags it with its ref.
func (p *picture) annotate(labels []label) error {
	ink := image.NewUniform(color.RGBA{R: 0xc8, G: 0x10, B: 0x6e, A: 0xff})
	weight := max(int(math.Round(float64(p.size.X)/p.shows.Width)), 1)
	return p.paint(func(canvas *image.RGBA) {
		var tags []*image.RGBA
		var frames []image.Rectangle
		var sizes []image.Point
		for _, l := range labels {
			r := p.pixels(l.box)
			if l.box.Width == 0 || !r.Overlaps(canvas.Bounds()) {
				continue
			}
			tag := tagOf(fmt.Sprintf("e%d", l.ref), ink)
			tags, frames, sizes = append(tags, tag), append(frames, r.Intersect(canvas.Bounds())), append(sizes, tag.Bounds().Size().Mul(weight))
			inner := r.Inset(weight)
			for _, edge := range []image.Rectangle{
				{r.Min, image.Pt(r.Max.X, inner.Min.Y)}, {image.Pt(r.Min.X, inner.Max.Y), r.Max},
				{r.Min, image.Pt(inner.Min.X, r.Max.Y)}, {image.Pt(inner.Max.X, r.Min.Y), r.Max},
			} {
				draw.Draw(canvas, edge, ink, image.Point{}, draw.Src)
			}
		}
		for i, place := range placeTags(canvas.Bounds(), frames, sizes) {
			xdraw.NearestNeighbor.Scale(canvas, place, tags[i], tags[i].Bounds(), draw.Src, nil)
		}
	})
}

func tagOf(text string, ground image.Image) *image.RGBA {
	face := basicfont.Face7x13
	tag := image.NewRGBA(image.Rect(0, 0, len(text)*face.Advance+2, face.Height-1))
	draw.Draw(tag, tag.Bounds(), ground, image.Point{}, draw.Src)
	(&font.Drawer{Dst: tag, Src: image.White, Face: face, Dot: fixed.P(1, face.Ascent-1)}).DrawString(text)
	return tag
}
