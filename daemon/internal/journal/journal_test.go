package journal

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"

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

func ignoreID(string) {}

func begin(t *testing.T, j *Journal, key string, effect client.EffectState) {
	t.Helper()
	id, err := j.Begin(Entry{Principal: "sandbox", Command: "click", Key: key}, ignoreID)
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

func TestOutcomesSurviveACrash(t *testing.T) {
	dir := t.TempDir()
	j := openIn(t, dir)
	begin(t, j, "again", client.EffectNone)
	begin(t, j, "running", "")
	const count = kept + 100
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

func TestSessionsThatWriteAtOnceLoseNothing(t *testing.T) {
	dir := t.TempDir()
	j := openIn(t, dir)
	var sessions sync.WaitGroup
	for session := range 8 {
		sessions.Go(func() {
			for i := range 20 {
				key := fmt.Sprint(session, " ", i)
				begin(t, j, key, client.EffectCommitted)
				if stored, err := j.store.byKey("sandbox", key); err != nil || stored == nil || stored.Effect != client.EffectCommitted {
					t.Errorf("after its update, the key %s is stored as %+v, %v", key, stored, err)
				}
			}
		})
	}
	sessions.Wait()
}

func TestWhileTheDiskRefusesNothingBeginsAndOutcomesWait(t *testing.T) {
	dir := t.TempDir()
	j := openIn(t, dir)
	id, err := j.Begin(Entry{Principal: "sandbox", Key: "running"}, ignoreID)
	must(t, err)
	working := j.store
	j.store = store{new(bolt.DB)} // closed
	j.Update(id, func(e *Entry) { e.State, e.Effect = client.OperationSettled, client.EffectCommitted })
	if _, err := j.Begin(Entry{Principal: "sandbox", Key: "refused"}, ignoreID); client.ReasonOf(err) != "journal_unavailable" {
		t.Errorf("Begin returned %v", err)
	}
	j.store = working
	must(t, j.Flush())
	j = openIn(t, afterCrash(t, dir))
	expectEffect(t, j, "running", client.EffectCommitted)
	expectEffect(t, j, "refused", "")
}

// filesOfFormat1 are those of release 0.1.0 while it ran. It had begun "again" (no effect), "late"
// and the keys 0 to 899, emptying its log once; then it settled "late", and began "again"
// (committed), "running" (no outcome) and "last" (no effect).
func filesOfFormat1(t *testing.T) string {
	t.Helper()
	files, err := zip.OpenReader("testdata/format1.zip")
	must(t, err)
	defer files.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	return dir
}

func TestTheLogOfFormat1IsTakenInWhole(t *testing.T) {
	dir := filesOfFormat1(t)
	openIn(t, dir)
	if _, err := os.Stat(filepath.Join(dir, "journal.log")); err == nil {
		t.Error("the log is still there")
	}
	j := openIn(t, afterCrash(t, dir))
	for i := range 900 {
		expectEffect(t, j, fmt.Sprint(i), client.EffectCommitted)
	}
	expectEffect(t, j, "late", client.EffectCommitted)
	expectEffect(t, j, "running", client.EffectUnknown)
	expectEffect(t, j, "last", client.EffectNone)
	if again, err := j.store.byKey("sandbox", "again"); err != nil || again.Effect != client.EffectCommitted {
		t.Errorf("the key that was used twice is stored as %+v, %v", again, err)
	}
	if all := j.Where(func(*Entry) bool { return true }); len(all) != 905 || string(all[1].Result) != `{"ok":true}` {
		t.Errorf("there are %d entries, and the second is %+v", len(all), all[1])
	}
}

func TestATornOutcomeInThatLogReadsAsUnknown(t *testing.T) {
	dir := filesOfFormat1(t)
	content, err := os.ReadFile(filepath.Join(dir, "journal.log"))
	must(t, err)
	copy(content[bytes.LastIndex(content, []byte(`"last"`)):], "\n\n\n\n")
	must(t, os.WriteFile(filepath.Join(dir, "journal.log"), content, 0o600))
	j := openIn(t, dir)
	expectEffect(t, j, "again", client.EffectCommitted)
	expectEffect(t, j, "last", client.EffectUnknown)
}

func TestTheLogOfAStoreThatWasMovedAwayIsVoid(t *testing.T) {
	dir := filesOfFormat1(t)
	must(t, os.Remove(filepath.Join(dir, "journal.db")))
	expectEffect(t, openIn(t, dir), "last", "")
}

func TestLargeRepliesLeaveMemoryAndAreStillRecalled(t *testing.T) {
	j := openIn(t, t.TempDir())
	reply := fmt.Appendf(nil, `"%s"`, bytes.Repeat([]byte("x"), 200<<10))
	for i := range 40 {
		id, err := j.Begin(Entry{Principal: "sandbox", Command: "click", Key: fmt.Sprint(i)}, ignoreID)
		must(t, err)
		j.Update(id, func(e *Entry) { e.State, e.Effect, e.Result = client.OperationSettled, client.EffectCommitted, reply })
	}
	if held := len(j.Where(func(*Entry) bool { return true })) * len(reply); held > keptBytes {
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
		id, err := j.Begin(Entry{Principal: "sandbox", Command: "click", Key: fmt.Sprint(count)}, ignoreID)
		must(t, err)
		j.Update(id, func(e *Entry) { e.Result = reply })
	}
	if count < 3 || count == 20 {
		t.Errorf("there was room for %d results of 200 KiB in 2 MiB", count)
	}
}

// BenchmarkAction is the journal's work for one action. TMPDIR must be on a real disk.
func BenchmarkAction(b *testing.B) {
	j := openIn(b, b.TempDir())
	for b.Loop() {
		id, err := j.Begin(Entry{Principal: "sandbox", Session: "abcd", Tab: 7, Command: "click", Action: `click button "Save"`}, ignoreID)
		must(b, err)
		j.Update(id, func(e *Entry) { e.State, e.Effect = client.OperationSettled, client.EffectCommitted })
	}
}
