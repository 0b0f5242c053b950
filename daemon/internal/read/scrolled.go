package read

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
)

const (
	// growthWait is how long the end of a list must stay the end. While more seems to be coming, it is turnWait.
	growthWait = 2 * time.Second
	// maxIdleScrolls bounds the scrolls that bring no row: through what follows a list, or back through one that grows upwards.
	maxIdleScrolls = 100
)

var errRowsSkipped = errors.New("the list did not draw some of its rows in time, so only those before them were read")

// ExtractScrolling reads a virtual or an endless list from its start to its end. It first has reveal
// scroll to the list, which is the gate's say in the matter.
func (r *Reader) ExtractScrolling(
	ctx context.Context, p client.ExtractListParams, list bool, reveal func(context.Context, client.Target) error,
) (none client.Extraction, _ error) {
	e := &Extraction{tab: r.tab, maxRows: p.MaxRows}
	var holder protocol.Item
	err := r.onRows(ctx, p.Target, func(root *Spot) error {
		args := protocol.ExtractArgs{List: list, ItemSelector: p.ItemSelector, MaxRows: p.MaxRows + 1}
		e.frame, args.Root = root.split()
		item, doc, err := tab.Run(ctx, r.tab, e.frame, protocol.BeginRows, args)
		if err == nil {
			holder = doc.Published(item)
		}
		return err
	})
	if err == nil {
		err = reveal(ctx, RefTarget(holder))
	}
	if err != nil {
		return none, err
	}
	var rows strip
	began := time.Now()
	last, err := e.scrollThrough(ctx, &rows)
	if err != nil && len(rows.rows) == 0 {
		return none, r.Explain(ctx, Target{}, err)
	}
	all := last.Extracted
	all.Rows = slices.Concat(last.Above, rows.texts(), last.Below)
	all.Excerpts = slices.DeleteFunc(all.Excerpts, func(excerpt protocol.Excerpt) bool {
		return excerpt.Unit == "rows" && (excerpt.Total <= len(all.Rows) || excerpt.Estimated && 2*len(all.Rows) > excerpt.Total)
	})
	for i, excerpt := range all.Excerpts {
		if excerpt.Unit == "rows" {
			all.Excerpts[i].Shown, all.Excerpts[i].Scrolls = len(all.Rows), false
		}
	}
	e.Result = client.Extraction{TabID: r.tab.ID, Columns: columnNames(all.Columns), Rows: [][]string{}}
	switch e.add(all, ""); {
	case err != nil && tab.TimedOut(ctx):
		e.lacks("time ran out; raise --timeout")
	case err != nil:
		e.lacks(err.Error())
	case last.Busy || r.tab.IsFetching(began):
		e.lacks("more rows were still loading")
	case e.requestFailed(ctx, began):
		e.lacks("a request failed during the scrolling, so rows may be missing")
	}
	return e.End(""), nil
}

// scrollThrough gathers the rows, and returns the last view of them.
func (e *Extraction) scrollThrough(ctx context.Context, rows *strip) (last protocol.Scrolled, _ error) {
	began := time.Now()
	progress, idle, toStart := began, 0, true
	for len(rows.rows) <= e.maxRows {
		view, _, err := tab.Run(ctx, e.tab, e.frame, protocol.ScrollRows, protocol.ScrollArgs{ToStart: toStart})
		if err != nil {
			return last, err
		}
		if toStart && view.Moved { // the start may load what came before it
			if idle++; idle == maxIdleScrolls {
				return last, errors.New("the list has no start: it keeps loading earlier rows")
			}
			e.tab.AwaitQuiet(ctx, began)
			continue
		}
		count := len(rows.rows)
		if !rows.add(view.Rows, view.Boxes) {
			return last, errRowsSkipped
		}
		if len(view.Columns) < len(last.Columns) {
			view.Columns = last.Columns
		}
		last, toStart = view, false
		isComplete := func(excerpt protocol.Excerpt) bool { return !excerpt.Estimated && excerpt.Total == len(rows.rows) }
		patience := growthWait
		if view.Busy || view.Expecting || e.tab.IsFetching(began) {
			patience = turnWait
		}
		switch {
		case view.Cut != "":
			return last, nil
		case len(rows.rows) > count:
			progress, idle = time.Now(), 0
		case view.Moved && idle < maxIdleScrolls:
			progress, idle = time.Now(), idle+1
		case time.Since(progress) > patience, patience == growthWait && slices.ContainsFunc(view.Excerpts, isComplete):
			return last, nil
		default:
			if err := watch.Sleep(ctx, tab.RetryInterval); err != nil {
				return last, err
			}
		}
	}
	return last, nil
}

// strip is the rows of a list, by where they lie. Two rows may read the same, so only their places tell a row that is seen again.
type strip struct {
	rows []placedRow
	// drift is how far the list has moved its rows since the first view, as one does that learns their heights.
	drift float64
}

type placedRow struct {
	cells []string
	key   string
	protocol.Box
}

func (s *strip) texts() [][]string {
	texts := make([][]string, len(s.rows))
	for i, row := range s.rows {
		texts[i] = row.cells
	}
	return texts
}

// add takes a view of the list, which overlaps the last. It reports false if rows between the two were missed.
func (s *strip) add(cells [][]string, boxes []protocol.Box) bool {
	var view []placedRow
	for i := range min(len(cells), len(boxes)) {
		view = append(view, placedRow{cells[i], strings.Join(cells[i], "\x00"), boxes[i]})
	}
	if len(view) == 0 || len(s.rows) == 0 {
		s.rows = append(s.rows, view...)
		return true
	}
	s.drift += s.slip(view)
	for i := range view {
		view[i].Y -= s.drift
	}
	first, last := view[0], s.rows[len(s.rows)-1]
	if first.Y-last.Y-last.Height > max(first.Height, last.Height)/2 {
		return false
	}
	// The later view of a place is the better one: it has the row where the earlier had a stand-in.
	from := len(s.rows)
	for from > 0 && s.rows[from-1].Y+s.rows[from-1].Height/2 > first.Y {
		from--
	}
	unseen := slices.DeleteFunc(slices.Clone(s.rows[from:]), func(old placedRow) bool {
		x, y := old.X+old.Width/2, old.Y+old.Height/2
		return slices.ContainsFunc(view, func(row placedRow) bool {
			return row.key == old.key || row.X <= x && x <= row.X+row.Width && row.Y <= y && y <= row.Y+row.Height
		})
	})
	view = append(unseen, view...)
	slices.SortStableFunc(view, func(a, b placedRow) int { return int(math.Round(a.Y - b.Y)) })
	s.rows = append(s.rows[:from], view...)
	return true
}

// slip returns how far the rows of a view lie from where the same rows lay, by the nearest pair that reads the same.
func (s *strip) slip(view []placedRow) float64 {
	const compared = 100
	least := math.Inf(1)
	for _, old := range s.rows[max(len(s.rows)-compared, 0):] {
		for _, row := range view[:min(len(view), compared)] {
			if slip := row.Y - s.drift - old.Y; row.key == old.key && math.Abs(slip) < math.Abs(least) {
				least = slip
			}
		}
	}
	if math.IsInf(least, 0) {
		return 0
	}
	return least
}
