package tab

import (
	"slices"
	"testing"

	"bsk/client"
)

func TestALogSaysWhenEntriesWereLeftOut(t *testing.T) {
	var l log[int]
	for range keptEntries + 10 {
		l.add(func(sequence int) int { return sequence })
	}
	for _, c := range []struct {
		since, limit, next int
		entries            []int
		truncated          bool
	}{
		{since: 0, limit: 2, entries: []int{11, 12}, next: 12, truncated: true},
		{since: 507, limit: 2, entries: []int{508, 509}, next: 509, truncated: true},
		{since: 508, limit: 50, entries: []int{509, 510}, next: 510},
		{since: 9999, limit: 50, next: 510},
	} {
		got := l.page(1, client.LogParams{Since: c.since, Limit: c.limit}, func(entry int) int { return entry })
		if !slices.Equal(got.Entries, c.entries) || got.NextSince != c.next || got.Truncated != c.truncated {
			t.Errorf("since %d: got %+v", c.since, got)
		}
	}
}
