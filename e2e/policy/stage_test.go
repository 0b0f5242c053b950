package policy

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"bsk/client"
	"bsk/e2e/rig"
	"bsk/internal/command"
)

// stage sets up what a command's example supposes, and returns its arguments.
func (m *coalMine) stage(spec *command.Spec) []string {
	args := m.example(spec)
	switch spec {
	case command.DialogStatus.Spec, command.DialogAccept.Spec, command.DialogDismiss.Spec:
		m.run("click", "#ask", "--json").Fails(client.DialogPending, "")
	case command.RequestHelp.Spec:
		m.run("evaluate", `history.pushState(null, "", "/home" + location.search)`).OK()
	case command.TabSelect.Spec, command.TabClose.Spec:
		created := rig.JSON[struct {
			TabID int `json:"tab_id"`
		}](m.run("tab", "create", "--url", m.page, "--json"))
		args[len(args)-1] = strconv.Itoa(created.TabID)
	case command.DebugStart.Spec:
		m.run("debug", "stop")
	case command.DebugRequest.Spec, command.DebugRequests.Spec, command.DebugStop.Spec:
		m.run("debug", "start")
		m.run("click", "#save").OK()
		if spec == command.DebugRequest.Spec {
			args[2] = rig.JSON[client.Debugged](m.run("debug", "requests", "--json")).Requests[0].ID
			m.run("debug", "request", args[2], "--part", "headers").OK()
			m.run("debug", "request", args[2], "--part", "request").OK()
		}
	case command.SessionSave.Spec:
		m.run("fill", "#again", "--env", "CANARY").OK()
		m.run("click", "#save").OK()
	case command.Replay.Spec:
		m.recordRenewal()
		args[1] = "taught"
		args = append(args, "--set", "start_url="+m.page)
	case command.AccessRequest.Spec: // the allow list would refuse the example's sites
		args[3], args[5] = m.site.Hostname, m.site.Hostname
	case command.AccessGrant.Spec, command.AccessRevoke.Spec:
		args = append(args, "--principal", "sidecar:roaming")
	case command.BrowserOpen.Spec: // it has no command line of its own
		args = []string{"browser", "launch", "--headless", m.page}
	case command.DaemonRestart.Spec:
		args = append(args, "--port", "0")
	}
	return args
}

// recordRenewal has the person type and click on the canary page, which leaves a trace in "taught".
func (m *coalMine) recordRenewal() {
	progress, err := os.Create(filepath.Join(m.work, "recording.txt"))
	rig.Must(m.t, err)
	defer progress.Close()
	recording := m.prepare(nil, []string{"record", "start", "--url", m.page + "&recorded", "--output", "taught"})
	recording.Stdout, recording.Stderr = progress, progress
	rig.Must(m.t, recording.Start())
	m.t.Cleanup(func() { _ = recording.Process.Kill() })
	await := func(text string) {
		rig.Eventually(m.t, "the recording says "+text, func() bool {
			said, _ := os.ReadFile(progress.Name())
			return strings.Contains(string(said), text)
		})
	}
	await("recording:")
	page := m.person.Find("&recorded")
	page.Type("[aria-label=Title]", "Persuasion")
	page.Click("#save")
	await("now on")
	m.run("record", "stop", "--output", "stopped").OK()
	rig.Must(m.t, recording.Wait())
}
