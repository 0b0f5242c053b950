package protocol

// Functions of the page script that put text into a field, and read it back.
var (
	// BeginFill checks a field, focuses it and selects what the new text replaces.
	BeginFill = function[FillArgs, Field]("beginFill")
	// NoteHeld has a fill that appends to a code editor remember the editor's text, which is all selected.
	NoteHeld = function[Empty, Empty]("noteHeld")
	// WriteValue puts the text into a field that cannot be typed into. False means: type it.
	WriteValue = input[Empty, bool]("writeValue")
	ReadBack   = function[Empty, Filled]("readBack")
)

// FillArgs are a field and its new text.
type FillArgs struct {
	Locator
	Text   string `json:"text"`
	Append bool   `json:"append,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}

// FieldKind says how text gets into a field.
type FieldKind string

// The kinds of field.
const (
	TypedField FieldKind = "typed" // an input or a textarea
	ValueField FieldKind = "value" // a date, a range or a colour, which has no text to type
	RichField  FieldKind = "rich"  // contenteditable
	CodeField  FieldKind = "code"  // an editor that keeps its text outside the DOM
)

// Values lists the kinds, for the generator.
func (FieldKind) Values() []FieldKind {
	return []FieldKind{TypedField, ValueField, RichField, CodeField}
}

// Field is a field that is ready for text.
type Field struct {
	Element   Element   `json:"element"`
	Kind      FieldKind `json:"kind"`
	Sensitive bool      `json:"sensitive,omitempty"`
}

// Filled compares a field with the text that it was given.
type Filled struct {
	Exact       bool `json:"exact,omitempty"`
	Reformatted bool `json:"reformatted,omitempty"`
	// Value is the start of what the field holds, masked if the field is sensitive.
	Value string `json:"value"`
}
