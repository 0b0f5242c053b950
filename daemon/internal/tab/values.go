package tab

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"bsk/client"
)

// scriptResult is what an agent's script returned or threw.
func (t *Tab) scriptResult(answer runtime.EvaluateResult) client.EvaluateResult {
	if thrown := answer.ExceptionDetails; thrown != nil {
		where := &client.ScriptError{
			Text:   t.Mask(describeException(thrown)),
			Line:   int(thrown.LineNumber) + 1,
			Column: int(thrown.ColumnNumber) + 1,
		}
		return client.EvaluateResult{TabID: t.ID, Error: where}
	}
	result := client.EvaluateResult{OK: true, TabID: t.ID}
	if value := answer.Result; value != nil && len(value.Value) > 0 {
		result.Value, _ = t.Redactor().JSON(value.Value) // the link has decoded it, so it is valid
	} else if value != nil && value.Type != "undefined" {
		result.Value, _ = json.Marshal(cmp.Or(string(value.UnserializableValue), describeValue(value)))
	}
	return result
}

func describeException(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return details.Text
	}
	message, _, _ := strings.Cut(describeValue(details.Exception), "\n    at ")
	return message
}

func describeValue(value *runtime.RemoteObject) string {
	var text string
	switch {
	case value == nil:
		return ""
	case value.Type == "string" && json.Unmarshal(value.Value, &text) == nil:
		return text
	case value.Preview != nil && (value.Preview.Subtype == "" || value.Preview.Subtype == "array"):
		return describePreview(value.Preview)
	default:
		return cmp.Or(value.Description, string(value.Value), string(value.Type))
	}
}

func describePreview(preview *runtime.ObjectPreview) string {
	var parts []string
	for _, property := range preview.Properties {
		if preview.Subtype == "array" {
			parts = append(parts, property.Value)
		} else {
			parts = append(parts, property.Name+": "+property.Value)
		}
	}
	if preview.Overflow {
		parts = append(parts, "…")
	}
	if preview.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
