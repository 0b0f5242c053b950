package overview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/extension/protocol"
)

const (
	// maxOfAKind is counted for each kind of entry, so that much reading cannot push a change out.
	maxOfAKind = 100
	// afterEffects is how long after an action a request is still put down to it, as an autosave should be.
	afterEffects = 10 * time.Second
)

// history folds audit records into entries for the person.
type history struct {
	viewer
	sessions map[string]*thread
	entries  map[protocol.EntryKind][]*entry
}

// thread is what is remembered of a session.
type thread struct {
	harness string
	// latest is its last entry, and action that of its last action.
	latest, action *entry
	approval       audit.Record
}

type entry struct {
	protocol.Entry
	record audit.Record
	// requests counts those that it has been told of, of which Details names the first.
	requests int
}

func newHistory(v viewer, running []client.SessionInfo) *history {
	h := &history{viewer: v, sessions: map[string]*thread{}, entries: map[protocol.EntryKind][]*entry{}}
	for _, session := range running { // their starts may lie before the part of the trail that is read
		h.sessions[string(session.SessionID)] = &thread{}
	}
	return h
}

// threadOf returns nil for a record that the viewer may not see.
func (h *history) threadOf(r audit.Record) *thread {
	switch {
	case r.Kind == audit.SessionStart && h.remote && r.Browser != string(h.browser):
		delete(h.sessions, r.Session)
	case r.Kind == audit.SessionStart, !h.remote && h.sessions[r.Session] == nil:
		h.sessions[r.Session] = &thread{harness: r.Harness}
	}
	return h.sessions[r.Session]
}

func (h *history) add(r audit.Record) {
	t := h.threadOf(r)
	if t == nil {
		return
	}
	switch r.Kind {
	case audit.Approval:
		t.approval = r
	case audit.Action:
		t.action = h.append(t, r, protocol.ReadingEntry, did(r))
		if t.approval.Call == r.Call && r.Call != "" { // it looked irreversible, whatever it sends
			t.action.Details = []string{"You allowed this."}
			h.setKind(t.action, protocol.ChangeEntry)
		}
	case audit.Result:
		h.conclude(t, r)
	case audit.Visit:
		if arrivedAsAsked := t.latest != nil && t.latest.record.Asked && t.latest.record.URL == r.URL; !arrivedAsAsked && siteOf(r.URL) != "" {
			h.repeat(t, r, protocol.ReadingEntry, "Came to "+addressOf(r.URL))
		}
	default:
		if kind, text, details := describe(r); text != "" {
			h.repeat(t, r, kind, text).Details = details
		}
	}
	if r.Kind == audit.SessionEnd {
		delete(h.sessions, r.Session)
	}
}

func (h *history) conclude(t *thread, r audit.Record) {
	e := t.action
	own := e != nil && e.record.Call == r.Call
	// What a page sends as it loads, it would send on any visit.
	kind := protocol.ReadingEntry
	if own && !loadsPage(e.record) {
		kind = protocol.ChangeEntry
	}
	if !own || strings.HasPrefix(r.Outcome, "sent by the page") && r.Time.Sub(e.record.Time) > afterEffects {
		if len(r.Requests) > 0 {
			r.URL = r.Requests[0].URL
			h.repeat(t, r, kind, "The page sent data by itself").note(r)
		}
		return
	}
	switch r.Outcome {
	case "failed, effect none":
		e.Text = "Could not " + toDo(e.record)
		h.setKind(e, protocol.ReadingEntry)
	case "failed, effect committed":
		e.Details = append(e.Details, "It did not end as the agent expected.")
	case "failed, effect unknown", "unknown":
		e.Details = append(e.Details, "Whether it took effect is not known.")
		h.setKind(e, kind)
	}
	if e.note(r); len(r.Requests) > 0 && kind == protocol.ChangeEntry {
		h.setKind(e, kind)
	}
}

// note names a result's requests.
func (e *entry) note(r audit.Record) {
	const named = 4
	for _, request := range r.Requests {
		line := requestLine(request, e.Site)
		if slices.Contains(e.Details, line) {
			continue
		}
		if e.requests++; e.requests <= named {
			e.Details = append(e.Details, line)
		} else if e.requests == named+1 {
			e.Details = append(e.Details, "It sent more, which “bsk audit” lists.")
		}
	}
}

func (h *history) append(t *thread, r audit.Record, kind protocol.EntryKind, text string) *entry {
	t.latest = &entry{record: r, Entry: protocol.Entry{
		ID: strconv.FormatUint(r.Seq, 10), AtMS: r.Time.UnixMilli(), Text: text, Site: siteOf(r.URL), Times: 1,
		Principal: r.Principal, Harness: t.harness, Session: r.Session,
	}}
	h.setKind(t.latest, kind)
	return t.latest
}

// repeat is append that counts an entry again if the session has had no other since.
func (h *history) repeat(t *thread, r audit.Record, kind protocol.EntryKind, text string) *entry {
	e := t.latest
	if e == nil || r.Session == "" || e.Kind != kind || e.Text != text || e.Site != siteOf(r.URL) {
		return h.append(t, r, kind, text)
	}
	e.Times, e.AtMS = e.Times+1, r.Time.UnixMilli()
	return e
}

func (h *history) setKind(e *entry, kind protocol.EntryKind) {
	h.entries[e.Kind] = slices.DeleteFunc(h.entries[e.Kind], func(other *entry) bool { return other == e })
	kept := h.entries[kind]
	e.Kind, h.entries[kind] = kind, append(kept[max(0, len(kept)+1-maxOfAKind):], e)
}

func (h *history) newestFirst() (entries []protocol.Entry) {
	var all []*entry
	for _, ofAKind := range h.entries {
		all = append(all, ofAKind...)
	}
	slices.SortFunc(all, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.AtMS, a.AtMS), cmp.Compare(b.record.Seq, a.record.Seq))
	})
	for _, e := range all {
		entries = append(entries, e.Entry)
	}
	return entries
}
