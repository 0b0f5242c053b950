package policy

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestNoFileOfADeniedSiteIsHandedOver(t *testing.T) {
	h, bank := rig.Start(t), rig.NewSite(t)
	a := h.NewAgent(t)
	statement := bank.Handle("/statement", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=statement.csv")
		_, _ = io.WriteString(w, "balance")
	})
	a.Site.Handle("/moved", http.RedirectHandler(statement, http.StatusFound).ServeHTTP)
	a.Load(fmt.Sprintf(`<a id="direct" href=%q>Get</a> <a id="moved" href="/moved">Get</a>
		<button onclick="window.open('%s')">Popup</button>`, statement, statement))
	for _, link := range []string{"#direct", "#direct", "#moved"} {
		a.Do("click", link)
	}
	a.Do("download", "--id", "1", "--out", "allowed")
	recorded(t, h, "action", a.ID(), `"download"`, statement)

	h.Bsk(t, "policy", "deny", bank.Hostname).OK()
	denied(t, a, "site_denied", "download", "--id", "2", "--out", "denied")
	recorded(t, h, "refusal", a.ID(), `"download"`, "site_denied")
	denied(t, a, "site_denied", "download", "--id", "3", "--out", "denied")
	a.Fails(client.CDPFailed, "download_capture_failed", "download", "button", "--out", "denied")
	rig.Equal(t, len(bank.Requests("GET", "/statement")), 3)
	files, _ := os.ReadDir(a.Dir)
	rig.Equal(t, len(files), 1)
}
