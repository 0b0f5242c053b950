package act

import (
	"context"
	"io"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// Download clicks an element and streams the file that it yields to w.
func (actor *Actor) Download(ctx context.Context, p client.TargetParams, w io.Writer) (client.DownloadResult, error) {
	a := actor.newAction(intent.Click)
	m, err := a.point(ctx, p.Target, protocol.AimArgs{Gesture: protocol.Press}, client.Held{})
	if err == nil {
		err = a.input(ctx, m.clicks(1)...)
	}
	if err != nil {
		return client.DownloadResult{}, err
	}
	result := client.DownloadResult{Used: a.used()}
	fetched := false
	fetch := func(from *tab.Tab) error {
		begun := from.AwaitDownload(ctx, a.began)
		if fetched = begun != nil; !fetched {
			return nil
		}
		return from.CopyDownload(ctx, begun, w, &result)
	}
	effects, err := a.conclude(ctx, ending{inLinkTab: fetch})
	if err == nil && !fetched {
		err = fetch(actor.tab)
	}
	switch {
	case err != nil && tab.TimedOut(ctx):
		return result, client.AsError(err).WithReason("transfer_timeout")
	case err != nil:
		return result, err
	case !fetched:
		return result, client.Errorf(client.CDPFailed, "%s was clicked, but no download began in this tab", a.target.Text).
			WithReason("download_capture_failed").With("effects", effects).
			WithHint("see what the click did with `bsk observe`")
	}
	effects = append(effects, actor.tab.TakeEffects(a.began)...)
	result.Effects = slices.DeleteFunc(tab.WithoutNoChange(effects), func(e client.Effect) bool {
		return e.Kind == client.EffectDownload || e.Kind == client.EffectLoading
	})
	return result, nil
}
