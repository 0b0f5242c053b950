package command

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"bsk/client"
	"bsk/internal/printable"
)

func reader(name, summary, example string) Spec {
	return Spec{Name: name, Summary: summary, Example: example, Group: Reading, Access: ReadTab, Timeout: 30 * time.Second}
}

// looker is a reader that may be a step of a plan.
func looker(name, summary, example string) Spec {
	spec := reader(name, summary, example)
	spec.Step = true
	return spec
}

// The commands that print a page.
var (
	Observe  = define(looker("observe", "Print the page with refs, within a budget", "observe"), printPage[client.ObserveParams])
	Snapshot = define(reader("snapshot", "Print the whole page with refs", "snapshot"), printPage[client.SnapshotParams])
)

func printPage[P any](out *Printer, _ P, r client.Observation) { out.Text(r.Text) }

// Find searches the page.
var Find = define(looker("find", "Print the lines of the page that hold a text", "find Save"),
	func(out *Printer, _ client.FindParams, r client.Found) {
		for _, hit := range r.Hits {
			out.Line("%s", hit)
		}
		if r.Total == 0 {
			out.Line("(no matches)")
		} else if more := r.Total - len(r.Hits); more > 0 {
			out.Line("(%d more: raise --limit)", more)
		}
		for _, warning := range r.Warnings {
			out.Line("@warning %s", warning)
		}
	})

// Export says how extracted rows are written.
type Export struct {
	Format string `json:"-" flag:"format" enum:"json,csv" default:"json" help:"how to write the rows"`
	Out    string `json:"-" flag:"out" help:"write them to this file"`
}

// ExtractTableParams are the parameters of ExtractTable.
type ExtractTableParams struct {
	client.ExtractParams
	Export
}

// ExtractListParams are the parameters of ExtractList.
type ExtractListParams struct {
	client.ExtractListParams
	Export
}

// The commands that return rows. Each click of --next is a step, authorized as a click.
var (
	ExtractTable = extractor[ExtractTableParams]("extract table", "Print a table as JSON or CSV")
	ExtractList  = extractor[ExtractListParams]("extract list", "Print a list's items as JSON or CSV")
)

func (e Export) export() Export { return e }

func extractor[P interface{ export() Export }](name, summary string) Def[P, client.Extraction] {
	spec := reader(name, summary, name+" --format csv")
	spec.Timeout = 2 * time.Minute
	def := define(spec, func(out *Printer, p P, r client.Extraction) {
		if p.export().Out != "" {
			out.Line("tab=%d rows=%d pages=%d truncated=%t%s", r.TabID, len(r.Rows), r.Pages, r.Truncated, masksInFile(formatRows("csv", r)))
		} else {
			out.Raw(strings.TrimSuffix(formatRows(p.export().Format, r), "\n"))
		}
		if r.Truncated {
			out.Problem("warning: not all rows were read: %s", r.Stopped)
		} else if r.Stopped != "" {
			out.Problem("warning: %s", r.Stopped)
		}
	})
	return def.Runs(func(ctx context.Context, env *Env, p P) (client.Extraction, error) {
		return saveIfAsked(p.export().Out, func(w io.Writer) (client.Extraction, error) {
			r, err := def.Call(ctx, env, p)
			if err == nil {
				_, err = io.WriteString(w, formatRows(p.export().Format, r))
			}
			return r, err
		})
	})
}

func masksInFile(content string) string {
	if count := client.CountMasks(content); count > 0 {
		return fmt.Sprintf(" masked=%d", count)
	}
	return ""
}

func formatRows(format string, r client.Extraction) string {
	if format == "csv" {
		var out strings.Builder
		for _, row := range append([][]string{r.Columns}, r.Rows...) {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = csvField(inertCell(cell))
			}
			out.WriteString(strings.Join(cells, ",") + "\n")
		}
		return out.String()
	}
	// One object a line, with its keys in the order of the columns.
	objects := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		pairs := make([]string, len(row))
		for j, cell := range row {
			pairs[j] = printable.Quote(r.Columns[j]) + ":" + printable.Quote(cell)
		}
		objects[i] = "{" + strings.Join(pairs, ",") + "}"
	}
	return "[" + strings.Join(objects, ",\n") + "]\n"
}

// csvField quotes more than encoding/csv does: in many countries a spreadsheet splits at ";".
func csvField(text string) string {
	if !strings.ContainsAny(text, ",;\"\t\r\n") && text == strings.TrimSpace(text) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

// signedAmount matches a signed number with its currency or percent sign. None has an operator,
// a call or a cell's name: letters stand apart from the digits, as "-USD5" and "-R$5" name cells.
var signedAmount = sync.OnceValue(func() *regexp.Regexp {
	const (
		space  = `[ \x{a0}\x{2009}\x{202f}]`
		before = `(\p{Sc}|[A-Z]{1,3}\p{Sc}?` + space + `)?`
		number = `(\d+([.,'’]\d+|` + space + `\d{3})*\.?|[.,]\d+)([eE][+-]?\d+)?`
		after  = `(` + space + `?([%‰元円]|\p{Sc}|[A-Z]{3}|kr\.?|zł|Kč))?`
	)
	return regexp.MustCompile(`^[+-]` + space + `?` + before + space + `?` + number + after + `$`)
})

// inertCell keeps a spreadsheet from running a cell as a formula. Amounts stay numbers.
func inertCell(cell string) string {
	if first, _ := utf8.DecodeRuneInString(cell); !strings.ContainsRune("=+-@＝＋－＠\t\r", first) || signedAmount().MatchString(cell) {
		return cell
	}
	return "'" + cell
}

// HTMLParams add the file to write.
type HTMLParams struct {
	client.HTMLParams
	Out string `json:"-" flag:"out" help:"write the HTML to this file"`
}

// GetHTML returns markup.
var GetHTML = define(reader("get-html", "Print the HTML of the page or of one element", "get-html"),
	func(out *Printer, p HTMLParams, r client.HTML) {
		for _, warning := range r.Warnings {
			out.Problem("warning: %s", warning)
		}
		if p.Out != "" {
			out.Line("tab=%d bytes=%d truncated=%t%s", r.TabID, r.ByteSize, r.Truncated, masksInFile(r.HTML))
			return
		}
		out.Raw(r.HTML)
		if r.Truncated {
			out.Problem("warning: cut at %d bytes; raise --max-bytes for more", r.ByteSize)
		}
	}).Runs(func(ctx context.Context, env *Env, p HTMLParams) (client.HTML, error) {
	return saveIfAsked(p.Out, func(w io.Writer) (client.HTML, error) {
		r, err := env.Session.HTML(ctx, p.HTMLParams)
		if err == nil {
			_, err = io.WriteString(w, r.HTML)
		}
		return r, err
	})
})

// Console prints console messages.
var Console = define(Spec{
	Name: "console", Group: Reading, Access: DriveTab, Example: "console", Summary: "Print the tab's console messages",
}, func(out *Printer, _ client.ConsoleParams, r client.Log[client.ConsoleEntry]) {
	printLog(out, r, "(no console messages captured)", func(e client.ConsoleEntry) {
		place := ""
		if e.URL != "" {
			place = fmt.Sprintf(" %s:%d:%d", e.URL, e.Line, e.Column)
		}
		out.Line("#%d %s %s%s %s", e.Sequence, e.Level, e.Kind, place, e.Text)
		for _, frame := range e.StackTrace {
			out.Line("    at %s", frame)
		}
	})
})

// Network prints requests.
var Network = define(Spec{
	Name: "network", Group: Reading, Access: DriveTab, Example: "network", Summary: "Print the tab's requests",
}, func(out *Printer, _ client.LogParams, r client.Log[client.NetworkEntry]) {
	printLog(out, r, "(no network activity captured)", func(e client.NetworkEntry) {
		if e.Kind == "failure" {
			out.Line("#%d FAILED %s %s - %s", e.Sequence, e.Method, e.URL, e.ErrorText)
		} else {
			out.Line("#%d %d %s %s", e.Sequence, e.Status, e.Method, e.URL)
		}
	})
})

func printLog[E any](out *Printer, log client.Log[E], none string, printEntry func(E)) {
	if len(log.Entries) == 0 {
		out.Line("%s", none)
	}
	for _, entry := range log.Entries {
		printEntry(entry)
	}
	if log.Truncated {
		out.Note("note: entries were left out; continue with --since %d", log.NextSince)
	}
}
