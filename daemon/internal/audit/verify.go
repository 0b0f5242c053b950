package audit

import (
	"errors"
	"fmt"
)

// Verification is the state of a trail. It is intact if there are no Problems.
type Verification struct {
	Records  int       `json:"records"`
	LastHash string    `json:"lastHash"` // kept elsewhere, it exposes a rebuilt chain
	Torn     int       `json:"torn"`     // lines that a crash cut short; they are harmless
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is a place where the trail is not as it was written.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s line %d: %s", p.File, p.Line, p.Message)
}

// Verify checks the trail against what the log remembers, which nobody can edit.
func (l *Log) Verify() (Verification, error) {
	l.sweeping.Lock()
	defer l.sweeping.Unlock()
	l.mu.Lock()
	h := l.head
	l.mu.Unlock()
	return verify(l.dir, h)
}

// verifier walks the chain.
type verifier struct {
	Verification
	head     head
	previous link    // its Hash is empty after a line that cannot be trusted
	at       Problem // the place of the current line
}

func verify(dir string, h head) (Verification, error) {
	segments, err := listSegments(dir)
	if err != nil {
		return Verification{}, err
	}
	v := verifier{head: h, previous: h.Pruned}
	for _, s := range segments {
		v.at = Problem{File: s.name()}
		if err := readSegment(s.path(dir), 0, v.check); err != nil {
			return Verification{}, err
		}
	}
	if v.previous.Seq < h.Last.Seq {
		v.at = Problem{File: headName}
		v.report("%s missing from the end", recordsAre(v.previous.Seq+1, h.Last.Seq))
	}
	return v.Verification, nil
}

func (v *verifier) check(l line) error {
	v.at.Line++
	switch {
	case errors.Is(l.err, errNewer):
		return l.err
	case l.torn: // if it was ever whole, the next record or the head shows a gap
		v.Torn++
	case errors.Is(l.err, errEdited):
		v.report("%v", l.err)
		v.previous = link{Seq: v.previous.Seq + 1}
	case l.err != nil:
		v.report("%v", l.err)
	case v.Records == 0 && l.record.Seq <= v.head.Pruned.Seq: // left by an interrupted Prune
	default:
		v.checkLink(l.record)
	}
	return nil
}

func (v *verifier) checkLink(r Record) {
	switch next := v.previous.Seq + 1; {
	case r.Seq > next:
		v.report("%s missing", recordsAre(next, r.Seq-1))
	case r.Seq < next:
		v.report("record %d is repeated or out of order", r.Seq)
	case v.previous.Hash != "" && r.Prev != v.previous.Hash:
		v.report("record %d does not follow from the one before, which was replaced", r.Seq)
	}
	if r.Seq == v.head.Last.Seq && r.Hash != v.head.Last.Hash {
		v.report("record %d was replaced", r.Seq)
	}
	if r.Kind == HeadLost {
		v.report("when this was written, %s", r.Reason)
	}
	v.Records++
	if r.Seq > v.previous.Seq {
		v.previous, v.LastHash = r.link(), r.Hash
	}
}

func (v *verifier) report(format string, args ...any) {
	v.at.Message = fmt.Sprintf(format, args...)
	v.Problems = append(v.Problems, v.at)
}

func recordsAre(first, last uint64) string {
	if first == last {
		return fmt.Sprintf("record %d is", first)
	}
	return fmt.Sprintf("records %d to %d are", first, last)
}
