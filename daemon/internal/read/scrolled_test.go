package read

import (
	"slices"
	"strings"
	"testing"

	"bsk/extension/protocol"
)

func TestViewsOfAListArePutTogether(t *testing.T) {
	// A view is where its first row lies, and a letter for each row of 20 pixels.
	type view struct {
		top  float64
		rows string
	}
	for name, c := range map[string]struct {
		views []view
		want  string
	}{
		"overlapping":           {[]view{{0, "abc"}, {40, "cde"}, {40, "cde"}}, "abcde"},
		"rows that are alike":   {[]view{{0, "aaa"}, {40, "aaa"}, {80, "ab"}}, "aaaaab"},
		"a stand-in":            {[]view{{0, "ab?"}, {20, "bcd"}}, "abcd"},
		"heights that changed":  {[]view{{0, "abc"}, {75, "cde"}, {95, "def"}}, "abcdef"},
		"rows that were missed": {[]view{{0, "abc"}, {80, "efg"}}, "abc!"},
	} {
		var s strip
		missed := ""
		for _, v := range c.views {
			var cells [][]string
			var boxes []protocol.Box
			for i, letter := range v.rows {
				cells, boxes = append(
					cells,
					[]string{string(letter)},
				), append(
					boxes,
					protocol.Box{Y: v.top + float64(20*i), Width: 100, Height: 20},
				)
			}
			if !s.add(cells, boxes) {
				missed = "!"
			}
		}
		if got := strings.Join(slices.Concat(s.texts()...), "") + missed; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
