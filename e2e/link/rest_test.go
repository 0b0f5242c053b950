package link

import (
	"fmt"
	"testing"

	"bsk/e2e/rig"
	"bsk/extension/protocol"
)

// The real daemon asks for this only after five minutes.
func TestARestingSessionGivesUpTabsAndSecretsAndKeepsTheRest(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	person, a := h.Present(t), h.NewAgent(t)
	mine := person.Open(site.Page("/mine", "<title>Mine</title>"))
	defer mine.Close()
	a.Load(`<input id="who"><input id="secret" type="password">`)
	a.Do("fill", "#who", "--value", "Ann")
	a.Do("fill", "#secret", "--value", "hunter2")
	own, lent := person.TabID(a.Site.URL("/")), person.TabID(mine.URL)
	a.Borrow(person, lent)

	s := misbehave(t).As(a.ID())
	for _, want := range []string{fmt.Sprintf("[%s] [%s]", lent, own), "[] []"} {
		var rested protocol.Rested
		s.Ask(protocol.SessionRest.Name, protocol.Empty{}).Into(&rested)
		rig.Equal(t, fmt.Sprint(rested.Returned, rested.Emptied), want)
	}
	rig.Equal(t, person.Find(a.Site.URL("/")).Eval(`who.value + "," + secret.value`), "Ann,")
}
