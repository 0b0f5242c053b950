package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/redact"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string, records ...Record) *Log {
	t.Helper()
	l, err := Open(dir, redact.New().Text)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	for _, r := range records {
		must(t, l.Append(r))
	}
	return l
}

func query(t *testing.T, dir string, filter Filter) (records []Record, seqs []uint64) {
	t.Helper()
	must(t, Query(dir, filter, func(r Record) error {
		records, seqs = append(records, r), append(seqs, r.Seq)
		return nil
	}))
	return records, seqs
}

// verifyAtStart checks a trail as a daemon that has just started does.
func verifyAtStart(t *testing.T, dir string) (Verification, error) {
	t.Helper()
	l := open(t, dir)
	v, err := l.Verify()
	must(t, l.Close())
	return v, err
}

func wantIntact(t *testing.T, dir string, records int) {
	t.Helper()
	if v, err := verifyAtStart(t, dir); err != nil || v.Records != records || len(v.Problems) > 0 {
		t.Errorf("got %+v, %v; want %d intact records", v, err, records)
	}
}

var click = Record{Kind: Action, Command: "click"}

func TestRecordsAreMaskedAndBounded(t *testing.T) {
	dir := t.TempDir()
	requests := slices.Repeat([]Request{{Method: "POST", URL: "https://a.test/?token=abc"}}, maxRequests+2)
	open(t, dir, Record{Kind: Result, URL: requests[0].URL, Element: "a" + strings.Repeat("删", 500), Requests: requests})
	records, _ := query(t, dir, Filter{})
	r := records[0]
	if r.URL != "https://a.test/?token=•••" || r.Requests[0].URL != r.URL || r.Omitted != 2 || r.Element != "a"+strings.Repeat("删", 99)+"…" {
		t.Errorf("got %+v", r)
	}
	if strings.Contains(requests[0].URL, redact.Mask) {
		t.Error("the caller's requests were changed")
	}
}

func TestConcurrentAppendsRotateBySize(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir)
	big := Record{Kind: Result, Requests: slices.Repeat([]Request{{URL: strings.Repeat("a", maxURLLength)}}, maxRequests)}
	var writers sync.WaitGroup
	for range 45 {
		writers.Go(func() {
			if err := l.Append(big); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	must(t, l.Close())
	wantIntact(t, dir, 45)
	if segments, err := listSegments(dir); err != nil || len(segments) != 2 {
		t.Errorf("got segments %v, %v", segments, err)
	}
}

func TestAppendReportsFailureAndRecovers(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "audit")
	l := open(t, dir, click)
	must(t, os.Rename(dir, dir+".away"))
	for range 2 {
		if l.AppendDurable(click) == nil {
			t.Fatal("an append succeeded without its directory")
		}
	}
	must(t, os.Rename(dir+".away", dir))
	must(t, l.AppendDurable(click))
	must(t, l.Close())
	if l.Append(click) == nil {
		t.Error("an append succeeded after Close")
	}
	wantIntact(t, dir, 2)
}

func TestRetention(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		l := open(t, dir)
		for range 4 {
			must(t, l.Append(click))
			time.Sleep(24 * time.Hour) // virtual time
		}
		first, err := os.ReadFile(segment(1).path(dir))
		must(t, err)
		must(t, l.Prune(0))
		wantIntact(t, dir, 4)
		must(t, l.Prune(60*time.Hour))
		if records, seqs := query(t, dir, Filter{}); !slices.Equal(seqs, []uint64{3, 4, 5}) || records[2].Kind != Pruned {
			t.Errorf("got %+v", records)
		}
		wantIntact(t, dir, 3)
		must(t, os.WriteFile(segment(1).path(dir), first, 0o600)) // as if Prune had been interrupted
		wantIntact(t, dir, 3)
	})
}

func TestNewerTrailIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, headName), []byte(`{"v":2}`), 0o600))
	if _, err := Open(dir, redact.New().Text); !errors.Is(err, errNewer) {
		t.Errorf("got %v", err)
	}
}

func TestFilters(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		l := open(t, dir, Record{Session: "a", URL: "https://App.crm.test/1"}, Record{Session: "b", URL: "https://notcrm.test/"})
		time.Sleep(time.Hour) // virtual time
		must(t, l.Append(Record{Session: "b", Requests: []Request{{URL: "https://crm.test/2"}}}))
		must(t, l.Append(Record{Session: "a", Release: Leaked}))
		for filter, want := range map[Filter][]uint64{
			{}:                                    {1, 2, 3, 4},
			{Session: "a"}:                        {1, 4},
			{Session: "b", Since: time.Now()}:     {3},
			{Site: policy.Site{Host: "crm.test"}}: {1, 3},
			{Leaked: true}:                        {4},
		} {
			if _, got := query(t, dir, filter); !slices.Equal(got, want) {
				t.Errorf("%+v: got %v, want %v", filter, got, want)
			}
		}
	})
}

func TestFollowCrossesFiles(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, click)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var seqs []uint64
	err := Follow(ctx, dir, Filter{}, func(r Record) error {
		switch seqs = append(seqs, r.Seq); r.Seq {
		case 1:
			return l.Append(click)
		case 2:
			must(t, l.Close())
			open(t, dir, click)
		default:
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || !slices.Equal(seqs, []uint64{1, 2, 3}) {
		t.Errorf("got %v, %v", seqs, err)
	}
}

func BenchmarkAppend(b *testing.B) {
	l := open(b, b.TempDir())
	for name, write := range map[string]func(Record) error{"plain": l.Append, "durable": l.AppendDurable} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, write(click))
			}
		})
	}
}
