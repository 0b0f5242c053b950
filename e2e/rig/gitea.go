package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const giteaSettings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[service]
DISABLE_REGISTRATION = true
[openid]
ENABLE_OPENID_SIGNIN = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
logger.access.MODE = access
[log.access]
MODE = file
LEVEL = Info
FILE_NAME = access.log
`

// Gitea makes the directory of an offline Gitea, and returns how to run it there.
func Gitea(t testing.TB, port int) func(args ...string) *exec.Cmd {
	t.Helper()
	dir, err := os.MkdirTemp("", "gitea")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	config := filepath.Join(dir, "app.ini")
	Must(t, os.WriteFile(config, fmt.Appendf(nil, giteaSettings, dir, port), 0o600))
	program := Installed(t, "gitea/bin/gitea")
	line := []string{program, "--config", config}
	if os.Geteuid() == 0 { // Gitea refuses to run as root
		const nobody = 65534
		Must(t, os.Chown(dir, nobody, nobody))
		Must(t, os.Chown(config, nobody, nobody))
		line = append(
			[]string{Tool(t, "setpriv"), fmt.Sprint("--reuid=", nobody), fmt.Sprint("--regid=", nobody), "--clear-groups"},
			line...)
	}
	return func(args ...string) *exec.Cmd {
		cmd := exec.Command(line[0], append(line[1:len(line):len(line)], args...)...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "USER=gitea", "PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH")}
		return cmd
	}
}
