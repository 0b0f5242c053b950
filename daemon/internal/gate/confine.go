package gate

import (
	"context"
	"slices"

	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/extension/protocol"
)

func (g *Gate) screens() bool { return g.Policy.Current().Screens(string(g.Caller.Principal)) }

// Confine has the browser hold the command's tab to the session's grants, before anything is done to its
// page. urls are those of the page and of the frames that the input reaches.
func (g *Gate) Confine(ctx context.Context, urls ...string) (err error) {
	if !g.screens() {
		return nil
	}
	if g.confinement == nil {
		confinement, err := g.Browser.Confine(ctx, false)
		if err != nil {
			return err
		}
		g.confinement = &confinement
	}
	i := slices.IndexFunc(urls, func(url string) bool { return g.Session.Screen.Level(url) == policy.MayRead })
	if g.confinement.Channel == "" || i < 0 {
		return nil
	}
	site, err := policy.SiteOf(urls[i])
	if err == nil {
		err = g.Require(urls[i], policy.Post)
	}
	if err != nil {
		return err
	}
	why := "The agent wants to use the page, and bsk cannot hold it to reading: it has " + g.confinement.Channel + "."
	if err := g.askAtFirstUse(ctx, Wish{site, policy.MayWrite}, why); err != nil {
		return withChannel(err, g.confinement.Channel)
	}
	g.confinement = nil
	return g.Confine(ctx, urls...)
}

// confineFor is Confine for any intent. Going to an address is the one thing that is no input to a page.
func (g *Gate) confineFor(ctx context.Context, in intent.Intent) error {
	switch in.Kind {
	case intent.Navigate, intent.OpenLink, intent.Fetch:
		return nil
	case intent.Reload, intent.Back, intent.Forward, intent.DismissDialog: // the first three may send a form again
		if !g.screens() {
			return nil
		}
		_, err := g.Browser.Confine(ctx, true)
		return err
	default:
		return g.Confine(ctx, in.URLs...)
	}
}

// Browser is what the gate needs of a command's browser.
type Browser interface {
	// SendRules returns once the browser has the session's rules as they are now.
	SendRules(ctx context.Context) error
	// Confine runs [protocol.TabConfine] for the command's tab.
	Confine(ctx context.Context, leaving bool) (protocol.Confinement, error)
	// Submission says what an element's form would send.
	Submission(ctx context.Context, element protocol.Element) (protocol.Outgoing, error)
	// Expect lets the browser write its record of an operation while the journal's is written.
	Expect(operation string)
}
