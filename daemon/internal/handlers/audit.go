package handlers

import (
	"bufio"
	"context"
	"encoding/json"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/policy"
	"bsk/internal/command"
)

// auditCommands read the audit trail.
type auditCommands struct{ *pipeline.Pipeline }

func registerAudit(p *pipeline.Pipeline) {
	commands := auditCommands{p}
	pipeline.Handle(p, command.Audit, commands.list)
	pipeline.Handle(p, command.AuditVerify, commands.verify)
	pipeline.Handle(p, command.AuditReport, commands.report)
}

func filterOf(params command.AuditFilter) (filter audit.Filter, err error) {
	filter.Session, filter.Leaked = params.Session, params.Leaked
	if params.Site != "" {
		if filter.Site, err = policy.ParseSite(params.Site); err != nil {
			return filter, invalid(err)
		}
	}
	filter.Since, err = params.Start()
	return filter, err
}

func (c auditCommands) list(ctx context.Context, call *pipeline.Call, params command.AuditParams) (none client.None, _ error) {
	filter, err := filterOf(params.AuditFilter)
	if err != nil {
		return none, err
	}
	encoder := json.NewEncoder(call.Download)
	encoder.SetEscapeHTML(false)
	send := func(r audit.Record) error { return encoder.Encode(r) }
	call.WithoutClock(func() {
		if params.Follow {
			err = audit.Follow(ctx, c.Trail.Dir(), filter, send)
		} else {
			err = audit.Query(c.Trail.Dir(), filter, send)
		}
	})
	return none, err
}

func (c auditCommands) verify(context.Context, *pipeline.Call, client.None) (command.AuditVerification, error) {
	v, err := c.Trail.Verify()
	result := command.AuditVerification{
		Intact: len(v.Problems) == 0, Records: v.Records, LastHash: v.LastHash, TornLines: v.Torn, Problems: []string{},
	}
	for _, problem := range v.Problems {
		result.Problems = append(result.Problems, problem.String())
	}
	return result, err
}

func (c auditCommands) report(_ context.Context, call *pipeline.Call, params command.ReportParams) (none command.SavedReport, _ error) {
	filter, err := filterOf(params.AuditFilter)
	if err != nil {
		return none, err
	}
	verification, err := c.Trail.Verify()
	if err != nil {
		return none, err
	}
	page := bufio.NewWriter(call.Download)
	if err := audit.WriteReport(page, c.Trail.Dir(), filter, verification); err != nil {
		return none, err
	}
	return none, page.Flush()
}
