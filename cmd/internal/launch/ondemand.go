package launch

import (
	"context"
	"os"

	"bsk/client"
	"bsk/daemon"
	"bsk/internal/detach"
	"bsk/internal/dirs"
)

// OnDemand starts dedicated browsers for the daemon.
type OnDemand struct {
	Host dirs.Dirs
	// Service says that a service manager runs the daemon.
	Service bool
}

// Profiles lists the profiles that have a record.
func (o OnDemand) Profiles() (profiles []daemon.DedicatedProfile) {
	entries, _ := os.ReadDir(o.Host.Profiles())
	for _, entry := range entries {
		profile, err := ProfileOf(o.Host, entry.Name())
		if err != nil {
			continue
		}
		if record, _ := profile.record(); record != nil { // `bsk browser launch` reports a damaged one
			profiles = append(profiles, daemon.DedicatedProfile{Name: profile.Name, ID: record.ID, Label: record.Label, Closed: record.Closed})
		}
	}
	return profiles
}

// Start starts a profile's browser as recorded, unless it runs. The channel tells why it ended, if it does before ctx.
func (o OnDemand) Start(ctx context.Context, name string) (<-chan error, error) {
	profile, err := ProfileOf(o.Host, name)
	if err != nil {
		return nil, err
	}
	starting, err := profile.lockStart(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = starting.Close() })
	if running, err := profile.running(); running || err != nil {
		return nil, err
	}
	if _, err := daemon.InstallExtension(o.Host, name); err != nil {
		return nil, err
	}
	keeper, err := o.startKeeper(ctx, profile)
	if err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() {
		select {
		case <-keeper.Exited:
			ended <- failure(keeper)
		case <-ctx.Done():
		}
	}()
	return ended, nil
}

func (o OnDemand) startKeeper(ctx context.Context, profile Profile) (*detach.Process, error) {
	args := append(profile.keeperArgs(), "--recorded")
	if o.Service {
		if keeper, err := detach.SelfAsUnit(ctx, "bsk-browser", args, o.Host.Environment(), profile.logPath()); keeper != nil || err != nil {
			return keeper, err
		}
	}
	return detach.Self(args, o.Host.Environment(), profile.logPath())
}

// recorded is the recipe for a start by the daemon.
func (p Profile) recorded() (Recipe, error) {
	record, err := p.record()
	if err != nil {
		return Recipe{}, err
	}
	if record == nil || record.Closed {
		return Recipe{}, client.Errorf(client.Local, "the person has closed it")
	}
	if record.Program, err = p.relocate(record.Program); err != nil {
		return Recipe{}, err
	}
	return renew(record.Recipe)
}
