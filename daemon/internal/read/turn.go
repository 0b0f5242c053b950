package read

import (
	"context"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/extension/protocol"
)

// turn is what the rows look like after a click on the pager.
type turn int

const (
	turnNone    turn = iota // no rows, or the same
	turnStandIn             // a message or a skeleton in their place
	turnLone                // a single text, which may be a message or the last row
	turnShort               // fewer rows than before
	turnFull
)

// newRows returns the rows of a page without those of the last, which a "Load more" button keeps.
func newRows(last, rows [][]string) [][]string {
	if len(rows) > len(last) && sameRows(rows[:len(last)], last) {
		return rows[len(last):]
	}
	return rows
}

// textsOf returns the texts of a row. That of a cell which spans columns is there once.
func textsOf(row []string) []string {
	return slices.Compact(slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" }))
}

// judge tells rows from what stands in for them by how unlike the first page's they are.
func (e *Extraction) judge(page protocol.Extracted) turn {
	first, last := e.pages[0], e.pages[len(e.pages)-1]
	if len(page.Rows) == 0 || sameRows(page.Rows, last.Rows) {
		return turnNone
	}
	rows := newRows(last.Rows, page.Rows)
	texts := textsOf(slices.Concat(rows...))
	isPlain := func(row []string) bool { return len(textsOf(row)) <= 1 }
	switch {
	case page.Busy && !first.Busy:
		return turnStandIn
	case len(texts) != 1 && len(rows) < len(first.Rows):
		return turnShort
	case len(texts) != 1:
		return turnFull
	case strings.HasSuffix(texts[0], "…"), strings.HasSuffix(texts[0], "..."):
		return turnStandIn
	case !slices.ContainsFunc(first.Rows, isPlain) && (e.args.List || !slices.Contains(rows[0], "")):
		return turnStandIn
	case len(textsOf(slices.Concat(first.Rows...))) > 1:
		return turnLone
	default:
		return turnFull
	}
}

// requestFailed reports whether the page has asked for data in vain since a time.
func (e *Extraction) requestFailed(ctx context.Context, since time.Time) bool {
	failed := func(entry client.NetworkEntry) bool {
		isData := slices.Contains([]string{"XHR", "Fetch", "Document"}, entry.ResourceType)
		return isData && entry.Timestamp >= since.UnixMilli() && (entry.Kind == "failure" || entry.Status >= 400)
	}
	for part := (client.LogParams{Limit: 200, MaxTextChars: 1}); ; {
		log, err := e.tab.Network(ctx, part)
		if err != nil || slices.ContainsFunc(log.Entries, failed) {
			return true // what cannot be told is not passed off as a row
		}
		if len(log.Entries) < part.Limit {
			return false
		}
		part.Since = log.NextSince
	}
}
