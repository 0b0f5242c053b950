// Package intent describes input that is about to be sent, so that the gate can decide on it.
package intent

import "bsk/extension/protocol"

// Kind is a kind of input.
type Kind int

// The kinds of input.
const (
	Click Kind = iota + 1
	Hover
	Wheel
	Scroll
	Focus
	Blur
	Drag
	Press
	Fill
	Select
	Upload        // into a file input
	UploadByClick // into the file chooser that a click opens
	Drop          // of files
	Evaluate
	AcceptDialog
	DismissDialog
	Navigate
	Reload
	Back
	Forward
	OpenLink
	Fetch // a GET to the page's origin
)

var verbs = map[Kind]string{
	Click: "click", Hover: "hover", Wheel: "wheel", Scroll: "scroll to", Focus: "focus", Blur: "blur", Drag: "drag", Press: "press",
	Fill: "fill", Select: "select", Upload: "upload to", UploadByClick: "click", Drop: "drop files on", Evaluate: "evaluate",
	AcceptDialog: "accept dialog", DismissDialog: "dismiss dialog",
	Navigate: "navigate", Reload: "reload", Back: "go back", Forward: "go forward", OpenLink: "open link", Fetch: "fetch",
}

// String is the kind's verb, for people. No decision depends on it.
func (k Kind) String() string { return verbs[k] }

// ReachesDocument is false for input that the browser takes itself: a navigation, a request, or the answer to a dialog.
func (k Kind) ReachesDocument() bool {
	switch k {
	case AcceptDialog, DismissDialog, Navigate, Reload, Back, Forward, OpenLink, Fetch:
		return false
	default:
		return true
	}
}

// Intent is input that is about to be sent.
type Intent struct {
	Kind Kind
	// Document is the one that the input is for, if its kind reaches one.
	Document protocol.DocumentRef
	// URLs are the addresses whose rules apply: the page's, and then those of the frames that the input reaches.
	URLs []string
	// Source is the address by which Document is judged.
	Source string
	// Destination is where a navigation or a request leads.
	Destination string
	// Element is the target, with its ref. Its Role is empty if there is none.
	Element protocol.Element

	Key    string  // of a press
	Script string  // of an evaluation
	Dialog Dialog  // that is being answered
	Secret *Secret // that a fill enters
}

// Secret is a stored secret, without its value.
type Secret struct {
	Name, ID string
	// Password is false for a one-time code.
	Password bool
	// Sites are the origins that it is for.
	Sites []string
}

// Dialog is a JavaScript dialog and its answer.
type Dialog struct {
	Message string
	// BeforeUnload marks the browser's own question whether to leave the page.
	BeforeUnload bool
	// EntersText says that the answer is a text of the agent's.
	EntersText bool
}
