//go:build unix

// Package wordpress starts an offline WordPress for a test. A make target that uses it depends on `wordpress-tools`.
package wordpress

import (
	"embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"

	"bsk/e2e/rig"
)

// The administrator's account.
const (
	User     = "alice"
	Password = "Correct-Horse-42"
)

//go:embed seed.php wp-config.php
var setup embed.FS

// Server is a WordPress with a database of its own, and with something in every list (see seed.php).
// Its address is that of the front, which notes every request.
type Server struct {
	*rig.Front
	// Dir holds the site's files, such as wp-content/uploads.
	Dir string

	t      testing.TB
	socket string
}

// Start starts a server, which ends with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "wp") // short, for the socket
	rig.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	address := listener.Addr().String()
	s := &Server{Front: rig.NewFront(t, "http://"+address), Dir: filepath.Join(dir, "site"), t: t, socket: filepath.Join(dir, "socket")}
	s.startDatabase(filepath.Join(dir, "db"))

	rig.Run(t, exec.Command("cp", "-RL", filepath.Join(rig.Root, ".tools/wordpress/usr/share/wordpress"), s.Dir)).OK()
	rig.Must(t, os.RemoveAll(filepath.Join(s.Dir, "wp-config.php"))) // Debian's own
	rig.Must(t, os.CopyFS(s.Dir, setup))
	rig.Run(t, s.php("seed.php")).OK()
	rig.Must(t, listener.Close())
	web := s.php("-q", "-d", "opcache.enable_cli=1", "-S", address)
	web.Env = append(web.Env, "PHP_CLI_SERVER_WORKERS=4") // WordPress sends requests to itself
	web.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	rig.Begin(t, web)
	t.Cleanup(func() { _ = syscall.Kill(-web.Process.Pid, syscall.SIGKILL) }) // with its workers
	rig.Eventually(t, "PHP listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return s
}

func (s *Server) php(args ...string) *exec.Cmd {
	cmd := exec.Command(rig.Tool(s.t, "php"), args...)
	cmd.Dir, cmd.Env = s.Dir, []string{"WP_SOCKET=" + s.socket, "WP_URL=" + s.URL}
	return cmd
}

func (s *Server) startDatabase(dir string) {
	s.t.Helper()
	me, err := user.Current()
	rig.Must(s.t, err)
	common := []string{"--no-defaults", "--datadir=" + dir, "--user=" + me.Username}
	rig.Run(s.t, exec.Command(rig.Tool(s.t, "mariadb-install-db"), append(common, "--auth-root-authentication-method=normal")...)).OK()
	rig.Begin(s.t, exec.Command("/usr/sbin/mariadbd", append(common, "--socket="+s.socket, "--skip-networking")...))
	rig.Eventually(s.t, "MariaDB answers", func() bool { return s.client("-e", "create database wp").Run() == nil })
}

func (s *Server) client(args ...string) *exec.Cmd {
	common := []string{
		"--no-defaults",
		"--socket=" + s.socket,
		"--user=root",
		"--skip-column-names",
		"--raw",
		"--default-character-set=utf8mb4",
	}
	return exec.Command(rig.Tool(s.t, "mariadb"), append(common, args...)...)
}

// SQL returns the rows that a statement selects, a line each, with tabs between columns.
func (s *Server) SQL(statement string) string {
	s.t.Helper()
	return rig.Run(s.t, s.client("-e", statement, "wp")).OK()
}

// SignIn signs the person in, and returns their tab.
func (s *Server) SignIn(person *rig.Person) *rig.View {
	s.t.Helper()
	tab := person.Open(s.URL + "/wp-login.php")
	tab.Await(`document.activeElement?.id === "user_login"`) // the page moves the focus there, a moment after it loads
	tab.Type("#user_login", User)
	tab.Type("#user_pass", Password)
	tab.Click("#wp-submit")
	tab.Await(fmt.Sprintf(`location.href === %q && document.readyState === "complete"`, s.URL+"/wp-admin/"))
	return tab
}
