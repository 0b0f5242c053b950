package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"bsk/daemon/internal/redact"
	"bsk/internal/command"
)

// redactOutput masks the result or the error of a command that reaches a browser or quotes pages. The other
// commands answer in bsk's own words, and some of them hand out a token on purpose.
func (p *Pipeline) redactOutput(ctx context.Context, call *Call, next Handler) (any, error) {
	tell := call.Progress
	call.Progress = func(message string) { tell(p.Redactor().Text(message)) }
	result, err := next(ctx, call)
	switch {
	case call.Spec.Access < command.Session && !call.Spec.QuotesPages:
		return result, err
	case err == nil:
		return masked(p.Redactor(), result)
	}
	failure, err := masked(p.Redactor(), describe(err))
	if err != nil {
		return nil, err
	}
	return nil, failure.(error)
}

// masked returns what a pointer points to with its secrets masked, as a pointer of the same type.
func masked(redactor redact.Redactor, pointer any) (any, error) {
	plain, err := json.Marshal(pointer)
	if err != nil {
		return nil, fmt.Errorf("encode the result: %w", err)
	}
	clean, err := redactor.JSON(plain)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(plain, clean) {
		return pointer, nil
	}
	fresh := reflect.New(reflect.TypeOf(pointer).Elem()).Interface()
	return fresh, json.Unmarshal(clean, fresh)
}
