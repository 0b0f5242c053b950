package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"bsk/client"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/redact"
	"bsk/daemon/internal/vault"
	"bsk/extension/protocol"
)

// Origins are where a session has run a script, and where it has entered a stored secret. No origin is
// both, since a script can read a field, or lie in wait for it.
type Origins struct {
	Scripted []string `json:"scripted,omitempty"`
	Secret   []string `json:"secret,omitempty"`
}

// SecretUse is what a session remembers for the sake of stored secrets.
type SecretUse struct {
	// Save stores the session, with its origins.
	Save func() error

	mu      sync.Mutex
	origins Origins
	// allowed has the secrets that the person has allowed at an origin for the rest of the session.
	allowed sync.Map
}

type secretAt struct{ id, origin string }

// Origins returns them for storing.
func (u *SecretUse) Origins() Origins {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.origins
}

// SetOrigins replaces them.
func (u *SecretUse) SetOrigins(origins Origins) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.origins = origins
}

// FindSecret describes a stored secret, for an intent to enter it.
func (g *Gate) FindSecret(name string) (intent.Secret, error) {
	s, err := g.Vault.Find(name)
	return intent.Secret{Name: s.Name, ID: s.ID, Password: s.Kind == client.Password, Sites: s.Sites}, err
}

// SitesToList returns the sites of a secret that concern the caller. One that names the caller does
// wherever the policy does not deny that, and one that names nobody does where the caller may read.
func (g *Gate) SitesToList(s vault.Secret) []string {
	principal := string(g.Caller.Principal)
	named := slices.Contains(s.Principals, principal)
	var granted policy.Granted // the list belongs to no session, so the grants of any count
	for _, grant := range g.Grants.All() {
		if grant.Principal == principal && grant.Request.Address == "" {
			granted.Read = append(granted.Read, grant.Site)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Sites), func(site string) bool {
		return g.Decide(site+"/", policy.Read).Verdict == policy.Deny ||
			!named && (len(s.Principals) > 0 || g.Policy.Current().Level(principal, granted, site+"/") == policy.NoAccess)
	})
}

// originsOf returns the origin of an intent's document, and that of the page around it, which a frame may talk to.
func originsOf(in intent.Intent) (origins []string) {
	for _, address := range append([]string{in.Source}, in.URLs...) {
		if origin := vault.OriginOf(address); origin != "" && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	return origins
}

// keepApart refuses a secret at an origin that is not its own, and keeps secrets and scripts from meeting.
// No preset and no answer of the person's changes that.
func (g *Gate) keepApart(in intent.Intent) error {
	if in.Secret == nil && in.Kind != intent.Evaluate {
		return nil
	}
	refuse := func(reason, format string, args ...any) *client.Error {
		g.decision.by, g.decision.rule = "policy", "stored secrets"
		return client.Errorf(client.PermissionDenied, format, args...).WithReason(reason)
	}
	if origin := vault.OriginOf(in.Source); in.Secret != nil && !slices.Contains(in.Secret.Sites, origin) {
		return refuse("secret_wrong_origin", "the secret %q is not for %s, where this field is", in.Secret.Name, siteOrNone(origin)).
			WithHint("the page may be a look-alike: compare its address with `bsk secret list`, and tell the person")
	}
	known := g.Session.Secrets.Origins()
	for _, origin := range originsOf(in) {
		switch {
		case strings.Contains(origin, redact.Mask):
			return refuse("origin_unknown", "a part of the page's origin is masked, so it cannot be judged").
				WithHint("go to the page by an address without a user name")
		case in.Secret != nil && slices.Contains(known.Scripted, origin):
			return refuse("secret_after_script", "this session has run a script on %s, so it gets no stored secret there", origin).
				WithHint("run `bsk close`, and sign in from a new session before you run any script")
		case in.Secret == nil && slices.Contains(known.Secret, origin):
			return refuse("script_after_secret", "this session has entered a stored secret on %s, so it runs no script there", origin).
				WithHint("use `bsk observe`, `bsk find`, `bsk extract` and the actions instead")
		}
	}
	return nil
}

func siteOrNone(origin string) string {
	if origin == "" {
		return "a page without a site"
	}
	return origin
}

// release returns the text of the secret that an intent enters, if any, once the caller may use it.
// Before a secret or a script goes to an origin, that is stored with the session.
func (g *Gate) release(ctx context.Context, in intent.Intent) (text string, err error) {
	if in.Secret == nil && in.Kind != intent.Evaluate {
		return "", nil
	}
	known := g.Session.Secrets.Origins()
	list := &known.Scripted
	if in.Secret != nil {
		if text, err = g.secretText(ctx, in); err != nil {
			return "", err
		}
		list = &known.Secret
	}
	*list = slices.Compact(slices.Sorted(slices.Values(slices.Concat(*list, originsOf(in)))))
	g.Session.Secrets.SetOrigins(known)
	return text, g.Session.Secrets.Save()
}

func (g *Gate) secretText(ctx context.Context, in intent.Intent) (text string, _ error) {
	s, err := g.Vault.Find(in.Secret.Name)
	if err != nil {
		return "", err
	}
	s.ID = in.Secret.ID // the vault gives nothing for a secret other than the one that was judged
	if !slices.Contains(s.Principals, string(g.Caller.Principal)) {
		if err := g.askForSecret(ctx, in, s); err != nil {
			return "", err
		}
	}
	g.Person.Await(func(tell func(string)) { text, err = g.Vault.Text(ctx, s, tell) })
	if err != nil {
		return "", err
	}
	// The policy may have changed during these waits.
	agreed := g.decision
	if _, err := g.review(in); err != nil {
		return "", err
	}
	g.decision = agreed
	return text, nil
}

func (g *Gate) askForSecret(ctx context.Context, in intent.Intent, s vault.Secret) error {
	const forSession = "this secret, this session"
	wanted, use, approvals := secretAt{s.ID, vault.OriginOf(in.Source)}, g.Session.Secrets, g.Session.Approvals
	if _, given := use.allowed.Load(wanted); given {
		g.decision.by, g.decision.rule = "person", forSession
		return nil
	}
	kind := map[client.SecretKind]string{client.Password: "password", client.TOTP: "one-time code"}[s.Kind]
	q := protocol.Question{
		Title: fmt.Sprintf("Allow the agent to enter your %s %q?", kind, s.Name), Site: wanted.origin,
		Detail:  fmt.Sprintf("bsk puts it into %s. The agent does not see it, and can then act as you there.", g.decision.element),
		Choices: []protocol.Choice{{ID: once, Label: "Allow once"}, {ID: forSite, Label: "Allow for this session"}},
	}
	err := g.askUnlessAnswered(ctx, in, asking{
		what: fmt.Sprintf("use the secret %q", s.Name), question: func() protocol.Question { return q },
		refusals:   []consent.Refusal{{Session: g.Session.Info.SessionID, Secret: s.ID}},
		unattended: fmt.Sprintf("bsk secret add %s --site %s --kind %s --principal %s", s.Name, wanted.origin, s.Kind, g.Caller.Principal),
		agreed: func(choice string) error {
			if choice == forSite {
				use.allowed.Store(wanted, true)
			} else {
				approvals.allowOnce(in)
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	_, lasts := use.allowed.Load(wanted)
	g.noteApproval(lasts, forSession)
	return nil
}
