//go:build figures

package gitea

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"bsk/e2e/rig"
)

func TestMaskingOnGitea(t *testing.T) {
	gitea, a := startServer(t), rig.Shared(t).NewAgent(t)
	a.Do("navigate", gitea.URL+"/user/login")
	a.Do("fill", "#user_name", "--value", user)
	a.Do("fill", "#password", "--value", password, "--submit")
	rig.Equal(
		t,
		a.CountMasks(gitea.URL, strings.Fields(`/?page=1 /explore/repos /issues /repo/create /repo/migrate?service_type=1 /user/settings
		/user/settings/account /user/settings/security /user/settings/applications /user/settings/keys /alice /alice/seed /alice/seed/issues
		/alice/seed/issues/17 /alice/seed/commits/branch/main /alice/seed/commit/main /alice/seed/src/branch/main/README.md /alice/seed/settings
		/alice/seed/settings/hooks/gitea/new /alice/seed/branches`)...),
		1,
	) // the example of a header for a webhook

	// submit fills in the form that has a field, and sends it by its button.
	submit := func(path, field, script string) string {
		a.Do("navigate", gitea.URL+path)
		a.Eval(fmt.Sprintf(`{ const form = document.querySelector(%q).form; form.closest("details")?.setAttribute("open", ""); %s
			form.querySelector("button.primary").id = "send" }`, field, script))
		return a.Do("click", "#send", "--observe")
	}
	const flash = `document.querySelector(".flash-info").innerText`
	receipt := submit("/user/settings/applications", "[value='read:user']", `form.elements.name.value = "ci";
		form.querySelector("[value='read:user']").checked = true;`)
	a.Hides("access token", receipt, flash)
	a.Hides("CSRF token", receipt, `document.querySelector("[name=_csrf]").value`)

	receipt = submit("/user/settings/applications", "[name=application_name]",
		`form.application_name.value = "app"; form.redirect_uris.value = "https://app.test/";`)
	a.Hides("client secret", receipt, `document.querySelector("#client-secret").value`)
	rig.Lacks(t, a.Do("find", "Client ID"), "•••")

	gitea.post("repos/alice/seed/hooks", map[string]any{
		"type": "gitea", "authorization_header": "Bearer h00k-Header-7",
		"config": map[string]string{"url": "https://hook.test/", "content_type": "json", "secret": "h00k-Secret-7"},
	})
	receipt = a.Do("navigate", gitea.URL+"/alice/seed/settings/hooks/1", "--observe")
	a.Hides("webhook secret", receipt, `document.querySelector("[name=secret]").value`)
	a.Hides("webhook's header", receipt, `document.querySelector("[name=authorization_header]").value.split(" ")[1]`)

	receipt = a.Do("navigate", gitea.URL+"/user/settings/security/two_factor/enroll", "--observe")
	seed := a.Hides("TOTP seed", receipt, `document.body.innerText.match(/[A-Z2-7]{32,}/)[0]`)
	receipt = a.Do("fill", "#passcode", "--value", oneTimeCode(t, seed), "--submit", "--observe")
	a.Hides("scratch code", receipt, `document.querySelector(".flash-success").innerText.match(/\((\w+)\)/)[1]`)
}

func oneTimeCode(t *testing.T, seed string) string {
	t.Helper()
	key, err := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(seed)
	rig.Must(t, err)
	mac := hmac.New(sha1.New, key)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(time.Now().Unix()/30)))
	sum := mac.Sum(nil)
	return fmt.Sprintf("%06d", binary.BigEndian.Uint32(sum[sum[19]&15:])&(1<<31-1)%1e6)
}

// These are the pages that speak most of passwords, secrets, tokens and cookies. A few of their examples hold one.
func TestMaskingOnPythonsDocs(t *testing.T) {
	var paths []string
	for name := range strings.FieldsSeq(`secrets getpass crypt hashlib hmac ssl netrc ftplib smtplib imaplib poplib nntplib telnetlib spwd pwd
		urllib.request urllib.parse http.cookies http.cookiejar tokenize token shlex contextvars zipfile configparser uuid`) {
		paths = append(paths, "library/"+name+".html")
	}
	const most = 5
	if masks := rig.Shared(t).NewAgent(t).CountMasks(pythonDocs(t), paths...); masks > most {
		t.Errorf("there are over %d masks", most)
	}
}
