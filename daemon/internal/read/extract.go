package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	reasonNoRows = "nothing_to_extract"
	// turnWait is how long the rows may take to change, once the click's own receipt is written.
	turnWait = 5 * time.Second
	// shortWait is how long a page with fewer rows than the last must stay so, since more may be coming.
	shortWait = time.Second
)

// Extraction gathers the rows of one table or list, page after page.
type Extraction struct {
	Result client.Extraction
	// Done says that no further page is to be added.
	Done bool
	// Doubtful says that the last page was a single text, which is likely to be a message unless no page follows.
	Doubtful bool

	tab     *tab.Tab
	args    protocol.ExtractArgs
	maxRows int
	// frame is where the rows are. After the first page they are found again by their shape.
	frame tab.Frame
	// pages holds what each page showed.
	pages []protocol.Extracted
}

// Extract reads the first page.
func (r *Reader) Extract(ctx context.Context, p client.ExtractListParams, list bool) (*Extraction, error) {
	e := &Extraction{tab: r.tab, maxRows: p.MaxRows}
	e.args = protocol.ExtractArgs{List: list, ItemSelector: p.ItemSelector, MaxRows: p.MaxRows + 1}
	var page protocol.Extracted
	err := r.onRows(ctx, p.Target, func(root *Spot) (err error) {
		args := e.args
		e.frame, args.Root = root.split()
		page, _, err = tab.Run(ctx, r.tab, e.frame, protocol.Extract, args)
		if e.args.Shape = page.Shape; root != nil && root.Selector != "" {
			e.args.Root = args.Root // a ref would not outlive the page
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	e.Result = client.Extraction{TabID: r.tab.ID, Columns: columnNames(page.Columns), Rows: [][]string{}}
	if e.add(page, ""); page.Busy {
		e.lacks("the page says that the rows are still loading")
	}
	return e, nil
}

// onRows is OnTarget for a function that looks for rows.
func (r *Reader) onRows(ctx context.Context, target client.Target, read func(root *Spot) error) error {
	err := r.OnTarget(ctx, target, read)
	if client.ReasonOf(err) == reasonNoRows {
		failure := client.AsError(err)
		if failure.Code = client.NotFound; target == "" {
			failure.Message = "the page " + failure.Message
		}
		failure.Hint = "try the other of `extract table` and `extract list`; in a frame, give a ref inside it as TARGET"
	}
	return err
}

// Stop ends the extraction short of all its rows.
func (e *Extraction) Stop(format string, args ...any) {
	e.Done, e.Result.Truncated, e.Result.Stopped = true, true, fmt.Sprintf(format, args...)
}

// lacks notes that some rows are missing, which does not keep later pages from being read.
func (e *Extraction) lacks(reason string) {
	if !e.Result.Truncated {
		e.Result.Truncated, e.Result.Stopped = true, reason
	}
}

// End returns the result once no page follows, with a remark if there is no graver one.
func (e *Extraction) End(remark string) client.Extraction {
	for _, page := range e.pages {
		for _, excerpt := range page.Excerpts {
			// A grid may count the rows of all its pages.
			counted := excerpt.Unit == "rows" && !excerpt.Scrolls && len(e.pages) > 1
			if !counted || excerpt.Total > len(e.Result.Rows) {
				e.lacks(outline.Excerpts([]protocol.Excerpt{excerpt})[0])
			}
		}
	}
	e.Result.Stopped = cmp.Or(e.Result.Stopped, remark)
	return e.Result
}

// AddFollowing adds the page that a click on a control, at a time, has led to, once its rows differ from the last page's and stay so.
func (e *Extraction) AddFollowing(ctx context.Context, control string, clicked time.Time) error {
	passing := []string{reasonNoRows, ReasonNoMatch, tab.ReasonLoading, tab.ReasonDocumentGone}
	last := e.pages[len(e.pages)-1]
	seen, since := last, time.Now()
	for deadline := since.Add(turnWait); ; {
		var page protocol.Extracted
		err := e.tab.OnSteadyPage(ctx, func() (err error) {
			page, _, err = tab.Run(ctx, e.tab, e.frame, protocol.Extract, e.args)
			return err
		})
		if err != nil && !slices.Contains(passing, tab.ReasonOf(err)) {
			return err
		}
		steady := sameRows(page.Rows, seen.Rows)
		if !steady {
			seen, since = page, time.Now()
		}
		turn := e.judge(page)
		ready := steady && (turn == turnFull || turn == turnShort && time.Since(since) > shortWait)
		if ready || time.Now().After(deadline) {
			return e.take(ctx, page, turn, control, clicked)
		}
		if err := watch.Sleep(ctx, tab.RetryInterval); err != nil {
			return err
		}
	}
}

// take adds a page that has had its time, or says why it is none.
func (e *Extraction) take(ctx context.Context, page protocol.Extracted, turn turn, control string, clicked time.Time) error {
	switch {
	case len(page.Rows) == 0:
		return fmt.Errorf("after %s was clicked, the page showed no such rows", control)
	case turn == turnNone:
		return fmt.Errorf("%s was clicked, but the rows did not change", control)
	case turn == turnStandIn, turn == turnLone && e.requestFailed(ctx, clicked):
		shown := printable.Quote(printable.Clip(strings.Join(textsOf(page.Rows[len(page.Rows)-1]), " "), 80))
		return fmt.Errorf("after %s was clicked, page %d did not load; it shows %s", control, len(e.pages)+1, shown)
	}
	e.Doubtful = turn == turnLone
	e.add(page, control)
	return nil
}

func sameRows(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }

// add takes the rows of a page that a control has led to.
func (e *Extraction) add(page protocol.Extracted, control string) {
	rows := page.Rows
	if len(e.pages) > 0 {
		last := e.pages[len(e.pages)-1]
		switch {
		case !slices.Equal(page.Columns, last.Columns):
			e.Stop("page %d has other columns", len(e.pages)+1)
			return
		case slices.ContainsFunc(e.pages, func(earlier protocol.Extracted) bool { return sameRows(earlier.Rows, rows) }):
			e.Done, e.Result = true, e.End(control+" led back to a page that had been read")
			return
		}
		rows = newRows(last.Rows, rows)
	}
	e.pages = append(e.pages, page)
	e.Result.Pages = len(e.pages)
	room := e.maxRows - len(e.Result.Rows)
	for _, row := range rows[:min(len(rows), room)] {
		cells := make([]string, len(e.Result.Columns))
		for i := range min(len(cells), len(row)) {
			cells[i] = printable.Line(row[i])
		}
		e.Result.Rows = append(e.Result.Rows, cells)
	}
	if len(rows) > room {
		e.Stop("there are more than %d rows; raise --max-rows", e.maxRows)
	} else if page.Cut != "" {
		e.Stop("%s", page.Cut)
	}
}

// columnNames gives each column a name of its own, so that it can be a key.
func columnNames(headers []string) []string {
	names := make([]string, 0, len(headers))
	for i, header := range headers {
		if header == "" {
			header = fmt.Sprintf("column %d", i+1)
		}
		name := printable.Line(header)
		for n := 2; slices.Contains(names, name); n++ {
			name = fmt.Sprintf("%s %d", printable.Line(header), n)
		}
		names = append(names, name)
	}
	return names
}
