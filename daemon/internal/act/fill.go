package act

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

func init() { command.Bind(Commands, command.Fill, (*Actor).fill) }

// fill puts text into a field or an editor, and reads it back.
func (actor *Actor) fill(ctx context.Context, p command.FillParams) (none client.FillResult, _ error) {
	if p.Value == nil {
		return none, client.Errorf(client.InvalidParams, "value is required")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(*p.Value)
	a := actor.newAction(intent.Fill)
	var field protocol.Field
	err := a.ready(ctx, p.Target, func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		args := protocol.FillArgs{Locator: at.Locator, Text: text, Append: p.NoClear, Secret: p.Secret}
		field, doc, err = runCheck(ctx, a, at.Frame, protocol.BeginFill, args)
		return field.Element, doc, err
	})
	if err == nil && (text != "" || !p.NoClear) {
		err = a.write(ctx, field.Kind, text, p.NoClear)
	}
	if err != nil {
		return none, err
	}

	result := client.FillResult{Used: a.used()}
	if !p.Secret {
		result.ValueLength = utf8.RuneCountInString(*p.Value)
	}
	if result.Effects, err = a.readBack(ctx, field); err != nil || !p.Submit {
		return result, err
	}
	pressed, err := actor.press(ctx, client.PressParams{Key: "Enter", Target: a.ref()})
	if err != nil {
		failure := client.AsError(err)
		failure.Message = "the field was filled, but at Enter: " + failure.Message
		return none, failure
	}
	result.Effects = append(result.Effects, pressed.Effects...)
	return result, nil
}

func (a *action) selectAll(ctx context.Context) []protocol.Command {
	if a.window.OnMac(ctx) {
		return strokeOf("Meta+a")
	}
	return strokeOf("Ctrl+a")
}

// selectForWriting selects all of an editor, or goes to its end. Editors keep a selection of their
// own, which only their own keys change.
func (a *action) selectForWriting(ctx context.Context, kind protocol.FieldKind, appending bool) error {
	if err := a.input(ctx, a.selectAll(ctx)...); err != nil || !appending {
		return err
	}
	if kind == protocol.CodeField {
		if _, _, err := tab.Run(ctx, a.tab, a.handle.Doc.Frame, protocol.NoteHeld, protocol.Empty{}); err != nil {
			return a.reader.Explain(ctx, a.target, err)
		}
	}
	return a.input(ctx, strokeOf("ArrowRight")...)
}

// write enters the text.
func (a *action) write(ctx context.Context, kind protocol.FieldKind, text string, appending bool) error {
	if kind == protocol.RichField || kind == protocol.CodeField {
		if err := a.selectForWriting(ctx, kind, appending); err != nil {
			return err
		}
	}
	if kind != protocol.TypedField {
		var written bool
		if err := change(ctx, a, protocol.WriteValue, protocol.Empty{}, &written); err != nil || written || kind == protocol.ValueField {
			return err
		}
	}
	if text == "" {
		return a.input(ctx, strokeOf("Delete")...)
	}
	return a.input(ctx, protocol.Command{Method: input.CommandInsertText, Params: input.InsertTextParams{Text: text}})
}

// selectPasted selects all of a code editor, which shows its whole text only to a copy of all of it.
// Monaco may finish a paste only later, and that ends the selection.
func (a *action) selectPasted(ctx context.Context) error {
	for deadline := time.Now().Add(patience); ; {
		if err := a.input(ctx, a.selectAll(ctx)...); err != nil {
			return err
		}
		filled, _, err := tab.Run(ctx, a.tab, a.handle.Doc.Frame, protocol.ReadBack, protocol.Empty{})
		if err != nil || filled.Exact || time.Now().After(deadline) {
			return nil // the read that concludes the fill has the last word
		}
		if err := watch.Sleep(ctx, tab.RetryInterval); err != nil {
			return err
		}
	}
}

// readBack concludes a fill, and fails unless the field holds the text.
func (a *action) readBack(ctx context.Context, field protocol.Field) ([]client.Effect, error) {
	if field.Kind == protocol.CodeField {
		if err := a.selectPasted(ctx); err != nil {
			return nil, err
		}
	}
	var filled protocol.Filled
	reading := tab.NewCall(a.handle.Doc.Frame, protocol.ReadBack, protocol.Empty{}, &filled)
	// The text in the field is better proof than any event.
	effects, err := a.conclude(ctx, ending{unwitnessed: true, also: []*tab.Call{reading}})
	if err == nil && field.Kind == protocol.CodeField { // or the next key would replace everything
		err = a.release(ctx, strokeOf("ArrowRight")...)
	}
	if err != nil {
		return nil, err
	}
	effects = a.withoutOwnLine(effects)
	note := func(text string) ([]client.Effect, error) {
		return append([]client.Effect{{Kind: client.EffectNote, Text: text}}, effects...), nil
	}
	switch {
	case reading.Doc == nil || reading.Err() != nil:
		return note("the field went away before it could be read back")
	case filled.Exact:
		return effects, nil
	case filled.Reformatted:
		return note("the field reformatted it to " + printable.Quote(filled.Value))
	default:
		return nil, client.Errorf(client.CDPFailed, "%s did not take the text: it holds %s", a.target.Text, printable.Quote(filled.Value)).
			WithReason("fill_value_mismatch").With("value", filled.Value).With("effects", effects).
			WithHint("the field may limit its length or its format")
	}
}

// withoutOwnLine drops from a receipt the field's new value, which the agent has just given.
func (a *action) withoutOwnLine(effects []client.Effect) []client.Effect {
	own := fmt.Sprintf("+ @e%d ", a.element.Node)
	return slices.DeleteFunc(tab.WithoutNoChange(effects), func(e client.Effect) bool {
		return e.Kind == client.EffectAdded && strings.HasPrefix(e.Text, own) && !strings.Contains(e.Text, "[invalid]")
	})
}
