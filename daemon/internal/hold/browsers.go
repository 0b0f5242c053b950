package hold

import (
	"context"
	"reflect"
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/audit"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/watch"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// What one browser may have us store.
	maxPerBrowser = 256
	maxText       = 80

	tellTimeout = 20 * time.Second
)

var byPerson = audit.Record{By: "person"}

// listener is one connection of a browser.
type listener struct {
	// turn holds a token while the browser is being told, so that the newest news arrives last. It guards told.
	turn chan struct{}
	told protocol.HoldNews
}

// Connected notes a new connection, which knows nothing of what an earlier one was told.
func (t *Table) Connected(browser client.BrowserID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.browsers[browser] = &listener{turn: make(chan struct{}, 1)}
}

// Event takes what the person has done in a browser.
func (t *Table) Event(browser client.BrowserID, message protocol.Message) {
	link.On(message, protocol.HoldsChanged, func(holds []protocol.Hold) { t.replace(browser, t.isRemote(browser), holds) })
	link.On(message, protocol.HoldsResumed, func(ids []string) {
		if !t.isRemote(browser) {
			_ = t.change(func() { t.liftLocked(byPerson, func(e entry) bool { return slices.Contains(ids, e.ID) }) }) // logged
		}
	})
}

// Forget drops the holds of a browser that will not be back.
func (t *Table) Forget(browser client.BrowserID) { t.replace(browser, true, nil) }

func (t *Table) isRemote(id client.BrowserID) bool {
	return !slices.ContainsFunc(t.hub.Browsers(context.Background(), 0), func(b *link.Browser) bool { return b.ID == id && !b.Info().Remote })
}

// replace takes a browser's word on which holds it has.
func (t *Table) replace(browser client.BrowserID, remote bool, holds []protocol.Hold) {
	holds = holds[:min(len(holds), maxPerBrowser)]
	for i := range holds {
		h := &holds[i]
		for _, text := range []*string{&h.ID, &h.Principal, &h.Session, (*string)(&h.How)} {
			*text = printable.Clip(*text, maxText)
		}
	}
	_ = t.change(func() { // logged, and the browser says it again when it next connects
		t.entries = slices.DeleteFunc(t.entries, func(e entry) bool {
			gone := e.Browser == browser && !slices.Contains(holds, e.Hold)
			if gone && (!e.Lifted || e.Remote) {
				t.record(audit.Resume, e, byPerson)
			}
			return gone
		})
		for _, h := range holds {
			if !slices.ContainsFunc(t.entries, func(e entry) bool { return e.Browser == browser && e.Hold == h }) {
				e := entry{Hold: h, Browser: browser, Remote: remote}
				t.entries = append(t.entries, e)
				t.record(audit.Pause, e, byPerson)
			}
		}
	})
}

func (t *Table) newsFor(browser client.BrowserID) (news protocol.HoldNews) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.entries {
		switch {
		case e.Browser != browser && e.everywhere():
			news.Elsewhere = append(news.Elsewhere, e.Hold)
		case e.Browser == browser && e.Lifted && !e.Remote:
			news.Lifted = append(news.Lifted, e.ID)
		}
	}
	return news
}

// Tell returns once a browser knows the holds as they are now. Until then it may refuse an agent that has been resumed.
func (t *Table) Tell(ctx context.Context, browser client.BrowserID) error {
	l := watch.Read(&t.mu, func() *listener { return t.browsers[browser] })
	if l == nil {
		return nil
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	news := t.newsFor(browser)
	if reflect.DeepEqual(news, l.told) {
		return nil
	}
	_, err := link.Ask(ctx, link.Channel{Hub: t.hub, Browser: browser}, protocol.HoldsSet, news)
	if l.told = news; err != nil {
		l.told = protocol.HoldNews{Lifted: []string{}} // equal to no news, since this may or may not have arrived
	}
	return err
}

// tellSoon keeps a browser's pages truthful. One that misses this is told with its next command or connection.
func (t *Table) tellSoon(id client.BrowserID) {
	ctx, cancel := context.WithTimeout(context.Background(), tellTimeout)
	defer cancel()
	if slices.ContainsFunc(t.hub.Browsers(ctx, 0), func(b *link.Browser) bool { return b.ID == id }) {
		_ = t.Tell(ctx, id)
	}
}
