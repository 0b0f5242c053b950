package mcpserver

import "iter"

// Actions yields each tool's name and actions, for the reference.
func Actions() iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for _, t := range tools {
			if !yield(t.name, t.actions) {
				return
			}
		}
	}
}
