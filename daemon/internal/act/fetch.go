package act

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const maxRedirects = 10

// Answer is what an address has answered, in the end.
type Answer struct {
	protocol.FetchAnswer
	URL        string
	Redirected bool
}

// Get sends a GET to the tab's own origin. Each hop of a redirect passes the gate, as if the agent had named it.
func (actor *Actor) Get(ctx context.Context, path string, binary bool) (answer Answer, _ error) {
	doc, err := actor.tab.MainDocument(ctx, true)
	if err != nil {
		return answer, err
	}
	page, _ := url.Parse(doc.Source())
	if page == nil || page.Host == "" {
		return answer, client.Errorf(client.InvalidParams, "the tab shows no site, so there is no origin to fetch from").
			WithReason("other_origin").WithHint("first run `bsk navigate` to a page of the site")
	}
	if answer.URL, err = resolveOwn(page, path); err != nil {
		return answer, err
	}
	for range maxRedirects {
		permit, err := actor.gate.Permit(ctx, intent.Intent{Kind: intent.Fetch, URLs: []string{doc.Source()}, Destination: answer.URL})
		if err != nil {
			return answer, err
		}
		answer.FetchAnswer, err = actor.tab.Fetch(ctx, permit, protocol.DocumentRef{Token: doc.Token}, binary)
		actor.gate.Spend(permit)
		asked := actor.tab.ShortURL(answer.URL, doc.Source())
		switch {
		case err != nil && tab.TimedOut(ctx):
			return answer, client.Errorf(client.Timeout, "GET %s was sent, and its answer did not end in time", asked).WithHint("raise --timeout")
		case err != nil || !answer.Redirects:
			return answer, err
		}
		next, err := url.Parse(answer.Location)
		if err != nil || !sameOrigin(page, next) {
			elsewhere := "an address that the browser does not tell"
			if next != nil && next.Host != "" {
				elsewhere = next.Scheme + "://" + next.Host
			}
			return answer, client.Errorf(client.PermissionDenied, "GET %s redirects to %s, and was not followed", asked, elsewhere).
				WithReason("redirect_elsewhere").WithHint("the site may want a sign-in; see where it leads with `bsk navigate`")
		}
		answer.URL, answer.Redirected = answer.Location, true
	}
	return answer, client.Errorf(client.CDPFailed, "the address redirects more than %d times", maxRedirects).
		WithReason("too_many_redirects").WithHint("check the address")
}

func resolveOwn(page *url.URL, path string) (string, error) {
	to, err := page.Parse(strings.TrimSpace(path))
	switch {
	case err != nil || strings.TrimSpace(path) == "":
		return "", client.Errorf(client.InvalidParams, "%s is not a path", printable.Quote(path)).WithHint("write it as /api/items?page=2")
	case strings.Contains(path, client.Mask):
		return "", client.Errorf(client.InvalidParams, "the path holds a mask, which stands for a secret").
			WithReason("mask_in_value").WithHint("leave that part out, or click the link")
	case !sameOrigin(page, to):
		return "", client.Errorf(client.PermissionDenied, "fetch goes only to the tab's own origin, %s://%s", page.Scheme, page.Host).
			WithReason("other_origin").WithHint("give a path, or first run `bsk navigate` to a page of that origin")
	}
	to.Host, to.User, to.Fragment = page.Host, nil, ""
	return to.String(), nil
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}
