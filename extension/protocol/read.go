package protocol

// Functions of the page script that only read.
var (
	Capture = function[CaptureArgs, Outline]("capture")
	// Probe says whether an element is there, and where. Without one, it describes the viewport.
	Probe = function[Locator, Presence]("probe")
	HTML  = function[HTMLArgs, Markup]("html")
	// Excerpts lists what has only a part of its content in an element, or else in the document.
	Excerpts = function[Locator, []Excerpt]("excerpts")
	// HoverTitles lists what is likely to open a menu under the pointer. The Value of each is its text.
	HoverTitles = function[Empty, []Item]("hoverTitles")
)

// Locator names one element of a document: by the number that it was given, or by a selector.
type Locator struct {
	Document string `json:"document,omitempty"`
	Node     int    `json:"node,omitempty"`
	Selector string `json:"selector,omitempty"`
	// ShownRoute is set for a ref that the agent gave: the last [PageResult.Route] that it was shown, or -1.
	ShownRoute int `json:"shownRoute,omitempty"`
}

// CaptureArgs choose what a capture holds.
type CaptureArgs struct {
	Root   *Locator `json:"root,omitempty"`
	Hidden bool     `json:"hidden,omitempty"`
	// WholeValues shortens no field's value, and lists every option.
	WholeValues bool `json:"wholeValues,omitempty"`
	// Sources lets [Pinpoint] find the element behind each item.
	Sources bool `json:"sources,omitempty"`
	// Hover adds the controls that style sheets show under the pointer, as [Item.Hover].
	Hover bool `json:"hover,omitempty"`
	// URLs gives each link its address.
	URLs bool `json:"urls,omitempty"`
	// MaxElements ends the walk early, with Cut set.
	MaxElements int `json:"maxElements"`
	// Enough ends the walk of a long page once its lines have so many characters, with Unread set.
	Enough int `json:"enough,omitempty"`
	// Keep has a large page remember what it is made of. It goes with none of the options above but Sources.
	Keep Keeping `json:"keep,omitempty"`
	// Since is the edition whose lines the daemon still has.
	Since int `json:"since,omitempty"`
}

// Keeping says how much of a page that is remembered is read.
type Keeping string

const (
	// KeepAnew reads all of it.
	KeepAnew Keeping = "anew"
	// KeepChanges reads only what may have changed.
	KeepChanges Keeping = "changes"
)

// Reuse stands for Count lines of the edition [CaptureArgs.Since], from From on. They go before the new line At.
type Reuse struct {
	At    int `json:"at"`
	From  int `json:"from"`
	Count int `json:"count"`
}

// Outline is what a person can see of one document.
type Outline struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Width   int    `json:"width"`
	Height  int    `json:"height"`
	Loading bool   `json:"loading,omitempty"`
	// Scripted says that the page has scripts, which may still fill it.
	Scripted bool      `json:"scripted,omitempty"`
	Lines    []Line    `json:"lines"`
	Modal    *Modal    `json:"modal,omitempty"`
	Excerpts []Excerpt `json:"excerpts,omitempty"`
	// Unread is about how much of the page, in percent, follows what was enough.
	Unread int `json:"unread,omitempty"`
	// Edition is set if the page is remembered. Lines then lack those that are Reused.
	Edition int     `json:"edition,omitempty"`
	Reused  []Reuse `json:"reused,omitempty"`
	// Watch is set for a frame that will tell of its next change: see [PageStill].
	Watch int `json:"watch,omitempty"`
	// Around is the line that a root is a part of, where the name of a secret in it may be.
	Around string `json:"around,omitempty"`
	// Hidden counts the texts and controls that no person can see.
	Hidden  int  `json:"hidden,omitempty"`
	Cut     bool `json:"cut,omitempty"`
	TooDeep bool `json:"tooDeep,omitempty"`
	// LacksWorker is set for an empty frame that its site's service worker would serve, and does not.
	LacksWorker bool `json:"lacksWorker,omitempty"`
	// Unreadable counts the forms whose fields hide what the page script needs of them.
	Unreadable int `json:"unreadable,omitempty"`
}

// Excerpt is a table, a list or a field of which only a part could be read.
type Excerpt struct {
	Of Item `json:"of"`
	// Unit is rows, columns or lines for what is not in the document, and characters for a value that was shortened.
	Unit  string `json:"unit"`
	Shown int    `json:"shown"`
	// Total is zero if the page does not tell, and Estimated if only its layout does.
	Total     int  `json:"total,omitempty"`
	Estimated bool `json:"estimated,omitempty"`
	// Scrolls says that rows are missing for being out of view, and not only for being on other pages.
	Scrolls bool `json:"scrolls,omitempty"`
}

// Modal says that the lines are those of an overlay that blocks the page.
type Modal struct {
	Cover  int `json:"cover"`  // percent of the viewport
	Behind int `json:"behind"` // about how many nodes it blocks
}

// Line is one line of an outline.
type Line struct {
	Depth int    `json:"depth"`
	Items []Item `json:"items"`
	// Frame is the node of an iframe element, whose content belongs under this line.
	Frame int `json:"frame,omitempty"`
	// Source is set if the capture was asked for it.
	Source *LineSource `json:"source,omitempty"`
}

// Item is a control if it has a Node, else a structure if it has a Role, else a text.
type Item struct {
	Node        int      `json:"node,omitempty"`
	Role        string   `json:"role,omitempty"`
	Name        string   `json:"name,omitempty"`
	Context     string   `json:"context,omitempty"` // only where the name is not unique
	Host        string   `json:"host,omitempty"`    // only for a link to another site
	URL         string   `json:"url,omitempty"`     // only if the capture was asked for it
	States      []string `json:"states,omitempty"`
	Placeholder string   `json:"placeholder,omitempty"`
	Value       string   `json:"value,omitempty"`
	Options     []string `json:"options,omitempty"`
	// Hint is the placeholder that the text of a field without a name now covers. It is not printed, and still names the field.
	Hint string `json:"hint,omitempty"`
	// Guess is a word for an icon or a picture that has no name.
	Guess string `json:"guess,omitempty"`
	// Scrolls is how far a box can still be scrolled each way. Like Focused, it is no part of what a line says.
	Scrolls string `json:"scrolls,omitempty"`
	Focused bool   `json:"focused,omitempty"`
	// Hover are the controls that appear under the pointer.
	Hover []string `json:"hover,omitempty"`
	// Cells is how many table cells begin just before this item.
	Cells int `json:"cells,omitempty"`
}

// Box is a rectangle in a frame's viewport, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Presence is an element that is attached.
type Presence struct {
	Item    Item `json:"item"`
	Visible bool `json:"visible"`
	Box     Box  `json:"box"`
	// PixelRatio is how many of the device's pixels make a CSS pixel.
	PixelRatio float64 `json:"pixelRatio"`
}

// HTMLArgs choose the markup to return.
type HTMLArgs struct {
	Root     *Locator `json:"root,omitempty"`
	MaxChars int      `json:"maxChars"`
}

// Markup is HTML, with the values of sensitive fields masked.
type Markup struct {
	HTML string `json:"html"`
	Cut  bool   `json:"cut,omitempty"`
	// Around is as in [Outline].
	Around string `json:"around,omitempty"`
}
