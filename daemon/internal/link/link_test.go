package link_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/link/linktest"
	"bsk/extension/protocol"
)

type nobody struct{}

func (nobody) Connected(client.BrowserID, protocol.Hello) {}
func (nobody) Event(client.BrowserID, protocol.Message)   {}

func newHub() *link.Hub { return &link.Hub{Log: slog.New(slog.DiscardHandler), Observer: nobody{}} }

func connect(t *testing.T, hub *link.Hub, id, label string) (*linktest.Browser, link.Channel) {
	browser := linktest.New()
	browser.Connect(t, hub, protocol.Hello{Protocol: protocol.Version, InstanceID: id, Label: label})
	return browser, link.Channel{Hub: hub, Browser: client.BrowserID(id)}
}

func listTabs(ctx context.Context, channel link.Channel) error {
	_, err := link.Ask(ctx, channel, protocol.TabList, protocol.Empty{})
	return err
}

func TestOnlyWhatIsKnownToBeUnsentCountsAsUnsent(t *testing.T) {
	denial := protocol.Refusal{Code: "permission_denied", Reason: "any"}
	with := func(dispatch protocol.Dispatch) protocol.Refusal { r := denial; r.Dispatch = dispatch; return r }
	for name, c := range map[string]struct {
		answer any
		want   protocol.Dispatch
	}{
		"an answer":                    {nil, protocol.Acknowledged},
		"a refusal before the input":   {with(protocol.NotSent), protocol.NotSent},
		"a refusal after the input":    {with(protocol.Acknowledged), protocol.Acknowledged},
		"a refusal that does not say":  {denial, protocol.Sent},
		"no answer within the timeout": {linktest.Silence, protocol.Sent},
	} {
		synctest.Test(t, func(t *testing.T) {
			browser, channel := connect(t, newHub(), "a", "")
			browser.Answer(protocol.TabList.Name, c.answer)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if got := link.DispatchOf(listTabs(ctx, channel)); got != c.want {
				t.Errorf("%s: got %s, want %s", name, got, c.want)
			}
		})
	}
}

func TestACancelledRequestIsWithdrawnAndALaterOneIsNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		browser, channel := connect(t, newHub(), "a", "")
		ctx, cancel := context.WithCancelCause(t.Context())
		cause := errors.New("stopped")
		linktest.Handle(browser, protocol.TabList.Name, func(any) any { cancel(cause); return linktest.Silence })
		during, after := listTabs(ctx, channel), listTabs(ctx, channel)
		synctest.Wait()
		if !errors.Is(during, cause) || !errors.Is(after, cause) || link.DispatchOf(after) != protocol.NotSent {
			t.Errorf("got %v, then %v (%s)", during, after, link.DispatchOf(after))
		}
		if browser.Asked(protocol.TabList.Name) != 1 || browser.Asked("") != 1 {
			t.Errorf("%d requests and %d cancellations", browser.Asked(protocol.TabList.Name), browser.Asked(""))
		}
	})
}

func TestALostBrowserFailsWhatIsRunningAndIsAwaitedForWhatFollows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hub := newHub()
		browser, channel := connect(t, hub, "a", "")
		linktest.Handle(browser, protocol.TabList.Name, func(any) any { browser.Disconnect(); return linktest.Silence })
		if err := listTabs(t.Context(), channel); client.ReasonOf(err) != link.ReasonLost || link.DispatchOf(err) != protocol.Sent {
			t.Errorf("the running request: %v", err)
		}
		if err := listTabs(
			t.Context(),
			channel,
		); client.AsError(err).Code != client.NoBrowserConnected ||
			link.DispatchOf(err) != protocol.NotSent {
			t.Errorf("without a browser: %v", err)
		}
		time.AfterFunc(link.ReconnectWait/2, func() { connect(t, hub, "a", "") })
		if err := listTabs(t.Context(), channel); err != nil {
			t.Errorf("with the browser back: %v", err)
		}
		synctest.Wait()
	})
}

func TestChoosingABrowser(t *testing.T) {
	hub := newHub()
	connect(t, hub, "a", "work")
	connect(t, hub, "b", "twin")
	connect(t, hub, "c", "twin")
	linktest.New().Connect(t, hub, protocol.Hello{Protocol: protocol.Version - 1, InstanceID: "d", Label: "old"})
	for wanted, code := range map[string]client.Code{
		"": client.MultipleBrowsersOnline, "twin": client.InvalidParams, "home": client.NotFound, "old": client.VersionTooOld,
	} {
		if _, err := hub.Choose(t.Context(), wanted); err == nil || client.AsError(err).Code != code {
			t.Errorf("%q: got %v, want %s", wanted, err, code)
		}
	}
	for wanted, id := range map[string]client.BrowserID{"work": "a", "c": "c"} {
		if browser, err := hub.Choose(t.Context(), wanted); err != nil || browser.ID != id {
			t.Errorf("%q: got %v, %v", wanted, browser, err)
		}
	}
}
