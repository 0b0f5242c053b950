// Package core is the suite for every system and browser. It needs no root, no display and no tool but the
// browser, which BSK_BROWSER may name.
package core

import (
	"bytes"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"bsk/client"
	"bsk/client/socket"
	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const form = `<form method=post action=/notes><input id=note name=note aria-label=Note><button>Add</button></form>
	<a href=/report>Report</a><input type=file aria-label=Attach onchange="this.files[0].text().then((text) => this.after(text))">`

// doTheMainJob fills a form, and moves a picture and a file to the agent's directory.
func doTheMainJob(t *testing.T, work string, do func(args ...string) string) {
	t.Helper()
	site := rig.NewSite(t)
	site.Handle("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
		_, _ = io.WriteString(w, "Middlemarch")
	})
	page := do("open", site.Page("/", form))
	do("fill", rig.RefIn(t, page, `textbox "Note"`), "--value", "é 世界")
	rig.Contains(t, do("click", "button 'Add'"), "POST /notes 200")
	rig.Equal(t, site.Requests("POST", "/notes")[0].Body, "note=%C3%A9+%E4%B8%96%E7%95%8C")

	do("screenshot", "--out", "page.png")
	picture, err := os.ReadFile(filepath.Join(work, "page.png"))
	rig.Must(t, err)
	_, err = png.Decode(bytes.NewReader(picture))
	rig.Must(t, err)

	do("download", "link 'Report'", "--out", "report.csv")
	do("upload", "button 'Attach'", "--file", "report.csv")
	rig.Contains(t, do("wait-for-element", "text 'Middlemarch'"), "satisfied=true")
}

func TestTheMainJob(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	doTheMainJob(t, a.Dir, a.Do)
}

func TestShortcutsEdit(t *testing.T) {
	a := rig.Visit(t, form)
	for _, selectAll := range []string{"Mod+A", "Ctrl+A"} {
		a.Do("fill", "#note", "--value", "Dune")
		a.Do("press", selectAll)
		a.Do("press", "Backspace")
		rig.Equal(t, a.Eval("note.value"), "")
	}
}

func TestOnlyTheHostAdministers(t *testing.T) {
	h := rig.Shared(t)
	rig.Equal(t, rig.JSON[client.Identity](h.Bsk(t, "whoami", "--json")).Principal, "host")
	rig.Equal(t, rig.JSON[client.Identity](h.Client(t, "whoami", "--json")).Principal, "sandbox")
	h.Client(t, "policy", "use", "open", "--json").Fails(client.PermissionDenied, "host_only")
	for name, flags := range map[string][]string{"plain": nil, "files": {"--mailbox", "--dir", filepath.Join(h.Dir, "files")}} {
		rig.Contains(t, h.Through(h.AddSidecar(t, name, flags...).Dir).Client(t, "whoami").OK(), "sidecar:"+name)
	}
}

func TestReachingTheKeepersSocketClosesNoBrowser(t *testing.T) {
	h := rig.Shared(t)
	keeper, err := socket.Dial(t.Context(), filepath.Join(h.State, "profiles", "default", "bsk.sock"))
	rig.Must(t, err)
	defer keeper.Close()
	_, _ = io.Copy(io.Discard, keeper) // it hangs up when it has decided
	before := h.Status(t).Browsers[0].ConnectedAtMS
	rig.Contains(t, rig.Visit(t, "<p>Still here").Do("observe"), "Still here")
	rig.Equal(t, h.Status(t).Browsers[0].ConnectedAtMS, before)
}
