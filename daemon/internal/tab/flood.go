package tab

import (
	"time"

	"bsk/client"
	"bsk/extension/protocol"
)

// OnFlooded notes which of the tab's events the extension has switched off.
func (t *Tab) OnFlooded(flood protocol.Flood) {
	t.mu.Change(func() {
		if !flood.Console {
			t.markConsoleGapLocked()
		}
		if flood.Network && !t.flood.Network {
			t.requests.clear() // their ends will not be heard of
			t.load.pending, t.load.pendingURL = "", ""
		}
		t.flood, t.missedRequests = flood, t.missedRequests || flood.Network
	})
}

// noteMissedRequestsLocked keeps a receipt from passing for whole when requests went unseen.
func (t *Tab) noteMissedRequestsLocked() {
	if t.missedRequests {
		const text = "the page floods the network, so its requests are not all reported"
		t.unreported.add(time.Now(), client.Effect{Kind: client.EffectNote, Text: text})
	}
	t.missedRequests = t.flood.Network
}

// markConsoleGapLocked ends the log with a warning while messages are left out. It is not added when
// they are switched off: those that are still on their way would push it out.
func (t *Tab) markConsoleGapLocked() {
	if !t.flood.Console || t.gapMarkedAt == t.console.last && t.gapMarkedAt != 0 {
		return
	}
	t.addConsole(client.ConsoleEntry{
		Kind: "log", Level: "warning", Text: "bsk: the page floods its console, so messages are left out here",
		Timestamp: time.Now().UnixMilli(),
	}, nil)
	t.gapMarkedAt = t.console.last
}
