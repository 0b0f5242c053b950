package act

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/keys"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

func init() {
	command.Bind(Commands, command.Press, (*Actor).press)
	command.Bind(Commands, command.Focus, func(a *Actor, ctx context.Context, p client.TargetParams) (client.FocusResult, error) {
		return a.moveFocus(ctx, intent.Focus, p.Target)
	})
	command.Bind(Commands, command.Blur, func(a *Actor, ctx context.Context, p client.TargetParams) (client.FocusResult, error) {
		return a.moveFocus(ctx, intent.Blur, p.Target)
	})
}

// keyEvent is Input.dispatchKeyEvent, with only the fields that the extension lets through.
type keyEvent struct {
	Type      string         `json:"type"`
	Modifiers keys.Modifiers `json:"modifiers,omitempty"`
	Text      string         `json:"text,omitempty"`
	Key       string         `json:"key"`
	Code      string         `json:"code,omitempty"`
	KeyCode   int64          `json:"windowsVirtualKeyCode,omitempty"`
	Commands  []string       `json:"commands,omitempty"`
}

// stroke returns a key's going down and its coming up.
func stroke(chord keys.Chord) []protocol.Command {
	up := keyEvent{Type: "keyUp", Modifiers: chord.Modifiers(), Key: chord.Key, Code: chord.Code, KeyCode: chord.KeyCode}
	down := up
	down.Type, down.Text = "rawKeyDown", chord.Text
	if chord.Text != "" {
		down.Type = "keyDown"
	}
	if chord.Edit != "" {
		down.Commands = []string{chord.Edit}
	}
	return []protocol.Command{{Method: input.CommandDispatchKeyEvent, Params: down}, {Method: input.CommandDispatchKeyEvent, Params: up}}
}

// strokeOf is stroke for a key that this package names itself.
func strokeOf(name string) []protocol.Command {
	chord, err := keys.PC.Parse(name, nil)
	if err != nil {
		panic(err)
	}
	return stroke(chord)
}

// focusing returns the check for keys. Without a target, it follows the focus down into frames.
func (a *action) focusing(args protocol.FocusArgs, focused *protocol.Focused) check {
	return func(ctx context.Context, at read.Spot) (_ protocol.Element, doc *tab.Document, err error) {
		args.Locator = at.Locator
		for frame := at.Frame; ; {
			*focused, doc, err = runCheck(ctx, a, frame, protocol.Focus, args)
			if err != nil || focused.Frame == 0 {
				a.witnesses = []tab.Frame{frame}
				return focused.Element, doc, err
			}
			if frame, err = a.tab.FrameIn(ctx, tab.Handle{Doc: doc, Node: focused.Frame}); err != nil {
				return protocol.Element{}, nil, err
			}
		}
	}
}

// keyboard is that of the browser's machine, which in remote mode is not the daemon's.
func (actor *Actor) keyboard(ctx context.Context) (keys.Keyboard, error) {
	system, err := actor.window.System(ctx)
	return keys.KeyboardOf(system), err
}

// press presses a key.
func (actor *Actor) press(ctx context.Context, p client.PressParams) (none client.PressResult, _ error) {
	keyboard, err := actor.keyboard(ctx)
	if err != nil {
		return none, err
	}
	chord, err := keyboard.Parse(p.Key, p.Modifiers)
	if err != nil {
		return none, err
	}
	if chord.Pastes() {
		return none, client.Errorf(client.PermissionDenied, "that key would paste the person's clipboard").
			WithReason("clipboard_off_limits").WithHint("use `bsk fill` to enter text")
	}
	if chord.Copies() {
		return none, client.Errorf(client.PermissionDenied, "that key would overwrite the person's clipboard").
			WithReason("clipboard_off_limits").WithHint("read text with `bsk observe`, and remove it with Backspace or `bsk fill`")
	}
	a := actor.newAction(intent.Press)
	a.intent.Key = chord.Key
	if err := a.ready(ctx, p.Target, a.focusing(protocol.FocusArgs{}, new(protocol.Focused))); err != nil {
		return none, err
	}
	events, send := stroke(chord), a.input
	if p.HoldMS > 0 || chord.Key == "Enter" {
		if err := a.input(ctx, events[0]); err != nil {
			return none, err
		}
		events, send = events[1:], a.release
		if err := watch.Sleep(ctx, client.Millis(p.HoldMS).Duration()); err != nil {
			a.letGo(ctx, events...)
			return none, err
		}
		a.awaitSubmission(ctx)
	}
	if err := send(ctx, events...); err != nil {
		return none, err
	}
	result := client.PressResult{TabID: actor.tab.ID, Key: chord.Key, Code: chord.Code, Modifiers: chord.Held.Names()}
	result.Effects, err = a.conclude(ctx, ending{patience: clickPatience})
	return result, err
}

// awaitSubmission lets a form that a key has submitted leave before the key comes up, as it does
// under a finger. A page that watches keyup for unsaved changes would otherwise ask whether to leave.
func (a *action) awaitSubmission(ctx context.Context) {
	_, _, _ = tab.Run(ctx, a.tab, tab.Frame{}, protocol.Probe, protocol.Locator{}) // the page's events come before its answer
	a.tab.AwaitRequestedNavigation(ctx, a.began)
}

func (actor *Actor) moveFocus(ctx context.Context, kind intent.Kind, target client.Target) (none client.FocusResult, _ error) {
	a, blur := actor.newAction(kind), kind == intent.Blur
	var focused protocol.Focused
	if err := a.ready(ctx, target, a.focusing(protocol.FocusArgs{Blur: blur, CheckOnly: true}, &focused)); err != nil {
		return none, err
	}
	if err := change(ctx, a, protocol.MoveFocus, protocol.FocusArgs{Locator: a.handle.Locator(), Blur: blur}, &focused); err != nil {
		return none, err
	}
	result := client.FocusResult{Used: a.used(), Focused: focused.Focused}
	if blur {
		result.WasFocused = &focused.WasFocused
	}
	effects, err := a.conclude(ctx, ending{unwitnessed: true})
	result.Effects = tab.WithoutNoChange(effects)
	return result, err
}
