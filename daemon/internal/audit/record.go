// Package audit keeps a hash-chained record of what agents did, as JSON Lines in
// a directory. The chain has no key: it exposes damage and careless tampering,
// but whoever can write the directory can rebuild it.
package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const formatVersion = 1

// Kind is the sort of event that a record describes.
type Kind string

// The kinds.
const (
	SessionStart Kind = "session_start"
	SessionEnd   Kind = "session_end"
	Attach       Kind = "attach" // a session first uses a tab, or reads one of the person's
	Borrow       Kind = "borrow"
	Return       Kind = "return"
	Action       Kind = "action"   // written before the action is sent
	Result       Kind = "result"   // what came of an action; a request between two actions adds one for the earlier
	Approval     Kind = "approval" // the person agreed
	Refusal      Kind = "refusal"  // the policy, the person or the extension said no, or the browser blocked a request
	Visit        Kind = "visit"    // a tab arrived at a document, by whatever route

	Pause  Kind = "pause" // a hold on the principal, or on all if there is none; the reason is how it was placed
	Resume Kind = "resume"

	// A grant's URL is its site, its Outcome the level or the one request that it admits, and its Rule how long it lasts.
	Grant  Kind = "grant"
	Revoke Kind = "revoke"

	PolicyChange Kind = "policy_change" // by a command or by saving the file; also a secret that is added or removed

	Pruned   Kind = "pruned"    // the log removed expired records
	HeadLost Kind = "head_lost" // the log was opened without its head file
)

// Release says how a session or a tab was given up.
type Release string

// The ways of release.
const (
	Clean  Release = "clean"
	Leaked Release = "leaked" // ended by anything but its agent
)

// Record is one event. It has no place for typed values or page content.
type Record struct {
	// The log sets these, and Prev and Hash.

	Version int       `json:"v"` // of the format: 1
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"`

	Kind      Kind   `json:"kind"`
	Principal string `json:"principal,omitempty"`
	PID       int    `json:"pid,omitempty"`
	Container string `json:"container,omitempty"`
	Session   string `json:"session,omitempty"`
	Call      string `json:"call,omitempty"` // shared by the records of one command
	Command   string `json:"command,omitempty"`

	Browser string `json:"browser,omitempty"` // at a session's start
	Harness string `json:"harness,omitempty"` // at a session's start; the agent's own claim

	Tab     int    `json:"tab,omitempty"`
	URL     string `json:"url,omitempty"`
	Asked   bool   `json:"asked,omitempty"` // the agent itself named URL, as by navigating or borrowing
	Element string `json:"element,omitempty"`

	By     string `json:"by,omitempty"`   // who allowed or refused it: "person", "policy" or "host"
	Rule   string `json:"rule,omitempty"` // the policy's rule, or the scope of the person's answer
	Reason string `json:"reason,omitempty"`

	Outcome  string    `json:"outcome,omitempty"`
	Requests []Request `json:"requests,omitempty"` // those other than GET, HEAD and OPTIONS: method, url and status
	Omitted  int       `json:"omittedRequests,omitempty"`
	Release  Release   `json:"release,omitempty"` // "clean", or "leaked" if bsk had to end the session

	Added   []string `json:"added,omitempty"`   // settings of the policy; a pattern is shown as the start of its hash
	Removed []string `json:"removed,omitempty"` // likewise

	Prev string `json:"prev"`           // the hash of the record before; head.json pins both ends of the chain
	Hash string `json:"hash,omitempty"` // SHA-256 of the line up to `,"hash":`, so it must stay last
}

// Request is a state-changing request that an action caused.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Status int    `json:"status,omitempty"`
}

// Limits that keep a page from filling the disk through us.
const (
	maxTextLength = 300
	maxURLLength  = 2048
	// maxRequests is how many requests an audit record lists.
	//
	//bsk:limit kept
	maxRequests = 100
	// maxSettings is how many added settings an audit record lists, and how many removed ones.
	//
	//bsk:limit kept
	maxSettings = 100
)

// clean masks and shortens the fields that come from pages and agents. Masking
// is first, since half a secret may no longer be recognised.
func (r *Record) clean(redact func(string) string) {
	tidy := func(s *string, limit int) {
		if *s = redact(*s); len(*s) > limit {
			*s = strings.ToValidUTF8((*s)[:limit], "") + "…"
		}
	}
	for _, s := range []*string{&r.Command, &r.Harness, &r.Element, &r.Rule, &r.Reason, &r.Outcome} {
		tidy(s, maxTextLength)
	}
	tidy(&r.URL, maxURLLength)
	for _, settings := range []*[]string{&r.Added, &r.Removed} {
		more := len(*settings) - maxSettings
		*settings = slices.Clone((*settings)[:min(len(*settings), maxSettings)])
		for i := range *settings {
			tidy(&(*settings)[i], maxTextLength)
		}
		if more > 0 {
			*settings = append(*settings, fmt.Sprintf("and %d more", more))
		}
	}
	kept := min(len(r.Requests), maxRequests)
	r.Omitted += len(r.Requests) - kept
	r.Requests = slices.Clone(r.Requests[:kept])
	for i := range r.Requests {
		tidy(&r.Requests[i].Method, maxTextLength)
		tidy(&r.Requests[i].URL, maxURLLength)
	}
}

const hashMember = `,"hash":"`

// seal sets r.Hash and returns r's line. The hash covers the bytes of the line
// before the hash member, so checking it needs no canonical form of JSON.
func (r *Record) seal() ([]byte, error) {
	r.Hash = ""
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false) // so that grep finds URLs
	if err := encoder.Encode(r); err != nil {
		return nil, err
	}
	body := bytes.TrimSuffix(b.Bytes(), []byte("}\n"))
	r.Hash = hashOf(body)
	return append(body, hashMember+r.Hash+"\"}\n"...), nil
}

func hashOf(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

var (
	errUnreadable = errors.New("the line is not a whole record")
	errEdited     = errors.New("the record was edited")
	errNewer      = errors.New("written by a newer bsk; upgrade to read it")
)

// parseLine reads a line without its newline. With errEdited it still returns
// the record.
func parseLine(line []byte) (Record, error) {
	var r Record
	if json.Unmarshal(line, &r) != nil || r.Seq == 0 {
		return Record{}, errUnreadable
	}
	i := bytes.LastIndex(line, []byte(hashMember))
	if i < 0 || string(line[i:]) != hashMember+hashOf(line[:i])+`"}` {
		return r, errEdited
	}
	if r.Version > formatVersion {
		return Record{}, fmt.Errorf("record %d: %w", r.Seq, errNewer)
	}
	return r, nil
}
