package protocol

// Functions of the page script for widgets that take their value, or give their content, bit by bit.
var (
	// BeginSlider checks a slider that the page draws itself, and focuses it. ReadSlider is about that one.
	BeginSlider = function[FillArgs, Slider]("beginSlider")
	// ReadSlider waits a moment for the value to be another than the one given, if one is.
	ReadSlider = function[SliderArgs, Slider]("readSlider")
	// DateParts divides a date among the parts of a field: of the last such field, if no element is named.
	DateParts = function[FillArgs, SplitDate]("dateParts")
	// ReadCode returns a focused code editor with its whole text. It is called after a permit, as [HeldText] is.
	ReadCode = function[CodeArgs, Code]("readCode")
	// ScrollOptions scrolls the open list of a dropdown on, or else to its start, and says whether it moved.
	ScrollOptions = input[ScrollArgs, bool]("scrollOptions")
	// BeginRows finds a table or a list, and returns a place in it.
	BeginRows = function[ExtractArgs, Item]("beginRows")
	// ScrollRows scrolls those rows in the same way, and reads the ones from the view on. It is called after a permit.
	ScrollRows = function[ScrollArgs, Scrolled]("scrollRows")
)

// SliderArgs are what a slider was at before some input.
type SliderArgs struct {
	Was *float64 `json:"was,omitempty"`
}

// Slider is a slider, and the number that it is to be set to.
type Slider struct {
	Element  Element `json:"element"`
	Now      float64 `json:"now"`
	Wanted   float64 `json:"wanted"`
	Vertical bool    `json:"vertical"`
	Focused  bool    `json:"focused"`
}

// SplitDate is a date or a time in several fields, the largest unit first.
type SplitDate struct {
	Element Element    `json:"element"`
	Parts   []DatePart `json:"parts"`
}

// DatePart is one of those fields.
type DatePart struct {
	Item Item     `json:"item"`
	Kind PartKind `json:"kind"`
	// Text is what to enter, or the label to choose. Holds says that the part has it.
	Text  string `json:"text"`
	Holds bool   `json:"holds"`
}

// PartKind says how a part takes its value.
type PartKind string

// The kinds of part.
const (
	InputPart  PartKind = "input"
	SelectPart PartKind = "select"
	KeysPart   PartKind = "keys"
)

// Values lists the kinds, for the generator.
func (PartKind) Values() []PartKind { return []PartKind{InputPart, SelectPart, KeysPart} }

// CodeArgs are an editor, and the node that is to have the focus back.
type CodeArgs struct {
	Locator
	Refocus int `json:"refocus,omitempty"`
}

// Code is an editor whose Value is its whole text.
type Code struct {
	Item Item `json:"item"`
	// Lines counts those of the text, before any of it was masked.
	Lines      int  `json:"lines"`
	Cut        bool `json:"cut,omitempty"`
	CaretMoved bool `json:"caretMoved,omitempty"`
}

// ScrollArgs say where to scroll.
type ScrollArgs struct {
	ToStart bool `json:"toStart,omitempty"`
}

// Scrolled are the rows that a list has drawn, in the order in which they lie.
type Scrolled struct {
	Extracted
	// Boxes are those of the rows, from the top of all that scrolls.
	Boxes []Box `json:"boxes"`
	// Above and Below are the rows that stay in place.
	Above [][]string `json:"above"`
	Below [][]string `json:"below"`
	Moved bool       `json:"moved"`
	// Expecting says that something after the last row looks as if more were coming.
	Expecting bool `json:"expecting,omitempty"`
}
