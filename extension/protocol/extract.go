package protocol

// Extract reads a table or a list as rows of text.
var Extract = function[ExtractArgs, Extracted]("extract")

// ExtractArgs choose a table or a list: the one at Root, or else the largest.
type ExtractArgs struct {
	Root         *Locator `json:"root,omitempty"`
	List         bool     `json:"list,omitempty"`
	ItemSelector string   `json:"itemSelector,omitempty"`
	// Shape allows only the same table or list as an earlier result's, on a later page.
	Shape   string `json:"shape,omitempty"`
	MaxRows int    `json:"maxRows"`
}

// Extracted are rows, each as long as Columns. A column's name may be empty or repeated.
type Extracted struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
	Shape   string     `json:"shape"`
	// Cut says what was left out, other than the rows after MaxRows.
	Cut      string    `json:"cut,omitempty"`
	Excerpts []Excerpt `json:"excerpts,omitempty"`
	// Busy says that the page calls the rows unfinished.
	Busy bool `json:"busy,omitempty"`
}
