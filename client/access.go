package client

import (
	"context"
	"time"
)

// AccessParams are the parameters of [Session.RequestAccess].
type AccessParams struct {
	Read  []string `json:"read,omitempty" either:"true" max:"20" help:"a site to open and read, or an address on it; repeatable"`
	Write []string `json:"write,omitempty" either:"true" max:"20" help:"a site to also send changes to; repeatable"`
	// ForMS ends the grants before the session does.
	ForMS   Millis `json:"for_ms,omitempty" flag:"for" span:"true" help:"how long the task needs, if less than the session"`
	Reason  string `json:"reason,omitempty" max:"300" help:"the task, in a few words for the person"`
	Browser string `json:"browser,omitempty" help:"the browser, if a session must be started"`
}

// Grant is what the person has allowed a principal on a site and its subdomains.
type Grant struct {
	Principal string `json:"principal"`
	Site      string `json:"site"`
	Level     string `json:"level"` // "read" or "write"
	// Request, if set, is the one method and address that the grant is for, which counts as reading.
	Request string `json:"request,omitempty"`
	// SessionID is set for a grant that ends with that session, and UntilMS for one that ends at a time.
	SessionID SessionID `json:"session_id,omitempty"`
	UntilMS   int64     `json:"until_ms,omitempty"`
	// Standing marks an entry of the policy's allow list.
	Standing bool   `json:"standing,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

func (g Grant) String() string {
	text, end := g.Level+" "+g.Site, ""
	if g.Request != "" {
		text = g.Request + " counts as reading"
	}
	if g.UntilMS != 0 {
		end = " until " + time.UnixMilli(g.UntilMS).Format("2006-01-02 15:04")
	}
	switch {
	case g.Standing:
		return text + " (allow list)"
	case g.SessionID != "":
		return text + " in session " + string(g.SessionID) + end
	default:
		return text + end
	}
}

// Access is what a caller may do. The host is told of every principal's grants.
type Access struct {
	Grants []Grant `json:"grants"`
	// Unasked says that the caller needs no grant, except on sites with a preset of their own.
	Unasked bool `json:"unasked,omitempty"`
}

// RequestAccess asks the person, in one question, for the sites that a task needs. It starts a session if there is none.
func (s Session) RequestAccess(ctx context.Context, p AccessParams) (Access, error) {
	return run[Access](ctx, s, Call{Command: "access request", Params: p})
}

// ListAccess returns what the caller may do.
func (s Session) ListAccess(ctx context.Context) (Access, error) {
	return run[Access](ctx, s, Call{Command: "access list"})
}
