package gate

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// The person's ways to agree.
const (
	once    = "once"
	forSite = "site"
)

// unapproved are the reasons why a question got no yes.
var unapproved = []string{"user_denied", "confirmation_timeout", "confirmation_ui_unavailable", "too_many_questions"}

// Approvals are what the person has agreed to for the rest of a session. They do not outlive the daemon.
type Approvals struct{ given sync.Map }

type approval struct {
	action policy.Action
	site   string
}

// confirm asks the person, unless they have already agreed for this site and session.
func (g *Gate) confirm(ctx context.Context, in intent.Intent, r request) error {
	const forSession = "this site, this session"
	wanted := approval{r.action, *r.site}
	if _, given := g.Session.Approvals.given.Load(wanted); given {
		g.decision.by, g.decision.rule = "person", forSession
		return nil
	}
	choice, err := g.Person.Ask(ctx, g.question(ctx, in, r), nil)
	if err != nil {
		return g.explainUnapproved(err, in, r)
	}
	g.decision.by, g.decision.rule, g.decision.approved = "person", once, true
	if choice == forSite && wanted.site != "" {
		g.Session.Approvals.given.Store(wanted, true)
		g.decision.rule = forSession
	}
	return nil
}

func (g *Gate) question(ctx context.Context, in intent.Intent, r request) protocol.Question {
	q := protocol.Question{Title: "Allow the agent to " + phrase(in) + "?", Site: *r.site}
	q.Choices = []protocol.Choice{{ID: once, Label: "Allow once"}}
	if q.Site != "" { // a blank page may belong to any site
		q.Choices = append(q.Choices, protocol.Choice{ID: forSite, Label: "Allow on this site for this session"})
	}
	switch in.Kind {
	case intent.AcceptDialog:
		q.Detail = "This may not be possible to undo. The page asks: " + printable.Quote(printable.Clip(in.Dialog.Message, 500))
		return q // a page cannot be pictured under its dialog
	case intent.Evaluate:
		q.Detail = "A script can read and do all that you can on this site, and bsk cannot ask you about its steps."
		q.Words = printable.Block(printable.Clip(in.Script, 2000))
	default:
		q.Detail = "This may not be possible to undo: " + r.finding.Reason + "." + useOf(in)
	}
	// The question is worth asking without a picture.
	if png, err := g.Person.Picture(ctx, in.Element); err == nil {
		q.Picture = "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)
	}
	return q
}

// useOf says, for the person alone, what an intent sets off: a control's own words are not masked.
func useOf(in intent.Intent) string {
	quoted := func(text string) string { return printable.Quote(printable.Clip(text, 100)) }
	switch control := in.Element.Control; {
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
	switch in.Kind {
	case intent.Evaluate:
		return "run a script"
	case intent.AcceptDialog:
		return "answer OK to the page's question"
	case intent.Press:
		return fmt.Sprintf("press %s on %s", cmp.Or(strings.TrimSpace(in.Key), "Space"), target)
	default:
		return in.Kind.String() + " " + target
	}
}

func (g *Gate) explainUnapproved(err error, in intent.Intent, r request) error {
	failure := client.AsError(err)
	if !slices.Contains(unapproved, failure.Reason()) {
		return err
	}
	switch failure.Reason() {
	case "user_denied":
		g.decision.by, g.decision.rule = "person", ""
		failure.Message, failure.Hint = "the person did not allow you to "+phrase(in), "do not try another way: ask them what they want"
	case "confirmation_ui_unavailable":
		failure.Message = fmt.Sprintf("to %s needs the person's approval, and nobody is there to ask", phrase(in))
		failure.Hint = "the host's owner can show the browser or, for unattended work, run `bsk policy use open --principal " +
			string(g.Caller.Principal) + "`"
	}
	if r.finding.Kind != "" {
		failure.With("risk", string(r.finding.Kind))
	}
	return failure
}
