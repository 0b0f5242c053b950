package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/hold"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/sidecar"
)

const recordVersion = 1

// record is a session's file. It must outlive the daemon but not the machine, whose browser would
// be gone too, so it is replaced whole without waiting for the disk.
type record struct {
	Version  int                `json:"version"`
	Info     client.SessionInfo `json:"info"`
	Scope    string             `json:"scope"`
	Implicit bool               `json:"implicit,omitempty"`
	Rests    bool               `json:"rests,omitempty"`
	// Ended is what a session that has ended answers.
	Ended *client.Error `json:"ended,omitempty"`

	Current      client.TabID                      `json:"current,omitempty"`
	Tabs         map[client.TabID]protocol.TabKind `json:"tabs,omitempty"`
	Observations int                               `json:"observations,omitempty"`
	Lost         losses                            `json:"lost,omitzero"`
	Refs         tab.SavedRefs                     `json:"refs,omitzero"`
	Origins      gate.Origins                      `json:"origins,omitzero"`
}

func (m *Manager) pathOf(id client.SessionID) string { return filepath.Join(m.Dir, string(id)+".json") }

// Save stores the session, if it has changed.
func (s *Session) Save() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	r := record{Version: recordVersion, Info: s.Info, Scope: s.Scope, Implicit: s.Implicit, Rests: s.rests}
	if cause := context.Cause(s.life); cause != nil {
		r.Ended = client.AsError(cause)
	} else {
		r.Tabs, r.Refs.Last = s.claims().Kinds(s.holder()), s.refs.Last()
		r.Origins = s.Secrets.Origins()
		s.mu.Lock()
		r.Current, r.Observations, r.Lost = s.current, s.observations, s.lost
		s.mu.Unlock()
	}
	summary, _ := json.Marshal(r) // a failure shows below
	if summary != nil && string(summary) == s.saved {
		return nil
	}
	if r.Ended == nil {
		r.Refs = s.refs.Save()
	}
	if err := replaceFile(s.manager.pathOf(s.ID()), r); err != nil {
		s.manager.Log.Error("store a session", "session", s.ID(), "error", err)
		return client.Errorf(client.ProtocolError, "the session could not be stored: %v", err).
			WithReason("store_unavailable").WithHint("ask the host's owner to free some disk space, then try again")
	}
	s.saved = string(summary)
	return nil
}

func replaceFile(path string, r record) error {
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	draft := path + ".new"
	if err := os.WriteFile(draft, encoded, 0o600); err != nil {
		_ = os.Remove(draft)
		return err
	}
	return os.Rename(draft, path)
}

// Restore takes up the holds and sessions of an earlier daemon, each session with a fresh lease. A file that cannot
// be read is left as it is, and its session says so.
func (m *Manager) Restore() (err error) {
	if m.Holds, err = hold.Open(m.HoldsFile, m.Hub, m.Trail); err != nil {
		return err
	}
	m.claims.OnLoan, m.sessions, m.unreadable = m.onLoan, map[client.SessionID]*Session{}, map[client.SessionID]error{}
	if err := os.MkdirAll(m.Dir, 0o700); err != nil {
		return err
	}
	files, err := os.ReadDir(m.Dir)
	for _, file := range files {
		name, isRecord := strings.CutSuffix(file.Name(), ".json")
		if !isRecord {
			continue
		}
		id := client.SessionID(name)
		if r, err := readRecord(m.pathOf(id), id); err != nil {
			m.Log.Error("a stored session cannot be used", "file", m.pathOf(id), "error", err)
			m.unreadable[id] = noSession(fmt.Sprintf("the stored session %s cannot be used: %v", id, err)).WithReason("store_unreadable")
		} else {
			m.restore(r)
		}
	}
	m.forgetGrants(func(id client.SessionID) bool { return m.byID(id) == nil })
	slices.SortFunc(m.endings, func(a, b ending) int { return cmp.Compare(a.createdAtMS, b.createdAtMS) })
	return err
}

func readRecord(path string, id client.SessionID) (r record, _ error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	// A newer format may fail to decode, and still give its version.
	switch err = json.Unmarshal(encoded, &r); {
	case r.Version > recordVersion:
		return r, fmt.Errorf("a newer bsk wrote it, in format %d", r.Version)
	case err != nil || r.Version < 1 || r.Info.SessionID != id:
		return r, errors.New("it is damaged")
	}
	return r, nil
}

func (m *Manager) restore(r record) {
	s := &Session{
		Info: r.Info, Principal: sidecar.Principal(r.Info.Principal), Scope: r.Scope, Implicit: r.Implicit,
		Channel: link.Channel{Hub: m.Hub, Browser: r.Info.BrowserInstanceID, Session: r.Info.SessionID},
		current: r.Current, observations: r.Observations, rests: r.Rests, lost: r.Lost,
	}
	s.Trail = m.Trail.ForSession(sidecar.Caller{Principal: s.Principal}, s.ID())
	m.prepare(s, tab.RestoreRefs(r.Refs))
	if r.Ended != nil {
		s.end(r.Ended)
		m.endings = append(m.endings, s.ending())
		return
	}
	s.Steps.Lose("the daemon restarted, and no longer has the steps before that")
	s.Secrets.SetOrigins(r.Origins)
	m.claims.Restore(s.holder(), r.Tabs)
	m.admit(s)
}
