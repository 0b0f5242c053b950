package keys

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Chord{
		"Enter":        {Key: "Enter", Code: "Enter", KeyCode: 13, Text: "\r"},
		"esc":          {Key: "Escape", Code: "Escape", KeyCode: 27},
		"F5":           {Key: "F5", Code: "F5", KeyCode: 116},
		"a":            {Key: "a", Code: "KeyA", KeyCode: 65, Text: "a"},
		"A":            {Key: "A", Code: "KeyA", KeyCode: 65, Text: "A", Shifted: true},
		"Ctrl+A":       {Key: "a", Code: "KeyA", KeyCode: 65, Held: Ctrl},
		"cmd+shift+z":  {Key: "Z", Code: "KeyZ", KeyCode: 90, Held: Meta | Shift, Edit: "redo"},
		"Shift+1":      {Key: "!", Code: "Digit1", KeyCode: 49, Text: "!", Held: Shift},
		"+":            {Key: "+", Code: "Equal", KeyCode: 187, Text: "+", Shifted: true},
		"Ctrl++":       {Key: "+", Code: "Equal", KeyCode: 187, Held: Ctrl, Shifted: true},
		"\"":           {Key: "\"", Code: "Quote", KeyCode: 222, Text: "\"", Shifted: true},
		"é":            {Key: "é", Text: "é"},
		"Alt+ArrowUp":  {Key: "ArrowUp", Code: "ArrowUp", KeyCode: 38, Held: Alt},
		"Shift+Return": {Key: "Enter", Code: "Enter", KeyCode: 13, Text: "\r", Held: Shift},
	} {
		if got, err := PC.Parse(text, nil); err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "hello", "Ctrl+", "Hyper+a", "\n", "F13"} {
		if got, err := PC.Parse(text, nil); err == nil {
			t.Errorf("%q was taken as %+v", text, got)
		}
	}
}

func TestChordsEditOnAMacAsTheyDoElsewhere(t *testing.T) {
	for text, want := range map[string]struct{ pc, mac string }{
		"Mod+A": {"", "selectAll"}, "Ctrl+A": {"", "selectAll"}, "Meta+A": {"selectAll", "selectAll"},
		"Ctrl+Shift+Z": {"", "redo"}, "Ctrl+Shift+End": {"", "moveToEndOfDocumentAndModifySelection"},
		"Ctrl+Shift+A": {}, "Ctrl+Alt+A": {}, "Ctrl+Meta+A": {}, "Shift+ArrowLeft": {}, "a": {},
	} {
		pc, _ := PC.Parse(text, nil)
		mac, _ := Mac.Parse(text, nil)
		if pc.Edit != want.pc || mac.Edit != want.mac {
			t.Errorf("%s: got %q and %q, want %q", text, pc.Edit, mac.Edit, want)
		}
	}
	for system, want := range map[string]Modifiers{"mac": Meta, "win": Ctrl, "linux": Ctrl} {
		if chord, _ := KeyboardOf(system).Parse("Mod+V", nil); chord.Held != want || !chord.Pastes() {
			t.Errorf("%s: Mod+V is %+v", system, chord)
		}
	}
}

func TestChordsThatPasteAreKnown(t *testing.T) {
	for text, want := range map[string]bool{"Ctrl+V": true, "Meta+Shift+v": true, "Shift+Insert": true, "v": false, "Ctrl+A": false} {
		if chord, _ := PC.Parse(text, nil); chord.Pastes() != want {
			t.Errorf("%q: Pastes() is %t", text, !want)
		}
	}
}

func TestChordsThatCopyOrCutAreKnown(t *testing.T) {
	for text, want := range map[string]bool{
		"Ctrl+C": true, "control+x": true, "Cmd+c": true, "Meta+X": true, "Ctrl+Shift+C": true, "Ctrl+Insert": true, "shift+del": true,
		"c": false, "Shift+X": false, "Alt+C": false, "Delete": false, "Ctrl+Delete": false, "Insert": false,
	} {
		if chord, _ := PC.Parse(text, nil); chord.Copies() != want {
			t.Errorf("%q: Copies() is %t", text, !want)
		}
	}
}
