// Package protocol is what the daemon and the extension say to each other. The extension's
// TypeScript types are generated from it, so the two cannot drift apart.
package protocol

import (
	"encoding/json"
	"reflect"
)

// Version changes whenever a daemon and an extension of different versions could misunderstand
// each other.
const Version = 3

// ExtensionID follows from the key in the manifest.
const ExtensionID = "cfbbmfgbkfgmgogpiciepgcmcfppobej"

// Path is where the daemon accepts the WebSocket.
const Path = "/link"

// Op is something that the daemon can ask of the extension.
type Op[Args, Result any] struct{ Name string }

// TabOp is an Op that can carry input. In the daemon, only package tab can send one.
type TabOp[Args, Result any] Op[Args, Result]

// Function is a function of the page script. It may scroll and move the focus, and changes nothing else.
type Function[Args, Result any] struct{ Name string }

// Input is a function of the page script that changes the page, and so needs a permit.
type Input[Args, Result any] Function[Args, Result]

// Event is something that the extension tells the daemon unasked.
type Event[Data any] struct{ Name string }

// Declaration is an Op, a Function or an Event, for the generator.
type Declaration struct {
	Table, Name  string
	Args, Result reflect.Type // an event has no result
}

// Declarations lists everything declared in this package.
var Declarations []Declaration

func op[A, R any](name string) Op[A, R] {
	Declarations = append(Declarations, Declaration{"Operations", name, reflect.TypeFor[A](), reflect.TypeFor[R]()})
	return Op[A, R]{name}
}

func tabOp[A, R any](name string) TabOp[A, R] { return TabOp[A, R](op[A, R](name)) }

func input[A, R any](name string) Input[A, R] { return Input[A, R](function[A, R](name)) }

func function[A, R any](name string) Function[A, R] {
	Declarations = append(Declarations, Declaration{"PageFunctions", name, reflect.TypeFor[A](), reflect.TypeFor[R]()})
	return Function[A, R]{name}
}

func event[D any](name string) Event[D] {
	Declarations = append(Declarations, Declaration{"Events", name, reflect.TypeFor[D](), nil})
	return Event[D]{name}
}

// Envelopes are the types that carry the declarations, for the generator.
var Envelopes = []any{Config{}, Challenge{}, Proof{}, Welcome{}, Request{}, Message{}}

// Empty is no arguments, or no result.
type Empty struct{}

// Config is the file config.json, which bsk writes beside an unpacked extension.
type Config struct {
	Version int    `json:"version"`
	Port    int    `json:"port"`
	Key     string `json:"key"`
	Profile string `json:"profile,omitempty"` // set in a dedicated profile
}

// Challenge is the first message in each direction. The daemon's also carries its proof.
//
// A proof is the hex HMAC-SHA256, under the key, of
// "ROLE PORT EXTENSION-NONCE DAEMON-NONCE". The port keeps another listener from relaying it.
type Challenge struct {
	Nonce string `json:"nonce"`
	Proof string `json:"proof,omitempty"`
}

// Proof is the extension's second message, sent only once the daemon has proved itself.
type Proof struct {
	Proof string `json:"proof"`
	Hello Hello  `json:"hello"`
}

// Hello describes a browser.
type Hello struct {
	Protocol         int      `json:"protocol"`
	InstanceID       string   `json:"instanceId"`
	BrowserName      string   `json:"browserName"`
	BrowserVersion   string   `json:"browserVersion"`
	ExtensionVersion string   `json:"extensionVersion"`
	OS               string   `json:"os"`
	Label            string   `json:"label"`
	Profile          string   `json:"profile,omitempty"`
	Sessions         []string `json:"sessions"`
}

// Welcome ends the handshake. If the protocols differ, the link stays up but carries no work, so
// that both ends can tell the person what to upgrade.
type Welcome struct {
	Protocol      int    `json:"protocol"`
	DaemonVersion string `json:"daemonVersion"`
}

// Request goes from the daemon to the extension. One without an ID gets no reply, one with only
// Cancel abandons that request, and an empty one answers a heartbeat.
type Request struct {
	ID      int    `json:"id,omitempty"`
	Op      string `json:"op,omitempty"`
	Session string `json:"session,omitempty"`
	Args    any    `json:"args,omitempty"`
	Cancel  int    `json:"cancel,omitempty"`
}

// Message goes from the extension to the daemon: a reply, an event, or, if empty, a heartbeat.
type Message struct {
	ID      int             `json:"id,omitempty"`
	Event   string          `json:"event,omitempty"`
	Session string          `json:"session,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	Error   *Refusal        `json:"error,omitempty"`
}

// Refusal is a failed request. Code is one of the client's error codes.
type Refusal struct {
	Code    string `json:"code"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Dispatch is how far this request's input got. A request without an operation has none.
	Dispatch Dispatch `json:"dispatch,omitempty"`
}

// LabelChanged says that the person renamed the browser.
var LabelChanged = event[Label]("label.changed")

// Label is the person's name for a browser.
type Label struct {
	Label string `json:"label"`
}
