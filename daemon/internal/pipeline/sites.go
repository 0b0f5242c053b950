package pipeline

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/tab"
	"bsk/internal/command"
	"bsk/sidecar"
)

const (
	// spreadTimeout bounds the wait for one browser. One that misses it gets the rules when it is back.
	spreadTimeout = 5 * time.Second
)

// SpreadRules gives every session's browser the policy and the grants that are now in force.
func (p *Pipeline) SpreadRules() {
	ctx, cancel := context.WithTimeout(context.Background(), spreadTimeout)
	defer cancel()
	var sending sync.WaitGroup
	for _, s := range p.Sessions.Visible(sidecar.Host) {
		sending.Go(func() {
			err := s.SendRules(ctx)
			for client.ReasonOf(err) == link.ReasonLost && ctx.Err() == nil { // a worker that was stopped is back in a moment
				err = s.SendRules(ctx)
			}
			if err != nil {
				p.Log.Warn("a session's browser has not taken the new policy yet", "session", s.ID(), "error", err)
			}
		})
	}
	sending.Wait()
}

// RevokeNow ends a principal's grants on a site, and all that it was allowed once. Its browsers have followed when it returns.
func (p *Pipeline) RevokeNow(by audit.Record, principal string, site policy.Site) ([]consent.Grant, error) {
	revoked, err := p.Revoke(by, principal, site)
	for _, s := range p.Sessions.Visible(sidecar.Principal(principal)) {
		s.Screen.DropPasses()
	}
	p.SpreadRules()
	return revoked, err
}

// enforceSites sees that the browser has the session's rules, and keeps commands off denied pages.
func (p *Pipeline) enforceSites(ctx context.Context, call *Call, next Handler) (any, error) {
	if call.Session == nil {
		return next(ctx, call)
	}
	call.Session.Trail.Use(call.Caller)
	if err := call.Session.SendRules(ctx); err != nil {
		return nil, err
	}
	if err := call.checkPage(ctx); err != nil {
		return nil, err
	}
	result, err := next(ctx, call)
	if err = call.reviewStopped(ctx, err); err != nil {
		return nil, call.explainBlocked(err)
	}
	if reporter, ok := result.(client.Reporter); ok {
		call.markBlocked(reporter.TabReport().Effects)
		call.markBlocked(reporter.TabReport().Earlier)
	}
	return result, nil
}

// checkPage comes before a command looks at its page, since even a failed click tells what is there.
func (c *Call) checkPage(ctx context.Context) error {
	if c.Tab == nil {
		return nil
	}
	url, claimed, err := c.Session.Locate(ctx, c.Tab)
	if err != nil {
		return err
	}
	c.address = url
	uses := !c.Spec.Batch && !c.Spec.Leaves
	expects := len(c.Expect) > 0 && !c.Spec.Batch // which reads even a page that the command leaves
	if expects && !gate.IsOnSite(url) && c.Gate.Hides(url) {
		return command.CannotCheck(c.Spec.Name + " from this page")
	}
	if (uses || expects) && gate.IsOnSite(url) {
		if err := c.admit(ctx, url, claimed); err != nil {
			return err
		}
	}
	c.Gate.NoteAddress(url)
	c.Session.Trail.Attach(c.Tab.ID, url, c.Spec.Name, claimed)
	if uses && c.Spec.HasReceipt() { // finding a target may scroll and move the focus, and a page may save on either
		return c.Gate.Confine(ctx, url)
	}
	return nil
}

func (c *Call) admit(ctx context.Context, url string, claimed bool) error {
	if err := c.Gate.Require(url, cmp.Or(policy.Action(c.Spec.Needs), policy.Read)); err != nil && !claimed {
		return WithoutSite(err)
	} else if err != nil {
		return err
	}
	if !claimed {
		if err := c.Gate.RefuseIfWithheld(c.Tab.ID, url); err != nil {
			return err
		}
	}
	return c.Gate.Admit(ctx, url, policy.MayRead)
}

// reviewStopped gives the error of a command whose request was stopped. That says more than any failure that followed from it.
func (c *Call) reviewStopped(ctx context.Context, err error) error {
	if c.Spec.Unqueued {
		return err
	}
	stops := c.Session.Screen.End()
	if len(stops) == 0 || !c.Spec.Mutates || ctx.Err() != nil || gate.IsUnapproved(err) {
		return err
	}
	return cmp.Or(c.Gate.ReviewStopped(ctx, stops), err)
}

// WithoutSite keeps a refusal from telling which site one of the person's tabs shows.
func WithoutSite(err error) error {
	failure := client.AsError(err)
	failure.Message = "the policy keeps you off the site in that tab"
	delete(failure.Data, "rule")
	return failure
}

// explainBlocked names the rule when a navigation was redirected to a denied site.
func (c *Call) explainBlocked(err error) error {
	if c.Tab == nil || client.AsError(err).Data["error_text"] != tab.BlockedByRules {
		return err
	}
	if denied := c.Gate.Require(c.Tab.URL(), policy.Navigate); denied != nil {
		return denied
	}
	return err
}

// IsBlockedTracker reports whether a request to another site was stopped by the person's own blocker, and not by the policy.
func (c *Call) IsBlockedTracker(e client.Effect) bool {
	return e.Error == tab.BlockedByRules && !tab.SameSite(e.URL, c.Tab.URL()) && c.Gate.Decide(e.URL, policy.Post).Verdict != policy.Deny
}

// markBlocked says in a receipt which of the page's requests the policy stopped, and why.
func (c *Call) markBlocked(effects []client.Effect) {
	for i, effect := range effects {
		action := policy.Navigate
		if effect.Kind == client.EffectRequest {
			action = policy.Post
		}
		if !gate.IsOnSite(effect.URL) || effect.Kind != client.EffectNewTab && !strings.Contains(effect.Text, tab.BlockedByRules) {
			continue
		}
		if decision := c.Gate.Decide(effect.URL, action); decision.Verdict == policy.Deny {
			effects[i].Text += " (the policy refuses this: " + decision.Reason + ")"
		}
	}
}
