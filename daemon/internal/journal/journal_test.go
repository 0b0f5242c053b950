package journal

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"bsk/client"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openIn(t testing.TB, dir string) *Journal {
	t.Helper()
	j, err := Open(filepath.Join(dir, "journal.db"), slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(j.Close)
	return j
}

// afterCrash returns a copy of the files as a daemon that is killed now would leave them.
func afterCrash(t *testing.T, dir string) string {
	t.Helper()
	left := t.TempDir()
	must(t, os.CopyFS(left, os.DirFS(dir)))
	return left
}

func begin(t *testing.T, j *Journal, key string, effect client.EffectState) {
	t.Helper()
	id, err := j.Begin(Entry{Principal: "sandbox", Command: "click", Key: key})
	must(t, err)
	if effect != "" {
		j.Update(id, func(e *Entry) { e.State, e.Effect = client.OperationSettled, effect })
	}
}

func expectEffect(t *testing.T, j *Journal, key string, want client.EffectState) {
	t.Helper()
	var got client.EffectState
	entry, err := j.ByKey("sandbox", key)
	must(t, err)
	if entry != nil {
		got = entry.Effect
	}
	if got != want {
		t.Errorf("the key %s has the effect %q, want %q", key, got, want)
	}
}

func TestOutcomesSurviveACrashAcrossCheckpoints(t *testing.T) {
	dir := t.TempDir()
	j := openIn(t, dir)
	begin(t, j, "again", client.EffectNone)
	begin(t, j, "running", "")
	const count = 2 * kept
	for i := range count {
		begin(t, j, fmt.Sprint(i), client.EffectCommitted)
	}
	begin(t, j, "again", client.EffectCommitted)

	j = openIn(t, afterCrash(t, dir))
	for i := range count {
		expectEffect(t, j, fmt.Sprint(i), client.EffectCommitted)
	}
	expectEffect(t, j, "again", client.EffectCommitted)
	if unseen := j.Where(func(e *Entry) bool { return e.Unseen }); len(unseen) != 1 || unseen[0].Key != "running" {
		t.Errorf("the uncertain entries are %+v, want only the one that was running", unseen)
	}
	if all := j.Where(func(*Entry) bool { return true }); len(all) < kept || len(all) >= count {
		t.Errorf("%d of %d entries are kept", len(all), count)
	}
}

func TestATornOutcomeReadsAsUnknown(t *testing.T) {
	dir := t.TempDir()
	j := openIn(t, dir)
	begin(t, j, "whole", client.EffectCommitted)
	begin(t, j, "torn", client.EffectNone)
	dir = afterCrash(t, dir)
	content, err := os.ReadFile(filepath.Join(dir, "journal.log"))
	must(t, err)
	copy(content[bytes.LastIndex(content, []byte("torn")):], "\n\n\n\n")
	must(t, os.WriteFile(filepath.Join(dir, "journal.log"), content, 0o600))

	begin(t, openIn(t, dir), "later", client.EffectCommitted)
	j = openIn(t, afterCrash(t, dir))
	expectEffect(t, j, "whole", client.EffectCommitted)
	expectEffect(t, j, "torn", client.EffectUnknown)
	expectEffect(t, j, "later", client.EffectCommitted)
}

func TestTheLogOfAStoreThatWasMovedAwayIsVoid(t *testing.T) {
	dir := t.TempDir()
	begin(t, openIn(t, dir), "old", client.EffectCommitted)
	dir = afterCrash(t, dir)
	must(t, os.Remove(filepath.Join(dir, "journal.db")))
	expectEffect(t, openIn(t, dir), "old", "")
}

func TestLargeRepliesLeaveMemoryAndAreStillRecalled(t *testing.T) {
	j := openIn(t, t.TempDir())
	reply := fmt.Appendf(nil, `"%s"`, bytes.Repeat([]byte("x"), 200<<10))
	for i := range 40 {
		id, err := j.Begin(Entry{Principal: "sandbox", Command: "click", Key: fmt.Sprint(i)})
		must(t, err)
		j.Update(id, func(e *Entry) { e.State, e.Effect, e.Result = client.OperationSettled, client.EffectCommitted, reply })
	}
	if held := len(j.Where(func(*Entry) bool { return true })) * len(reply); held > keptBytes+2*logSize {
		t.Errorf("the journal holds %d bytes of replies in memory", held)
	}
	first, err := j.ByKey("sandbox", "0")
	must(t, err)
	if first == nil || !bytes.Equal(first.Result, reply) {
		t.Error("the first key has lost its reply")
	}
}

func TestThereIsRoomForResultsUntilTheStoreIsLarge(t *testing.T) {
	j := openIn(t, t.TempDir())
	j.room = 2 << 20
	reply := fmt.Appendf(nil, `"%s"`, bytes.Repeat([]byte("x"), 200<<10))
	count := 0
	for ; j.HasRoomForResults() && count < 20; count++ {
		id, err := j.Begin(Entry{Principal: "sandbox", Command: "click", Key: fmt.Sprint(count)})
		must(t, err)
		j.Update(id, func(e *Entry) { e.Result = reply })
	}
	if count < 3 || count == 20 {
		t.Errorf("there was room for %d results of 200 KiB in 2 MiB", count)
	}
}

// BenchmarkAction is the journal's work for one action, with the log and with the store alone.
// TMPDIR must be on a real disk.
func BenchmarkAction(b *testing.B) {
	action := Entry{Principal: "sandbox", Session: "abcd", Tab: 7, Command: "click", Action: `click button "Save"`}
	settle := func(e *Entry) { e.State, e.Effect = client.OperationSettled, client.EffectCommitted }
	b.Run("with the log", func(b *testing.B) {
		j := openIn(b, b.TempDir())
		for b.Loop() {
			id, err := j.Begin(action)
			must(b, err)
			j.Update(id, settle)
		}
	})
	b.Run("store alone", func(b *testing.B) {
		s := openIn(b, b.TempDir()).store
		for i := 0; b.Loop(); i++ {
			e := action
			e.ID = fmt.Sprintf("%08d", i)
			must(b, s.write([]*Entry{&e}, []string{fmt.Sprintf("%08d", i-kept)}, 0))
			settle(&e)
			must(b, s.write([]*Entry{&e}, nil, 0))
		}
	})
}
