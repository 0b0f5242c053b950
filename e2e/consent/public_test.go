package consent

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"bsk/e2e/rig"
)

// onTheWeb starts a browser for which every name under .test is a public HTTPS site. The other tests' sites
// are private addresses, for which the rules are stricter.
func onTheWeb(t *testing.T) (*rig.Agent, *rig.Site) {
	h, web := rig.NewHost(t), rig.NewSite(t)
	server := httptest.NewTLSServer(web)
	t.Cleanup(func() { _ = server.Config.Close() })
	browser := filepath.Join(t.TempDir(), "browser")
	wrapper := fmt.Sprintf("#!/bin/sh\nexec %q --ignore-certificate-errors --host-resolver-rules='MAP *.test %s' \"$@\"\n",
		rig.Browser(t), server.Listener.Addr())
	rig.Must(t, os.WriteFile(browser, []byte(wrapper), 0o700))
	h.Env = append(h.Env, "BSK_BROWSER="+browser)
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	return agentOn(t, h), web
}

func TestOnPublicSitesAGrantCoversSubdomainsAndNoSignedInThirdParty(t *testing.T) {
	a, web := onTheWeb(t)
	web.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "who=me; Secure; SameSite=None")
		rig.WriteHTML(w, "Words of another page")
	})
	web.Page("GET /frame", "Words of a subdomain")
	web.Page("GET /cart", `<img src="https://cdn.test/logo"><iframe src="https://help.shop.test/frame"></iframe>
		<iframe src="https://ads.test/ad"></iframe>
		<script>post = (url) => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include'}).catch(() => {})</script>
		<button id=api onclick="post('https://api.shop.test/api')">API</button>
		<button id=store onclick="post('https://storage.test/store')">Store</button>
		<button id=bank onclick="post('https://bank.test/bank')">Bank</button>`)
	a.Host.Bsk(t, "open", "https://bank.test/sign-in").OK()
	a.Host.Bsk(t, "close").OK()
	sent := func() string {
		return fmt.Sprint(len(web.Requests("POST", "/api")), len(web.Requests("POST", "/store")), len(web.Requests("POST", "/bank")))
	}

	a.Host.Grant(t, "shop.test")
	page := a.Do("open", "https://www.shop.test/cart")
	rig.Contains(t, page, "Words of a subdomain")
	rig.Equal(t, fmt.Sprint(len(web.Requests("GET", "/logo")), len(web.Requests("GET", "/ad"))), "1 0")
	needsConsent(a, "click", "#api")
	rig.Contains(t, a.Do("click", "#store"), "stopped: POST https://storage.test/store")
	rig.Contains(t, a.Do("click", "#bank"), "stopped: POST https://bank.test/bank")
	rig.Equal(t, sent(), "0 0 0")

	a.Host.Grant(t, "shop.test", "--write")
	a.Do("click", "#api")
	a.Do("click", "#store")
	rig.Contains(t, a.Do("click", "#bank"), "stopped: POST https://bank.test/bank", "--write bank.test")
	rig.Equal(t, sent(), "1 1 0")

	a.Host.Grant(t, "bank.test", "--write")
	a.Do("click", "#bank")
	rig.Equal(t, sent(), "1 1 1")
}
