package read

import (
	"testing"

	"bsk/extension/protocol"
)

func TestAnAnswerMayReuseOnlyTheLinesThatWereSent(t *testing.T) {
	linesOf := func(letters string) (lines []protocol.Line) {
		for _, letter := range letters {
			lines = append(lines, protocol.Line{Items: []protocol.Item{{Name: string(letter)}}})
		}
		return lines
	}
	for _, c := range []struct {
		reused []protocol.Reuse
		want   string
	}{
		{nil, "XY"},
		{[]protocol.Reuse{{At: 0, From: 0, Count: 2}, {At: 2, From: 3, Count: 1}}, "abXYd"},
		{[]protocol.Reuse{{At: 1, From: 2, Count: 3}}, ""},
		{[]protocol.Reuse{{At: 3, From: 0, Count: 1}}, ""},
		{[]protocol.Reuse{{At: 2, From: 0, Count: 1}, {At: 1, From: 1, Count: 1}}, ""},
		{[]protocol.Reuse{{At: 0, From: 0, Count: 4}, {At: 0, From: 0, Count: 4}}, ""},
		{[]protocol.Reuse{{At: 0, From: -1, Count: 1}}, ""},
	} {
		lines, err := edition{lines: linesOf("abcd")}.complete(protocol.Outline{Lines: linesOf("XY"), Reused: c.reused})
		got := ""
		for _, line := range lines {
			got += line.Items[0].Name
		}
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%v: got %q and %v, want %q", c.reused, got, err, c.want)
		}
	}
}
