package act

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// Focuser focuses an element, as a command of its own.
type Focuser func(ctx context.Context, target client.Target) error

// ObservePart is Observe for one element. A code editor that draws only some of its lines tells the
// rest once it has the focus.
func (actor *Actor) ObservePart(ctx context.Context, p client.ObserveParams, focus Focuser) (none client.Observation, _ error) {
	page, err := actor.reader.Look(ctx, p.View)
	if err != nil {
		return none, err
	}
	if len(page.Lines) == 1 && page.Lines[0].Items[0].Node != 0 && slices.Contains(page.Lines[0].Items[0].States, "partial") {
		if err := actor.readCode(ctx, &page, focus); err != nil {
			page.Warnings = append(page.Warnings, "the editor's whole text could not be read: "+err.Error())
		}
	}
	return actor.reader.Present(page, p.View, *p.MaxTokens), nil
}

// readCode puts an editor's numbered lines in place of those that it draws.
func (actor *Actor) readCode(ctx context.Context, page *outline.Page, focus Focuser) error {
	editor := page.Lines[0].Items[0]
	handle, _, _ := actor.tab.Refs.Find(editor.Node)
	focused, _, err := tab.Run(ctx, actor.tab, handle.Doc.Frame, protocol.Focus, protocol.FocusArgs{CheckOnly: true})
	if err == nil {
		err = focus(ctx, read.RefTarget(editor))
	}
	if err != nil {
		return err
	}
	args := protocol.CodeArgs{Locator: handle.Locator(), Refocus: focused.Element.Node}
	code, _, err := tab.Run(ctx, actor.tab, handle.Doc.Frame, protocol.ReadCode, args)
	if err != nil {
		return err
	}
	editor.Value, editor.States = "", slices.DeleteFunc(editor.States, func(state string) bool { return state == "partial" })
	editor.States = append(editor.States, fmt.Sprintf("%d lines", code.Lines))
	page.Lines, page.Excerpts, page.Cut = []protocol.Line{{Items: []protocol.Item{editor}}}, nil, code.Cut
	texts := strings.Split(code.Item.Value, "\n")
	for i, text := range texts {
		item := protocol.Item{Name: text}
		if len(texts) == code.Lines || code.Cut { // else a mask stands for several
			item.Role = fmt.Sprint(i + 1)
		}
		page.Lines = append(page.Lines, protocol.Line{Items: []protocol.Item{item}})
	}
	if code.Cut {
		page.Warnings = append(page.Warnings, fmt.Sprintf("only the first %d lines were read", len(texts)-1))
	}
	if code.CaretMoved {
		page.Warnings = append(page.Warnings, "reading has moved the editor's caret to the end")
	}
	return nil
}
