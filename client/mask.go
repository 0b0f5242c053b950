package client

import "strings"

// Mask stands in for each secret in a result, whatever its length. No command writes it to a page.
const Mask = "•••"

// Masks is the part of a result that says whether it is all that the page holds.
type Masks struct {
	// Masked is how many times the result holds [Mask].
	Masked int `json:"masked,omitempty"`
}

// SetMasked is how the daemon fills it in, whatever the result.
func (m *Masks) SetMasked(count int) { m.Masked = count }

// CountMasks counts the masks in a text. A longer row of dots is the page's own.
func CountMasks(text string) (count int) {
	for {
		_, rest, found := strings.Cut(text, Mask)
		if !found {
			return count
		}
		if text = strings.TrimLeft(rest, "•"); text == rest {
			count++
		}
	}
}
