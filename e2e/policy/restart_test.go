package policy

import (
	"testing"

	"bsk/e2e/rig"
)

func TestASecretStaysMaskedAfterTheWorkerRestartsAndGoesWithItsSession(t *testing.T) {
	const secret = "tulip-orbit-lantern"
	a := under(t, `preset = "open"`)
	person := a.Host.Person(t)
	a.Load(`<form onsubmit="event.preventDefault(); document.body.innerText = 'Your key is now ' + word.value">
		<label>Password <input id="word" type="password" value="` + secret + `"></label><button>Next</button></form>`)
	rig.Lacks(t, a.Do("click", "button"), secret)

	a.Host.AwaitReconnect(t, person.Worker().Close)
	rig.Contains(t, a.Do("observe"), "Your key is now •••")
	rig.Contains(t, a.Eval("document.body.innerText"), "Your key is now •••")

	worker := person.Worker()
	defer worker.Leave()
	stored := func(area string) bool {
		return worker.Eval(`chrome.storage.`+area+`.get(null).then((all) => JSON.stringify(all).includes("`+secret+`"))`) == "true"
	}
	rig.Equal(t, stored("local"), false) // that is on disk
	a.Do("session", "stop")
	rig.Eventually(t, "the browser has forgotten the secret", func() bool { return !stored("session") })
}
