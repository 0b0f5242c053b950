package act

import (
	"context"
	"fmt"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/tab"
	"bsk/internal/command"
)

// maxHops bounds the sites that one navigation may ask for.
const maxHops = 4

func init() {
	command.Bind(Commands, command.Navigate, (*Actor).Navigate)
	command.Bind(Commands, command.Reload, func(a *Actor, ctx context.Context, p client.ReloadParams) (client.Navigation, error) {
		return a.travel(ctx, intent.Intent{Kind: intent.Reload}, tab.Navigation{IgnoreCache: p.Hard}, p.WaitUntil)
	})
	command.Bind(Commands, command.Back, func(a *Actor, ctx context.Context, p client.LoadParams) (client.Navigation, error) {
		return a.traverse(ctx, intent.Back, -1, p)
	})
	command.Bind(Commands, command.Forward, func(a *Actor, ctx context.Context, p client.LoadParams) (client.Navigation, error) {
		return a.traverse(ctx, intent.Forward, +1, p)
	})
}

// Navigate loads a page.
func (actor *Actor) Navigate(ctx context.Context, p client.NavigateParams) (client.Navigation, error) {
	address, err := tab.CheckURL(p.URL)
	if err != nil {
		return client.Navigation{}, err
	}
	var result client.Navigation
	// A redirect to a site without a grant is blocked. Going on from there has the gate ask for it.
	for next, hops := address, 0; ; hops++ {
		result, err = actor.travel(ctx, intent.Intent{Kind: intent.Navigate, Destination: next}, tab.Navigation{}, p.WaitUntil)
		at := actor.tab.Arrival()
		if client.ReasonOf(err) != "navigation_failed" || at.Failure != tab.BlockedByRules || !actor.gate.Hides(at.URL) || hops == maxHops {
			break
		}
		next = at.URL
	}
	result.URL, result.PreviousURL = address, ""
	return result, err
}

func (actor *Actor) traverse(ctx context.Context, kind intent.Kind, step int, p client.LoadParams) (none client.Navigation, _ error) {
	history, err := actor.tab.History(ctx)
	if err != nil {
		return none, err
	}
	index := int(history.CurrentIndex) + step
	if index < 0 || index >= len(history.Entries) {
		return none, client.Errorf(client.InvalidParams, "the tab has no page to %s to", kind).
			WithReason("no_history").WithHint("use `bsk navigate`")
	}
	entry := history.Entries[index]
	if _, err := tab.CheckURL(entry.URL); err != nil {
		return none, err
	}
	return actor.travel(ctx, intent.Intent{Kind: kind, Destination: entry.URL}, tab.Navigation{Entry: entry.ID}, p.WaitUntil)
}

// travel begins a navigation, and waits for the page.
func (actor *Actor) travel(ctx context.Context, in intent.Intent, how tab.Navigation, waitUntil string) (none client.Navigation, _ error) {
	trip, started := &action{Actor: actor, intent: in}, time.Now()
	if err := actor.tab.PrepareToLeave(ctx); err != nil {
		return none, err
	}
	if err := actor.verify(ctx); err != nil {
		return none, err
	}
	if err := trip.getPermit(ctx, nil); err != nil {
		return none, err
	}
	from := actor.tab.URL()
	begun, err := actor.tab.Navigate(ctx, trip.permit, how)
	switch {
	case err != nil:
	case begun.IsDownload:
		return none, client.Errorf(client.CDPFailed, "that address is a file, which the browser has begun to download").
			WithReason("navigation_is_download").WithHint("use `bsk download` on a link to it")
	case begun.ErrorText == "net::ERR_ABORTED":
		return none, actor.navigationFailed(in.Destination, begun.ErrorText)
	default:
		err = actor.tab.AwaitLoad(ctx, waitUntil)
	}
	if err != nil && tab.TimedOut(ctx) {
		return none, actor.tab.ExplainStall(waitUntil, time.Since(started))
	} else if err != nil {
		return none, trip.explainInput(ctx, err)
	}
	if waitUntil == "load" || waitUntil == "networkidle" {
		actor.tab.AwaitQuiet(ctx, trip.began) // an application fetches what it shows after it has loaded
	}
	at := actor.tab.Arrival()
	result := client.Navigation{TabID: actor.tab.ID, PreviousURL: from, FinalURL: at.URL, Reached: waitUntil}
	isNavigation := func(e client.Effect) bool { return e.Kind == client.EffectNavigation }
	result.Effects = slices.DeleteFunc(actor.tab.TakeEffects(trip.began), isNavigation)
	if at.Status >= 400 {
		note := client.Effect{Kind: client.EffectNote, Status: at.Status, Text: fmt.Sprintf("HTTP %d", at.Status)}
		result.Effects = append(result.Effects, note)
	} else if at.Failure != "" {
		return none, actor.navigationFailed(at.URL, at.Failure)
	}
	return result, nil
}

func (actor *Actor) navigationFailed(address, cause string) error {
	return client.Errorf(client.CDPFailed, "%s did not load: %s", actor.tab.ShortURL(address, ""), cause).
		WithReason("navigation_failed").With("error_text", cause).WithHint("check the address")
}
