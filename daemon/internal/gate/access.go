package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/screen"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

// Wish is a level on a site.
type Wish struct {
	Site  policy.Site
	Level policy.Level
}

func (w Wish) String() string {
	return map[policy.Level]string{policy.MayRead: "read ", policy.MayWrite: "read and change "}[w.Level] + w.Site.String()
}

// Task is what an agent says that it needs.
type Task struct {
	Wishes []Wish
	// For is how long, if less than the session, and Reason why.
	For    time.Duration
	Reason string
}

// Admit sees that the session may go as far as a level at an address. At the first use of a site, it asks the person.
func (g *Gate) Admit(ctx context.Context, url string, level policy.Level) error {
	if !IsOnSite(url) || g.Session.Screen.Level(url) >= level {
		return nil
	}
	site, err := policy.SiteOf(url)
	if err != nil {
		return err
	}
	page := g.decision.url
	g.decision.url = url
	if err = g.askAtFirstUse(ctx, Wish{site, level}, ""); err == nil {
		g.decision.url = page
	}
	return err
}

func (g *Gate) askAtFirstUse(ctx context.Context, wish Wish, why string) error {
	task := Task{Wishes: []Wish{wish}}
	q := task.question()
	q.Detail = strings.TrimSpace(why + " " + q.Detail)
	q.Choices = slices.Insert(q.Choices, 0, protocol.Choice{ID: once, Label: "This once (5 minutes)"})
	return g.askForAccess(ctx, task, q)
}

// RequestAccess asks the person, in one question, for all that a task lacks.
func (g *Gate) RequestAccess(ctx context.Context, task Task) error {
	for _, wish := range task.Wishes {
		action := map[policy.Level]policy.Action{policy.MayRead: policy.Read, policy.MayWrite: policy.Post}[wish.Level]
		if err := g.Require(wish.Site.URL(), action); err != nil {
			return err
		}
	}
	task.Wishes = slices.DeleteFunc(slices.Clone(task.Wishes), func(w Wish) bool { return g.Session.Screen.LevelOn(w.Site) >= w.Level })
	if len(task.Wishes) == 0 {
		return nil
	}
	return g.askForAccess(ctx, task, task.question())
}

func (t Task) question() protocol.Question {
	q := protocol.Question{Title: fmt.Sprintf("Let the agent use %d sites?", len(t.Wishes)), Words: printable.Block(t.Reason)}
	if len(t.Wishes) == 1 {
		q.Title, q.Site = fmt.Sprintf("Let the agent %s?", t.Wishes[0]), t.Wishes[0].Site.String()
	}
	q.Detail = "It will see all that you can see there, signed in as you, subdomains included."
	for _, wish := range t.Wishes {
		q.Sites = append(q.Sites, protocol.AskedSite{Site: wish.Site.String(), Write: wish.Level == policy.MayWrite})
	}
	if slices.ContainsFunc(q.Sites, func(s protocol.AskedSite) bool { return s.Write }) {
		q.Detail += " You will still be asked about a change that looks irreversible."
	} else {
		q.Detail += " It can send no change without asking you."
	}
	q.Choices = []protocol.Choice{{ID: forTask, Label: "This task"}, {ID: always, Label: "Always"}}
	if t.For > 0 {
		q.Choices[0].Label += " (at most " + command.FormatDuration(t.For) + ")"
	}
	return q
}

func (g *Gate) askForAccess(ctx context.Context, task Task, q protocol.Question) error {
	var refusals []consent.Refusal
	var wanted []string
	for _, wish := range task.Wishes {
		refusals = append(refusals, consent.Refusal{Session: g.Session.Info.SessionID, Site: wish.Site, Level: wish.Level})
		wanted = append(wanted, wish.String())
	}
	answers := g.answers()
	err := g.ask(ctx, asking{
		what: strings.Join(wanted, ", "), lacking: task.Wishes, refusals: refusals,
		question: func() protocol.Question { return q },
		agreed: func(choice string) error {
			task := task
			if choice == once {
				task.For = screen.PassLife
			}
			return answers.grant(task, choice == always)
		},
	})
	if err == nil {
		g.decision.by, g.decision.rule = "person", "a grant"
	}
	return err
}

// grantCommand is what the host's owner would run to allow a wish.
func (g *Gate) grantCommand(wish Wish) string {
	site, flag := wish.Site.String(), ""
	if wish.Site.Alone {
		site = wish.Site.URL()
	} else if strings.HasPrefix(site, "[") { // a shell would take it for a pattern
		site = "'" + site + "'"
	}
	if wish.Level == policy.MayWrite {
		flag = " --write"
	}
	return fmt.Sprintf("`bsk access grant %s%s --principal %s`", site, flag, g.Caller.Principal)
}

// Withhold keeps the session out of a tab that the person has refused to lend.
func (g *Gate) Withhold(tab client.TabID) {
	g.answers().refuse(asking{refusals: []consent.Refusal{{Session: g.Session.Info.SessionID, Tab: tab}}})
}

// Lent lets the task read the site of a tab that the person has agreed to lend.
func (g *Gate) Lent(url string) error {
	site, err := policy.SiteOf(url)
	if err != nil || g.Session.Screen.Level(url) >= policy.MayRead {
		return nil
	}
	return g.answers().grant(Task{Wishes: []Wish{{site, policy.MayRead}}}, false)
}

// Withheld reports whether the person has refused to lend a tab to this session. That binds the callers that need consent.
func (g *Gate) Withheld(tab client.TabID, url string) bool {
	return g.Grants.Refused(consent.Refusal{Session: g.Session.Info.SessionID, Tab: tab}) &&
		g.Policy.Current().NeedsConsent(string(g.Caller.Principal), url)
}

// RefuseIfWithheld fails for such a tab.
func (g *Gate) RefuseIfWithheld(tab client.TabID, url string) error {
	if !g.Withheld(tab, url) {
		return nil
	}
	g.decision.by, g.decision.rule = "person", earlier
	return refusedBefore(fmt.Sprintf("use tab %d", tab))
}
