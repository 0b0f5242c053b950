package protocol

// Functions of the page script that turn what an agent has seen into an element.
var (
	// Pinpoint numbers what stands behind some items of the latest capture that kept its sources.
	Pinpoint = function[PinpointArgs, []Item]("pinpoint")
	// NotePicture notes what the document holds as a picture is taken.
	NotePicture = function[Empty, Picture]("notePicture")
	// PointAt numbers what lies at a point, and refuses what was not there in the picture.
	PointAt = function[PointArgs, Pointed]("pointAt")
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

// Picture is a moment at which the main document was photographed.
type Picture struct {
	Document string `json:"document"`
	Number   int    `json:"number"`
	// View is the size of the viewport, and how far the page was scrolled.
	View Box `json:"view"`
}

// PointArgs are a point of a frame's viewport.
type PointArgs struct {
	Point Point `json:"point"`
	// Picture is given to the main document, whose viewport is then the one of that moment.
	Picture *Picture `json:"picture,omitempty"`
	// Follow finds the same place of the page if that has scrolled, and scrolls to it if need be.
	Follow bool `json:"follow,omitempty"`
}

// Pointed is what lies at a point.
type Pointed struct {
	Item Item `json:"item"`
	// Point is where the point is now, and Inner where it is in the item, if that is a frame.
	Point Point  `json:"point"`
	Inner *Point `json:"inner,omitempty"`
	// Telling are the boxes that show what the item is: its own, and those of the texts that begin its row.
	Telling []Box `json:"telling"`
}
