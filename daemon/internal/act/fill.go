package act

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/keys"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func init() {
	command.Bind(Commands, command.Fill, (*Actor).fill)
	command.Bind(Commands, command.Type, (*Actor).typeText)
}

// entry is the action of putting one text into one field.
type entry struct {
	*action
	args  protocol.FillArgs
	field protocol.Field
	// gone says that the field was no longer there to be read back.
	gone bool
}

// fill puts text into a field or an editor, and reads it back.
func (actor *Actor) fill(ctx context.Context, p command.FillParams) (none client.FillResult, _ error) {
	args := protocol.FillArgs{Place: protocol.OverAll, Secret: p.Secret}
	switch {
	case p.FromSecret != "":
		return actor.fillSecret(ctx, p.FillParams)
	case p.Value == nil:
		return none, errNoValue()
	case p.Replace != nil && (*p.Replace == "" || p.NoClear):
		return none, client.Errorf(client.InvalidParams, "--replace takes a text that is not empty, and does not go with --no-clear")
	case p.Replace != nil:
		args.Place, args.Old = protocol.OverPart, withUnixLines(*p.Replace)
	case p.NoClear:
		args.Place = protocol.AtEnd
	}
	if err := refuseMask(*p.Value); err != nil {
		return none, err
	}
	args.Text = withUnixLines(*p.Value)
	e, effects, err := actor.enter(ctx, p.Target, args)
	switch client.ReasonOf(err) { // the check has said so, and nothing was sent
	case "drawn_slider":
		e, effects, err = actor.fillSlider(ctx, p.Target, args)
	case "split_date":
		e, effects, err = actor.fillDate(ctx, p.Target, args)
	}
	if err != nil {
		return none, err
	}
	return e.finish(ctx, effects, shownLength(*p.Value, p.Secret), p.Submit)
}

// finish returns the result of a fill, after pressing Enter if that is wanted.
func (e *entry) finish(ctx context.Context, effects []client.Effect, length int, submit bool) (none client.FillResult, _ error) {
	result := client.FillResult{Used: e.used(), ValueLength: length}
	if result.Effects = effects; !submit {
		return result, nil
	}
	pressed, err := e.press(ctx, client.PressParams{Key: "Enter", Target: e.ref()})
	if err != nil {
		return none, partWay(err, "the field was filled, but at Enter: ")
	}
	result.Effects = append(result.Effects, pressed.Effects...)
	return result, nil
}

// typeText appends to a target. Without one it types at the caret, where each newline is a press of Enter.
func (actor *Actor) typeText(ctx context.Context, p command.TypeParams) (none client.FillResult, _ error) {
	if p.Value == nil {
		return none, errNoValue()
	}
	if p.Target != "" {
		return actor.fill(ctx, command.FillParams{FillParams: p.Appending()})
	}
	if err := refuseMask(*p.Value); err != nil {
		return none, err
	}
	lines := strings.Split(withUnixLines(*p.Value), "\n")
	if p.Submit {
		lines = append(lines, "")
	}
	result := client.FillResult{ValueLength: shownLength(*p.Value, p.Secret)}
	for i, line := range lines {
		if i > 0 {
			pressed, err := actor.press(ctx, client.PressParams{Key: "Enter"})
			if err != nil {
				return none, partWay(err, fmt.Sprintf("at the Enter after line %d: ", i))
			}
			result.Effects = append(result.Effects, tab.WithoutNoChange(pressed.Effects)...)
		}
		// Even an empty line is checked for a caret, or the Enter after it could press a button.
		if line == "" && i > 0 && i == len(lines)-1 {
			break
		}
		e, effects, err := actor.typeLine(ctx, line, p.Secret)
		switch {
		case err != nil && i > 0:
			return none, partWay(err, fmt.Sprintf("in line %d: ", i+1))
		case err != nil:
			return none, err
		case i == 0:
			result.Used = e.used()
		}
		result.Effects = append(result.Effects, effects...)
	}
	return result, nil
}

// typeLine types at the caret. Where the page asks for that, a mark such as "## " goes ahead of the rest.
func (actor *Actor) typeLine(ctx context.Context, line string, secret bool) (*entry, []client.Effect, error) {
	e, effects, err := actor.enter(ctx, "", protocol.FillArgs{Place: protocol.AtCaret, Text: line, Secret: secret})
	if client.ReasonOf(err) != "leading_mark" {
		return e, effects, err
	}
	mark, rest, _ := strings.Cut(line, " ")
	if e, effects, err = actor.typeLine(ctx, mark+" ", secret); err != nil {
		return nil, nil, err
	}
	_, more, err := actor.typeLine(ctx, rest, secret)
	if err != nil {
		return nil, nil, partWay(err, "after the mark at its start: ")
	}
	return e, append(effects, more...), nil
}

func errNoValue() error { return client.Errorf(client.InvalidParams, "value is required") }

// refuseMask fails for a text that is to go into a page and holds a mask, which would take the place of a secret there.
func refuseMask(text string) error {
	if !strings.Contains(text, client.Mask) {
		return nil
	}
	return client.Errorf(client.InvalidParams, "the text holds %s, which stands for a masked value and would overwrite it", client.Mask).
		WithReason("mask_in_value").WithHint("change only a part of a field, with `bsk fill TARGET --replace OLD --value NEW`")
}

func withUnixLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func shownLength(text string, secret bool) int {
	if secret {
		return 0
	}
	return utf8.RuneCountInString(text)
}

// enter puts a text into a field, and fails unless it is there once the page has reacted.
func (actor *Actor) enter(ctx context.Context, target client.Target, args protocol.FillArgs) (*entry, []client.Effect, error) {
	e := &entry{action: actor.newAction(intent.Fill), args: args}
	if err := e.ready(ctx, target, e.check); err != nil {
		return nil, nil, err
	}
	if args.Place == protocol.OverPart {
		if err := e.findPart(ctx); err != nil {
			return nil, nil, err
		}
	}
	if err := e.write(ctx); err != nil {
		return nil, nil, err
	}
	effects, err := e.readBack(ctx, protocol.ReadBack)
	return e, effects, err
}

func (e *entry) check(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
	if e.args.Place == protocol.AtCaret {
		if _, doc, err = e.focusing(protocol.FocusArgs{CheckOnly: true}, new(protocol.Focused))(ctx, at); err != nil {
			return protocol.Element{}, nil, err
		}
		at.Frame = doc.Frame
	}
	e.args.Locator = at.Locator
	e.field, doc, err = runCheck(ctx, e.action, at.Frame, protocol.BeginFill, e.args)
	return e.field.Element, doc, err
}

// findPart fails unless the text to replace occurs once. It looks at the field only as the agent may
// see it, or the count would tell whether a guess at a masked value is right.
func (e *entry) findPart(ctx context.Context) error {
	frame, old, redactor := e.handle.Doc.Frame, e.args.Old, e.tab.Redactor()
	held, _, err := tab.Run(ctx, e.tab, frame, protocol.HeldText, protocol.Empty{})
	if err != nil {
		return e.reader.Explain(ctx, e.target, err)
	}
	masked := func(message string) error {
		return client.Errorf(client.PermissionDenied, "%s", message).WithReason("value_masked").
			WithHint("replace only what lies before or after the masked value, and leave its name as it is")
	}
	if strings.Contains(old, client.Mask) || strings.Contains(old, protocol.Blank) {
		return masked("the text to replace holds a masked value")
	}
	found := redactor.Occurrences(held, old)
	switch count := len(found); count {
	case 1:
		start := found[0]
		if redactor.Unmasks(held, start, start+len(old), e.args.Text) {
			return masked("the change would uncover a masked value")
		}
		if _, _, err := tab.Run(ctx, e.tab, frame, protocol.ChoosePart, len(utf16.Encode([]rune(held[:start])))); err != nil {
			return e.reader.Explain(ctx, e.target, err)
		}
		return nil
	case 0:
		return client.Errorf(client.NotFound, "the text to replace occurs 0 times in %s", e.target.Text).
			WithReason("text_not_found").With("count", count).WithHint("give it exactly, with its spaces and its case")
	default:
		return client.Errorf(client.InvalidParams, "the text to replace occurs %d times in %s", count, e.target.Text).
			WithReason("ambiguous_text").With("count", count).WithHint("add some of what is around it, to both texts")
	}
}

// write sends the text.
func (e *entry) write(ctx context.Context) error {
	kind, place := e.field.Kind, e.args.Place
	// In an empty block of an editor, Delete would pull the next block in.
	if e.args.Text == "" && (e.field.Blank || place == protocol.AtCaret || place == protocol.AtEnd && kind != protocol.ValueField) {
		return nil
	}
	if kind != protocol.TypedField && kind != protocol.KeysField && place != protocol.AtCaret {
		var written bool
		if err := change(ctx, e.action, protocol.WriteValue, protocol.Empty{}, &written); err != nil || kind == protocol.ValueField {
			return err
		}
		if written { // for a page that looks at its editor when a key comes up
			return e.release(ctx, stroke(keys.Unidentified)...)
		}
	}
	return e.input(ctx, strokesFor(e.args.Text, e.field)...)
}

// strokesFor returns the events that enter a text, as the field has asked for them.
func strokesFor(text string, field protocol.Field) (events []protocol.Command) {
	chars := []rune(text)
	split := max(len(chars)-field.Keys, 0)
	atOnce := string(chars[:split])
	if field.SingleLine { // an input takes an inserted newline for Enter
		if field.Keys == 0 {
			atOnce = strings.TrimRight(atOnce, "\n")
		}
		atOnce = strings.ReplaceAll(atOnce, "\n", " ")
	}
	if atOnce != "" {
		insertion := protocol.Command{Method: input.CommandInsertText, Params: input.InsertTextParams{Text: atOnce}}
		events = slices.Insert(stroke(keys.Unidentified), 1, insertion)
	} else if field.Keys == 0 {
		return strokeOf("Delete")
	}
	for _, char := range chars[split:] {
		events = append(events, stroke(keys.Typing(char))...)
	}
	return events
}
