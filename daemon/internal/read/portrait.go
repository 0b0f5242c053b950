package read

import (
	"context"
	"image"
	"image/draw"
	"time"

	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

const (
	// portraitWidth and portraitHeight are how much of the page a portrait shows, in CSS pixels.
	portraitWidth, portraitHeight = 560, 280
	portraitTimeout               = 10 * time.Second
)

// Portrait returns a PNG for the person: an element, framed, in its surroundings, or else the viewport.
func (r *Reader) Portrait(ctx context.Context, element protocol.Element) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, portraitTimeout)
	defer cancel()
	shot, err := r.shoot(ctx, nil)
	handle, _, found := r.tab.Refs.Find(element.Node)
	if err != nil || !found {
		return shot.png, err
	}
	present, _, err := tab.Run(ctx, r.tab, handle.Doc.Frame, protocol.Probe, handle.Locator())
	if err != nil {
		return nil, err
	}
	boxes, err := r.toTop(ctx, handle.Doc.Frame, []protocol.Box{present.Box})
	if err != nil {
		return nil, err
	}
	box := boxes[0]
	if err := shot.annotate([]label{{element.Node, box}}); err != nil {
		return nil, err
	}
	around := shot.pixels(protocol.Box{
		X:     max(min(box.X+(box.Width-portraitWidth)/2, shot.shows.Width-portraitWidth), 0),
		Y:     max(min(box.Y+(box.Height-portraitHeight)/2, shot.shows.Height-portraitHeight), 0),
		Width: portraitWidth, Height: portraitHeight,
	})
	err = shot.paint(func(canvas *image.RGBA) {
		part := image.NewRGBA(around.Intersect(canvas.Bounds()))
		draw.Draw(part, part.Bounds(), canvas, part.Bounds().Min, draw.Src)
		*canvas = *part
	})
	return shot.png, err
}
