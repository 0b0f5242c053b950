package protocol

// Functions of the page script that turn what an agent has seen into an element.
var (
	// Pinpoint numbers what stands behind some items of the latest capture that kept its sources.
	Pinpoint = function[PinpointArgs, []Item]("pinpoint")
)

// LineSource names a line of a capture to the document that it came from.
type LineSource struct {
	Document string `json:"document"`
	Line     int    `json:"line"`
}

// Printed is an item of a line.
type Printed struct {
	LineSource
	Item int `json:"item"`
	// Whole says that all of the item is meant, and Search that a part of it may be. The page script is
	// never asked to search an item that holds a mask, since the answer would tell what is behind it.
	Whole  bool `json:"whole,omitempty"`
	Search bool `json:"search,omitempty"`
}

// PinpointArgs are the items that a target may mean.
type PinpointArgs struct {
	Places []Printed `json:"places"`
	// Text is what to search for.
	Text string `json:"text,omitempty"`
	// Role asks for the nameless element of that role around each text, in place of the text.
	Role string `json:"role,omitempty"`
}
