package protocol

// Functions of the page script that read and choose options.
var (
	// ListOptions checks a select element or a dropdown, and matches values to its options.
	ListOptions   = function[SelectArgs, Options]("listOptions")
	ChooseOptions = input[SelectArgs, Empty]("chooseOptions")
)

// SelectArgs are a select element or a dropdown, and values or labels of its options.
type SelectArgs struct {
	Locator
	Values []string `json:"values"`
}

// Options describes a select element or a dropdown.
type Options struct {
	Element  Element `json:"element"`
	Native   bool    `json:"native,omitempty"`
	Multiple bool    `json:"multiple,omitempty"`
	// Wanted are the options that the values name, and Selected those that are selected now.
	Wanted   []Option `json:"wanted"`
	Selected []Option `json:"selected"`
}

// Option is one option of a select element.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
}
