package audit

import (
	"fmt"
	"log/slog"
	"maps"
	"testing"

	"bsk/extension/protocol"
	"bsk/sidecar"
)

func TestAPageThatReloadsForEverNeitherFillsTheTrailNorHidesAVisit(t *testing.T) {
	dir := t.TempDir()
	log, err := Open(dir, func(text string) string { return text })
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	trail := (&Trail{Log: log, Errors: slog.Default()}).ForSession(sidecar.Caller{}, "s")
	visit := func(url string) { trail.OnVisit(protocol.Visit{URL: url}) }

	for range 3 * maxRevisits {
		visit("https://a.test/loop")
	}
	visit("https://b.test/")
	if err := trail.Act(Record{Session: "s"}, false); err != nil {
		t.Fatal(err)
	}
	visit("https://a.test/next")

	got := map[string]int{}
	err = Query(dir, Filter{}, func(r Record) error {
		got[fmt.Sprintf("%s %s %.14s", r.Kind, r.URL, r.Reason)]++
		return nil
	})
	want := map[string]int{
		"visit https://a.test/loop ": maxRevisits - 1, "visit https://a.test/loop further visits": 1,
		"visit https://b.test/ ": 1, "action  ": 1, "visit https://a.test/next ": 1,
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
