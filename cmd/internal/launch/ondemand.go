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

// Run starts a profile's browser as recorded, and says why it ended. If ctx ends first, the browser runs on.
func (o OnDemand) Run(ctx context.Context, name string) error {
	profile, err := ProfileOf(o.Host, name)
	if err != nil {
		return err
	}
	// One that runs is about to connect, or to end.
	starting, err := profile.awaitTurn(ctx, func() bool { return false })
	if err != nil {
		return err
	}
	defer starting.Close()
	if _, err := daemon.InstallExtension(o.Host, name); err != nil {
		return err
	}
	keeper, err := o.startKeeper(ctx, profile)
	if err != nil {
		return err
	}
	select {
	case <-keeper.Exited:
		return failure(keeper)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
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
