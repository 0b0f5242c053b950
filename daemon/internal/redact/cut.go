package redact

import (
	"slices"
	"strings"
)

// Fragment returns the end of kept if that is the start of a secret which goes on in rest.
func (r Redactor) Fragment(kept, rest string) string {
	start := len(kept)
	for _, s := range r.spans(kept + rest) {
		if s.end > len(kept) {
			start = min(start, s.start)
		}
	}
	return kept[start:]
}

// FragmentMasker masks each of the fragments where an ellipsis follows it.
func FragmentMasker(fragments []string) *strings.Replacer {
	var pairs []string
	// A replacer works from the left, so a fragment that ends in another is masked whole.
	for _, fragment := range slices.Compact(slices.Sorted(slices.Values(fragments))) {
		pairs = append(pairs, fragment+"…", Mask+"…")
	}
	return strings.NewReplacer(pairs...)
}
