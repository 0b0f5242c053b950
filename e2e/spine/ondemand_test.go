package spine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

// quit ends the default profile's browser as its menu would, without bsk.
func quit(t *testing.T, h *rig.Host) {
	t.Helper()
	_ = h.Person(t).Try("", "Browser.close", struct{}{}, nil) // it may not answer
	h.AwaitBrowserEnd(t)
}

func TestAnAgentsCallStartsTheBrowserAsThePersonLastLaunchedIt(t *testing.T) {
	h, site := rig.NewHost(t), rig.NewSite(t)
	page, starts, broken := site.Page("/", "<title>Home</title>"), filepath.Join(h.Dir, "starts"), filepath.Join(h.Dir, "broken")
	plain := h.Env
	h.Env = append(h.Env, "BSK_BROWSER="+script(t, fmt.Sprintf(`
		[ "$1" = --version ] || echo "$TZ $*" >>%q
		[ ! -e %q ] || { echo libnss is missing >&2; exit 127; }
		exec %q "$@"`, starts, broken, rig.Browser(t))), "TZ=Asia/Tokyo")
	started := func() []string {
		lines, _ := os.ReadFile(starts)
		return strings.Split(strings.TrimSpace(string(lines)), "\n")
	}
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	h.Client(t, "open", page, "--scope", "0").OK()

	// As in a reboot, the daemon does not hear of the browser's end. Its next variables are not the person's.
	h.KillDaemon(t)
	quit(t, h)
	h.Env = append(plain, "BSK_BROWSER=/bin/false", "BSK_BROWSER_ARGS=--not-the-persons")
	h.StartDaemon(t)
	rig.Contains(t, strings.Join(h.Status(t).OnDemand, " "), "default")

	h.Bsk(t, "pause").OK()
	h.Client(t, "open", page, "--json").Fails(client.UserAborted, "human_intervention")
	h.Bsk(t, "resume").OK()
	rig.Equal(t, len(started()), 1)

	var calls []*rig.Running
	for scope := range 3 {
		calls = append(calls, rig.Begin(t, h.Command(rig.Client, "open", page, "--scope", fmt.Sprint(scope))))
	}
	for _, call := range calls {
		rig.Contains(t, call.Wait().OK(), "Home")
	}
	rig.Equal(t, len(started()), 2)
	rig.Equal(t, started()[1], started()[0])

	quit(t, h)
	rig.Must(t, os.WriteFile(broken, nil, 0o600))
	for range 2 {
		failure := h.Client(t, "open", page, "--json").Fails(client.NoBrowserConnected, "browser_start_failed")
		rig.Contains(t, failure.Message+failure.Hint, "libnss is missing", "`bsk browser launch`")
	}
	rig.Equal(t, len(started()), 3)

	h.Bsk(t, "browser", "close").OK()
	h.Bsk(t, "daemon", "restart", "--port", "0").OK()
	h.Client(t, "open", page, "--scope", "1", "--json").Fails(client.NoBrowserConnected, "browser_closed")
	rig.Equal(t, len(started()), 3)
}
