package gate

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/redact"
	"bsk/daemon/internal/risk"
	"bsk/extension/protocol"
)

// Decide asks the policy that is in force.
func (g *Gate) Decide(url string, action policy.Action) policy.Decision {
	return g.Policy.Current().Decide(string(g.Caller.Principal), url, action)
}

// Require fails if the policy denies an action at an address. The rule goes into the command's records.
func (g *Gate) Require(url string, action policy.Action) error {
	decision, reason := g.Decide(url, action), "action_denied"
	if decision.Verdict == policy.Deny {
		if reading := g.Decide(url, policy.Read); reading.Verdict == policy.Deny {
			decision, reason = reading, "site_denied"
		}
	}
	g.decision.by, g.decision.rule, g.decision.url = "policy", decision.Rule.String(), url
	if decision.Verdict != policy.Deny {
		return nil
	}
	return g.deny(decision, reason)
}

func (g *Gate) deny(decision policy.Decision, reason string) error {
	g.decision.by, g.decision.rule = "policy", decision.Rule.String()
	return client.Errorf(client.PermissionDenied, "the policy refuses this: %s", decision.Reason).
		WithReason(reason).With("rule", decision.Rule.String()).
		WithHint("do not look for a way round: tell the person, who can change it on the host; see `bsk policy show`")
}

// Hides reports whether the policy, or the lack of a grant, keeps a tab's title and address from the caller.
func (g *Gate) Hides(url string) bool {
	if !IsOnSite(url) {
		principal, rules := string(g.Caller.Principal), g.Policy.Current()
		return url != "" && url != "about:blank" && (rules.Summary(principal).OnlyAllowed || rules.NeedsConsent(principal, url))
	}
	return g.Decide(url, policy.Read).Verdict == policy.Deny || g.Session.Screen.Level(url) == policy.NoAccess
}

// InPlaceOf returns the title and the address that stand for a hidden tab's. One that the person could still allow shows its host.
func (g *Gate) InPlaceOf(url string) (title, address string) {
	if !IsOnSite(url) || g.Decide(url, policy.Read).Verdict == policy.Deny {
		return "(hidden by policy)", ""
	}
	return "(no access)", originOf(strings.TrimPrefix(url, "blob:"))
}

// IsOnSite is [policy.IsOnSite], for the packages that act.
func IsOnSite(url string) bool { return policy.IsOnSite(url) }

// authorize asks the policy and, where that says so or a grant is lacking, the person.
func (g *Gate) authorize(ctx context.Context, in intent.Intent) error {
	g.decision = decision{element: elementName(in.Element.Role, in.Element.Name)}
	if in.Kind == intent.DismissDialog { // or a denied page could never be left
		g.decision.url = in.URLs[0]
		return g.confineFor(ctx, in)
	}
	asked, err := g.review(in)
	if err != nil {
		return err
	}
	if err := g.admitAll(ctx, in); err != nil {
		return err
	}
	if err := g.confineFor(ctx, in); err != nil {
		return err
	}
	if err := g.reviewForeseen(ctx, in, &asked); err != nil {
		return err
	}
	if asked.site != nil {
		if err := g.confirm(ctx, in, asked); err != nil {
			return err
		}
	}
	// The policy may have changed while the person thought.
	agreed := g.decision
	if agreed.by == "person" {
		_, err = g.review(in)
	}
	if err == nil {
		g.decision = agreed
	}
	return err
}

func (g *Gate) admitAll(ctx context.Context, in intent.Intent) error {
	urls, level := in.URLs, policy.MayRead
	if in.Destination != "" {
		urls = []string{in.Destination}
	}
	if in.Kind == intent.Evaluate {
		level = policy.MayWrite
	}
	for _, url := range urls {
		if err := g.Admit(ctx, url, level); err != nil {
			return err
		}
	}
	return nil
}

// request is what the person must agree to.
type request struct {
	action  policy.Action
	finding risk.Finding
	// site is nil if the policy allows the action without them, and empty for a blank page.
	site *string
	// foreseen is the write that the input will cause, if that is known.
	foreseen *protocol.Outgoing
}

// review puts an intent to the policy of each of its addresses.
func (g *Gate) review(in intent.Intent) (r request, _ error) {
	if in.Destination != "" {
		return r, g.Require(in.Destination, policy.Navigate)
	}
	r.action = actionOf(in)
	for _, url := range in.URLs {
		if err := g.Require(url, r.action); err != nil {
			return r, err
		}
		if found, risky := g.judge(in, url); risky {
			r.finding = found
		}
	}
	if r.finding.Kind != "" {
		r.action = policy.Irreversible
	}
	for _, url := range in.URLs {
		if err := g.Require(url, r.action); err != nil {
			return r, err
		}
		if decision := g.Decide(url, r.action); decision.Verdict == policy.Ask {
			r.site = &decision.Site
		}
	}
	return r, nil
}

// actionOf returns no action for a kind that it does not name, and the policy refuses that.
func actionOf(in intent.Intent) policy.Action {
	switch in.Kind {
	case intent.Fill, intent.Select:
		return policy.Type
	case intent.Upload, intent.UploadByClick, intent.Drop:
		return policy.Upload
	case intent.Evaluate:
		return policy.Evaluate
	case intent.Press, intent.AcceptDialog:
		if in.Dialog.EntersText || keyTypes(in.Key, in.Element.Control) {
			return policy.Type
		}
		return policy.Click
	case intent.Click, intent.Hover, intent.Wheel, intent.Scroll, intent.Focus, intent.Blur, intent.Drag, intent.Reload:
		return policy.Click
	default:
		return ""
	}
}

// movingKeys leave the text of a field as it is.
var movingKeys = strings.Fields("Tab Escape ArrowLeft ArrowRight ArrowUp ArrowDown Home End PageUp PageDown Shift Control Alt Meta")

func keyTypes(key string, control *protocol.Control) bool {
	if key == "" || control == nil || !control.TakesText {
		return utf8.RuneCountInString(key) == 1 && key != " "
	}
	return !slices.Contains(movingKeys, key) && (key != "Enter" || !control.SubmitsOnEnter)
}

// judge says whether input looks irreversible.
func (g *Gate) judge(in intent.Intent, url string) (risk.Finding, bool) {
	var rules risk.Rules
	rules.Confirm, rules.Never = g.Policy.Current().ConfirmWords(string(g.Caller.Principal), url)
	control := in.Element.Control
	switch {
	case in.Dialog.BeforeUnload:
		return risk.Finding{}, false
	case strings.Contains(in.Dialog.Message, redact.Mask): // an agent could mask the telling word, by typing it as a password
		return risk.Finding{Kind: risk.Commit, Reason: "a part of the dialog is masked"}, true
	case in.Kind == intent.AcceptDialog:
		return risk.Judge(risk.Control{Confirm: in.Dialog.Message}, rules)
	case control == nil || !activates(in, control.TakesText):
		return risk.Finding{}, false
	case control.Opaque:
		return risk.Finding{Kind: risk.Commit, Reason: "it may land inside a frame, on a control that the agent has not named"}, true
	}
	judged := risk.Control{
		Role:      control.Role,
		Name:      control.Name,
		InputType: control.InputType,
		Href:      control.Href,
		Language:  control.Language,
		Folds:     control.Folds,
	}
	if control.Icon != nil {
		judged.Icon = risk.Icon(*control.Icon)
	}
	if control.Form != nil {
		judged.Form = risk.Form(*control.Form)
	}
	if control.Dialog != nil {
		judged.Dialog = risk.Dialog(*control.Dialog)
	}
	// Enter on a checkbox, say, submits its form as it does in a text field.
	if in.Key == "Enter" && (control.TakesText || control.SubmitsOnEnter) && control.Role != "searchbox" {
		judged.Role, judged.InputType = "textbox", ""
	}
	return risk.Judge(judged, rules)
}

// activates reports whether input would set its target off. A kind that is not known to be harmless does.
func activates(in intent.Intent, takesText bool) bool {
	switch in.Kind {
	case intent.Press:
		return in.Key == "Enter" || in.Key == " " && !takesText
	case intent.Hover, intent.Wheel, intent.Scroll, intent.Focus, intent.Blur, intent.Fill, intent.Select, intent.Upload, intent.Drop:
		return false
	default:
		return !takesText
	}
}
