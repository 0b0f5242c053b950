//go:build widgets

package widgets

import (
	"fmt"
	"regexp"
	"testing"

	"bsk/e2e/rig"
)

// extracts runs an extraction, which must print each of some numbered texts once, in order.
func extracts(word string, count int, args ...string) step {
	return func(u *user) {
		do(append([]string{"extract"}, args...)...)(u)
		found := regexp.MustCompile(word+` \d+`).FindAllString(u.said, -1)
		for i, text := range found {
			if want := fmt.Sprint(word, " ", i+1); text != want {
				u.t.Errorf("got %s, want %s", text, want)
				break
			}
		}
		u.said = u.said[max(len(u.said)-500, 0):]
		rig.Equal(u.t, len(found), count)
	}
}

func TestAGGrid(t *testing.T) {
	tasks{
		"read a part": {
			shows("of 10000 rows"), do("extract", "table"), says("not all rows", "of 10000 rows"),
			do("find", "Part 5000"), says("of 10000 rows"), refused("click", `gridcell "Part 5000"`), says("of 10000 rows"),
		},
		"read all#small": {
			shows(`"Part 3"`),
			omits("has only", "shows only"),
			do("extract", "table"),
			says(`{"Id":"3","Name":"Part 3"}]`),
			omits("warning"),
		},
		"some columns#wide": {shows("of 62 columns"), do("extract", "table"), says("of 62 columns")},
		"pages#paged":       {do("extract", "table", "--next", `@ button "Next Page"`), says(`"Part 11"`, `"Part 25"`), omits("warning")},
		"sort#small": {
			click(`@ clickable "Name"`), click(`@ clickable "Name"`), holds("first().id", "3"),
			do("extract", "table", "--format", "csv"), says("3,Part 3\n2,Part 2\n1,Part 1"),
		},
		"edit#small": {
			do("click", `@ gridcell [clickable] "Part 1"`, "--click-count", "2"), do("fill", "@ textbox", "--value", "Bolt", "--submit"),
			holds("first().name", `"Bolt"`),
		},
		"read by scrolling": {click(`text "Part 2"`), extracts("Part", 500, "table", "--scroll"), says("raise --max-rows")},
		"scroll":            {do("wheel", `@ gridcell`, "--delta-y", "4200"), shows(`"Part 105"`, "of 10000 rows")},
	}.run(t, "aggrid")
}

func TestReactWindow(t *testing.T) {
	tasks{
		"read a part": {
			shows("of about 2000 rows"),
			do("extract", "list"),
			says("not all rows"),
			do("get-html"),
			says("of about 2000 rows"),
		},
		"read by scrolling": {extracts("Message", 2000, "list", "--scroll", "--max-rows", "5000"), omits("warning")},
		"read all#short":    {shows("Message 5"), omits("@warning"), do("extract", "list"), omits("warning")},
	}.run(t, "reactwindow")
}

func TestSortable(t *testing.T) {
	drag := []step{
		do(
			"drag",
			`@ listitem "Apple"`,
			"--to",
			`@ listitem "Lemon"`,
		),
		holds("order()", `["Grape","Lemon","Apple","Pear","Pineapple"]`),
	}
	tasks{"native drag": drag, "pointer drag#pointer": drag}.run(t, "sortable")
}
