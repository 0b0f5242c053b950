// Package journal records each action on the disk before it is sent, and then how it ended.
// If the second write is lost, the action reads as unknown, which is safe.
package journal

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"bsk/client"
)

const (
	// kept is how many of the latest actions the journal has.
	//
	//bsk:limit kept
	kept = 1000
	// keptBytes bounds their results. Keys, and entries that are Unseen, are remembered besides.
	keptBytes = 4 << 20
)

// maxStored is the size of the journal beyond which new idempotency keys are kept without their results.
//
//bsk:limit kept
const maxStored = 256 << 20

// Entry is one command that sent input.
type Entry struct {
	ID        string           `json:"id"`
	Principal string           `json:"principal"`
	Session   client.SessionID `json:"session"`
	Tab       client.TabID     `json:"tab"`
	Command   string           `json:"command"`
	// Action is a few words on the input. It never holds what was typed.
	Action   string                `json:"action,omitempty"`
	At       time.Time             `json:"at"`
	State    client.OperationState `json:"state"`
	Effect   client.EffectState    `json:"effect"`
	Evidence string                `json:"evidence,omitempty"`
	// Open says that the browser's record may yet settle it.
	Open bool `json:"open,omitempty"`
	// Unseen says that it may have had an effect of which the agent knows nothing.
	Unseen bool `json:"unseen,omitempty"`

	// The rest is for an idempotency key: what it was used for, and the reply.
	Key         string          `json:"key,omitempty"`
	Fingerprint string          `json:"fingerprint,omitempty"`
	Result      json.RawMessage `json:"result,omitempty"`
	Failure     *client.Error   `json:"failure,omitempty"`
}

// Journal is safe for concurrent use.
type Journal struct {
	store   store
	log     *slog.Logger
	closing chan struct{}
	pruning sync.WaitGroup
	room    int64

	// writing orders the writes to the store. Take it before mu, which is not held meanwhile: the
	// changes that come during one write then share the next.
	writing sync.Mutex

	mu      sync.Mutex
	entries []*Entry // oldest first
	// unstored are the entries that the store lacks or has out of date.
	unstored map[*Entry]bool
	lastID   int64
}

// Open reads the journal, or creates it. A file that it cannot read is left as it is.
func Open(path string, log *slog.Logger) (*Journal, error) {
	j := &Journal{log: log, room: maxStored, unstored: map[*Entry]bool{}, closing: make(chan struct{})}
	var err error
	if j.store, j.entries, err = openStore(path); err != nil {
		return nil, client.Errorf(client.Local, "the journal %s cannot be used: %v", path, err).WithReason("store_unreadable").
			WithHint("it was not changed; upgrade bsk, or move the file away, which forgets all idempotency keys")
	}
	for _, e := range j.entries {
		if e.State == client.OperationDispatched {
			e.State, e.Open, e.Unseen, e.Evidence = client.OperationUnknown, true, true, "the daemon stopped before it learnt the outcome"
			j.unstored[e] = true
		}
		j.lastID, _ = strconv.ParseInt(e.ID, 36, 64)
	}
	j.pruning.Go(j.forgetOldKeys)
	return j, nil
}

func (j *Journal) forgetOldKeys() {
	for wait := time.Minute; ; wait = 24 * time.Hour {
		select {
		case <-j.closing:
			return
		case <-time.After(wait):
			j.report(j.store.forgetOldKeys())
		}
	}
}

func (j *Journal) report(err error) {
	if err != nil {
		j.log.Error("write the journal", "error", err)
	}
}

// Close writes what is left, and closes the files.
func (j *Journal) Close() {
	close(j.closing)
	j.pruning.Wait()
	j.report(errors.Join(j.Flush(), j.store.db.Close()))
}

// Begin records an action that is about to be sent, and returns its id once that is on the disk.
// announce gets the id before the wait for the disk.
func (j *Journal) Begin(entry Entry, announce func(id string)) (string, error) {
	e := &entry
	e.At, e.State, e.Effect = time.Now(), client.OperationDispatched, client.EffectUnknown
	j.mu.Lock()
	// Ids follow the clock, so that the browser never meets one twice, even from a new journal.
	j.lastID = max(j.lastID+1, e.At.UnixMilli())
	e.ID = strconv.FormatInt(j.lastID, 36)
	j.entries, j.unstored[e] = append(j.entries, e), true
	j.mu.Unlock()

	announce(e.ID)
	err := j.Flush()
	if err == nil {
		return e.ID, nil
	}
	j.report(err)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = slices.DeleteFunc(j.entries, func(other *Entry) bool { return other == e })
	delete(j.unstored, e)
	return "", client.Errorf(client.ProtocolError, "the action was not sent, because it could not be recorded: %v", err).
		WithReason("journal_unavailable").WithHint("ask the host's owner to free some disk space, then try again")
}

// Flush returns once every update is on the disk. It also forgets the oldest entries.
func (j *Journal) Flush() error {
	j.writing.Lock()
	defer j.writing.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.unstored) == 0 {
		return nil
	}
	var changed []Entry
	var surplus []string
	firstKept, written := j.firstKeptLocked(), j.unstored
	for i, e := range j.entries {
		if written[e] {
			changed = append(changed, *e)
		}
		settled := e.State != client.OperationDispatched && !e.Unseen
		if i < firstKept && (settled || time.Since(e.At) > KeyLifetime) {
			surplus = append(surplus, e.ID)
		}
	}
	j.unstored = map[*Entry]bool{}
	j.mu.Unlock()
	err := j.store.write(changed, surplus)
	j.mu.Lock()
	if err != nil {
		maps.Copy(j.unstored, written)
		return err
	}
	j.entries = slices.DeleteFunc(j.entries, func(e *Entry) bool { return slices.Contains(surplus, e.ID) && !j.unstored[e] })
	return nil
}

func (j *Journal) firstKeptLocked() int {
	size := 0
	for i, e := range slices.Backward(j.entries) {
		if size += len(e.Result); size > keptBytes || len(j.entries)-i > kept {
			return i + 1
		}
	}
	return 0
}

func (j *Journal) findLocked(id string) *Entry {
	for _, e := range slices.Backward(j.entries) {
		if e.ID == id {
			return e
		}
	}
	return nil
}

// Update changes an entry, and returns it as it then is. If the disk does not take the change, the
// next write tries again.
func (j *Journal) Update(id string, change func(*Entry)) Entry {
	defer func() { j.report(j.Flush()) }()
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.findLocked(id)
	if e == nil {
		return Entry{}
	}
	if e.Key != "" && j.supersededLocked(e) {
		e.Key = ""
	}
	change(e)
	j.unstored[e] = true
	return *e
}

// supersededLocked reports whether the entry's key has since been used again.
func (j *Journal) supersededLocked(e *Entry) bool {
	return slices.ContainsFunc(j.entries, func(other *Entry) bool {
		return other.ID > e.ID && other.Key == e.Key && other.Principal == e.Principal
	})
}

// Where returns the entries that keep accepts, oldest first.
func (j *Journal) Where(keep func(*Entry) bool) (found []Entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.entries {
		if keep(e) {
			found = append(found, *e)
		}
	}
	return found
}

// HasRoomForResults is false while the keys of the last [KeyLifetime] take up too much of the disk.
func (j *Journal) HasRoomForResults() bool { return j.store.used() < j.room }

// ByKey returns the latest use of a principal's idempotency key, or nil.
func (j *Journal) ByKey(principal, key string) (*Entry, error) {
	if recent := j.Where(func(e *Entry) bool { return e.Key == key && e.Principal == principal }); len(recent) > 0 {
		return &recent[len(recent)-1], nil
	}
	return j.store.byKey(principal, key)
}
