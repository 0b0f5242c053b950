package policy

import (
	"testing"

	"bsk/client"
)

func TestABoxAboveABackdropIsJudgedAsADialog(t *testing.T) {
	a := under(t, `preset = "standard"`)
	a.Host.Grant(t, a.Site.URL("/"), "--write")
	const full = `position: fixed; inset: 0; background: #8888`
	const box = `<div style="position: fixed; top: 40%; left: 30%; background: white">Delete this project? <button id=yes>Yes</button></div>`
	for _, overlay := range []string{`<div style="` + full + `">` + box + `</div>`, `<div style="` + full + `"></div>` + box} {
		a.Load(`<p>Projects</p>` + overlay)
		a.Fails(client.Unsupported, "confirmation_ui_unavailable", "click", "#yes")
	}
	// A layout that floats as a whole covers nothing, and its words are no question.
	a.Load(`<div style="` + full + `"><a href=/old>Delete a project</a> <button id=yes>Yes</button></div>`)
	a.Do("click", "#yes")
}

func TestTheTitleOfAnAccordionIsNoOrder(t *testing.T) {
	a := under(t, `preset = "standard"`)
	a.Host.Grant(t, a.Site.URL("/"), "--write")
	a.Load(`<h3><button id=title aria-expanded=false>Remove old plugins</button></h3>
		<button id=menu aria-expanded=false>Remove old plugins</button>
		<form method=post><h3><button id=submit aria-expanded=false>Remove old plugins</button></h3></form>`)
	a.Do("click", "#title")
	for _, target := range []string{"#menu", "#submit"} {
		a.Fails(client.Unsupported, "confirmation_ui_unavailable", "click", target)
	}
}
