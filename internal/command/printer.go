package command

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"bsk/client"
	"bsk/internal/printable"
)

// Printer writes results as text. Whatever passes through it cannot act on a terminal.
type Printer struct {
	Stdout, Stderr io.Writer
	// Terminal says that Stdout is a terminal, where even Raw must escape control characters.
	Terminal bool
	// JSON says that the caller wants JSON, for a command that prints as it goes.
	JSON bool
	// Quiet drops notes.
	Quiet bool
	// Exit is the process's status, for a result that holds a failure.
	Exit int

	// raw says that stdout holds a bare value, which a receipt must not spoil.
	raw bool
	// masks counts those that have been printed, until a note tells of them.
	masks int
}

func (p *Printer) write(to io.Writer, text string) {
	p.masks += client.CountMasks(text)
	_, _ = fmt.Fprintln(to, text)
}

// tellMasks goes to stderr, so that what a script captures stays as it is.
func (p *Printer) tellMasks() {
	if p.masks == 1 {
		p.Problem("note: 1 value is masked")
	} else if p.masks > 1 {
		p.Problem("note: %d values are masked", p.masks)
	}
	p.masks = 0
}

// Line prints one line.
func (p *Printer) Line(format string, args ...any) {
	p.write(p.Stdout, printable.Line(fmt.Sprintf(format, args...)))
}

// Text prints lines that the daemon has rendered.
func (p *Printer) Text(text string) {
	p.write(p.Stdout, printable.Block(strings.TrimSuffix(text, "\n")))
}

// Raw prints a value that a script will capture. The rest of the report goes to stderr.
func (p *Printer) Raw(value string) {
	p.raw = true
	if p.Terminal {
		value = printable.Block(value)
	}
	p.write(p.Stdout, value)
}

// Note prints a warning or progress on stderr.
func (p *Printer) Note(format string, args ...any) {
	if !p.Quiet {
		p.Problem(format, args...)
	}
}

// Problem prints a line on stderr that --quiet does not drop.
func (p *Printer) Problem(format string, args ...any) {
	p.write(p.Stderr, printable.Line(fmt.Sprintf(format, args...)))
}

// Advise prints what a failed action caused, and what to do about the error.
func (p *Printer) Advise(err *client.Error) {
	for _, effect := range err.Receipt() {
		p.Problem("%s", effect.Text)
	}
	if err.Hint != "" {
		p.Problem("hint: %s", err.Hint)
	}
	if state := err.Effect(); state != "" && state != client.EffectNone {
		p.Problem("details: effect_state=%s", state)
	}
	p.tellMasks()
}

// Table prints rows in padded columns.
func (p *Printer) Table(rows [][]any) {
	var padded strings.Builder
	columns := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable.Line(fmt.Sprint(cell))
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush()
	for line := range strings.Lines(padded.String()) {
		p.Line("%s", strings.TrimRight(line, " \n"))
	}
}

// list prints items as a table under a header, or the text for none.
func list[T any](out *Printer, items []T, none string, header []any, row func(T) []any) {
	if len(items) == 0 {
		out.Line("%s", none)
		return
	}
	rows := [][]any{header}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	out.Table(rows)
}

func (p *Printer) report(report *client.Report) {
	line := p.Line
	if p.raw {
		line = p.Note
	}
	for _, dialog := range report.Dialogs {
		p.Note("dialog: type=%s handled=%s message=%s", dialog.Type, dialog.Handled, dialog.Message)
	}
	for _, effect := range report.Effects {
		line("%s", effect.Text)
	}
	if report.Observation != "" {
		p.Text(report.Observation)
	}
	for _, effect := range report.Earlier {
		line("earlier: %s", effect.Text)
	}
}

// used is the part of an action's first line that names its tab and element.
func used(u client.Used) string { return fmt.Sprintf("tab=%d target=%s", u.TabID, targetOf(u)) }

func targetOf(u client.Used) string { return cmp.Or(u.UsedSelector, "@"+u.UsedRef) }

func numbers(values ...float64) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strconv.FormatFloat(value, 'f', -1, 64)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func at(p client.Point) string { return numbers(p.X, p.Y) }

func bracketed[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}
