package read

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

func init() { command.Bind(Commands, command.Read, (*Reader).readFields) }

func checkFields(fields []client.ReadField) ([]protocol.WantedField, error) {
	if len(fields) == 0 {
		fields = []client.ReadField{{Key: "text", Read: "text"}}
	}
	var wanted []protocol.WantedField
	for i, field := range fields {
		var problem string
		switch {
		case field.Key == "" || len(field.Key) > 200:
			problem = `needs a "key" of at most 200 bytes`
		case slices.ContainsFunc(fields[:i], func(other client.ReadField) bool { return other.Key == field.Key }):
			problem = "repeats the key " + printable.Quote(field.Key)
		case !slices.Contains([]string{"text", "value", "checked", "exists", "attribute"}, field.Read):
			problem = `needs "read" to be text, value, checked, exists or attribute`
		case (field.Read == "attribute") != (field.Attribute != ""):
			problem = `needs both "read":"attribute" and an "attribute", or neither`
		default:
			wanted = append(wanted, protocol.WantedField(field))
			continue
		}
		return nil, client.Errorf(client.InvalidParams, "field %d %s", i+1, problem).WithHint("write the fields as %s", command.FieldsExample)
	}
	return wanted, nil
}

// readFields returns what the document holds now, whether or not it is drawn.
func (r *Reader) readFields(ctx context.Context, p command.ReadParams) (result client.Elements, _ error) {
	fields, err := checkFields(p.Fields)
	if err != nil {
		return result, err
	}
	var read protocol.FieldsRead
	var doc *tab.Document
	err = r.OnTarget(ctx, p.Target, func(root *Spot) (err error) {
		late := client.Errorf(client.Timeout, "the page did not answer within %d ms", p.Limit).WithHint("raise --timeout-ms")
		ctx, cancel := context.WithTimeoutCause(ctx, p.Limit.Duration(), late)
		defer cancel()
		frame, locator := root.split()
		args := protocol.FieldsArgs{Root: locator, Fields: fields, MaxNodes: p.MaxNodes, MaxChars: p.MaxBytes}
		if read, doc, err = tab.Run(ctx, r.tab, frame, protocol.ReadFields, args); err != nil && tab.TimedOut(ctx) {
			return late
		}
		return err
	})
	if err != nil {
		return result, err
	}
	r.tab.Refs.NoteShown(r.tab.ID)
	result = client.Elements{TabID: r.tab.ID, Items: []client.Element{}, Total: read.Total, Scope: "current_dom"}
	room := p.MaxBytes
	for _, element := range read.Elements {
		values := objectOf(fields, element.Values)
		if room -= len(values); room < 0 {
			break
		}
		ref := string(RefTarget(doc.Published(element.Item)))
		result.Items = append(result.Items, client.Element{Ref: ref, Values: json.RawMessage(values), Redacted: client.CountMasks(values) > 0})
	}
	result.Warnings, result.Truncated = outline.Excerpts(read.Excerpts), len(result.Items) < read.Total
	if result.Truncated {
		limit := map[bool]string{true: "--max-nodes", false: "--max-bytes"}[len(result.Items) == p.MaxNodes]
		result.Warnings = append(result.Warnings, fmt.Sprintf("only %d of %d elements fit %s", len(result.Items), read.Total, limit))
	}
	return result, nil
}

// objectOf writes the keys in the order of the fields.
func objectOf(fields []protocol.WantedField, values []protocol.FieldValue) string {
	var pairs []string
	for i, value := range values[:min(len(values), len(fields))] {
		text := "null"
		if value.Flag != nil {
			text = fmt.Sprint(*value.Flag)
		} else if len(value.Pieces) > 0 {
			text = printable.Quote(strings.Join(value.Pieces, ""))
		}
		pairs = append(pairs, printable.Quote(fields[i].Key)+":"+text)
	}
	return "{" + strings.Join(pairs, ",") + "}"
}
