package act

import (
	"slices"
	"time"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/extension/protocol"
)

// lastLook is the page as an action left it.
type lastLook struct {
	page *outline.Page
	// observed is the observation that was then the latest. A later one has shown what came since.
	observed *outline.Page
}

// noteLateAlerts reports the toasts that appeared between the previous action and this one, which
// neither receipt would otherwise hold.
func (a *action) noteLateAlerts(after *outline.Page) {
	last := a.memory.left
	observed, _ := a.reader.Observed()
	a.memory.left = lastLook{after, observed}
	if last.page == nil || a.before == nil || last.observed != observed || last.page.Document != a.before.Document {
		return
	}
	announces := func(line protocol.Line) bool { return line.Items[0].Role == "alert" || line.Items[0].Role == "status" }
	if !slices.ContainsFunc(a.before.Lines, announces) {
		return
	}
	alerts := outline.Compare(*last.page, *a.before).Alerts
	for _, line := range alerts[:min(len(alerts), alertLines)] {
		a.tab.AddEffect(time.Time{}, client.Effect{Kind: client.EffectAlert, Text: "alert: " + outline.Brief(line)})
	}
}
