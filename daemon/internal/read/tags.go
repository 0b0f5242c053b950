package read

import (
	"cmp"
	"image"
	"slices"
)

// band is the height of the strips by which rectangles are looked up.
const band = 64

// rectangles are indexed by strip, so that a long page costs no more for each than a short one.
type rectangles map[int][]image.Rectangle

func (all rectangles) add(r image.Rectangle) {
	for strip := r.Min.Y / band; strip <= r.Max.Y/band; strip++ {
		all[strip] = append(all[strip], r)
	}
}

func (all rectangles) anyOver(r image.Rectangle, counts func(image.Rectangle) bool) bool {
	for strip := r.Min.Y / band; strip <= r.Max.Y/band; strip++ {
		if slices.ContainsFunc(all[strip], func(other image.Rectangle) bool { return other.Overlaps(r) && counts(other) }) {
			return true
		}
	}
	return false
}

// placeTags gives each frame's tag a place that touches the frame and no other tag, and if it can, no other control.
// A tag for which there is none gets an empty one, since two that overlap would read as a third ref.
func placeTags(bounds image.Rectangle, frames []image.Rectangle, sizes []image.Point) []image.Rectangle {
	controls, tags := rectangles{}, rectangles{}
	order := make([]int, len(frames))
	for i, frame := range frames {
		order[i] = i
		controls.add(frame)
	}
	// A small control has the fewest places, so it chooses first.
	area := func(i int) int { return frames[i].Dx() * frames[i].Dy() }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(area(a), area(b)) })
	places := make([]image.Rectangle, len(frames))
	for _, i := range order {
		free := slices.DeleteFunc(placesAround(frames[i], sizes[i]), func(place image.Rectangle) bool {
			return !place.In(bounds) || tags.anyOver(place.Inset(-1), func(image.Rectangle) bool { return true })
		})
		if len(free) == 0 {
			continue
		}
		best := slices.IndexFunc(free, func(place image.Rectangle) bool {
			return !controls.anyOver(place.Inset(1), func(other image.Rectangle) bool { return !frames[i].In(other) })
		})
		places[i] = free[max(best, 0)]
		tags.add(places[i])
	}
	return places
}

// placesAround lists the best first. In a wide row, a tag at the far end hides nothing and can mean no other row.
func placesAround(frame image.Rectangle, size image.Point) []image.Rectangle {
	above, top, bottom, below := frame.Min.Y-size.Y, frame.Min.Y, frame.Max.Y-size.Y, frame.Max.Y
	left, right := frame.Min.X, frame.Max.X-size.X
	outside := []image.Point{{left, above}, {left, below}, {right, above}, {right, below}, {frame.Max.X, top}, {left - size.X, top}}
	inside := []image.Point{{right, top}, {right, bottom}, {left, top}, {left, bottom}}
	corners := slices.Concat(outside, inside)
	if frame.Dx() > 8*size.X || frame.Dy() >= 4*size.Y {
		corners = slices.Concat(inside, outside)
	}
	places := make([]image.Rectangle, len(corners))
	for i, corner := range corners {
		places[i] = image.Rectangle{corner, corner.Add(size)}
	}
	return places
}
