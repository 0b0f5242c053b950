package gate

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/risk"
	"bsk/daemon/internal/screen"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// How much of a request the person is shown.
const (
	shownFields    = 30
	shownFieldText = 300
)

// foresee returns the request that input will cause, where that can be known: for an address, a link or a form.
func (g *Gate) foresee(ctx context.Context, in intent.Intent) (r protocol.Outgoing, known bool) {
	control := in.Element.Control
	switch {
	case in.Destination != "":
		r = protocol.Outgoing{Method: http.MethodGet, URL: in.Destination}
	case control == nil || !activates(in, control.TakesText) || !g.screens():
	case control.Form != nil && (in.Key == "Enter" && control.SubmitsOnEnter || !control.SubmitsOnEnter && !control.TakesText):
		r, _ = g.Browser.Submission(ctx, in.Element) // if the form cannot be read, its request is judged when it comes
	case control.Href != "" && !strings.HasPrefix(control.Href, "#") && in.Kind != intent.Drag:
		if base, err := url.Parse(in.URLs[len(in.URLs)-1]); err == nil {
			if to, err := base.Parse(strings.TrimSpace(control.Href)); err == nil {
				r = protocol.Outgoing{Method: http.MethodGet, URL: to.String()}
			}
		}
	}
	r.Kind, r.Page, r.TabID = protocol.ForPage, pageOf(in), int(g.Tab)
	return r, r.Method != "" && policy.IsOnSite(r.URL)
}

// reviewForeseen judges the request that input will cause. One question covers it and the control's label.
func (g *Gate) reviewForeseen(ctx context.Context, in intent.Intent, asked *request) error {
	r, known := g.foresee(ctx, in)
	if !known {
		return nil
	}
	o, passed := g.Session.Screen.Foresee(r)
	if o.Level == policy.MayRead {
		return g.Admit(ctx, r.URL, policy.MayRead)
	}
	if screen.Writes(r) || o.ActsOnGet.Kind != "" {
		asked.foreseen = &r
	}
	if g.excuses(in) {
		o.Finding = risk.Finding{}
	}
	switch {
	case passed:
		asked.site = nil
	case o.Denied != nil && (o.ActsOnGet.Kind != "" || o.Finding.Kind != ""):
		g.decision.url = r.URL
		return g.deny(*o.Denied, "action_denied")
	case o.Denied != nil: // the browser blocks it, and the receipt names the rule
	case len(o.Sites) > 0:
		o.Finding, asked.site = cmp.Or(asked.finding, o.Finding), nil
		return g.askAboutRequest(ctx, in, screen.Stop{Request: r, Obstacle: o}, "Allow the agent to "+phrase(in)+"?")
	case o.Finding.Kind != "" && asked.site == nil:
		site := g.Decide(r.Page, policy.Irreversible).Site
		asked.action, asked.finding, asked.site = policy.Irreversible, o.Finding, &site
	}
	return nil
}

// excuses reports whether the policy names the control as one that never needs approval.
func (g *Gate) excuses(in intent.Intent) bool {
	var rules risk.Rules
	_, rules.Never = g.Policy.Current().ConfirmWords(string(g.Caller.Principal), pageOf(in))
	return in.Element.Control != nil && rules.Excuses(in.Element.Control.Name)
}

func pageOf(in intent.Intent) string {
	if in.Destination != "" {
		return in.Destination
	}
	return in.URLs[0]
}

// expectRequests tells the screen of input that has its permit. At the read level, an approval also
// admits the one write that the approved action sends to its site.
func (g *Gate) expectRequests(ctx context.Context, in intent.Intent) error {
	page, approved := pageOf(in), g.approvedEffects(in)
	covered := g.Session.Approvals.cover(policy.Irreversible, g.Decide(page, policy.Irreversible).Site)
	g.noteOpener(in)
	g.Session.Screen.Begin(screen.Action{Tab: g.Tab, Approved: approved || covered || g.excuses(in)})
	if !approved || g.Session.Screen.Level(page) != policy.MayRead {
		return nil
	}
	g.Session.Screen.Pass(policy.Endpoint{Address: originOf(page)})
	return g.Browser.SendRules(ctx)
}

// Spend takes back what the person allowed once for a permit's GET. The browser does not pause it, so the screen cannot count it.
func (g *Gate) Spend(permit *Permit) {
	g.Session.Screen.Spend(policy.EndpointOf(http.MethodGet, permit.intent.Destination))
}

// askAboutRequest asks the person about a request that needs a grant, or looks irreversible.
func (g *Gate) askAboutRequest(ctx context.Context, in intent.Intent, stop screen.Stop, title string) error {
	r, endpoint := stop.Request, policy.EndpointOf(stop.Request.Method, stop.Request.URL)
	if stop.Level == policy.MayRead {
		return g.Admit(ctx, r.URL, policy.MayRead)
	}
	var task Task
	refusals := []consent.Refusal{{Session: g.Session.Info.SessionID, Request: endpoint}}
	for _, site := range stop.Sites {
		task.Wishes = append(task.Wishes, Wish{site, policy.MayWrite})
		if refusal := (consent.Refusal{Session: refusals[0].Session, Site: site, Level: policy.MayWrite}); g.Grants.Refused(refusal) {
			refusals = append(refusals, refusal)
		}
	}
	if len(stop.Sites) == 0 {
		refusals = nil // the next deletion may be the one that they wanted
	}
	page := g.decision.url
	g.decision.url = r.URL
	q, answers, approvals := g.requestQuestion(in, stop, title), g.answers(), g.Session.Approvals
	err := g.ask(ctx, asking{
		what: "send " + g.Describe(r), lacking: task.Wishes, finding: stop.Finding, refusals: refusals,
		question: func() protocol.Question {
			if !in.Kind.ReachesDocument() {
				return q
			}
			return g.withPicture(ctx, q, in.Element)
		},
		agreed: func(choice string) (err error) {
			switch choice {
			case onlyReads:
				return answers.markReading(endpoint)
			case forTask, always:
				err = answers.grant(task, choice == always)
			case forSite:
				approvals.sites.Store(approval{policy.Irreversible, q.Site}, true)
			}
			if err != nil || choice != once && stop.Finding.Kind == "" {
				return err
			}
			return answers.pass(endpoint)
		},
	})
	if err == nil {
		g.decision.by, g.decision.rule, g.decision.url = "person", "a grant", page
	}
	return err
}

func (g *Gate) requestQuestion(in intent.Intent, stop screen.Stop, title string) protocol.Question {
	r := stop.Request
	q := protocol.Question{Title: title, Site: g.Decide(r.Page, policy.Read).Site, Request: g.shown(r)}
	var detail []string
	if stop.ActsOnGet.Kind != "" && stop.Finding.Kind == "" {
		detail = append(detail, "Opening this address may change something: "+stop.ActsOnGet.Reason+".")
	}
	if stop.Finding.Kind != "" {
		detail = append(detail, "This may not be possible to undo: "+stop.Finding.Reason+".")
	}
	q.Choices = approvalChoices(q.Site)
	if len(stop.Sites) > 0 {
		var sites []string
		for _, site := range stop.Sites {
			sites = append(sites, site.String())
		}
		detail = append(detail, "The agent may not change anything on "+strings.Join(sites, " or ")+" so far. “This task” and “Always” let it.")
		q.Choices = []protocol.Choice{{ID: once, Label: "This once"}, {ID: forTask, Label: "This task"}, {ID: always, Label: "Always"}}
		if screen.MayBeMarkedReading(r) && stop.Finding.Kind == "" {
			q.Choices = append(q.Choices, protocol.Choice{ID: onlyReads, Label: "It only reads"})
		}
		if r.TabID == 0 { // a worker's request cannot be paused, and so cannot be counted
			q.Choices = q.Choices[1:]
		}
	}
	q.Detail = strings.Join(detail, " ") + useOf(in)
	return q
}

// shown is a request as the person sees it. The fields of its query are among its own.
func (g *Gate) shown(r protocol.Outgoing) *protocol.AskedRequest {
	redactor, fields := g.Redactor(), slices.Clone(r.Fields)
	if parsed, err := url.Parse(r.URL); err == nil && parsed.RawQuery != "" {
		for pair := range strings.SplitSeq(parsed.RawQuery, "&") {
			if plain, err := url.QueryUnescape(pair); err == nil {
				pair = plain
			}
			name, value, _ := strings.Cut(pair, "=")
			fields = append(fields, protocol.SentField{Name: name, Value: value})
		}
	}
	// What the agent wrote matters more to the person than a form's empty fields.
	fields = slices.DeleteFunc(fields, func(f protocol.SentField) bool { return f.Value == "" })
	asked := &protocol.AskedRequest{Method: r.Method, Path: g.path(r), More: max(len(fields)-shownFields, 0)}
	for _, field := range fields[:len(fields)-asked.More] {
		name, value := redactor.Text(field.Name), redactor.Field(field.Name, field.Value)
		asked.Fields = append(asked.Fields, protocol.SentField{Name: printable.Clip(name, 100), Value: printable.Clip(value, shownFieldText)})
	}
	return asked
}

// Describe names a request in a few words, without its query.
func (s *Services) Describe(r protocol.Outgoing) string {
	if r.Kind == protocol.ForSocket {
		return "WebSocket " + s.path(r)
	}
	return r.Method + " " + s.path(r)
}

func (s *Services) path(r protocol.Outgoing) string {
	address := policy.EndpointOf(r.Method, r.URL).Address
	if path, same := strings.CutPrefix(address, originOf(r.Page)); same && policy.IsOnSite(r.Page) {
		address = "/" + path
	}
	return printable.Line(printable.Clip(s.Redactor().Text(address), 200))
}

// originOf ends in a slash.
func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return parsed.Scheme + "://" + parsed.Host + "/"
}

// ReasonStopped is that of an action whose request did not leave, and may now.
const ReasonStopped = "request_stopped"

// ReviewStopped fails if a request that the command set off was stopped. Where the person's word would
// have let it through, they are asked first, so that the action can be repeated.
func (g *Gate) ReviewStopped(ctx context.Context, stops []screen.Stop) error {
	if len(g.permits) == 0 {
		return nil
	}
	in := g.permits[len(g.permits)-1].intent
	for _, stop := range stops {
		r := stop.Request
		now, _ := g.Session.Screen.Foresee(r)
		if stop.Denied != nil && stop.ActsOnGet.Kind == "" && stop.Finding.Kind == "" || stop.Level == policy.MayRead && !now.Stops() {
			continue // the receipt names the rule; or a navigation has gone on from there
		}
		g.decision.url = r.URL
		if stop.Denied != nil {
			return g.deny(*stop.Denied, "action_denied")
		}
		what, hint := g.Describe(r), "repeat the action, with a new idempotency key if it had one"
		if r.Kind == protocol.ForPage && stop.Blocked {
			hint = "the tab shows an error page: run `bsk back`, then " + hint
		}
		if !now.Stops() {
			return client.Errorf(client.PermissionDenied, "%s was stopped before it left, since it could not be checked", what).
				WithReason(ReasonStopped).WithHint("%s; if it is stopped again, ask with `bsk access request --write SITE`", hint)
		}
		if err := g.askAboutRequest(ctx, in, stop, "Allow what the agent just tried to send?"); err != nil {
			return err
		}
		return client.Errorf(client.PermissionDenied, "%s was stopped before it left, and the person has now allowed it", what).
			WithReason(ReasonStopped).WithHint("%s", hint)
	}
	return nil
}
