package command

import (
	"context"
	"fmt"
	"os"
	"time"

	"bsk/client"
)

// action describes a command that sends input to a page.
func action(name, summary, example string) Spec {
	return Spec{
		Name: name, Summary: summary, Example: example,
		Group: Acting, Access: DriveTab, Mutates: true, Step: true, Timeout: 30 * time.Second,
	}
}

// single is action for one piece of input.
func single(name, summary, example string) Spec {
	spec := action(name, summary, example)
	spec.SingleInput = true
	return spec
}

// pointer is single for a command whose result holds nothing that an agent needs.
func pointer(name, summary, example string) Spec {
	spec := single(name, summary, example)
	spec.WithoutReceipt = func(used client.Used, report client.Report) any {
		return &client.PointerResult{Used: used, Report: report}
	}
	return spec
}

// typing is action for a command that enters text or makes a choice.
func typing(name, summary, example string) Spec {
	spec := action(name, summary, example)
	spec.Needs = "type"
	return spec
}

// Click clicks an element.
var Click = define(pointer("click", "Click an element", `click 'button "Save"'`),
	func(out *Printer, _ client.ClickParams, r client.PointerResult) {
		out.Line("click ok %s at=%s", used(r.Used), at(r.Point))
	})

// Hover moves the pointer onto an element.
var Hover = define(pointer("hover", "Move the pointer onto an element", `hover 'button "Save"'`),
	func(out *Printer, _ client.HoverParams, r client.PointerResult) {
		out.Line("hover ok %s at=%s", used(r.Used), at(r.Point))
	})

// FillParams add the other places that a value may come from.
type FillParams struct {
	client.FillParams
	File string `json:"-" flag:"file" help:"take the text from this file; - is standard input"`
	Env  string `json:"-" flag:"env" help:"take the text from this environment variable, and never show it"`
}

// Fill replaces a field's content.
var Fill = define(typing("fill", "Replace the text of a field or an editor", `fill 'textbox "Name"' --value Dune`), printFill).
	Runs(fill)

var _ = define(Spec{
	Name: "type", Group: Acting, Access: DriveTab, Mutates: true, Timeout: 30 * time.Second,
	Summary: "Append text: fill --no-clear", Example: `type 'textbox "Name"' --value Dune`, SendsAs: "fill",
}, printFill).Runs(func(ctx context.Context, env *Env, p FillParams) (client.FillResult, error) {
	p.NoClear = true
	return fill(ctx, env, p)
})

func printFill(out *Printer, p FillParams, r client.FillResult) {
	length := fmt.Sprint(r.ValueLength)
	if p.Env != "" || p.Secret {
		length = "hidden"
	}
	out.Line("fill ok %s length=%s", used(r.Used), length)
}

func fill(ctx context.Context, env *Env, p FillParams) (client.FillResult, error) {
	value, err := fillValue(env, p)
	if err != nil {
		return client.FillResult{}, err
	}
	p.Value, p.Secret = &value, p.Secret || p.Env != ""
	return env.Session.Fill(ctx, p.FillParams)
}

func fillValue(env *Env, p FillParams) (string, error) {
	switch {
	case p.Value != nil && p.File == "" && p.Env == "":
		return *p.Value, nil
	case p.Value == nil && p.File != "" && p.Env == "":
		return readText(env, p.File)
	case p.Value == nil && p.File == "" && p.Env != "":
		value, set := os.LookupEnv(p.Env)
		if !set {
			return "", client.Errorf(client.Local, "the variable %s is not set", p.Env).WithHint("export it, then try again")
		}
		return value, nil
	default:
		return "", client.Errorf(client.InvalidParams, "give exactly one of --value, --file and --env").
			WithReason(ReasonParse).WithHint("`--file -` reads standard input")
	}
}

// Press presses a key.
var Press = define(single("press", "Press a key", "press Escape"),
	func(out *Printer, _ client.PressParams, r client.PressResult) {
		held := ""
		if len(r.Modifiers) > 0 {
			held = " modifiers=" + bracketed(r.Modifiers)
		}
		out.Line("press ok tab=%d key=%s code=%s%s", r.TabID, r.Key, r.Code, held)
	})

// Select chooses options.
var Select = define(typing("select", "Choose in a select element or a custom dropdown", `select 'combobox "Size"' --value Large`),
	func(out *Printer, _ client.SelectParams, r client.SelectResult) {
		out.Line("select ok %s multiple=%t values=%s labels=%s",
			used(r.Used), r.Multiple, bracketed(r.SelectedValues), bracketed(r.SelectedLabels))
	})

// Focus focuses an element.
var Focus = define(action("focus", "Give an element the page's focus", `focus 'textbox "Name"'`),
	func(out *Printer, _ client.TargetParams, r client.FocusResult) {
		out.Line("focus ok %s focused=%t", used(r.Used), r.Focused)
	})

// Blur takes the focus from an element.
var Blur = define(action("blur", "Take the page's focus from an element", `blur 'textbox "Name"'`),
	func(out *Printer, _ client.TargetParams, r client.FocusResult) {
		out.Line("blur ok %s was_focused=%t focused=%t", used(r.Used), r.WasFocused != nil && *r.WasFocused, r.Focused)
	})

// ScrollTo brings an element into view.
var ScrollTo = define(action("scroll-to", "Bring an element into view", `scroll-to 'button "Save"'`),
	func(out *Printer, _ client.TargetParams, r client.ScrollResult) {
		out.Line("scroll-to ok %s bounds=%s", used(r.Used), numbers(r.X, r.Y, r.Width, r.Height))
	})

// Wheel turns the mouse wheel.
var Wheel = define(single("wheel", "Turn the mouse wheel", "wheel --delta-y 600"),
	func(out *Printer, p client.WheelParams, r client.WheelResult) {
		if p.Target == "" {
			r.UsedSelector = "viewport-center"
		}
		out.Line("wheel ok %s at=%s delta=%s", used(r.Used), at(r.Point), numbers(r.DeltaX, r.DeltaY))
	})

// Drag drags an element.
var Drag = define(action("drag", "Drag an element onto another, or by a distance", `drag 'button "Save"' --dx 40`),
	func(out *Printer, _ client.DragParams, r client.DragResult) {
		out.Line("drag ok tab=%d from=%s to=%s", r.TabID, at(r.Source), at(r.Target))
	})
