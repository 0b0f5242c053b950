package read

import (
	"image"
	"slices"
	"testing"
)

func TestTagsOfCrowdedControlsStayApart(t *testing.T) {
	bounds := image.Rect(0, 0, 400, 200)
	var frames []image.Rectangle
	for x := 0; x < 200; x += 20 { // a toolbar whose buttons are narrower than their tags
		frames = append(frames, image.Rect(x, 60, x+20, 80))
	}
	places := placeTags(bounds, frames, slices.Repeat([]image.Point{{30, 12}}, len(frames)))
	for i, place := range places {
		if place.Empty() || !place.In(bounds) || !place.Inset(-1).Overlaps(frames[i]) || slices.ContainsFunc(places[:i], place.Overlaps) {
			t.Errorf("the tag of %v is at %v, among %v", frames[i], place, places)
		}
	}
}
