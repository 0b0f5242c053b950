package record

import (
	"path/filepath"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestPolicyRedactionAndTheAuditTrailApply(t *testing.T) {
	h, site, bank := rig.NewHost(t), rig.NewSite(t), rig.NewSite(t)
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	h.Grant(t, site.URL("/"), "--write")
	h.Grant(t, bank.URL("/"))
	start := site.Page("/{$}", `<title>Shop</title><button onclick="fetch('/pay', {method: 'POST'})">Pay now</button>`)

	a := h.NewAgent(t)
	var result client.PlanResult
	a.Run("replay", writeTrace(t, start, `{"op": "click", "target": {"role": "button", "name": "Pay now"}}`), "--json").
		Exits(1).
		Decode(&result)
	rig.Equal(t, result.Stopped.Error.Reason(), "confirmation_ui_unavailable")
	rig.Equal(t, len(site.Requests("POST", "/pay")), 0)
	rig.Contains(t, h.Bsk(t, "audit", "--session", a.ID()).OK(), "command=navigate", "refusal", "Pay now")

	// A token in a field that does not look secret, and a password that the next address repeats.
	form := site.Page("/form", `<title>Form</title><form action=/next><label>Note <input id=note></label>
		<label>Word <input id=word name=w type=password></label><button>Next</button></form>`)
	site.Page("/next", `<title>Next</title><p>You typed tulip-orbit`)
	r := begin(t, h, "--url", form)
	tab := r.person.Find(form)
	tab.Type("#note", "Bearer "+"a7Qxa7Qxa7Qxa7Qxa7Qxa7Qx")
	tab.Type("#word", "tulip-orbit")
	tab.Click("button")
	r.on("Next", "/next")
	copied := filepath.Join(t.TempDir(), "copy")
	h.Client(t, "record", "stop", "--output", copied).OK()
	r.saved()
	rig.Contains(t, bundle(t, r.dir), "You typed •••")
	rig.Lacks(t, bundle(t, r.dir)+bundle(t, copied), "a7Qx", "tulip")
	rig.Contains(t, a.Fails(client.InvalidParams, "value_required", "replay", r.dir).Message, "note, word")

	r = begin(t, h, "--url", bank.Page("/{$}", `<title>Bank</title><label>Payee <input></label>`))
	h.Bsk(t, "policy", "deny", bank.Hostname).OK()
	r.person.Find(bank.URL("/")).Type("input", "Landlord")
	rig.Equal(t, outline(r.finish()), "gap the person worked on a site that is denied, or has no grant")
	rig.Lacks(t, bundle(t, r.dir), "Landlord")
	rig.Contains(t, h.Bsk(t, "audit").OK(), `command="record start"`)
}

func TestRecordingOneOfThePersonsTabsBorrowsIt(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	person, url := h.Present(t), site.Page("/mine", "<title>Mine</title>"+saving)
	tab := person.Open(url)
	defer tab.Close()
	id := person.TabID(url)
	h.NewAgent(t).Fails(client.PermissionDenied, "agent_window_scope", "record", "start", "--tab-id", id)

	r := launch(t, h, "--tab-id", id)
	person.Answer("allow")
	r.await("recording:")
	tab.Click("button")
	trace := r.finish()
	rig.Equal(t, trace.Entry.StartURL+" "+outline(trace), url+" click button Save")
	rig.Equal(t, person.TabID(url), id)
}

func TestWhatThePersonDoesInASandboxedFrameOfADeniedSiteIsNotRecorded(t *testing.T) {
	h, site, bank := rig.Start(t), rig.NewSite(t), rig.NewSite(t)
	framed := bank.Page("/{$}", `<button style="position: fixed; inset: 0"
		onclick="this.textContent = 'Paid the landlord'; top.postMessage('', '*')">Pay</button>`)
	url := site.Page("/{$}", `<title>Shop</title><script>onmessage = () => window.paid = true</script>
		<iframe sandbox="allow-scripts" src="`+framed+`"></iframe>`)
	r := begin(t, h, "--url", url)
	h.Bsk(t, "policy", "deny", bank.Hostname).OK()
	tab := r.person.Find(url)
	tab.Click("iframe")
	tab.Await("window.paid")
	rig.Equal(t, outline(r.finish()), "gap the person worked on a site that is denied, or has no grant")
	rig.Lacks(t, bundle(t, r.dir), "landlord")
}
