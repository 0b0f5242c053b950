package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// MaxExpectations is the most expectations that one action may have.
//
//bsk:limit quota
const MaxExpectations = 16

// Expectation is something that must hold on the page for an action's input to be sent.
type Expectation struct {
	Target Target `json:"target"`
	// Field is text (the exact textContent), value, checked, exists or attribute.
	Field     string `json:"field"`
	Attribute string `json:"attribute,omitempty"`
	// Equals is a string or, for checked and exists, a bool. Nil stands for an attribute that is absent.
	Equals any `json:"equals"`
}

// Expecting returns a handle whose actions check the expectations last before their input. At a mismatch
// they send nothing, and fail with the reason precondition_failed. Other commands refuse to run with it.
func (s Session) Expecting(expectations ...Expectation) Session {
	if s.expect = nil; len(expectations) > 0 {
		s.expect = new(slices.Clone(expectations))
	}
	return s
}

// withExpectations puts them among a command's parameters, where a daemon that cannot check them refuses them.
func withExpectations(params []byte, expectations []Expectation) ([]byte, error) {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(params, &fields)
	if err != nil {
		return nil, err
	}
	if fields == nil {
		fields = map[string]json.RawMessage{}
	}
	if fields["expect"], err = json.Marshal(expectations); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// UnmarshalJSON refuses an expectation that could never be checked as it was meant.
func (e *Expectation) UnmarshalJSON(encoded []byte) error {
	type plain Expectation
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	var keys map[string]json.RawMessage
	if json.Unmarshal(encoded, &keys) != nil {
		return errors.New("each expectation must be an object")
	}
	if err := decoder.Decode((*plain)(e)); err != nil {
		return err
	}
	_, isText := e.Equals.(string)
	_, isFlag := e.Equals.(bool)
	switch wantsFlag := e.Field == "checked" || e.Field == "exists"; {
	case e.Target == "" || keys["equals"] == nil:
		return errors.New(`each expectation needs a "target", a "field" and "equals"`)
	case !wantsFlag && !slices.Contains([]string{"text", "value", "attribute"}, e.Field):
		return fmt.Errorf(`"field" must be text, value, checked, exists or attribute, not %q`, e.Field)
	case (e.Field == "attribute") != (e.Attribute != ""):
		return errors.New(`"field":"attribute" and an "attribute" go together`)
	case wantsFlag && !isFlag:
		return fmt.Errorf(`for %s, "equals" must be true or false`, e.Field)
	case !wantsFlag && !isText && (e.Equals != nil || e.Field != "attribute"):
		return fmt.Errorf(`for %s, "equals" must be a text in quotes`, e.Field)
	}
	return nil
}
