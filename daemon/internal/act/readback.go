package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// readBack concludes an entry, and fails unless the field holds the text.
func (e *entry) readBack(ctx context.Context, read protocol.Function[protocol.Empty, protocol.Filled]) ([]client.Effect, error) {
	var filled protocol.Filled
	reading := tab.NewCall(e.handle.Doc.Frame, read, protocol.Empty{}, &filled)
	// The text in the field is better proof than any event.
	effects, err := e.conclude(ctx, ending{unwitnessed: true, also: []*tab.Call{reading}})
	if err != nil {
		return nil, err
	}
	gone := reading.Doc == nil || reading.Err() != nil || filled.Gone
	if e.gone = gone; !gone {
		e.element.Item = reading.Doc.Published(filled.Item)
	}
	effects = slices.DeleteFunc(e.withoutOwnLine(effects), e.isPassingComplaint)
	subject, value := cmp.Or(e.target.Text, "the focused field"), printable.Quote(filled.Value)
	note := func(text string) ([]client.Effect, error) {
		return append([]client.Effect{{Kind: client.EffectNote, Text: text}}, effects...), nil
	}
	unknown := func(why string) ([]client.Effect, error) {
		e.permit.Doubt()
		return nil, client.Errorf(client.CDPFailed, "the text was sent, but %s %s", subject, why).
			WithReason("input_outcome_unknown").With("effects", effects).WithHint("run `bsk observe` before you repeat it")
	}
	switch {
	case filled.Verdict == protocol.Different && (!gone || filled.Value != ""):
		return nil, client.Errorf(client.CDPFailed, "%s did not take the text: it holds %s", subject, value).
			WithReason("fill_value_mismatch").With("value", filled.Value).With("effects", effects).
			WithHint("the field may limit its length or its format, or the page may have undone it")
	case gone && ledOn(effects):
		return note("the page went on in answer to the text, so the field could not be read back")
	case gone:
		return unknown("went away before it could be read back")
	case filled.Verdict == protocol.Exact:
		return effects, nil
	case filled.Verdict == protocol.Reformatted:
		return note("the field reformatted it to " + value)
	case filled.Verdict == protocol.Formatted:
		return note("the editor took the marks in " + printable.Quote(e.args.Text) + " for formatting")
	case filled.Verdict == protocol.Spread:
		return note("the page spread it over several boxes, which hold " + value)
	case filled.Verdict == protocol.Consumed:
		return note("the page took the keys, and keeps no value to read back")
	default:
		return unknown("shows no sign of it")
	}
}

// ledOn reports whether input has set off a navigation or a write, and nothing that failed.
func ledOn(effects []client.Effect) bool {
	return !slices.ContainsFunc(effects, tab.Failed) && slices.ContainsFunc(effects, func(e client.Effect) bool {
		return e.Kind == client.EffectNavigation || e.Kind == client.EffectRequest && e.Status > 0
	})
}

// isPassingComplaint is true of what a page that validates its form at each key has said of other
// fields, or of the text's beginnings.
func (e *entry) isPassingComplaint(effect client.Effect) bool {
	own := fmt.Sprintf("invalid: @e%d ", e.element.Node)
	return effect.Kind == client.EffectInvalid && (!strings.HasPrefix(effect.Text, own) || strings.HasSuffix(effect.Text, `: ""`))
}

// withoutOwnLine drops from a receipt the field's new value, which the agent has just given.
func (a *action) withoutOwnLine(effects []client.Effect) []client.Effect {
	own := fmt.Sprintf("+ @e%d ", a.element.Node)
	return slices.DeleteFunc(tab.WithoutNoChange(effects), func(e client.Effect) bool {
		return e.Kind == client.EffectAdded && strings.HasPrefix(e.Text, own) && !strings.Contains(e.Text, "[invalid]")
	})
}
