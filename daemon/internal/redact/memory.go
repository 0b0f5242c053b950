package redact

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

const (
	// maxRemembered is how many secrets the daemon goes on masking in a session after their names have gone.
	//
	//bsk:limit kept
	maxRemembered = 1000
	longestWord   = 13
	headLength    = minTokenLength
)

// Memory holds the secrets that a [Redactor] has come across, so that one stays masked when the name before it
// is gone. The zero value is ready to use.
type Memory struct {
	mu     sync.Mutex
	byHead map[string][]string
	// begins has a bit for each pair of bytes that a secret has begun with. It is made with the first, since ended sessions are kept.
	begins *[1 << 10]uint64
	oldest []string
	added  int
}

// Thoroughly runs a function that masks several values, and once more if a later one has shown what is secret in an earlier.
func (r Redactor) Thoroughly(maskAll func()) {
	before := r.memory.count()
	if maskAll(); r.memory.count() != before {
		maskAll()
	}
}

// Remember has a value masked from now on, unless it may also mean something else.
func (r Redactor) Remember(secret string) {
	if r.memory != nil {
		r.memory.complete(secret, []span{{0, len(secret)}})
	}
}

func (m *Memory) count() int {
	if m == nil {
		return 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.added
}

// isWord is true of a word, with or without a short number after it.
func isWord(value string) bool {
	const longestNumber = 4
	word := strings.TrimRight(value, "0123456789")
	return len(word) <= longestWord && len(value)-len(word) <= longestNumber && skip(word, 1, "abcdefghijklmnopqrstuvwxyz") == len(word)
}

// isDistinctive is false of a secret that would also be masked where it means something else.
func isDistinctive(value string) bool {
	return len(value) >= headLength && !isWord(value) && !strings.Contains(value, "•") && (looksChosen(value) || len(value) > longestWord)
}

func (m *Memory) addLocked(secret string) {
	if !isDistinctive(secret) || slices.Contains(m.byHead[secret[:headLength]], secret) {
		return
	}
	if m.byHead == nil {
		m.byHead, m.begins = map[string][]string{}, new([1 << 10]uint64)
	}
	secret = strings.Clone(secret) // or it would keep its whole page
	head, pair := secret[:headLength], pairAt(secret, 0)
	m.byHead[head], m.oldest = append(m.byHead[head], secret), append(m.oldest, secret)
	m.begins[pair/64] |= 1 << (pair % 64)
	if m.added++; len(m.oldest) > maxRemembered {
		head, m.oldest = m.oldest[0][:headLength], m.oldest[1:]
		if m.byHead[head] = m.byHead[head][1:]; len(m.byHead[head]) == 0 {
			delete(m.byHead, head)
		}
	}
}

func pairAt(text string, i int) uint { return uint(text[i])<<8 | uint(text[i+1]) }

// complete notes the secrets that were found in a text, and adds the places of all that it knows.
func (m *Memory) complete(text string, spans []span) []span {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range spans {
		m.addLocked(text[s.start:s.end])
	}
	for i := 0; m.added > 0 && i+headLength <= len(text); i++ {
		if pair := pairAt(text, i); m.begins[pair/64]&(1<<(pair%64)) == 0 {
			continue
		}
		for _, secret := range m.byHead[text[i:i+headLength]] {
			if strings.HasPrefix(text[i:], secret) {
				spans = append(spans, span{i, i + len(secret)})
			}
		}
	}
	return spans
}

// Stamp differs between two redactors, or for one at two times, unless they mask the same.
func (r Redactor) Stamp() string { return fmt.Sprint(r.memory.count(), r.patterns) }
