package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"bsk/client"
)

// ParseExpectations reads the JSON of --expect.
func ParseExpectations(text []byte) (expectations []client.Expectation, _ error) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	err := json.Unmarshal([]byte(strictJSON(string(text))), &expectations)
	switch {
	case !bytes.HasPrefix(text, []byte("[")):
		err = errors.New("it must be a JSON list")
	case err == nil && len(expectations) > client.MaxExpectations:
		err = fmt.Errorf("it has %d expectations, and may have %d", len(expectations), client.MaxExpectations)
	}
	if err != nil {
		return nil, client.Errorf(client.InvalidParams, "--expect is not valid: %v", err).
			WithHint(`write it as "[{'target':'#total','field':'text','equals':'12.50'}]"`)
	}
	return expectations, nil
}

// CannotCheck is the error of a command that was given expectations, and has no moment at which to check them.
func CannotCheck(name string) error {
	return client.Errorf(client.InvalidParams, "%s cannot check --expect, so it was not run", name).WithReason("expect_unsupported").
		WithHint("give it to an action or a navigation; `bsk read` prints the same fields")
}
