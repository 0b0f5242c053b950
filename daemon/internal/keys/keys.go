// Package keys turns the name of a key into what a keyboard with the US layout would send.
package keys

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bsk/client"
)

// Modifiers is a set of held keys, in the bits that DevTools uses.
type Modifiers int64

// The modifiers.
const (
	Alt Modifiers = 1 << iota
	Ctrl
	Meta
	Shift
)

// ParseModifiers reads modifiers by any of their usual names.
func (k Keyboard) ParseModifiers(names []string) (Modifiers, error) {
	var set Modifiers
	for _, name := range names {
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "alt", "option", "opt":
			set |= Alt
		case "ctrl", "control":
			set |= Ctrl
		case "meta", "cmd", "command", "super":
			set |= Meta
		case "mod", "controlormeta":
			set |= k.shortcut()
		case "shift":
			set |= Shift
		case "":
		default:
			return 0, client.Errorf(client.InvalidParams, "%q is not a modifier", name).
				WithHint("use alt, ctrl, meta, shift, or mod for meta on a Mac and ctrl elsewhere")
		}
	}
	return set, nil
}

// Names lists the modifiers in the set.
func (m Modifiers) Names() []string {
	names := []string{}
	for bit, name := range []string{"alt", "ctrl", "meta", "shift"} {
		if m&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Chord is one key with its modifiers.
type Chord struct {
	Key, Code string
	KeyCode   int64
	// Text is what the key types, if anything.
	Text string
	// Held are the modifiers that were asked for, and Shifted says that the character needs Shift.
	Held    Modifiers
	Shifted bool
	// Edit is the editing command that the system would send with the key, if any.
	Edit string
}

// Modifiers are all that are down with the key.
func (c Chord) Modifiers() Modifiers {
	if c.Shifted {
		return c.Held | Shift
	}
	return c.Held
}

// Pastes reports whether the chord would put the person's clipboard into the page.
func (c Chord) Pastes() bool {
	return c.Code == "KeyV" && c.Held&(Ctrl|Meta) != 0 || c.Code == "Insert" && c.Held&Shift != 0
}

// Copies reports whether the chord would overwrite the person's clipboard, by copying or by cutting.
func (c Chord) Copies() bool {
	return slices.Contains([]string{"KeyC", "KeyX", "Insert"}, c.Code) && c.Held&(Ctrl|Meta) != 0 ||
		c.Code == "Delete" && c.Held == Shift
}

// Parse reads a key such as "Enter", "Ctrl+A", "+" or "é".
func (k Keyboard) Parse(chord string, held []string) (Chord, error) {
	name := chord
	if plus := strings.LastIndex(chord[:max(len(chord)-1, 0)], "+"); plus > 0 { // a last + is the key itself
		name, held = chord[plus+1:], append(strings.Split(chord[:plus], "+"), held...)
	}
	modifiers, err := k.ParseModifiers(held)
	if err != nil {
		return Chord{}, err
	}
	key, known := named(name)
	if char, size := utf8.DecodeRuneInString(name); !known && size > 0 && size == len(name) && unicode.IsGraphic(char) {
		key, known = character(char, modifiers), true
	}
	if !known {
		return Chord{}, client.Errorf(client.InvalidParams, "%q is not a key", name).
			WithHint("use one character, or a name such as Enter, Tab, Escape or ArrowDown; `bsk fill` types text")
	}
	key.Held, key.Edit = modifiers, k.edit(key.Code, modifiers)
	if modifiers&^Shift != 0 {
		key.Text = ""
	}
	return key, nil
}

// Unidentified is a key that means nothing and types nothing, as a touch keyboard sends.
var Unidentified = Chord{Key: "Unidentified"}

// Typing returns the key that types a character.
func Typing(char rune) Chord { return character(char, 0) }

// The characters of the keys that are not letters, without and with Shift.
const (
	plain   = "0123456789;=,-./`[\\]'"
	shifted = ")!@#$%^&*(:+<_>?~{|}\""
)

func character(char rune, held Modifiers) Chord {
	key := Chord{Key: string(char)}
	switch index := max(strings.IndexRune(plain, char), strings.IndexRune(shifted, char)); {
	case char == ' ':
		key.Code, key.KeyCode = "Space", ' '
	case char < utf8.RuneSelf && unicode.IsLetter(char):
		upper := unicode.ToUpper(char)
		key.Code, key.KeyCode = "Key"+string(upper), int64(upper)
		switch {
		case held&Shift != 0:
			key.Key = string(upper)
		case held != 0: // Ctrl+A means the key, not the capital
			key.Key = string(unicode.ToLower(char))
		default:
			key.Shifted = char == upper
		}
	case index >= 0:
		key.Code, key.KeyCode = symbolKey(index)
		key.Shifted = strings.ContainsRune(shifted, char)
		if held&Shift != 0 {
			key.Key = shifted[index : index+1]
		}
	}
	key.Text = key.Key
	return key
}

func symbolKey(index int) (code string, keyCode int64) {
	if index < 10 {
		return fmt.Sprintf("Digit%d", index), int64('0' + index)
	}
	codes := strings.Fields("Semicolon Equal Comma Minus Period Slash Backquote BracketLeft Backslash BracketRight Quote")
	keyCodes := []int64{186, 187, 188, 189, 190, 191, 192, 219, 220, 221, 222}
	return codes[index-10], keyCodes[index-10]
}

func named(name string) (Chord, bool) {
	aliases := map[string]string{
		"return": "Enter", "esc": "Escape", "del": "Delete", "ctrl": "Control", "cmd": "Meta",
		"left": "ArrowLeft", "up": "ArrowUp", "right": "ArrowRight", "down": "ArrowDown",
	}
	keyCodes := map[string]int64{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Shift": 16, "Control": 17, "Alt": 18, "CapsLock": 20, "Escape": 27, "Space": 32,
		"PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
		"Insert": 45, "Delete": 46, "Meta": 91, "ContextMenu": 93,
	}
	for i := range int64(12) {
		keyCodes[fmt.Sprintf("F%d", i+1)] = 112 + i
	}
	for key, keyCode := range keyCodes {
		if !strings.EqualFold(key, name) && aliases[strings.ToLower(name)] != key {
			continue
		}
		chord := Chord{Key: key, Code: key, KeyCode: keyCode}
		switch key {
		case "Enter":
			chord.Text = "\r"
		case "Space":
			chord.Key, chord.Text = " ", " "
		case "Shift", "Control", "Alt", "Meta":
			chord.Code += "Left"
		}
		return chord, true
	}
	return Chord{}, false
}
