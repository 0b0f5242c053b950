// Package secrets tests signing in with stored secrets, which the agent never holds.
package secrets

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const seed = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"

// newPassword differs each time, since the browser goes on masking one that was entered.
func newPassword() string { return "Tr0ub4dor &\"é/" + rand.Text()[:8] }

// store adds a secret to a host's file, never to a keychain, and returns its name.
func store(t *testing.T, h *rig.Host, value string, flags ...string) string {
	t.Helper()
	name := "s" + strings.ToLower(rand.Text()[:6])
	cmd := h.Command(rig.Bsk, append([]string{"secret", "add", name, "--store", "file"}, flags...)...)
	cmd.Stdin = strings.NewReader(value + "\n")
	rig.Run(t, cmd).OK()
	t.Cleanup(func() { _ = h.Command(rig.Bsk, "secret", "remove", name).Run() })
	return name
}

// shop returns an agent in the shared browser, and a password that is stored for it and its site.
func shop(t *testing.T) (a *rig.Agent, name, password string) {
	t.Helper()
	a, password = rig.Shared(t).NewAgent(t), newPassword()
	a.Site.Page("/got", "")
	return a, store(t, a.Host, password, "--site", a.Site.URL(""), "--principal", "sandbox"), password
}

// telling makes a page post what any of its fields is given.
const telling = `<script>addEventListener("input", (event) => fetch("/got", {method: "POST", body: event.composedPath()[0].value}))</script>`

func got(site *rig.Site) (bodies []string) {
	for _, request := range site.Requests("POST", "/got") {
		bodies = append(bodies, request.Body)
	}
	return bodies
}

func gotOnly(t *testing.T, site *rig.Site, want ...string) {
	t.Helper()
	rig.Eventually(t, "the site has heard", func() bool { return len(got(site)) >= len(want) })
	rig.Equal(t, fmt.Sprintf("%q", got(site)), fmt.Sprintf("%q", want))
}

func refused(t *testing.T, a *rig.Agent, reason string, args ...string) {
	t.Helper()
	rig.Equal(t, a.Fails(client.PermissionDenied, reason, args...).Effect(), client.EffectNone)
}
