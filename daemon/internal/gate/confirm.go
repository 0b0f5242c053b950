package gate

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/screen"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const forSession = "this site, this session"

// Approvals are what the person has agreed to beyond one action. They do not outlive the daemon.
type Approvals struct {
	// sites holds an approval for each action and site that needs no further question.
	sites sync.Map
	// late holds, for each input that was allowed after its command had given up, when that lapses.
	late sync.Map
	// opener is the last action, if the person approved it. Only the command whose turn it is uses it.
	opener *intent.Intent
}

type approval struct {
	action policy.Action
	site   string
}

// input tells apart what a late answer may be about.
type input struct {
	kind                             intent.Kind
	document                         protocol.DocumentRef
	node                             int
	key, script, dialog, destination string
	secret                           string
}

func inputOf(in intent.Intent) input {
	of := input{in.Kind, in.Document, in.Element.Node, in.Key, in.Script, in.Dialog.Message, in.Destination, ""}
	if in.Secret != nil {
		of.secret = in.Secret.ID
	}
	return of
}

func (a *Approvals) allowOnce(in intent.Intent) {
	a.late.Store(inputOf(in), time.Now().Add(screen.PassLife))
}

func (a *Approvals) take(in intent.Intent) bool {
	until, given := a.late.LoadAndDelete(inputOf(in))
	return given && time.Now().Before(until.(time.Time))
}

func (a *Approvals) cover(action policy.Action, site string) bool {
	_, given := a.sites.Load(approval{action, site})
	return given
}

// confirm asks the person about an input that looks irreversible, or a script, unless they have already agreed.
func (g *Gate) confirm(ctx context.Context, in intent.Intent, r request) error {
	approvals := g.Session.Approvals
	if approvals.cover(r.action, *r.site) {
		g.decision.by, g.decision.rule = "person", forSession
		return nil
	}
	if !g.completesStep(in) {
		err := g.askUnlessAnswered(ctx, in, asking{
			what: phrase(in), finding: r.finding, question: func() protocol.Question { return g.question(ctx, in, r) },
			agreed: func(choice string) error {
				if choice == forSite && *r.site != "" {
					approvals.sites.Store(approval{r.action, *r.site}, true)
				} else {
					approvals.allowOnce(in)
				}
				return nil
			},
		})
		if err != nil {
			return err
		}
	}
	g.noteApproval(approvals.cover(r.action, *r.site), forSession)
	return nil
}

// noteApproval has the person's yes go on record: as one for this input alone or, if it lasts, under a rule.
func (g *Gate) noteApproval(lasts bool, rule string) {
	if !lasts {
		rule = once
	}
	g.decision.by, g.decision.rule, g.decision.approved = "person", rule, true
}

// askUnlessAnswered uses up the one approval of an input, which the person gives now unless they did after its last try.
func (g *Gate) askUnlessAnswered(ctx context.Context, in intent.Intent, a asking) error {
	if g.Session.Approvals.take(in) {
		return nil
	}
	defer g.Session.Approvals.take(in)
	return g.ask(ctx, a)
}

// approvedEffects reports whether the person has agreed to what an input sets off. A yes to a script or to a secret is not that.
func (g *Gate) approvedEffects(in intent.Intent) bool {
	return g.decision.approved && in.Kind != intent.Evaluate && in.Secret == nil
}

// completesStep reports whether input only answers the page's "Are you sure?" about the action that the
// person has just approved, which has itself sent nothing.
func (g *Gate) completesStep(in intent.Intent) bool {
	opener := g.Session.Approvals.opener
	if opener == nil || pageOf(*opener) != pageOf(in) || inDialog(*opener) || g.Session.Screen.Wrote() {
		return false
	}
	return in.Kind == intent.AcceptDialog || inDialog(in) && in.Document == opener.Document
}

func inDialog(in intent.Intent) bool {
	return in.Kind == intent.AcceptDialog || in.Element.Control != nil && in.Element.Control.Dialog != nil
}

// noteOpener remembers an approved action until the next input, unless that only fills in the dialog that it opened.
func (g *Gate) noteOpener(in intent.Intent) {
	switch approvals := g.Session.Approvals; {
	case g.approvedEffects(in) && in.Kind.ReachesDocument():
		approvals.opener = &in
	case in.Kind != intent.Fill || g.Session.Screen.Wrote():
		approvals.opener = nil
	}
}

func (g *Gate) question(ctx context.Context, in intent.Intent, r request) protocol.Question {
	q := protocol.Question{Title: "Allow the agent to " + phrase(in) + "?", Site: *r.site, Choices: approvalChoices(*r.site)}
	if r.foreseen != nil {
		q.Request = g.shown(*r.foreseen)
	}
	switch in.Kind {
	case intent.Navigate, intent.OpenLink, intent.Back, intent.Forward, intent.Fetch:
		q.Detail = "This may not be possible to undo: " + r.finding.Reason + "."
		return q
	case intent.AcceptDialog:
		q.Detail = "This may not be possible to undo. The page asks: " + printable.Quote(printable.Clip(in.Dialog.Message, 500))
		return q // a page cannot be pictured under its dialog
	case intent.Evaluate:
		q.Detail = "A script can read and do all that you can on this site, and bsk cannot show you its steps."
		q.Words = printable.Block(printable.Clip(in.Script, 2000))
	default:
		q.Detail = "This may not be possible to undo: " + r.finding.Reason + "." + useOf(in)
	}
	return g.withPicture(ctx, q, in.Element)
}

func approvalChoices(site string) []protocol.Choice {
	choices := []protocol.Choice{{ID: once, Label: "Allow once"}}
	if site != "" { // a blank page may belong to any site
		choices = append(choices, protocol.Choice{ID: forSite, Label: "Allow on this site for this session"})
	}
	return choices
}

// useOf says, for the person alone, what an intent sets off: a control's own words are not masked.
func useOf(in intent.Intent) string {
	quoted := func(text string) string { return printable.Quote(printable.Clip(text, 100)) }
	switch control := in.Element.Control; {
	case control == nil:
		return ""
	case in.Key == "Enter" && control.SubmitsOnEnter && control.Form != nil && control.Form.SubmitLabel != "":
		return " It submits the form with " + quoted(control.Form.SubmitLabel) + "."
	case control.Name != in.Element.Name:
		return " It uses " + quoted(control.Name) + "."
	case in.Element.Context != "":
		return " It is in the row " + quoted(in.Element.Context) + "."
	default:
		return ""
	}
}

// phrase words an intent to follow "to".
func phrase(in intent.Intent) string {
	target := printable.Quote(printable.Clip(cmp.Or(in.Element.Name, in.Element.Role), 80))
	switch {
	case in.Kind == intent.Evaluate:
		return "run a script"
	case in.Kind == intent.AcceptDialog:
		return "answer OK to the page's question"
	case in.Kind == intent.Press:
		return fmt.Sprintf("press %s on %s", cmp.Or(strings.TrimSpace(in.Key), "Space"), target)
	case in.Destination != "":
		return "open an address that acts"
	default:
		return in.Kind.String() + " " + target
	}
}
