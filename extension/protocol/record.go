package protocol

// Operations of a recording. It covers one claimed tab, and the tabs that open from it.
var (
	// RecordNext begins the recording if need be, and returns what the person has done since the
	// last call. It waits a moment if that is nothing.
	RecordNext = op[RecordArgs, RecordedSteps]("record.next")
	// RecordStop ends the recording, and returns the rest.
	RecordStop = op[Empty, RecordedSteps]("record.stop")
)

// Functions of the page script for recording and replay.
var (
	// Record has a document report the person's input, or stop doing so.
	Record = function[Listening, Empty]("record")
	// Whereabouts says where a control stands, to compare with a recorded one.
	Whereabouts = function[Locator, Place]("whereabouts")
)

// RecordArgs describe a recording.
type RecordArgs struct {
	TabID        int    `json:"tabId"`
	Purpose      string `json:"purpose,omitempty"`
	RedactValues bool   `json:"redactValues,omitempty"`
	// Resume says that the recording has begun before. If the extension lost it, there is a gap.
	Resume bool `json:"resume,omitempty"`
	// Steps is how many there are so far, for the person to see.
	Steps int `json:"steps"`
}

// Listening says whether and how a document reports input.
type Listening struct {
	On           bool `json:"on"`
	RedactValues bool `json:"redactValues,omitempty"`
}

// RecordedSteps are a part of a recording.
type RecordedSteps struct {
	Steps []TabStep `json:"steps"`
	// Finished says that the person has ended the recording.
	Finished bool `json:"finished,omitempty"`
}

// TabStep is a step and where it was done.
type TabStep struct {
	TabID int `json:"tabId"`
	// URL is that of the tab's page.
	URL  string       `json:"url"`
	Step RecordedStep `json:"step"`
}

// RecordedStep is one thing that the person did. Op is that of a trace's step, or else "opened" for a new
// tab or "loaded" for a new page.
type RecordedStep struct {
	Op      string   `json:"op"`
	Subject *Subject `json:"subject,omitempty"`

	To        string   `json:"to,omitempty"`
	Cause     string   `json:"cause,omitempty"`
	Button    string   `json:"button,omitempty"`
	Count     int      `json:"count,omitempty"`
	Checked   *bool    `json:"checked,omitempty"`
	Value     *string  `json:"value,omitempty"`
	Redacted  bool     `json:"redacted,omitempty"`
	Commit    string   `json:"commit,omitempty"`
	Selection []Option `json:"selection,omitempty"`
	Key       string   `json:"key,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`
	DeltaX    float64  `json:"deltaX,omitempty"`
	DeltaY    float64  `json:"deltaY,omitempty"`
	Message   string   `json:"message,omitempty"`
	Accepted  bool     `json:"accepted,omitempty"`
}

// Subject is the control that a step acted on.
type Subject struct {
	// Key is the same for all steps on one element.
	Key       string `json:"key"`
	Role      string `json:"role"`
	Name      string `json:"name"`
	Context   string `json:"context"`
	Origin    string `json:"origin"`
	Unmatched bool   `json:"unmatched,omitempty"`
}

// Place is where a control stands.
type Place struct {
	Origin string `json:"origin"`
	// Row holds the first texts of the control's row.
	Row []string `json:"row"`
	// Context is the part of those that an action is told of.
	Context string `json:"context,omitempty"`
	// Destination is set for a link that leads somewhere by itself.
	Destination string `json:"destination,omitempty"`
	Checked     bool   `json:"checked,omitempty"`
}
