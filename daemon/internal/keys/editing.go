package keys

import "strings"

// Keyboard is the kind of keyboard that a browser's system has.
type Keyboard int

// The keyboards.
const (
	PC Keyboard = iota
	Mac
)

// KeyboardOf takes a system as chrome.runtime.getPlatformInfo names it.
func KeyboardOf(system string) Keyboard {
	if system == "mac" {
		return Mac
	}
	return PC
}

// shortcut is the modifier that is called Mod.
func (k Keyboard) shortcut() Modifiers {
	if k == Mac {
		return Meta
	}
	return Ctrl
}

// edits are the editing commands of chords, by their modifier and code.
var edits = map[Modifiers]map[string]string{
	// macOS itself turns these into commands, and synthesized keys do not pass through it.
	Meta: {
		"KeyA": "selectAll", "KeyZ": "undo", "Backspace": "deleteToBeginningOfLine",
		"ArrowLeft": "moveToLeftEndOfLine", "ArrowRight": "moveToRightEndOfLine",
		"ArrowUp": "moveToBeginningOfDocument", "ArrowDown": "moveToEndOfDocument",
	},
	// The browser knows these everywhere but on a Mac. An agent in a sandbox cannot tell that it is on one.
	Ctrl: {
		"KeyA": "selectAll", "KeyZ": "undo", "KeyY": "redo", "Backspace": "deleteWordBackward", "Delete": "deleteWordForward",
		"ArrowLeft": "moveWordLeft", "ArrowRight": "moveWordRight", "ArrowUp": "moveParagraphBackward", "ArrowDown": "moveParagraphForward",
		"Home": "moveToBeginningOfDocument", "End": "moveToEndOfDocument",
	},
}

// edit returns the editing command that must go with a chord for it to do anything, if there is one.
func (k Keyboard) edit(code string, held Modifiers) string {
	name := edits[held&^Shift][code]
	switch {
	case held&Ctrl != 0 && k != Mac:
		return ""
	case held&Shift == 0:
		return name
	case name == "undo":
		return "redo"
	case strings.HasPrefix(name, "move"):
		return name + "AndModifySelection"
	default:
		return ""
	}
}
