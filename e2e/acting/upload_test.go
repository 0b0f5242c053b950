package acting

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestUploadSucceedsOnlyOnEvidence(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitFiles(t, rig.Shared(t), "")
	write(t, filepath.Join(a.Dir, "error log.txt"), noise(10))
	const unknown, failed = "upload_outcome_unknown", "upload_failed"
	post := func(query string) string { return "fetch('/f?" + query + "', {method: 'POST', body: files[0]}); " }
	for script, reason := range map[string]string{
		``:                      "",
		post("") + `value = ''`: "",
		`out.textContent = files[0].name; value = ''`:                                                              "",
		`out.textContent = '1 file attached'; value = ''`:                                                          "",
		`out.innerHTML = '<button>Remove</button>'; value = ''`:                                                    "",
		`out.append(Object.assign(new Image(), {alt: '', src: window.URL.createObjectURL(files[0])})); value = ''`: "",
		`form.submit()`:                     "",
		`value = ''`:                        unknown,
		`setTimeout(() => value = '', 300)`: unknown,
		`out.textContent = files[0].name + ' is too large'; value = ''`: unknown,
		`out.textContent = 'Datei zu groß'; value = ''`:                 unknown,
		`alert('Only pictures, please')`:                                unknown,
		`setCustomValidity('Too large')`:                                failed,
		post("status=413"):                                              failed,
		post("status=500") + `out.textContent = files[0].name`:          failed,
	} {
		t.Log(script)
		a.Load(`<form method="post" action="/f"><input type="file" name="f" onchange="` + script + `"></form><p id="out"></p>`)
		if reason == "" {
			rig.Contains(t, a.Do("upload", "input", "--file", "error log.txt"), "upload ok")
			continue
		}
		failure := a.Fails(client.CDPFailed, reason, "upload", "input", "--file", "error log.txt")
		rig.Equal(t, failure.Effect(), map[string]client.EffectState{unknown: client.EffectUnknown, failed: client.EffectCommitted}[reason])
		a.Do("observe")
	}
}

func TestUploadWaitsForASlowWrite(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitFiles(
		t,
		rig.Shared(t),
		`<input type="file" onchange="fetch('/slow', {method: 'POST', body: files[0]}); setTimeout(() => fetch('/later'), 5000)">`,
	)
	write(t, filepath.Join(a.Dir, "a.txt"), noise(10))
	finish := holdBack(a, "/slow", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInsufficientStorage) })
	upload := rig.Begin(t, a.Command("upload", "input", "--file", "a.txt", "--json"))
	awaitRequest(t, a, "GET", "/later") // longer than other actions wait
	finish()
	rig.Contains(t, fmt.Sprint(upload.Wait().Fails(client.CDPFailed, "upload_failed").Receipt()), "POST /slow 507")
}

func TestUploadKeepsToWhatAnInputAccepts(t *testing.T) {
	a := visitFiles(t, rig.Shared(t), `<input type="file" multiple onchange="changes++"><script>var changes = 0</script>
		<button onclick="document.querySelector('input').click()">Choose</button>`)
	for _, name := range []string{"a.pdf", "b.PNG", "c.jpg"} {
		write(t, filepath.Join(a.Dir, name), noise(1))
	}
	accept := func(kinds string) { a.Eval(fmt.Sprintf("document.querySelector('input').accept = %q", kinds)) }
	for _, kinds := range []string{"image/png", "image/*", ".png, .gif"} {
		accept(kinds)
		failure := a.Fails(client.InvalidParams, "file_not_accepted", "upload", "input", "--file", "b.PNG", "--file", "a.pdf")
		rig.Equal(t, failure.Effect(), client.EffectNone)
		rig.Contains(t, failure.Message, kinds, "a.pdf")
	}
	a.Fails(client.InvalidParams, "file_not_accepted", "upload", "button", "--file", "a.pdf")
	rig.Equal(t, a.Eval("changes"), "0")
	for kinds, name := range map[string]string{".gif, .png": "b.PNG", "image/*": "c.jpg", "image/jpg": "c.jpg", "*/*": "a.pdf", "pdf": "a.pdf"} {
		accept(kinds)
		a.Do("upload", "input", "--file", name)
	}
	rig.Equal(t, a.Eval("changes"), "5")
}
