package protocol

// Functions of the page script that read and choose options.
var (
	// BeginSelect checks a select element or a dropdown. The other functions are about that control,
	// or about the one that the page has drawn in its place.
	BeginSelect = function[SelectArgs, Chooser]("beginSelect")
	// ChooseOptions sets a select element to the options that BeginSelect found.
	ChooseOptions = input[Empty, Empty]("chooseOptions")
	ReadSelected  = function[Empty, Selected]("readSelected")
	ReadDropdown  = function[DropdownArgs, Dropdown]("readDropdown")
)

// SelectArgs are a select element or a dropdown, and the options to choose.
type SelectArgs struct {
	Locator
	Wanted []OptionName `json:"wanted"`
}

// OptionName names an option by its label, by its value or, with both set, by either.
type OptionName struct {
	Text    string `json:"text"`
	IsLabel bool   `json:"isLabel,omitempty"`
	IsValue bool   `json:"isValue,omitempty"`
}

// Chooser is a select element or a dropdown.
type Chooser struct {
	Element Element `json:"element"`
	// Native and the rest are set for a select element.
	Native   bool     `json:"native"`
	Multiple bool     `json:"multiple"`
	Wanted   []Option `json:"wanted"`
}

// Option is a value and its label.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

// Selected is what a select element holds.
type Selected struct {
	Options []Option `json:"options"`
	// AsWanted says that they are the wanted options, and no others.
	AsWanted bool `json:"asWanted"`
}

// DropdownArgs say where a dropdown's options may be.
type DropdownArgs struct {
	// Candidates are the nodes that may be options.
	Candidates []int `json:"candidates"`
}

// Dropdown is what a person can see of a list of options that the page draws itself.
type Dropdown struct {
	Item Item `json:"item"`
	// Expanded is the control's own word that it is open. Open also goes by what can be seen.
	Expanded bool `json:"expanded"`
	Open     bool `json:"open"`
	// Multiple says that the list is declared to take several choices.
	Multiple bool `json:"multiple"`
	// ShowsChoice is set for a kind of control that is meant to show what it has chosen.
	ShowsChoice bool           `json:"showsChoice"`
	Face        []FaceText     `json:"face"`
	Options     []ListedOption `json:"options"`
}

// FaceText is a text that a dropdown shows apart from its list.
type FaceText struct {
	Text string `json:"text"`
	// Typed marks the text of an input, which may be a search as well as a choice.
	Typed bool `json:"typed,omitempty"`
	Chip  bool `json:"chip,omitempty"`
	// Beside marks a chip that is near the dropdown but not in it, and so may be another control's.
	Beside bool `json:"beside,omitempty"`
	// Remover is the control that takes the chip away.
	Remover *Item `json:"remover,omitempty"`
}

// ListedOption is an option of a dropdown that is open.
type ListedOption struct {
	Option
	Item     Item `json:"item"`
	Disabled bool `json:"disabled,omitempty"`
	Ticked   bool `json:"ticked,omitempty"`
	// Highlighted marks an option that is called selected, as lists also call the one under the pointer.
	Highlighted bool `json:"highlighted,omitempty"`
}
