package client

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Code is the class of an error. [Error.Reason] refines it.
type Code string

// The error codes.
const (
	Local                  Code = "" // failed in the client; null in JSON
	InvalidParams          Code = "invalid_params"
	NotFound               Code = "not_found"
	PermissionDenied       Code = "permission_denied"
	Unsupported            Code = "unsupported"
	NoBrowserConnected     Code = "no_browser_connected"
	MultipleBrowsersOnline Code = "multiple_browsers_online"
	ProtocolError          Code = "protocol_error"
	Cancelled              Code = "cancelled"
	UserAborted            Code = "user_aborted"
	CDPFailed              Code = "cdp_failed"
	Timeout                Code = "timeout"
	VersionTooOld          Code = "version_too_old"
	UnknownMethod          Code = "unknown_method"
	DialogPending          Code = "dialog_pending"
)

// ExitCode is the status with which the command line ends on this error.
func (c Code) ExitCode() int {
	switch c {
	case InvalidParams, NotFound, PermissionDenied, Unsupported, NoBrowserConnected, MultipleBrowsersOnline:
		return 1
	case CDPFailed:
		return 3
	case Timeout:
		return 4
	case VersionTooOld, UnknownMethod:
		return 5
	case DialogPending:
		return 6
	default:
		return 2
	}
}

// MarshalJSON writes [Local] as null.
func (c Code) MarshalJSON() ([]byte, error) {
	if c == Local {
		return []byte("null"), nil
	}
	return json.Marshal(string(c))
}

// EffectState says whether a failed action changed anything.
type EffectState string

// The effect states.
const (
	EffectNone      EffectState = "none"      // nothing reached the page: safe to retry
	EffectCommitted EffectState = "committed" // the input landed
	EffectUnknown   EffectState = "unknown"   // inspect before retrying
)

// Error is a failed command, with what to do next.
type Error struct {
	Code     Code           `json:"code"`
	Message  string         `json:"message" mask:"line"`
	Hint     string         `json:"hint" mask:"line"`
	ExitCode int            `json:"exit_code"`
	Data     map[string]any `json:"data,omitempty"`
}

// Errorf returns a new error. The With methods complete it in place.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), ExitCode: code.ExitCode()}
}

// AsError returns the *Error in err's chain, or else err as a local failure.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return Errorf(Local, "%v", err)
}

// ReasonOf returns the reason of err, if it has one.
func ReasonOf(err error) string {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Reason()
	}
	return ""
}

func (e *Error) Error() string { return e.Message }

// Reason is the cause in a form to branch on, such as "ref_not_found".
func (e *Error) Reason() string {
	reason, _ := e.Data["reason"].(string)
	return reason
}

// Effect is the effect state of a failed action, and empty for other commands.
func (e *Error) Effect() EffectState {
	state, _ := e.Data["effect_state"].(string)
	return EffectState(state)
}

// Receipt is what a failed action was seen to cause, if the error tells.
func (e *Error) Receipt() (effects []Effect) {
	encoded, _ := json.Marshal(e.Data["effects"])
	_ = json.Unmarshal(encoded, &effects)
	return effects
}

// WithHint says what to do next.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithReason sets the reason.
func (e *Error) WithReason(reason string) *Error { return e.With("reason", reason) }

// WithEffect sets the effect state.
func (e *Error) WithEffect(state EffectState) *Error { return e.With("effect_state", string(state)) }

// With adds a field to Data.
func (e *Error) With(key string, value any) *Error {
	if e.Data == nil {
		e.Data = map[string]any{}
	}
	e.Data[key] = value
	return e
}
