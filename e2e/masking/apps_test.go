//go:build figures && unix

package masking

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bsk/e2e/rig"
	"bsk/e2e/rig/wordpress"
)

// `make masking` runs these. docs/status.md has their figures.

func TestMaskingOnWordPress(t *testing.T) {
	wp, a := wordpress.Start(t), rig.Shared(t).NewAgent(t)
	admin := wp.URL + "/wp-admin/"
	plugins := filepath.Join(wp.Dir, "wp-content/mu-plugins")
	rig.Must(t, os.MkdirAll(plugins, 0o700))
	const withoutHTTPS = `<?php add_filter('wp_is_application_passwords_available', '__return_true');`
	rig.Must(t, os.WriteFile(filepath.Join(plugins, "passwords.php"), []byte(withoutHTTPS), 0o600))
	wp.SignIn(a.Host.Person(t))
	rig.Equal(t, a.CountMasks(admin, strings.Fields(`index.php edit.php post.php?post=4&action=edit upload.php?mode=list edit-comments.php
		edit-tags.php?taxonomy=category themes.php plugins.php users.php tools.php site-health.php?tab=debug options-general.php
		options-reading.php options-discussion.php options-permalink.php privacy-policy-guide.php ../ ../?p=4`)...), 0)

	receipt := a.Do("navigate", admin+"edit.php", "--observe")
	a.Hides("nonce of a form", receipt, `document.querySelector("#_wpnonce").value`)
	a.Hides("nonce of a link", receipt, `new URL(document.querySelector("a.submitdelete").href).searchParams.get("_wpnonce")`)
	a.Hides("nonce in a script", receipt, `heartbeatSettings.nonce`)

	receipt = a.Do("navigate", admin+"post-new.php", "--observe")
	a.Hides("nonce of the API", receipt, `wp.apiFetch.nonceMiddleware.nonce`)

	wp.SQL(`update wp_options set option_value = "m4il-Server-pw" where option_name = "mailserver_pass"`)
	for _, path := range []string{"options.php", "options-writing.php"} {
		receipt = a.Do("navigate", admin+path, "--observe")
		a.Hides("mail password in "+path, receipt, `document.querySelector("#mailserver_pass").value`)
	}
	receipt = a.Do("navigate", admin+"options.php", "--observe")
	a.Hides("signing key", receipt, `document.querySelector("#logged_in_key").value`)
	a.Hides("salt", receipt, `document.querySelector("#logged_in_salt").value`)

	receipt = a.Do("navigate", admin+"user-new.php", "--observe")
	a.Hides("new user's password", receipt, `document.querySelector("#pass1").value`)

	receipt = a.Do("navigate", admin+"profile.php", "--observe")
	a.Hides("password that waits in an attribute", receipt, `document.querySelector("#pass1").dataset.pw`)
	receipt = a.Do("click", `button "Set New Password"`, "--observe")
	a.Hides("generated password", receipt, `document.querySelector("#pass1").value`)

	a.Do("fill", "#new_application_password_name", "--value", "ci")
	receipt = a.Do("click", "#do_new_application_password", "--observe")
	a.Do("wait-for-element", "#new-application-password-value")
	a.Hides("application password", receipt, `document.querySelector("#new-application-password-value").value`)
}

// startEditor starts a program from .tools in a folder with some of this project's files. PORT stands for a free one.
func startEditor(t *testing.T, program string, flags ...string) (url, dir string) {
	t.Helper()
	dir, address := t.TempDir(), rig.FreeAddress(t)
	for _, file := range []string{"go.sum", "docs/architecture.md", "daemon/internal/vault/vault.go"} {
		rig.Run(t, exec.Command("cp", filepath.Join(rig.Root, file), dir)).OK()
	}
	_, port, _ := net.SplitHostPort(address)
	rig.Serve(t, program, address, dir, strings.Fields(strings.ReplaceAll(strings.Join(flags, " "), "PORT", port))...)
	return "http://" + address, dir
}

func TestMaskingOnJupyterLab(t *testing.T) {
	const token = "9f2c41d07ab35e68c1d4f7a092b3e5c68d71a4f0b9e2c356"
	url, _ := startEditor(t, "jupyterlab/bin/jupyter-lab", "--allow-root --no-browser --ip 127.0.0.1 --port PORT",
		"--IdentityProvider.token="+token,
		"--LabApp.extension_manager=readonly --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
	a := rig.Shared(t).NewAgent(t)
	a.Host.Person(t).Open(url + "/api?token=" + token).Await(`document.readyState === "complete"`)
	masks := 0
	for _, file := range []string{"go.sum", "architecture.md", "vault.go"} {
		masks += a.CountMasksWith(".cm-content", url, "/lab/workspaces/"+file[:2]+"/tree/"+file)
	}
	rig.Equal(t, masks, 0)
	a.Hides("server's token", "", `JSON.parse(document.querySelector("#jupyter-config-data").text).token`)
}

func TestMaskingOnCodeServer(t *testing.T) {
	url, dir := startEditor(t, "code-server/bin/code-server", "--auth none --bind-addr 127.0.0.1:PORT --disable-telemetry",
		"--disable-update-check --disable-workspace-trust")
	var paths []string
	for _, file := range []string{"go.sum", "architecture.md", "vault.go"} {
		paths = append(paths, fmt.Sprintf(`/?folder=%s&payload=[["openFile","vscode-remote://%s/%s"]]`, dir, dir, file))
	}
	rig.Equal(t, rig.Shared(t).NewAgent(t).CountMasksWith(".editor-instance .view-line:first-child", url, paths...), 0)
}
