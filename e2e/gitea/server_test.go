//go:build figures

package gitea

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"bsk/e2e/rig"
)

const (
	user, password = "alice", "Correct-Horse-42"
	seededIssues   = 60
	// needle is the title of the issue with needleNumber, on the third page of the list.
	needle, needleNumber = "Invoice total is wrong in leap years", 17
)

// server is an offline Gitea with one user, and her repository "seed".
type server struct {
	URL   string
	t     *testing.T
	gitea func(args ...string) *exec.Cmd
}

func startServer(t *testing.T, userFlags ...string) server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	rig.Must(t, listener.Close())
	s := server{URL: fmt.Sprintf("http://127.0.0.1:%d", port), t: t, gitea: rig.Gitea(t, port)}

	rig.Run(t, s.gitea("migrate")).OK()
	s.addUser(user, userFlags...)
	rig.Begin(t, s.gitea("web"))
	rig.Eventually(t, "Gitea answers", func() bool { status, _ := s.request("GET", "/api/healthz", nil); return status == http.StatusOK })

	s.post("user/repos", map[string]any{"name": "seed", "auto_init": true, "readme": "Default", "default_branch": "main"})
	areas := []string{"Parser", "Exporter", "Scheduler", "Login", "Search", "Cache"}
	faults := []string{"is slow", "drops a row", "leaks memory", "times out", "logs twice"}
	for i := 1; i <= seededIssues; i++ {
		title := fmt.Sprintf("%s %s (case %d)", areas[i%len(areas)], faults[i%len(faults)], i)
		if i == needleNumber {
			title = needle
		}
		s.post("repos/alice/seed/issues", map[string]any{"title": title, "body": fmt.Sprintf("Seeded issue %d.", i)})
	}
	return s
}

func (s server) addUser(name string, flags ...string) {
	s.t.Helper()
	rig.Run(s.t, s.gitea(append([]string{"admin", "user", "create", "--username", name, "--password", password,
		"--email", name + "@example.test", "--must-change-password=false"}, flags...)...)).OK()
}

// request returns status 0 if there is no answer.
func (s server) request(method, path string, body []byte) (status int, content []byte) {
	request, err := http.NewRequest(method, s.URL+strings.TrimPrefix(path, s.URL), bytes.NewReader(body))
	rig.Must(s.t, err)
	request.SetBasicAuth(user, password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	content, _ = io.ReadAll(response.Body)
	return response.StatusCode, content
}

func (s server) post(path string, value any) {
	s.t.Helper()
	body, _ := json.Marshal(value)
	if status, content := s.request("POST", "/api/v1/"+path, body); status != http.StatusCreated {
		s.t.Fatalf("POST %s: %d %s", path, status, content)
	}
}

// get asks Gitea's API.
func get[T any](s server, path string) (value T) {
	s.t.Helper()
	status, content := s.request("GET", "/api/v1/"+path, nil)
	if err := json.Unmarshal(content, &value); err != nil || status != http.StatusOK {
		s.t.Fatalf("GET %s: %d %s", path, status, content)
	}
	return value
}
