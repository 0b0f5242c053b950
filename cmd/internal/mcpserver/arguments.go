package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"bsk/client"
	"bsk/internal/command"
)

// shared holds the arguments that an action has because of its Spec, not its parameters.
type shared struct {
	Session        client.SessionID     `json:"session"`
	TabID          client.TabID         `json:"tab_id" min:"1"`
	TimeoutMS      client.Millis        `json:"timeout_ms" max:"3600000"`
	Observe        bool                 `json:"observe" help:"add the page to the receipt"`
	IdempotencyKey string               `json:"idempotency_key" max:"200" help:"makes a repeat safe"`
	Expect         []client.Expectation `json:"expect" max:"16" help:"preconditions: {target, field: text|value|checked|exists, equals}"`
}

func sharedParameters(spec *command.Spec, into *shared) []parameter {
	stops := spec == command.SessionStop.Spec || spec == command.Close.Spec
	applies := map[string]bool{
		"session": spec.Access >= command.Session || stops, "tab_id": spec.Access >= command.ReadTab,
		"timeout_ms": spec.Timeout > 0, "observe": spec.HasReceipt(), "idempotency_key": spec.Mutates && spec.Group == command.Acting,
		"expect": spec.Expects,
	}
	var offered []parameter
	for _, p := range command.Params(into) {
		if applies[p.JSONName()] {
			offered = append(offered, parameter{p, p.JSONName()})
		}
	}
	return offered
}

// schema holds the properties of a tool's input.
type schema map[string]*property

type property struct {
	Type        string    `json:"type"`
	Items       *property `json:"items,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
	Description string    `json:"description,omitempty"`
}

// add merges parameters of one name, which several of a tool's actions may have.
func (s schema) add(p parameter) {
	next := propertyOf(p.StructField.Type)
	if !slices.Contains(undescribed, p.key) {
		next.Description = strings.ReplaceAll(p.Tag.Get("help"), "--", "")
	}
	if enum := p.Tag.Get("enum"); enum != "" {
		next.Enum = strings.Split(enum, ",")
	}
	if p.IsTarget() {
		next.Description = `@e3, button "Save", text "Total" or a CSS selector`
	}
	if p.key == "max_tokens" {
		next.Description = "0 lifts it"
	}
	if text, reworded := descriptions[p.key]; reworded {
		next.Description = text
	}
	known := s[p.key]
	if known == nil {
		s[p.key] = next
		return
	}
	if !strings.Contains(known.Description, next.Description) {
		known.Description = strings.TrimPrefix(known.Description+" | "+next.Description, " | ")
	}
	known.Enum = append(known.Enum, slices.DeleteFunc(next.Enum, func(value string) bool { return slices.Contains(known.Enum, value) })...)
}

func propertyOf(t reflect.Type) *property {
	switch t.Kind() {
	case reflect.Pointer:
		return propertyOf(t.Elem())
	case reflect.Slice:
		return &property{Type: "array", Items: propertyOf(t.Elem())}
	case reflect.Bool:
		return &property{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &property{Type: "integer"}
	case reflect.Float64:
		return &property{Type: "number"}
	case reflect.Struct, reflect.Map:
		return &property{Type: "object"}
	default:
		return &property{Type: "string"}
	}
}

// request is a tool call, understood.
type request struct {
	spec   *command.Spec
	params any
	shared
}

// parse refuses an argument that the action lacks: ignoring it would be a false success.
func (t tool) parse(encoded json.RawMessage) (*request, error) {
	var arguments map[string]json.RawMessage
	var action string
	if json.Unmarshal(encoded, &arguments) != nil || json.Unmarshal(arguments["action"], &action) != nil ||
		!slices.Contains(t.actions, action) {
		return nil, client.Errorf(client.InvalidParams, `"action" must be one of: %s`, strings.Join(t.actions, ", "))
	}
	r := &request{spec: command.Lookup(action)}
	r.params = r.spec.NewParams()
	offered := append(t.parameters(r.params), sharedParameters(r.spec, &r.shared)...)
	var keys []string
	for _, p := range offered {
		keys = append(keys, p.key)
	}
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		if key == "action" || string(arguments[key]) == "null" { // some models fill in every property
			continue
		}
		i := slices.Index(keys, key)
		if i < 0 {
			return nil, client.Errorf(client.InvalidParams, "%s has no argument %q", action, key).
				WithHint("it takes: %s", strings.Join(keys, ", "))
		}
		decoder := json.NewDecoder(bytes.NewReader(arguments[key]))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(offered[i].Pointer()); err != nil {
			return nil, client.Errorf(client.InvalidParams, "%q must be of type %s (%v)", key, propertyOf(offered[i].StructField.Type), err)
		}
	}
	for _, p := range offered {
		if p.Required() && !p.IsSet() {
			return nil, client.Errorf(client.InvalidParams, "%s needs %q", action, p.key)
		}
	}
	if command.LacksText(r.params) {
		return nil, client.Errorf(client.InvalidParams, `%s needs "value"`, action)
	}
	if err := command.Normalize(&r.shared); err != nil {
		return nil, err
	}
	return r, command.Normalize(r.params)
}

func (p *property) String() string {
	if p.Items != nil {
		return fmt.Sprintf("array of %s", p.Items)
	}
	return p.Type
}
