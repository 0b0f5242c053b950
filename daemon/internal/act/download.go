package act

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/download"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

const (
	// A click that has led to something else may still yield a file within these times: the longer
	// one where the page has not come to rest.
	briefPatience = time.Second
	longPatience  = 5 * time.Second
	// lookInterval is how often a download that waits looks at what else has happened.
	lookInterval = 500 * time.Millisecond
	// companionWait is how soon after a script's file the next one of the same click is heard of.
	companionWait = 150 * time.Millisecond
)

// Download streams a file to w: the one that a click on the target yields, or else one that has begun earlier.
func (actor *Actor) Download(ctx context.Context, p client.DownloadParams, w io.Writer) (client.DownloadResult, error) {
	if p.Target == "" && len(actor.expected) > 0 {
		return client.DownloadResult{}, command.CannotCheck("download without a target")
	} else if p.Target == "" {
		return actor.downloadEarlier(ctx, p.ID, w)
	} else if p.ID != 0 {
		return client.DownloadResult{}, client.Errorf(client.InvalidParams, "give a target or --id, not both")
	}
	a := actor.newAction(intent.Click)
	m, err := a.point(ctx, p.Target, protocol.AimArgs{Gesture: protocol.Press}, client.Held{})
	if err != nil {
		return client.DownloadResult{}, err
	}
	err = a.input(ctx, m.clicks(1)...)
	wait := &fileWait{action: a, cause: a.tab.Cause(), prospect: download.Owed}
	if a.permit.Effect() != client.EffectNone {
		done := a.tab.Downloads.Expect(wait.cause)
		defer func() { done(wait.prospect) }()
	}
	if err == nil {
		wait.effects, err = a.conclude(ctx, ending{})
	}
	if err != nil {
		if a.permit.Effect() == client.EffectNone {
			wait.prospect = download.None
		} else if client.ReasonOf(err) == tab.ReasonDialog {
			wait.prospect = download.Possible
		}
		return client.DownloadResult{}, asTransferTimeout(ctx, err)
	}
	result := client.DownloadResult{Used: a.used()}
	file, err := wait.await(ctx)
	if err == nil {
		err = wait.deliver(ctx, file, w, &result)
	}
	result.Effects = wait.finalEffects(file, err == nil)
	if _, known := errors.AsType[*client.Error](err); known {
		return result, ownCopy(asTransferTimeout(ctx, err)).With("effects", result.Effects)
	}
	return result, err
}

func asTransferTimeout(ctx context.Context, err error) error {
	if tab.TimedOut(ctx) && client.AsError(err).Code == client.Timeout {
		return ownCopy(err).WithReason("transfer_timeout")
	}
	return err
}

// ownCopy returns an error that may be added to. The cause of a session's end is shared by its commands.
func ownCopy(err error) *client.Error {
	failure := *client.AsError(err)
	failure.Data = maps.Clone(failure.Data)
	return &failure
}

// fileWait is a click that is meant to yield a file.
type fileWait struct {
	*action
	cause   *download.Cause
	effects []client.Effect
	// prospect is that of a file still coming after the command has given up.
	prospect download.Prospect
}

// await waits for the click's file, for as long as one may come.
func (f *fileWait) await(ctx context.Context) (download.File, error) {
	const later = "if the file comes yet, `bsk download --out FILE` saves it without another click"
	own, concluded := slices.Clone(f.effects), time.Now()
	for since, was := concluded, ""; ; {
		if file, came := f.tab.Downloads.Await(ctx, f.cause, lookInterval); came {
			return file, nil
		}
		if tab.TimedOut(ctx) {
			return download.File{}, client.Errorf(client.Timeout, "%s was clicked, but no download began in time", f.target.Text).WithHint(later)
		}
		if err := f.tab.KeepAwake(ctx); err != nil && !tab.TimedOut(ctx) {
			return download.File{}, f.explainInput(ctx, err)
		}
		f.effects = append(f.effects, f.tab.TakeEffects(f.began)...)
		instead, patience, prospect := f.outcome(own)
		if instead == "" || instead != was || f.tab.Requesting(f.began, concluded) {
			since, was = time.Now(), instead
		} else if time.Since(since) >= patience-lookInterval {
			f.prospect = prospect
			return download.File{}, captureFailed("%s was clicked, but no download began: %s", f.target.Text, instead).
				WithHint("see `bsk observe`; " + later)
		}
	}
}

// outcome says what the click has led to in place of a file, if that can be told, and how long to wait in spite of that.
// own is the click's receipt.
func (f *fileWait) outcome(own []client.Effect) (instead string, patience time.Duration, _ download.Prospect) {
	r, page := f.receipt, f.cause.Page
	pages, blank := f.tab.Downloads.Popups(f.cause)
	switch {
	case len(blank) > 0 || r.seen.FilesAsked > 0:
		return "", 0, download.Owed
	case len(pages) > 0:
		return "it opened a page in a new tab", longPatience, download.None
	case f.tab.Replaced():
		if at := f.tab.Arrival(); at.Status >= 400 || at.Failure != "" {
			return "it led to an error page", briefPatience, download.None
		}
		return "it led to a page", longPatience, download.None // which may say that the download is about to begin
	case hasKind(own, client.EffectInvalid):
		return "the form is not valid", briefPatience, download.None
	case slices.ContainsFunc(own, func(e client.Effect) bool { return tab.Failed(e) && tab.SameSite(e.URL, page) }):
		return "a request failed", longPatience, download.Possible
	case f.asksForChoices(): // an application saves its state at any click, which is no sign of a file
		return "it opened a dialog or a menu", longPatience, download.Possible
	case startedWork(own, page):
		return "", 0, download.Owed
	}
	offered := newControls(f.before, r.after)
	opensDialog := f.before != nil && f.before.Modal == nil && len(offered) > 0 && r.after.Modal != nil
	switch {
	case len(offered) > 0 && showsProgress(r.after):
	case (opensDialog || len(offered) > 1) && !r.seen.TimersLeft:
		return "it opened a dialog or a menu", briefPatience, download.Possible
	case len(offered) > 1:
		return "it opened a dialog or a menu", longPatience, download.Possible
	case !r.seen.TimersLeft && !r.seen.Mutated && !hasKind(own, client.EffectLoading, client.EffectRequest):
		return "the page has done nothing", longPatience, download.None
	}
	return "", 0, download.Owed
}

// asksForChoices reports whether the click has opened a dialog with something to fill in or to tick.
func (f *fileWait) asksForChoices() bool {
	after := f.receipt.after
	isField := func(item protocol.Item) bool {
		return slices.Contains([]string{"textbox", "checkbox", "radio", "combobox"}, item.Role)
	}
	return slices.ContainsFunc(newControls(f.before, after), isField) && after.Modal != nil && !showsProgress(after)
}

func (f *fileWait) deliver(ctx context.Context, file download.File, w io.Writer, result *client.DownloadResult) error {
	if !file.Sure {
		return client.Errorf(client.CDPFailed, "%s began to download, but may be the file of an earlier action in this tab", file.Label()).
			WithReason(reasonAmbiguousFile).With("download_id", file.ID).
			WithHint("if it is the one you want, save it with %s; after `bsk reload`, no earlier action counts", file.Command())
	}
	arrived, linkType := time.Now(), ""
	if control := f.element.Control; control != nil && file.URL == f.cause.Link {
		linkType = control.HrefType
	}
	err := f.saveFile(ctx, file, linkType, w, result)
	if err == nil && file.URL != f.cause.Link {
		_, _ = f.tab.Downloads.Await(ctx, f.cause, companionWait-time.Since(arrived))
	}
	return err
}

// finalEffects is the receipt, without what a saved file makes untrue.
func (f *fileWait) finalEffects(file download.File, saved bool) []client.Effect {
	effects := append(f.effects, f.tab.TakeEffects(f.began)...)
	if file.ID == 0 {
		return effects
	}
	_, blank := f.tab.Downloads.Popups(f.cause)
	return slices.DeleteFunc(tab.WithoutNoChange(effects), func(e client.Effect) bool {
		return e.DownloadID == file.ID || saved && e.Kind == client.EffectLoading ||
			e.Kind == client.EffectNewTab && e.TabID == file.Tab && slices.Contains(blank, file.Tab)
	})
}

// awaitFiles gives the downloads that the page has asked for a moment to begin, so that the receipt can tell of them.
func (a *action) awaitFiles(ctx context.Context, r *receipt) {
	cause, asked := a.tab.Cause(), r.seen.FilesAsked
	if cause == nil || asked == 0 && !a.tab.Downloading() {
		return
	}
	if begun := a.tab.Downloads.AwaitBegun(ctx, cause, max(asked, 1), briefPatience); begun < asked && asked > 1 {
		r.note(client.EffectNote, "the page asked for %d files, and %d began: the browser may want the person to allow several", asked, begun)
	}
}

// noteProspect tells the table of downloads whether the action may yet yield a file.
func (a *action) noteProspect(r *receipt, effects []client.Effect) {
	cause := a.tab.Cause()
	if cause == nil {
		return
	}
	prospect := download.None
	running := r.seen.TimersLeft || startedWork(effects, cause.Page) || hasKind(effects, client.EffectLoading)
	switch {
	case r.seen.FilesAsked > 0:
		prospect = download.Likely
	case r.seen.Mutated || hasKind(effects, client.EffectNavigation, client.EffectDialog, client.EffectNewTab):
		prospect = download.Possible
	case running:
		prospect = download.Likely
	}
	before, after := a.before, r.after
	a.tab.Downloads.Conclude(cause, prospect, r.seen.FilesAsked > 0, func(target protocol.Item) bool {
		isTarget := func(item protocol.Item) bool { return item.Node == target.Node }
		// The next input waits for this, and its target has mostly been there before.
		return before != nil && !hasItem(before, isTarget) && slices.ContainsFunc(newControls(before, after), isTarget)
	})
}

// startedWork reports whether a receipt tells of something sent to the page's own site, which may be a job.
func startedWork(effects []client.Effect, page string) bool {
	return slices.ContainsFunc(effects, func(e client.Effect) bool {
		return e.Kind == client.EffectMessage || e.Kind == client.EffectRequest && tab.SameSite(e.URL, page)
	})
}

func hasKind(effects []client.Effect, kinds ...client.EffectKind) bool {
	return slices.ContainsFunc(effects, func(e client.Effect) bool { return slices.Contains(kinds, e.Kind) })
}

// newControls are those of a page that were not there before, as a node or by name.
func newControls(before, after *outline.Page) []protocol.Item {
	if before == nil || after == nil || before.Cut {
		return nil
	}
	nodes, names := map[int]bool{}, map[[2]string]bool{}
	for _, item := range before.Controls() {
		nodes[item.Node], names[[2]string{item.Role, item.Name}] = true, true
	}
	return slices.DeleteFunc(
		after.Controls(),
		func(item protocol.Item) bool { return nodes[item.Node] || names[[2]string{item.Role, item.Name}] },
	)
}

func hasItem(page *outline.Page, isWanted func(protocol.Item) bool) bool {
	return slices.ContainsFunc(page.Lines, func(line protocol.Line) bool { return slices.ContainsFunc(line.Items, isWanted) })
}

func showsProgress(page *outline.Page) bool {
	return hasItem(page, func(item protocol.Item) bool { return item.Role == "progressbar" })
}
