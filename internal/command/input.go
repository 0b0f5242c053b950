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
		Group: Acting, Access: DriveTab, Mutates: true, Step: true, Expects: true, Timeout: 30 * time.Second,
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
var Click = define(pointer("click", "Click an element", `click "button 'Save'"`),
	func(out *Printer, _ client.ClickParams, r client.PointerResult) {
		out.Line("click ok %s at=%s", used(r.Used), at(r.Point))
	})

// Hover moves the pointer onto an element.
var Hover = define(pointer("hover", "Move the pointer onto an element", `hover "button 'Save'"`),
	func(out *Printer, _ client.HoverParams, r client.PointerResult) {
		out.Line("hover ok %s at=%s", used(r.Used), at(r.Point))
	})

// TextSource names the other places that a text may come from.
type TextSource struct {
	File string `json:"-" flag:"file" help:"take the text from this file; - is standard input"`
	Env  string `json:"-" flag:"env" help:"take the text from this environment variable, and never show it"`
}

// FillParams are those of fill on the command line.
type FillParams struct {
	client.FillParams
	TextSource
}

// TypeParams are those of type on the command line.
type TypeParams struct {
	client.TypeParams
	TextSource
	NoClear bool `json:"-" flag:"no-clear" hidden:"true" help:"changes nothing, since type never clears"`
}

// TextOf returns where the parameters of fill or type keep their text, and nil for any others.
func TextOf(params any) **string {
	switch p := params.(type) {
	case *FillParams:
		return &p.Value
	case *TypeParams:
		return &p.Value
	default:
		return nil
	}
}

// LacksText reports whether the parameters are those of a fill or a type that has nothing to enter.
func LacksText(params any) bool {
	fill, fills := params.(*FillParams)
	text := TextOf(params)
	return text != nil && *text == nil && (!fills || fill.FromSecret == "")
}

// Fill replaces a field's content.
var Fill = define(typing("fill", "Replace the text of a field or an editor", `fill "textbox 'Name'" --value Dune`),
	func(out *Printer, p FillParams, r client.FillResult) {
		printEntered(out, "fill", p.Secret || p.Env != "" || p.FromSecret != "", r)
	}).Runs(func(ctx context.Context, env *Env, p FillParams) (client.FillResult, error) {
	if p.FromSecret != "" {
		if p.TextSource != (TextSource{}) {
			return client.FillResult{}, client.Errorf(client.InvalidParams, "--from-secret does not go with --file or --env").
				WithReason(ReasonParse)
		}
		return env.Session.Fill(ctx, p.FillParams)
	}
	value, err := p.resolve(env, p.Value)
	if err != nil {
		return client.FillResult{}, err
	}
	p.Value, p.Secret = &value, p.Secret || p.Env != ""
	return env.Session.Fill(ctx, p.FillParams)
})

// Type types at the caret, or appends.
var Type = define(
	typing("type", "Type at the caret, where a newline is Enter; or append to a target", `type "textbox 'Name'" --value Dune`),
	func(out *Printer, p TypeParams, r client.FillResult) {
		name := "type"
		if p.Target != "" {
			name = "fill"
		}
		printEntered(out, name, p.Secret || p.Env != "", r)
	},
).Runs(func(ctx context.Context, env *Env, p TypeParams) (client.FillResult, error) {
	value, err := p.resolve(env, p.Value)
	if err != nil {
		return client.FillResult{}, err
	}
	p.Value, p.Secret = &value, p.Secret || p.Env != ""
	return env.Session.Type(ctx, p.TypeParams)
})

func printEntered(out *Printer, name string, secret bool, r client.FillResult) {
	length := fmt.Sprint(r.ValueLength)
	if secret {
		length = "hidden"
	}
	out.Line("%s ok %s length=%s", name, used(r.Used), length)
}

// resolve returns the text from the one place that was named.
func (s TextSource) resolve(env *Env, value *string) (string, error) {
	switch {
	case value != nil && s.File == "" && s.Env == "":
		return *value, nil
	case value == nil && s.File != "" && s.Env == "":
		return readText(env, s.File)
	case value == nil && s.File == "" && s.Env != "":
		return readVariable(s.Env)
	default:
		return "", client.Errorf(client.InvalidParams, "give exactly one of --value, --file and --env").
			WithReason(ReasonParse).WithHint("`--file -` reads standard input")
	}
}

func readVariable(name string) (string, error) {
	value, set := os.LookupEnv(name)
	if !set {
		return "", client.Errorf(client.Local, "the variable %s is not set", name).WithHint("export it, then try again")
	}
	return value, nil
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
var Select = define(typing("select", "Choose in a select element or a custom dropdown", `select "combobox 'Size'" --value Large`),
	func(out *Printer, _ client.SelectParams, r client.SelectResult) {
		out.Line("select ok %s multiple=%t values=%s labels=%s",
			used(r.Used), r.Multiple, bracketed(r.SelectedValues), bracketed(r.SelectedLabels))
	})

// Focus focuses an element.
var Focus = define(action("focus", "Give an element the page's focus", `focus "textbox 'Name'"`),
	func(out *Printer, _ client.TargetParams, r client.FocusResult) {
		out.Line("focus ok %s focused=%t", used(r.Used), r.Focused)
	})

// Blur takes the focus from an element.
var Blur = define(action("blur", "Take the page's focus from an element", `blur "textbox 'Name'"`),
	func(out *Printer, _ client.TargetParams, r client.FocusResult) {
		out.Line("blur ok %s was_focused=%t focused=%t", used(r.Used), r.WasFocused != nil && *r.WasFocused, r.Focused)
	})

// ScrollTo brings an element into view.
var ScrollTo = define(action("scroll-to", "Bring an element into view", `scroll-to "button 'Save'"`),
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
var Drag = define(action("drag", "Drag an element onto another, or by a distance", `drag "button 'Save'" --dx 40`),
	func(out *Printer, _ client.DragParams, r client.DragResult) {
		out.Line("drag ok tab=%d from=%s to=%s", r.TabID, at(r.Source), at(r.Target))
	})
