package client

import (
	"bytes"
	"context"
	"encoding/json"
)

// TargetParams name one element.
type TargetParams struct {
	Target Target `json:"target" arg:"TARGET" required:"true"`
}

// Held are the keys held down during an action.
type Held struct {
	Modifiers Modifiers `json:"modifiers,omitempty" help:"keys to hold: alt, ctrl, meta, shift, mod"`
}

// ClickParams are the parameters of [Session.Click].
type ClickParams struct {
	Target     Target `json:"target" arg:"TARGET" required:"true"`
	Button     string `json:"button,omitempty" enum:"left,middle,right" default:"left" help:"the mouse button"`
	ClickCount int    `json:"click_count,omitempty" alias:"count" min:"1" max:"3" default:"1" help:"2 for a double click"`
	Held
	Capture string   `json:"capture,omitempty" help:"on a canvas: the capture id that its screenshot gave"`
	ImageX  *float64 `json:"image_x,omitempty" min:"0" help:"on a canvas: x in that screenshot's pixels"`
	ImageY  *float64 `json:"image_y,omitempty" min:"0" help:"on a canvas: y in that screenshot's pixels"`
}

// PointerResult is the result of a click or a hover.
type PointerResult struct {
	Used
	Point
	Report
}

// Click clicks an element once it is visible, still, enabled and uncovered.
func (s Session) Click(ctx context.Context, p ClickParams) (PointerResult, error) {
	return run[PointerResult](ctx, s, Call{Command: "click", Params: p})
}

// HoverParams are the parameters of [Session.Hover].
type HoverParams struct {
	Target Target `json:"target" arg:"TARGET" required:"true"`
	Held
	Settle Millis `json:"settle_ms,omitempty" flag:"settle" default:"200ms" max:"60000" help:"how long to wait for the page to react"`
}

// Hover moves the pointer onto an element.
func (s Session) Hover(ctx context.Context, p HoverParams) (PointerResult, error) {
	return run[PointerResult](ctx, s, Call{Command: "hover", Params: p})
}

// FillParams are the parameters of [Session.Fill].
type FillParams struct {
	Target  Target  `json:"target" arg:"TARGET" required:"true"`
	Value   *string `json:"value" help:"the text; may be empty"`
	Replace *string `json:"replace,omitempty" help:"change only this text, which must occur once"`
	NoClear bool    `json:"no_clear,omitempty" help:"append to what the field holds"`
	Submit  bool    `json:"submit,omitempty" help:"press Enter afterwards"`
	Secret  bool    `json:"secret,omitempty" help:"mask the field in all later output, as a password is"`
	// FromSecret names one of [Client.Secrets], in place of a Value.
	FromSecret string `json:"from_secret,omitempty" help:"enter this stored secret, in place of a value"`
}

// FillResult is the result of [Session.Fill] and [Session.Type].
type FillResult struct {
	Used
	// ValueLength counts the characters given. It is zero for a secret.
	ValueLength int `json:"value_length"`
	Report
}

// Fill replaces the content of a field or an editor, and reads it back.
func (s Session) Fill(ctx context.Context, p FillParams) (FillResult, error) {
	return run[FillResult](ctx, s, Call{Command: "fill", Params: p})
}

// TypeParams are the parameters of [Session.Type].
type TypeParams struct {
	Target Target  `json:"target,omitempty" arg:"TARGET"`
	Value  *string `json:"value" help:"the text; may be empty"`
	Submit bool    `json:"submit,omitempty" help:"press Enter afterwards"`
	Secret bool    `json:"secret,omitempty" help:"mask the field in all later output, as a password is"`
}

// Appending returns the fill that typing into a target amounts to.
func (p TypeParams) Appending() FillParams {
	return FillParams{Target: p.Target, Value: p.Value, NoClear: true, Submit: p.Submit, Secret: p.Secret}
}

// Type types at the caret of whatever has the focus, where a newline presses Enter. Given a target, it appends to that.
func (s Session) Type(ctx context.Context, p TypeParams) (FillResult, error) {
	if p.Target != "" {
		return s.Fill(ctx, p.Appending())
	}
	return run[FillResult](ctx, s, Call{Command: "type", Params: p})
}

// PressParams are the parameters of [Session.Press].
type PressParams struct {
	Key    string `json:"key" arg:"KEY" required:"true" help:"such as Enter, a or Mod+A; Mod is Cmd or Ctrl"`
	Target Target `json:"target,omitempty" help:"focus this element first"`
	Held
	HoldMS int `json:"hold_ms,omitempty" min:"0" max:"60000" help:"how long to hold the key down"`
}

// PressResult is the result of [Session.Press].
type PressResult struct {
	TabID     TabID    `json:"tab_id"`
	Key       string   `json:"key"`
	Code      string   `json:"code"`
	Modifiers []string `json:"modifiers"`
	Report
}

// Press presses one key.
func (s Session) Press(ctx context.Context, p PressParams) (PressResult, error) {
	return run[PressResult](ctx, s, Call{Command: "press", Params: p})
}

// SelectParams are the parameters of [Session.Select].
type SelectParams struct {
	Target Target `json:"target" arg:"TARGET" required:"true"`
	// Values, Labels and OptionValues together name all that is to be chosen. A text in Values that is
	// one option's label and another's value is refused.
	Values       []string `json:"values" flag:"value" either:"true" help:"an option's value or label; repeat for several"`
	Labels       []string `json:"labels,omitempty" flag:"label" either:"true" help:"an option's label only"`
	OptionValues []string `json:"option_values,omitempty" flag:"option-value" either:"true" help:"an option's value only"`
}

// SelectResult is the result of [Session.Select].
type SelectResult struct {
	Used
	Multiple       bool     `json:"multiple"`
	SelectedValues []string `json:"selected_values"`
	SelectedLabels []string `json:"selected_labels"`
	Report
}

// Select makes the given options, and no others, the chosen ones of a select element or a custom dropdown.
func (s Session) Select(ctx context.Context, p SelectParams) (SelectResult, error) {
	return run[SelectResult](ctx, s, Call{Command: "select", Params: p})
}

// FocusResult is the result of [Session.Focus] and [Session.Blur].
type FocusResult struct {
	Used
	Focused    bool  `json:"focused"`
	WasFocused *bool `json:"was_focused,omitempty"`
	Report
}

// Focus gives an element the page's focus.
func (s Session) Focus(ctx context.Context, target Target) (FocusResult, error) {
	return run[FocusResult](ctx, s, Call{Command: "focus", Params: TargetParams{Target: target}})
}

// Blur takes the page's focus from an element.
func (s Session) Blur(ctx context.Context, target Target) (FocusResult, error) {
	return run[FocusResult](ctx, s, Call{Command: "blur", Params: TargetParams{Target: target}})
}

// ScrollResult holds the visible part of the element that was scrolled to.
type ScrollResult struct {
	Used
	Point
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Report
}

// ScrollTo brings an element into view.
func (s Session) ScrollTo(ctx context.Context, target Target) (ScrollResult, error) {
	return run[ScrollResult](ctx, s, Call{Command: "scroll-to", Params: TargetParams{Target: target}})
}

// WheelParams are the parameters of [Session.Wheel].
type WheelParams struct {
	Target Target  `json:"target,omitempty" arg:"TARGET"`
	DeltaX float64 `json:"delta_x,omitempty" help:"CSS pixels to the right"`
	DeltaY float64 `json:"delta_y,omitempty" help:"CSS pixels down"`
	Held
}

// WheelResult is the result of [Session.Wheel].
type WheelResult struct {
	Used
	Point
	DeltaX float64 `json:"delta_x"`
	DeltaY float64 `json:"delta_y"`
	Report
}

// Wheel turns the mouse wheel over an element, or over the middle of the viewport.
func (s Session) Wheel(ctx context.Context, p WheelParams) (WheelResult, error) {
	return run[WheelResult](ctx, s, Call{Command: "wheel", Params: p})
}

// DragParams are the parameters of [Session.Drag].
type DragParams struct {
	Source      Target   `json:"source" arg:"SOURCE" required:"true"`
	To          Target   `json:"to,omitempty" flag:"to" help:"the element to drop on"`
	DX          float64  `json:"dx,omitempty" help:"or: CSS pixels to the right"`
	DY          float64  `json:"dy,omitempty" help:"or: CSS pixels down"`
	FromOffsetX *float64 `json:"from_offset_x,omitempty" help:"where to grab, from the source's left edge"`
	FromOffsetY *float64 `json:"from_offset_y,omitempty" help:"where to grab, from its top edge"`
	ToOffsetX   *float64 `json:"to_offset_x,omitempty" help:"where to drop, from the target's left edge"`
	ToOffsetY   *float64 `json:"to_offset_y,omitempty" help:"where to drop, from its top edge"`
	Hold        Millis   `json:"hold_ms,omitempty" flag:"hold" min:"0" max:"60000" help:"wait after pressing"`
	Duration    Millis   `json:"duration_ms,omitempty" flag:"duration" default:"500ms" max:"60000" help:"time that the move takes"`
	Button      string   `json:"button,omitempty" enum:"left,middle,right" default:"left" help:"the mouse button"`
	Held
}

// DragResult is the result of [Session.Drag].
type DragResult struct {
	TabID  TabID `json:"tab_id"`
	Source Point `json:"source"`
	Target Point `json:"target"`
	Report
}

// Drag drags an element onto another, or by a distance.
func (s Session) Drag(ctx context.Context, p DragParams) (DragResult, error) {
	return run[DragResult](ctx, s, Call{Command: "drag", Params: p})
}

// EvaluateParams are the parameters of [Session.Evaluate].
type EvaluateParams struct {
	Expression    string `json:"expression" arg:"EXPR" required:"true" help:"JavaScript to run in the page"`
	AwaitPromise  *bool  `json:"await_promise,omitempty" default:"true" help:"wait for a returned promise"`
	ReturnByValue *bool  `json:"return_by_value,omitempty" default:"true" help:"return objects as JSON"`
}

// EvaluateResult is the result of [Session.Evaluate].
type EvaluateResult struct {
	OK    bool            `json:"ok"`
	TabID TabID           `json:"tab_id"`
	Value json.RawMessage `json:"value,omitempty"`
	Error *ScriptError    `json:"error,omitempty"`
	Report
}

// ScriptError is an exception in the page.
type ScriptError struct {
	Text   string `json:"text"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Evaluate runs JavaScript in the page. An exception is a result whose OK is false, not an error.
func (s Session) Evaluate(ctx context.Context, p EvaluateParams) (EvaluateResult, error) {
	return run[EvaluateResult](ctx, s, Call{Command: "evaluate", Params: p})
}

// Step is one action of a plan: "action" names the command, and the other keys are its
// parameters as they are named in JSON.
type Step map[string]any

// UnmarshalJSON keeps each number as it was written, in a [json.Number]: 1.50 is typed as 1.50.
func (s *Step) UnmarshalJSON(encoded []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(s))
}

// PlanParams are the parameters of [Session.Plan].
type PlanParams struct {
	Steps []Step `json:"steps" flag:"-" max:"20"`
}

// StepResult is a step that ran or was tried.
type StepResult struct {
	Index  int             `json:"index"` // from 1
	Action string          `json:"action"`
	Params json.RawMessage `json:"params,omitempty"` // as they were understood, without typed text
	Result json.RawMessage `json:"result,omitempty" mask:"done"`
	Error  *Error          `json:"error,omitempty"`
	Note   string          `json:"note,omitempty"` // in a replay: why a step has no result
}

// PlanResult says which steps ran.
type PlanResult struct {
	OK        bool         `json:"ok"`
	Completed int          `json:"completed"`
	Total     int          `json:"total"`
	Steps     []StepResult `json:"steps"`
	Stopped   *StepResult  `json:"stopped"` // the step that failed
	NotRun    []int        `json:"not_run"`
	// Remaining are the steps that a replay which stopped has not done, with the values that it was given.
	Remaining []TraceStep `json:"remaining,omitempty"`
	Report
}

// Plan runs several actions in one call. A failed step ends it with a result whose OK is false.
func (s Session) Plan(ctx context.Context, p PlanParams) (PlanResult, error) {
	return run[PlanResult](ctx, s, Call{Command: "plan", Params: p})
}
