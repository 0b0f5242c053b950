//go:build figures

package gitea

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"bsk/client"
	"bsk/e2e/rig"
)

// demandSecondFactor turns one-time codes on for the user, as she would in her settings, and returns the seed.
func (s server) demandSecondFactor() (seed string) {
	const enroll = "/user/settings/security/two_factor/enroll"
	jar, _ := cookiejar.New(nil)
	web := &http.Client{Jar: jar}
	find := func(pattern string, response *http.Response, err error) string {
		rig.Must(s.t, err)
		defer response.Body.Close()
		page, _ := io.ReadAll(response.Body)
		match := regexp.MustCompile(pattern).FindSubmatch(page)
		if match == nil {
			s.t.Fatalf("no %s in:\n%s", pattern, page)
		}
		return string(match[1])
	}
	account := url.Values{"user_name": {user}, "password": {password}}
	response, err := web.PostForm(s.URL+"/user/login", account) //nolint:bodyclose // find does
	token := find(`csrfToken: '(.+?)'`, response, err)
	response, err = web.Get(s.URL + enroll) //nolint:bodyclose // find does
	seed = find(`secret: ([A-Z2-7]{32,})`, response, err)
	code, err := totp.GenerateCode(seed, time.Now())
	rig.Must(s.t, err)
	response, err = web.PostForm(s.URL+enroll, url.Values{"_csrf": {token}, "passcode": {code}}) //nolint:bodyclose // find does
	find(`(successfully enrolled)`, response, err)
	return seed
}

func TestASandboxSignsInWithASecondFactorThatItNeverSees(t *testing.T) {
	gitea, h := startServer(t), rig.NewHost(t)
	seed, work := gitea.demandSecondFactor(), filepath.Join(h.Dir, "work")
	rig.Must(t, os.Mkdir(work, 0o700))
	h.Env = append(h.Env, "BSK_LOG=debug")
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	lookAlike := strings.Replace(gitea.URL, "127.0.0.1", "localhost", 1)
	h.Grant(t, gitea.URL, "--write")
	h.Grant(t, lookAlike, "--write")
	h.Launch(t, "--headless")
	for kind, value := range map[string]string{"password": password, "totp": seed} {
		flags := []string{"--kind", kind, "--site", gitea.URL, "--principal", "sandbox", "--store", "file"}
		add := h.Command(rig.Bsk, append([]string{"secret", "add", "gitea-" + kind}, flags...)...)
		add.Stdin = strings.NewReader(value + "\n")
		rig.Run(t, add).OK()
	}
	var said strings.Builder
	run := func(args ...string) rig.Result {
		result := rig.Run(t, rig.Sandboxed(t, rig.Client, h.Home, work, args...))
		t.Logf("$ bsk %s\n%s", strings.Join(args, " "), result.Stdout+result.Stderr)
		said.WriteString(result.Stdout + result.Stderr)
		return result
	}
	rig.Contains(t, run("secret", "list").OK(), "gitea-password", "gitea-totp")

	// The very same server, under another name.
	page := run("open", lookAlike+"/user/login").OK()
	run("fill", rig.RefIn(t, page, `textbox "Password`), "--from-secret", "gitea-password", "--json").
		Fails(client.PermissionDenied, "secret_wrong_origin")

	// The second time, Gitea would refuse the code that it has just seen.
	for range 2 {
		page = run("open", gitea.URL+"/user/login").OK()
		run("fill", rig.RefIn(t, page, `textbox "Username`), "--value", user).OK()
		page = run("fill", rig.RefIn(t, page, `textbox "Password`), "--from-secret", "gitea-password", "--submit", "--observe").OK()
		run("fill", rig.RefIn(t, page, `textbox "Passcode`), "--from-secret", "gitea-totp").OK()
		run("get-html", "--out", "code.html").OK()
		rig.Contains(t, run("press", "Enter").OK(), "POST /user/two_factor 303")
		rig.Contains(t, run("open", gitea.URL+"/user/settings/account").OK(), user+"@example.test")
		run("network").OK()
		run("console").OK()
		run("evaluate", "1", "--json").Fails(client.PermissionDenied, "script_after_secret")
		run("click", ".navbar-right .dropdown:has(.user-menu)").OK()
		run("click", `.user-menu [data-url$="/user/logout"]`).OK()
	}
	run("close").OK()

	secrets := []string{password, seed}
	for _, ago := range []time.Duration{0, 30 * time.Second, time.Minute, 90 * time.Second} {
		code, _ := totp.GenerateCode(seed, time.Now().Add(-ago))
		secrets = append(secrets, `[^\da-f.]`+code+`[^\da-f]`)
	}
	files, leak := h.Files(t), regexp.MustCompile(strings.Join(secrets, "|"))
	rig.Contains(t, files["state/secrets.json"], password, seed)
	files["state/secrets.json"], files["the agent's output"] = "", said.String()
	for path, content := range files {
		if found := leak.FindString(content); found != "" {
			t.Errorf("%s holds %q", path, found)
		}
	}
	t.Logf("searched %d bytes of output and %d files", said.Len(), len(files)-2)
}
