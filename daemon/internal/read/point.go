package read

import (
	"bytes"
	"context"
	"crypto/rand"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

const (
	keptPictures = 4
	reasonStale  = "visual_capture_stale"
	hintStale    = "nothing was done; take a new `bsk screenshot`, and use a point of that"
	// shade is how much of 255 a colour may change without showing something else, as under the pointer.
	shade = 48
	// caretWidth is that of a change which is no more than a blinking caret, in CSS pixels.
	caretWidth = 2
)

// Pixel is a point of a screenshot.
type Pixel struct {
	Picture string
	X, Y    float64
}

// keptPicture is a screenshot, without labels, whose points can be targets.
type keptPicture struct {
	picture
	id string
}

func (r *Reader) keep(shot picture) (id string) {
	id = strings.ToLower(rand.Text()[:4])
	r.pictures = append(r.pictures[max(len(r.pictures)+1-keptPictures, 0):], keptPicture{shot, id})
	return id
}

// Pin returns a ref for what lies at a point of a screenshot, unless that has changed since.
func (r *Reader) Pin(ctx context.Context, pixel Pixel) (ref int, _ error) {
	i := slices.IndexFunc(r.pictures, func(p keptPicture) bool { return p.id == pixel.Picture })
	if i < 0 {
		return 0, client.Errorf(client.InvalidParams, "%s is not one of the last %d screenshots of tab %d", pixel.Picture, keptPictures, r.tab.ID).
			WithReason(reasonStale).
			WithHint(hintStale)
	}
	then := r.pictures[i]
	if pixel.X >= float64(then.size.X) || pixel.Y >= float64(then.size.Y) {
		return 0, client.Errorf(client.InvalidParams, "the point lies outside the %dx%d image", then.size.X, then.size.Y)
	}
	scale := float64(then.size.X) / then.shows.Width
	was := protocol.Point{X: then.shows.X + pixel.X/scale, Y: then.shows.Y + pixel.Y/scale}
	pointed, is, err := r.descend(ctx, protocol.PointArgs{Point: was, Picture: &then.moment, Follow: then.clipped})
	if err != nil {
		return 0, err
	}
	now, err := r.shoot(ctx, nil)
	if err != nil {
		return 0, err
	}
	// Both pictures are put in the plane of the viewport as it is now.
	then.shows.X, then.shows.Y = then.shows.X+is.X-was.X, then.shows.Y+is.Y-was.Y
	same, err := looksSame(then.picture, now, pointed.Telling)
	if err == nil && !same {
		err = &tab.Obstacle{Obstacle: protocol.Obstacle{Reason: reasonStale, Message: "is out of date: what lies there looks different now"}}
	}
	return pointed.Item.Node, err
}

// descend follows a point into frames. What it returns is in the top viewport.
func (r *Reader) descend(ctx context.Context, args protocol.PointArgs) (_ protocol.Pointed, top protocol.Point, _ error) {
	for frame := (tab.Frame{}); ; {
		pointed, doc, err := tab.Run(ctx, r.tab, frame, protocol.PointAt, args)
		if err != nil {
			return pointed, top, err
		}
		if frame.Owner == nil {
			top = pointed.Point
		}
		if pointed.Inner == nil {
			pointed.Item = doc.Published(pointed.Item)
			pointed.Telling, err = r.toTop(ctx, frame, pointed.Telling)
			return pointed, top, err
		}
		if frame, err = r.tab.FrameIn(ctx, tab.Handle{Doc: doc, Node: pointed.Item.Node}); err != nil {
			return pointed, top, err
		}
		args = protocol.PointArgs{Point: *pointed.Inner}
	}
}

// looksSame reports whether two pictures show the same in some boxes, as far as both reach.
func looksSame(a, b picture, boxes []protocol.Box) (bool, error) {
	first, err := png.Decode(bytes.NewReader(a.png))
	if err != nil {
		return false, err
	}
	second, err := png.Decode(bytes.NewReader(b.png))
	if err != nil {
		return false, err
	}
	scale := float64(b.size.X) / b.shows.Width
	offset := image.Pt(int(math.Round((b.shows.X-a.shows.X)*scale)), int(math.Round((b.shows.Y-a.shows.Y)*scale)))
	// The browser rounds the edges of a part in its own way.
	slips := []image.Point{{}}
	if a.clipped {
		slips = append(slips, image.Point{X: 1}, image.Point{Y: 1}, image.Point{X: 1, Y: 1}, image.Point{X: -1}, image.Point{Y: -1},
			image.Point{X: -1, Y: -1}, image.Point{X: 1, Y: -1}, image.Point{X: -1, Y: 1})
	}
	margin := int(math.Ceil(caretWidth * scale))
	return slices.ContainsFunc(slips, func(slip image.Point) bool {
		return !slices.ContainsFunc(boxes, func(box protocol.Box) bool {
			area := b.pixels(box)
			if min(area.Dx(), area.Dy()) > 10*margin { // the edge is where a focus ring is drawn
				area = area.Inset(margin + 1)
			}
			changed := difference(first, second, area, offset.Add(slip))
			return !changed.Empty() && (changed.Dx() > margin || changed.Dy() < 5*margin)
		})
	}), nil
}

// difference returns the bounds of what differs in an area of the second image, which lies at an offset in the first.
func difference(first, second image.Image, area image.Rectangle, offset image.Point) (changed image.Rectangle) {
	area = area.Intersect(second.Bounds()).Intersect(first.Bounds().Sub(offset))
	differs := func(a, b uint32) bool { return (max(a, b)-min(a, b))>>8 > shade }
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			r1, g1, b1, _ := first.At(x+offset.X, y+offset.Y).RGBA()
			r2, g2, b2, _ := second.At(x, y).RGBA()
			if differs(r1, r2) || differs(g1, g2) || differs(b1, b2) {
				changed = changed.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return changed
}
