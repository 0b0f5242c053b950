package protocol

// Functions of the page script that put text into a field, and read it back.
var (
	// BeginFill checks a field and focuses it. What the text replaces is selected when the first key arrives.
	BeginFill = function[FillArgs, Field]("beginFill")
	// HeldText returns all that the field holds. It is called after the permit, since a code editor
	// tells that only by way of its selection. Each UTF-16 unit of a secret that the extension knows is a [Blank].
	HeldText = function[Empty, string]("heldText")
	// ChoosePart says at which UTF-16 unit of the held text the part to replace begins.
	ChoosePart = function[int, Empty]("choosePart")
	// WriteValue selects in an editor and offers it the text as a paste, or sets a field that cannot be
	// typed into. False means: type it.
	WriteValue = input[Empty, bool]("writeValue")
	// ReadBack compares the field with what it should hold. It may be called many times.
	ReadBack = function[Empty, Filled]("readBack")
)

// Blank is a code point that Unicode reserves for a program's own use.
const Blank = "\uffff"

// FillArgs are a field and its new text.
type FillArgs struct {
	Locator
	Text  string    `json:"text"`
	Place Placement `json:"place"`
	// Old is the text to replace, for [OverPart].
	Old    string `json:"old,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}

// Placement says where in a field a text goes.
type Placement string

// The placements.
const (
	OverAll  Placement = "all"
	OverPart Placement = "part"
	AtEnd    Placement = "end"
	AtCaret  Placement = "caret" // of whatever has the focus
)

// Values lists the placements, for the generator.
func (Placement) Values() []Placement { return []Placement{OverAll, OverPart, AtEnd, AtCaret} }

// FieldKind says how text gets into a field.
type FieldKind string

// The kinds of field.
const (
	TypedField FieldKind = "typed" // an input or a textarea
	ValueField FieldKind = "value" // a date, a range or a colour, which has no text to type
	RichField  FieldKind = "rich"  // contenteditable
	CodeField  FieldKind = "code"  // an editor that keeps its text outside the DOM
	KeysField  FieldKind = "keys"  // a terminal or a canvas, which takes keys and holds no text
)

// Values lists the kinds, for the generator.
func (FieldKind) Values() []FieldKind {
	return []FieldKind{TypedField, ValueField, RichField, CodeField, KeysField}
}

// Field is a field that is ready for text.
type Field struct {
	Element    Element   `json:"element"`
	Kind       FieldKind `json:"kind"`
	Sensitive  bool      `json:"sensitive,omitempty"`
	SingleLine bool      `json:"singleLine,omitempty"`
	// Blank says that there is nothing in it to delete.
	Blank bool `json:"blank,omitempty"`
	// Keys is how many of the text's last code points go in key by key. The rest is inserted at once,
	// within one stroke of a key without a meaning. The page script counts these strokes.
	Keys int `json:"keys"`
}

// Verdict is how a field's text compares with what it should be.
type Verdict string

// The verdicts.
const (
	Exact       Verdict = "exact"
	Reformatted Verdict = "reformatted"
	Spread      Verdict = "spread" // over a row of boxes
	Consumed    Verdict = "consumed"
	Formatted   Verdict = "formatted"
	Different   Verdict = "different"
	Unreadable  Verdict = "unreadable"
)

// Values lists the verdicts, for the generator.
func (Verdict) Values() []Verdict {
	return []Verdict{Exact, Reformatted, Spread, Consumed, Formatted, Different, Unreadable}
}

// Filled is a reading of a field. No part is optional, since each reading is decoded over the last.
type Filled struct {
	Verdict Verdict `json:"verdict"`
	// Value is the start of what the field holds, masked if the field is sensitive.
	Value string `json:"value"`
	// Item is the field, or the one that the page has put in its place.
	Item Item `json:"item"`
	// Gone says that there is neither, so the reading is of the field as it was removed.
	Gone bool `json:"gone"`
}
