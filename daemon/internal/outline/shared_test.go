package outline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bsk/extension/protocol"
)

func TestLinesThatTwoCapturesShareChangeNothingInTheirComparison(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	copied := func(lines []protocol.Line) []protocol.Line {
		lines = slices.Clone(lines)
		for i := range lines {
			lines[i].Items = slices.Clone(lines[i].Items)
		}
		return lines
	}
	for round := range 300 {
		var before Page
		for i := range 200 {
			before.Lines = append(before.Lines, pageOf(fmt.Sprint("line ", i)).Lines...)
		}
		lines := slices.Clone(before.Lines)
		for edit := range 1 + random.IntN(3) {
			at, count := random.IntN(len(lines)-4), 1+random.IntN(3)
			taken := copied(lines[at : at+count])
			if random.IntN(2) == 0 {
				taken = pageOf(fmt.Sprint("new ", edit)).Lines
			}
			lines = slices.Delete(lines, at, at+count)
			lines = slices.Insert(lines, random.IntN(len(lines)), taken...)
		}
		told := func(lines []protocol.Line) string {
			change := Compare(before, Page{Outline: protocol.Outline{Lines: lines}})
			return fmt.Sprint(rendered(change.Added), " - ", rendered(change.Removed), " ~ ", len(change.Moved))
		}
		if got, want := told(lines), told(copied(lines)); got != want {
			t.Fatalf("round %d: got %s, want %s", round, got, want)
		}
	}
}

func TestAnOpeningIsContinuedWhereItEnded(t *testing.T) {
	for _, c := range []struct{ opening, whole, want string }{
		{"a b c", "a b c d e", "a b c d e"},
		{"a b c", "new a b c d", "a b c d"},
		{"a b c", "a c d e", "a b c d e"},
		{"a b c", "a b changed d", "a b c changed d"},
		{"a b c", "b c d e f g a", "a b c d e f g a"},
		{"x x", "x x x x x", "x x x x x"},
	} {
		lines := func(words string) []protocol.Line { return pageOf(strings.Fields(words)...).Lines }
		if got, want := rendered(Continue(lines(c.opening), lines(c.whole))), rendered(lines(c.want)); got != want {
			t.Errorf("%s, then %s: got %s", c.opening, c.whole, got)
		}
	}
}
