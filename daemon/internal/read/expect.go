package read

import (
	"context"
	"fmt"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// ReasonUnexpected says that an expectation does not hold.
const ReasonUnexpected = "precondition_failed"

const (
	maxCompared = 1 << 20
	maxQuoted   = 200
)

// Verify fails unless every expectation holds. What is expected never goes to the page, and is compared
// with the value as the agent would read it, masks included. So a right guess at a secret fails as a wrong one does.
func (r *Reader) Verify(ctx context.Context, expectations []client.Expectation) error {
	for _, e := range expectations {
		target, err := ParseTarget(e.Target)
		if err != nil {
			return err
		}
		var actual any
		err = r.tab.OnSteadyPage(ctx, func() (err error) {
			actual, err = r.fieldOf(ctx, target, e)
			return err
		})
		_, _, issued := r.tab.Refs.Find(target.Ref)
		reason := tab.ReasonOf(err)
		missing := reason == ReasonNoMatch || issued && (reason == ReasonRefNotFound || reason == tab.ReasonDocumentGone)
		switch {
		case e.Field == "exists" && (missing || reason == ReasonAmbiguous):
			actual, missing = !missing, false
		case err != nil && !missing:
			failure := *client.AsError(r.Explain(ctx, target, err))
			failure.Message = "--expect could not be checked: " + failure.Message
			return &failure
		}
		if missing || actual != e.Equals {
			return unexpected(target, e, actual, missing)
		}
	}
	return nil
}

// fieldOf returns a string, a bool, or nil for what the element lacks.
func (r *Reader) fieldOf(ctx context.Context, target Target, e client.Expectation) (any, error) {
	at, err := r.Locate(ctx, target)
	if err != nil {
		return nil, err
	}
	field := protocol.WantedField{Key: e.Field, Read: e.Field, Attribute: e.Attribute}
	args := protocol.FieldsArgs{Root: &at.Locator, Fields: []protocol.WantedField{field}, MaxNodes: 1, MaxChars: maxCompared}
	read, _, err := tab.Run(ctx, r.tab, at.Frame, protocol.ReadFields, args)
	switch {
	case err != nil:
		return nil, err
	case read.Total == 0:
		return nil, client.Errorf(client.NotFound, "%s matches nothing", target.Text).WithReason(ReasonNoMatch)
	case read.Total > 1:
		return nil, client.Errorf(client.InvalidParams, "%s matches %d elements", target.Text, read.Total).
			WithReason(ReasonAmbiguous).WithHint("name one; `bsk read --selector` gives a ref for each")
	case len(read.Elements) == 0 || len(read.Elements[0].Values) == 0:
		return nil, client.Errorf(client.InvalidParams, "%s holds over %d characters", target.Text, maxCompared).WithHint("name a part of it")
	}
	switch value := read.Elements[0].Values[0]; {
	case value.Flag != nil:
		return *value.Flag, nil
	case len(value.Pieces) > 0:
		return strings.Join(value.Pieces, ""), nil
	default:
		return nil, nil //nolint:nilnil // that is the field's value
	}
}

func unexpected(target Target, e client.Expectation, actual any, missing bool) error {
	hint, expected := "nothing was sent; look at the page before you go on", e.Equals
	if text, isText := actual.(string); isText && strings.Contains(text, client.Mask) {
		// What was expected may be the secret itself.
		hint, expected = "nothing was sent; a masked value is compared only as it is printed, with "+client.Mask, client.Mask
	}
	field := strings.TrimSpace(e.Field + " " + e.Attribute)
	expected, actual = shortened(expected, actual), shortened(actual, e.Equals)
	found := "it is " + written(actual)
	if missing {
		found = "the page has no such element"
	}
	message := fmt.Sprintf("expected %s of %s to be %s, but %s", field, target.Text, written(expected), found)
	if expected == client.Mask {
		message = fmt.Sprintf("%s of %s is not as expected: %s", field, target.Text, found)
	}
	return client.Errorf(client.PermissionDenied, "%s", message).WithReason(ReasonUnexpected).WithHint("%s", hint).
		With("target", target.Text).With("field", field).With("expected", expected).With("actual", actual)
}

// shortened keeps, of a long text, the part where it begins to differ from another.
func shortened(value, other any) any {
	text, isText := value.(string)
	if !isText || len(text) <= maxQuoted {
		return value
	}
	against, _ := other.(string)
	same := 0
	for same < min(len(text), len(against)) && text[same] == against[same] {
		same++
	}
	if start := same - maxQuoted/4; start > 0 {
		text = "…" + strings.ToValidUTF8(text[start:], "")
	}
	return printable.Clip(text, maxQuoted)
}

func written(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return printable.Quote(value)
	default:
		return fmt.Sprint(value)
	}
}
