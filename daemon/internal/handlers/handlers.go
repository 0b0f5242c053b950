// Package handlers ties each of the daemon's commands to the code that does its work.
package handlers

import (
	"bsk/client"
	"bsk/daemon/internal/act"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/read"
	"bsk/internal/command"
)

// Daemon is what the commands about the daemon itself need.
type Daemon struct {
	// Describe returns the parts of the status that only the daemon knows.
	Describe func() client.Status
	Stop     func()
}

// Register gives the pipeline its handlers.
func Register(p *pipeline.Pipeline, daemon Daemon) {
	pipeline.HandleOn(p, read.Commands, func(call *pipeline.Call) *read.Reader { return call.Tab.Reader })
	pipeline.HandleOn(p, act.Commands, func(call *pipeline.Call) *act.Actor { return call.Tab.Actor })
	registerDaemon(p, daemon)
	registerSessions(p)
	registerTabs(p)
	registerBorrowing(p)
	registerWaits(p)
	registerLedger(p)
	registerPolicy(p)
	registerAccess(p)
	registerAudit(p)
	registerSecrets(p)
	registerReading(p)
	registerFiles(p)
	registerDebug(p)
	pipeline.Handle(p, command.Fetch, fetch)
	pipeline.Handle(p, command.Plan, runPlan)
	registerRecording(p)
}
