package gate

import (
	"cmp"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/intent"
)

// decision is who allowed or refused a command's latest input, and where.
type decision struct {
	by, rule     string
	url, element string
	// approved says that the person agreed just now.
	approved bool
}

// NoteAddress says where the command is working, for its records.
func (g *Gate) NoteAddress(url string) { g.decision = decision{url: url} }

func (g *Gate) record(kind audit.Kind) audit.Record {
	r := audit.By(g.Caller, g.Session.Info.SessionID)
	r.Kind, r.Command, r.Tab = kind, g.Command, int(g.Tab)
	r.By, r.Rule, r.URL, r.Element = g.decision.by, g.decision.rule, g.decision.url, g.decision.element
	return r
}

// AuditCommand puts on record a command that sends no input, but that the host's owner should know of.
func (g *Gate) AuditCommand() error { return g.auditInput(intent.Intent{}) }

// auditInput puts input on record, or else stops it.
func (g *Gate) auditInput(in intent.Intent) error {
	r := g.record(audit.Action)
	r.Asked = in.Kind == intent.Navigate
	if in.Key == "Enter" { // any other key may be a letter of something typed
		r.Command += " (Enter)"
	}
	if in.Secret != nil {
		r.Command += " (from " + in.Secret.Name + ")"
	}
	if err := g.Session.Trail.Act(r, g.decision.approved); err != nil {
		return g.unrecorded(err, "sent")
	}
	g.acted = true
	return nil
}

func (s *Services) unrecorded(err error, verb string) error {
	s.Log.Error("something was refused, since it could not be recorded", "error", err)
	return client.Errorf(client.PermissionDenied, "the audit record cannot be written, so nothing was %s", verb).
		WithReason("audit_unavailable").WithHint("on the host, see `bsk logs`; the disk may be full")
}

// AuditRefusal records a failure if it is a refusal, whichever stage or guard made it.
func (g *Gate) AuditRefusal(failure *client.Error) {
	// The guard refuses a tab that a session may not know of by saying that there is none, and a page that is not ready refuses nothing.
	reason := failure.Reason()
	if slices.Contains(unapproved, reason) || reason == "tab_not_found" ||
		failure.Code == client.PermissionDenied && reason != ReasonStopped && !strings.HasPrefix(reason, "element_") {
		r := g.record(audit.Refusal)
		r.Reason = reasonOf(failure)
		g.Trail.Note(r)
	}
}

// AuditOutcome records how the command's action ended, if it had one.
func (g *Gate) AuditOutcome(failure *client.Error) {
	switch {
	case !g.acted:
	case failure == nil:
		g.Session.Trail.Conclude("ok", "")
	default:
		g.Session.Trail.Conclude("failed, effect "+string(g.Effect()), reasonOf(failure))
	}
}

// reasonOf is not the message, which quotes the page and what was typed.
func reasonOf(failure *client.Error) string { return cmp.Or(failure.Reason(), string(failure.Code)) }
