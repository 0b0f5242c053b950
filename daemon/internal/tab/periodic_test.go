package tab

import (
	"testing"
	"time"
)

func TestOnlyARequestThatKeepsAnIntervalIsPeriodic(t *testing.T) {
	for _, c := range []struct {
		name     string
		startsMS []int
		periodic bool
	}{
		{"a heartbeat", []int{0, 1000, 2040}, true},
		{"a quick heartbeat", []int{0, 100, 230}, true},
		{"between two beats", []int{0, 1000, 1500}, false},
		{"right after a burst", []int{0, 1, 40}, false},
		{"right after a slow burst", []int{0, 30, 65}, false},
		{"the second request", []int{0, 1000}, false},
	} {
		var r requests
		began, periodic := time.Now(), false
		for _, ms := range c.startsMS {
			periodic = r.keepsTime("POST/beat", began.Add(time.Duration(ms)*time.Millisecond))
		}
		if periodic != c.periodic {
			t.Errorf("%s: periodic is %t", c.name, periodic)
		}
	}
}
