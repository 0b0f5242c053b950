package daemon

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/policy"
)

const pruneInterval = 24 * time.Hour

// loadRules puts the policy and the grants in force, and opens the audit trail. It comes before any caller is served.
func (d *daemon) loadRules() (closeRules func(), _ error) {
	p := d.pipeline
	log, err := audit.Open(filepath.Join(d.State, "audit"), func(text string) string { return p.Redactor().Text(text) })
	if err != nil {
		return nil, err
	}
	wired := make(chan struct{})
	defer close(wired)
	store, err := policy.Watch(d.State, func(change policy.Change) {
		<-wired
		d.onPolicyChange(change)
	})
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	if err := store.Err(); err != nil {
		d.log.Error("the policy file is broken, so every site is refused", "error", err)
	}
	p.Policy, p.Trail = store, &audit.Trail{Log: log, Policy: store, Errors: d.log}
	d.sessions.Trail = p.Trail
	p.Grants = consent.Open(filepath.Join(d.State, consent.FileName), d.onGrantsChange)
	if err := p.Grants.Err(); err != nil {
		d.log.Error("the grants cannot be read", "error", err)
	}

	ctx, stopPruning := context.WithCancel(context.Background())
	go d.pruneAudit(ctx)
	return func() {
		stopPruning()
		p.Grants.Close()
		if err := errors.Join(store.Close(), log.Close()); err != nil {
			d.log.Error("close the policy and the audit trail", "error", err)
		}
	}, nil
}

func (d *daemon) onPolicyChange(change policy.Change) {
	if change.Err != nil {
		d.log.Error("the policy file is broken, and was not applied", "error", change.Err)
		return
	}
	d.pipeline.Trail.OnPolicy(change)
	d.pipeline.SpreadRules()
	d.log.Info("policy changed")
}

// onGrantsChange may be called from a browser's own event, and so does not wait for browsers.
func (d *daemon) onGrantsChange() { go d.pipeline.SpreadRules() }

func (d *daemon) pruneAudit(ctx context.Context) {
	for {
		if err := d.pipeline.Trail.Prune(d.pipeline.Policy.Current().AuditRetention()); err != nil {
			d.log.Error("remove expired audit records", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pruneInterval):
		}
	}
}
