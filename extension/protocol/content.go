package protocol

// Functions of the page script that return content as data.
var (
	ReadFields = function[FieldsArgs, FieldsRead]("readFields")
	// ReadProse returns what a person can see of the main content, in blocks.
	ReadProse = function[ProseArgs, Prose]("readProse")
)

// FieldsArgs choose elements, and what to read of each. A selector in Root may match many.
type FieldsArgs struct {
	Root     *Locator      `json:"root,omitempty"`
	Fields   []WantedField `json:"fields"`
	MaxNodes int           `json:"maxNodes"`
	// MaxChars ends the reading before the element that would exceed it.
	MaxChars int `json:"maxChars"`
}

// WantedField is a client's ReadField.
type WantedField struct {
	Key       string `json:"key"`
	Read      string `json:"read"`
	Selector  string `json:"selector,omitempty"`
	Attribute string `json:"attribute,omitempty"`
}

// FieldsRead are the first of Total elements.
type FieldsRead struct {
	Elements []ElementRead `json:"elements"`
	Total    int           `json:"total"`
	Excerpts []Excerpt     `json:"excerpts,omitempty"`
}

// ElementRead has a value for each field, in their order.
type ElementRead struct {
	Item   Item         `json:"item"`
	Values []FieldValue `json:"values"`
}

// FieldValue is a text, a flag, or with neither, null.
type FieldValue struct {
	// Pieces make the text when they are joined. Each is of one block, so that a secret does not run into its neighbour.
	Pieces []string `json:"pieces,omitempty"`
	Flag   *bool    `json:"flag,omitempty"`
	// Name is what the markup calls the text, and Around is as in [Outline].
	Name   string `json:"name,omitempty"`
	Around string `json:"around,omitempty"`
}

// ProseArgs choose the content: that of Root, or else the main one.
type ProseArgs struct {
	Root        *Locator `json:"root,omitempty"`
	Hidden      bool     `json:"hidden,omitempty"`
	MaxElements int      `json:"maxElements"`
}

// Prose is the content of one document. Its Outline has no lines.
type Prose struct {
	Outline Outline `json:"outline"`
	Blocks  []Block `json:"blocks"`
	// OnlyMain says that the page's other parts, such as its navigation, were left out.
	OnlyMain bool `json:"onlyMain,omitempty"`
}

// Block is a paragraph, or what its Kind says.
type Block struct {
	Kind BlockKind `json:"kind,omitempty"`
	// Lead has the marks of the lists and quotations around it for its first line, and Indent for the others.
	Lead   string `json:"lead,omitempty"`
	Indent string `json:"indent,omitempty"`
	// Gap is the empty line before it, with the marks of the quotations that go on. Tight says that there is none.
	Gap      string   `json:"gap,omitempty"`
	Tight    bool     `json:"tight,omitempty"`
	Level    int      `json:"level,omitempty"`    // of a heading
	Language string   `json:"language,omitempty"` // of code
	Spans    []Span   `json:"spans,omitempty"`
	Cells    [][]Span `json:"cells,omitempty"`
	// Frame is the node of an iframe element, whose content belongs here.
	Frame int `json:"frame,omitempty"`
}

// BlockKind is a kind of block.
type BlockKind string

// The kinds of block. A table is one header and its rows.
const (
	HeadingBlock BlockKind = "heading"
	CodeBlock    BlockKind = "code"
	HeaderBlock  BlockKind = "header"
	RowBlock     BlockKind = "row"
	RuleBlock    BlockKind = "rule"
)

// Values lists the kinds, for the generator.
func (BlockKind) Values() []BlockKind {
	return []BlockKind{HeadingBlock, CodeBlock, HeaderBlock, RowBlock, RuleBlock}
}

// Span is a stretch of text.
type Span struct {
	Text string `json:"text"`
	Code bool   `json:"code,omitempty"`
	// URL is that of the link which it is in.
	URL string `json:"url,omitempty"`
	// Label says what it is, where it is not plain text: an image, a field's value, or hidden.
	Label string `json:"label,omitempty"`
}
