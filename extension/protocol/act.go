package protocol

// Functions of the page script that prepare, make or confirm input.
var (
	// Aim brings an element into view, checks that a pointer can reach it, and arms the witness.
	Aim = function[AimArgs, Aimed]("aim")
	// AimThrough carries a point in a child frame into this one, and checks that nothing covers it.
	AimThrough = function[ThroughArgs, Point]("aimThrough")
	// CheckDrop refuses if the destination of a drag has gone or been recycled before the pointer reached it.
	CheckDrop = function[Empty, Empty]("checkDrop")
	// Focus moves the page's focus, if it is given an element, and arms the witness for keys.
	Focus = function[FocusArgs, Focused]("focus")
	// MoveFocus is Focus, for when moving the focus is the action's input.
	MoveFocus = input[FocusArgs, Focused]("moveFocus")
	// Watch arms the witness for effects alone.
	Watch = function[Empty, Empty]("watch")
	// Settle waits for the page to stop changing, and returns what the witness saw.
	Settle = function[SettleArgs, Witnessed]("settle")
)

// Point is a position in a frame's viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Gesture is the pointer input that will follow an aim.
type Gesture string

// The gestures.
const (
	Press Gesture = "press"
	Move  Gesture = "move"
	Wheel Gesture = "wheel"
	Drop  Gesture = "drop" // the end of a drag
	Look  Gesture = "look" // none: the element only has to be in view
)

// Values lists the gestures, for the generator.
func (Gesture) Values() []Gesture { return []Gesture{Press, Move, Wheel, Drop, Look} }

// AimArgs say what to aim at. Without an element, it is the middle of the viewport.
type AimArgs struct {
	Locator
	Gesture Gesture `json:"gesture"`
	// OffsetX and OffsetY choose the point, from the element's top left corner.
	OffsetX *float64 `json:"offsetX,omitempty"`
	OffsetY *float64 `json:"offsetY,omitempty"`
	// Again aims at the element of the last such aim, through what the pointer has done to it since.
	Again bool `json:"again,omitempty"`
}

// Element is the target of an action.
type Element struct {
	Item
	// URL is that of the element's document.
	URL     string   `json:"url"`
	Control *Control `json:"control,omitempty"`
	// Origin and Destination are as in [Place], and Sensitive marks a field for a secret.
	Origin      string `json:"origin,omitempty"`
	Destination string `json:"destination,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty"`
}

// Aimed is where to send pointer input.
type Aimed struct {
	Element Element `json:"element"`
	Point   Point   `json:"point"`
	Box     Box     `json:"box"` // the visible part
	// OverIcon says that the pointer is about to come onto an icon.
	OverIcon bool `json:"overIcon,omitempty"`
}

// ThroughArgs are an iframe element and a point in its content.
type ThroughArgs struct {
	Locator
	Point   Point   `json:"point"`
	Gesture Gesture `json:"gesture"`
}

// FocusArgs name the element to focus or blur. Without one, the focus stays.
type FocusArgs struct {
	Locator
	Blur bool `json:"blur,omitempty"`
	// CheckOnly describes the element without moving the focus.
	CheckOnly bool `json:"checkOnly,omitempty"`
}

// Focused is the element that keys will reach.
type Focused struct {
	Element    Element `json:"element"`
	WasFocused bool    `json:"wasFocused"`
	Focused    bool    `json:"focused"`
	// Editable says that the element takes text.
	Editable bool `json:"editable,omitempty"`
	// Frame is the node of the iframe element that holds the focus.
	Frame int `json:"frame,omitempty"`
}

// SettleArgs bound the wait.
type SettleArgs struct {
	// PatienceMS is how long to wait for a first change.
	PatienceMS int `json:"patienceMs,omitempty"`
	// WaitMS is how long to wait in any case.
	WaitMS int `json:"waitMs,omitempty"`
	// Again goes on with the witness of the last call, and waits for timers until one changes the page.
	Again bool `json:"again,omitempty"`
}

// Delivery says whether input reached its target.
type Delivery string

// The deliveries.
const (
	Unseen    Delivery = "unseen"
	Delivered Delivery = "delivered"
	// Unclicked is a press that arrived, after which the target moved or went before the release.
	Unclicked Delivery = "unclicked"
	// Blocked is input that would have reached another element, and was stopped.
	Blocked Delivery = "blocked"
)

// Values lists the deliveries, for the generator.
func (Delivery) Values() []Delivery { return []Delivery{Unseen, Delivered, Unclicked, Blocked} }

// Witnessed is what happened in a document since its witness was armed.
type Witnessed struct {
	Delivery Delivery `json:"delivery"`
	Mutated  bool     `json:"mutated,omitempty"`
	Scrolled bool     `json:"scrolled,omitempty"`
	// TimersDue says that timers which the input has set off are yet to fire.
	TimersDue bool `json:"timersDue,omitempty"`
	// TimersLeft says that the page has set timers which an action does not wait for: long ones, or a loop.
	TimersLeft bool `json:"timersLeft,omitempty"`
	// FilesAsked counts the links with a download attribute that were followed. The debugger does not see their requests.
	FilesAsked int `json:"filesAsked,omitempty"`
	// Focused is the control that the focus has moved to, and Selection the selection if that has changed.
	Focused   *Item      `json:"focused,omitempty"`
	Selection *Selection `json:"selection,omitempty"`
	Scroll    *Scroll    `json:"scroll,omitempty"`
	// Redrawn says that the target is a canvas, and shows something else now.
	Redrawn bool      `json:"redrawn,omitempty"`
	Invalid []Invalid `json:"invalid,omitempty"`
	// Link is a link to a new tab that was held back, since following it would take the keyboard.
	Link *Link `json:"link,omitempty"`
}

// Selection is selected text, or the caret. The text itself is not told: half a secret cannot be recognised.
type Selection struct {
	Empty bool `json:"empty"`
	// Length is left out in a sensitive field.
	Length int `json:"length,omitempty"`
}

// Scroll is how far the innermost box that the input reached has scrolled, in CSS pixels.
type Scroll struct {
	X int `json:"x"`
	Y int `json:"y"`
	// AtEnd says that it can go no further up or down in that direction.
	AtEnd bool `json:"atEnd,omitempty"`
}

// Invalid is a field that stopped a submit.
type Invalid struct {
	Item    Item   `json:"item"`
	Message string `json:"message"`
}

// Link is a link to open in a new tab.
type Link struct {
	URL string `json:"url"`
	// Referrer is set for a link within the page's own origin.
	Referrer   string `json:"referrer,omitempty"`
	SameOrigin bool   `json:"sameOrigin,omitempty"`
}
