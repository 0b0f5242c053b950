package gate

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/risk"
	"bsk/extension/protocol"
)

// The person's ways to agree.
const (
	once      = "once"
	forSite   = "site"
	forTask   = "task"
	always    = "always"
	onlyReads = "reads"
)

// earlier is the rule on record where a refusal stands.
const earlier = "refused earlier in this session"

// unapproved are the reasons why a question got no yes.
var unapproved = []string{"user_denied", "confirmation_timeout", "confirmation_ui_unavailable", "too_many_questions"}

// IsUnapproved reports whether an error is that of a question that got no yes.
func IsUnapproved(err error) bool {
	return slices.Contains(unapproved, client.ReasonOf(err)) || client.ReasonOf(err) == "consent_required"
}

// asking is a question, and what follows from its answers.
type asking struct {
	// what words the matter to follow "to".
	what     string
	question func() protocol.Question
	// lacking are the grants that would make the question needless, and finding is what looks irreversible.
	lacking []Wish
	finding risk.Finding
	// unattended is the host's command that would spare the question, if that is neither a grant nor the preset "open".
	unattended string
	// refusals are remembered after a no. If one of them stands already, nobody is asked.
	refusals []consent.Refusal
	// agreed applies a yes, which may come after the command has ended.
	agreed func(choice string) error
}

// ask returns once the person has agreed, and the browser's rules have followed.
func (g *Gate) ask(ctx context.Context, a asking) error {
	if slices.ContainsFunc(a.refusals, g.Grants.Refused) {
		g.decision.by, g.decision.rule = "person", earlier
		return refusedBefore(a.what)
	}
	answers := g.answers()
	choice, err := g.Person.Ask(ctx, a.question(), func(choice string) { answers.late(a, choice) })
	if client.ReasonOf(err) == "user_denied" {
		answers.refuse(a)
	}
	if err != nil {
		return g.explainUnapproved(err, a)
	}
	if err := a.agreed(choice); err != nil {
		return err
	}
	return g.Browser.SendRules(ctx)
}

func (a answers) refuse(asked asking) {
	if err := a.Grants.Refuse(asked.refusals...); err != nil {
		a.Log.Error("a refusal will not be remembered", "error", err)
	}
}

func (a answers) late(asked asking, choice string) {
	if choice == "" {
		a.refuse(asked)
		a.record.Kind, a.record.Reason = audit.Refusal, "user_denied"
		a.Trail.Note(a.record)
	} else if err := asked.agreed(choice); err != nil {
		a.Log.Error("a late answer could not be applied", "error", err)
	}
}

// withPicture adds one of an element. The question is worth asking without it.
func (g *Gate) withPicture(ctx context.Context, q protocol.Question, element protocol.Element) protocol.Question {
	if png, err := g.Person.Picture(ctx, element); err == nil {
		q.Picture = "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)
	}
	return q
}

// withChannel says why input to a page needed the write level.
func withChannel(err error, channel string) error {
	failure := client.AsError(err)
	failure.Message = "the page has " + channel + ", so bsk cannot hold it to reading: " + failure.Message
	return failure
}

const noOtherWay = "do not try another way: ask them what they want"

func refusedBefore(what string) error {
	return client.Errorf(client.Cancelled, "the person has already refused to let you %s, and is not asked again in this session", what).
		WithReason("user_denied").WithHint(noOtherWay)
}

func (g *Gate) explainUnapproved(err error, a asking) error {
	failure := client.AsError(err)
	if !slices.Contains(unapproved, failure.Reason()) {
		return err
	}
	switch nobody := failure.Reason() == "confirmation_ui_unavailable"; {
	case failure.Reason() == "user_denied":
		g.decision.by, g.decision.rule = "person", ""
		failure.Message, failure.Hint = "the person did not allow you to "+a.what, noOtherWay
	case nobody && len(a.lacking) > 0:
		var commands []string
		for _, wish := range a.lacking {
			commands = append(commands, g.grantCommand(wish))
		}
		g.decision.by, g.decision.rule = "policy", "no grant"
		failure = client.Errorf(client.PermissionDenied, "to %s needs the person's consent, and nobody is there to ask", a.what).
			WithReason("consent_required").WithHint("the host's owner can allow it with %s", strings.Join(commands, " and "))
	case nobody:
		failure.Message = "to " + a.what + " needs the person's approval, and nobody is there to ask"
		command := cmp.Or(a.unattended, "bsk policy use open --principal "+string(g.Caller.Principal))
		failure.Hint = "the host's owner can show the browser or, for unattended work, run `" + command + "`"
	}
	if a.finding.Kind != "" {
		failure.With("risk", string(a.finding.Kind))
	}
	return failure
}
