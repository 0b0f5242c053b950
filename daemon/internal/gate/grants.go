package gate

import (
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/policy"
)

// Grant puts grants in force, once they are on record. by says who gave them, and through which command.
func (s *Services) Grant(by audit.Record, grants ...consent.Grant) error {
	for _, grant := range grants {
		if err := s.Trail.AppendDurable(recordOf(audit.Grant, by, grant)); err != nil {
			return s.unrecorded(err, "granted")
		}
	}
	return unstored(s.Grants.Add(grants...))
}

// Revoke ends a principal's grants on a site, and returns them.
func (s *Services) Revoke(by audit.Record, principal string, site policy.Site) ([]consent.Grant, error) {
	revoked, err := s.Grants.Revoke(principal, site)
	if err != nil {
		return nil, unstored(err)
	}
	for _, grant := range revoked {
		s.Trail.Note(recordOf(audit.Revoke, by, grant))
	}
	return revoked, nil
}

func recordOf(kind audit.Kind, r audit.Record, grant consent.Grant) audit.Record {
	r.Kind, r.Principal, r.Session, r.Reason = kind, grant.Principal, string(grant.Session), grant.Reason
	r.URL, r.Outcome, r.Element, r.Rule = grant.Site.URL(), grant.Level.String(), "", "always"
	if grant.Request.Address != "" {
		r.URL, r.Outcome = grant.Request.Address, grant.Request.Method+" only reads"
	}
	switch until := "until " + grant.Until.Format(time.RFC3339); {
	case grant.Session != "" && !grant.Until.IsZero():
		r.Rule = "this task, " + until
	case grant.Session != "":
		r.Rule = "this task"
	case !grant.Until.IsZero():
		r.Rule = until
	}
	return r
}

func unstored(err error) error {
	if err == nil {
		return nil
	}
	return client.Errorf(client.ProtocolError, "%v", err).
		WithReason("store_unavailable").
		WithHint("nothing was changed; tell the host's owner")
}

// answers applies what the person says to one command's questions. Unlike the gate, it may be used after that command.
type answers struct {
	*Services
	session Session
	record  audit.Record
}

func (g *Gate) answers() answers {
	record := g.record("")
	record.By, record.Rule = "person", ""
	return answers{g.Services, g.Session, record}
}

func (a answers) grant(task Task, forGood bool) error {
	var grants []consent.Grant
	for _, wish := range task.Wishes {
		grant := consent.Grant{Principal: a.session.Info.Principal, Site: wish.Site, Level: wish.Level, Reason: task.Reason}
		if !forGood {
			grant.Session = a.session.Info.SessionID
			if task.For > 0 {
				grant.Until = time.Now().Add(task.For).Round(0)
			}
		}
		grants = append(grants, grant)
	}
	return a.Grant(a.record, grants...)
}

// markReading has a method and path count as reading, for good.
func (a answers) markReading(endpoint policy.Endpoint) error {
	site, err := policy.SiteOf(endpoint.Address)
	if err != nil {
		return err
	}
	return a.Grant(a.record, consent.Grant{Principal: a.session.Info.Principal, Site: site, Level: policy.MayRead, Request: endpoint})
}

// pass admits one request.
func (a answers) pass(endpoint policy.Endpoint) error {
	r := a.record
	r.Kind, r.Rule, r.URL, r.Outcome = audit.Grant, once, endpoint.Address, endpoint.Method+" request"
	if err := a.Trail.AppendDurable(r); err != nil {
		return a.unrecorded(err, "allowed")
	}
	a.session.Screen.Pass(endpoint)
	return nil
}
