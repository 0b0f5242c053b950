package tab

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/redact"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// keptEntries is how many console messages a tab keeps, and how many requests.
	//
	//bsk:limit kept
	keptEntries = 500
	maxLogLimit = 200
	maxLogText  = 4096
	maxStack    = 10
)

// log keeps the latest entries of one kind, numbered from 1.
type log[Entry any] struct {
	entries []Entry
	last    int
}

func (l *log[Entry]) add(entry func(sequence int) Entry) {
	l.last++
	l.entries = append(l.entries[max(0, len(l.entries)+1-keptEntries):], entry(l.last))
}

// page returns the entries after p.Since, oldest first, each passed through shape.
func (l *log[Entry]) page(tab client.TabID, p client.LogParams, shape func(Entry) Entry) client.Log[Entry] {
	forgotten := l.last - len(l.entries)
	start := min(max(p.Since-forgotten, 0), len(l.entries))
	end := min(start+min(p.Limit, maxLogLimit), len(l.entries))
	result := client.Log[Entry]{TabID: tab, NextSince: forgotten + end, Truncated: p.Since < forgotten || end < len(l.entries)}
	for _, entry := range l.entries[start:end] {
		result.Entries = append(result.Entries, shape(entry))
	}
	return result
}

func clipText(text string, limit int, clipped bool) (string, bool) {
	short := printable.Clip(text, min(limit, maxLogText))
	return strings.Clone(short), clipped || short != text
}

// Console returns console messages. The page's own record of them is replayed on attaching.
func (t *Tab) Console(ctx context.Context, p client.ConsoleParams) (client.Log[client.ConsoleEntry], error) {
	err := t.flushEvents(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.markConsoleGapLocked()
	return t.console.page(t.ID, p.LogParams, func(e client.ConsoleEntry) client.ConsoleEntry {
		e.Text, e.Truncated = clipText(t.Mask(e.Text), p.MaxTextChars, e.Truncated)
		e.URL = t.Mask(e.URL)
		if !p.IncludeStack {
			e.StackTrace = nil
		}
		return e
	}), err
}

// Network returns the requests seen while the debugger was attached.
func (t *Tab) Network(ctx context.Context, p client.LogParams) (client.Log[client.NetworkEntry], error) {
	err := t.flushEvents(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.network.page(t.ID, p, func(e client.NetworkEntry) client.NetworkEntry {
		e.URL, e.Truncated = clipText(t.Mask(e.URL), p.MaxTextChars, e.Truncated)
		return e
	}), err
}

// flushEvents lets the events that the page has sent arrive. A page that cannot answer still has a log.
func (t *Tab) flushEvents(ctx context.Context) error {
	if err := t.attach(ctx); err != nil {
		return err
	}
	_, err := link.Ask(ctx, t.browser, protocol.FlushEvents, t.ref())
	return err
}

func (t *Tab) addConsole(entry client.ConsoleEntry, stack *runtime.StackTrace) {
	if stack != nil {
		for i, frame := range stack.CallFrames[:min(len(stack.CallFrames), maxStack)] {
			if i == 0 && entry.URL == "" {
				entry.URL, entry.Line, entry.Column = frame.URL, int(frame.LineNumber)+1, int(frame.ColumnNumber)+1
			}
			place := fmt.Sprintf("%s (%s:%d:%d)", cmp.Or(frame.FunctionName, "<anonymous>"), frame.URL, frame.LineNumber+1, frame.ColumnNumber+1)
			entry.StackTrace = append(entry.StackTrace, printable.Clip(t.Mask(place), 300))
		}
	}
	entry.URL = printable.Clip(t.Mask(entry.URL), 300)
	entry.Text, entry.Truncated = clipText(t.Mask(entry.Text), maxLogText, false)
	t.console.add(func(sequence int) client.ConsoleEntry { entry.Sequence = sequence; return entry })
}

func (t *Tab) onConsole(e *runtime.EventConsoleAPICalled) {
	texts := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if texts[i] = describeValue(arg); i > 0 {
			texts[i] = redact.Argument(texts[i-1], texts[i])
		}
	}
	entry := client.ConsoleEntry{Kind: "console", Level: string(e.Type), Text: strings.Join(texts, " "), Timestamp: int64(e.Timestamp)}
	t.addConsole(entry, e.StackTrace)
}

func (t *Tab) onException(e *runtime.EventExceptionThrown) {
	if d := e.ExceptionDetails; d != nil {
		t.addConsole(client.ConsoleEntry{
			Kind: "exception", Level: "error", Text: describeException(d), Timestamp: int64(e.Timestamp),
			URL: d.URL, Line: int(d.LineNumber) + 1, Column: int(d.ColumnNumber) + 1,
		}, d.StackTrace)
		text := "exception: " + printable.Quote(printable.Clip(t.Mask(describeException(d)), 200))
		if t.awaited.loader == t.load.loader { // what a page throws as it loads is no answer to the input
			t.unreported.addDated(dated{Effect: client.Effect{Kind: client.EffectException, Text: text}, began: time.Now(), ownOnly: true})
		}
	}
}

func (t *Tab) onLogEntry(e *cdplog.EventEntryAdded) {
	if l := e.Entry; l != nil {
		t.addConsole(client.ConsoleEntry{
			Kind: "log", Level: string(l.Level), Text: l.Text, URL: l.URL, Line: int(l.LineNumber), Timestamp: int64(l.Timestamp),
		}, nil)
	}
}
