package harness

import (
	"bytes"
	"encoding/json"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func sessionIDs(t *testing.T, h *rig.Host) (ids []string) {
	t.Helper()
	for _, session := range rig.JSON[[]client.SessionInfo](h.Bsk(t, "session", "list", "--json")) {
		ids = append(ids, string(session.SessionID))
	}
	return ids
}

func TestAnMCPClientDoesATaskFromASandbox(t *testing.T) {
	h, site, work := rig.Shared(t), rig.NewSite(t), t.TempDir()
	start := site.Page("/{$}", `<title>Library</title><form method=post action=/renew><label>Title <input name=title></label>
		<label>Weeks <select name=weeks><option>1<option>2</select></label><button>Renew</button></form>`)
	site.Page(
		"/renew",
		`<h1>Renewed</h1><a href=/receipt>Receipt</a><input type=file aria-label=Card onchange="fetch('/card', {method: 'POST', body: this.files[0]})">`,
	)
	site.Page("/card", "")
	site.Handle("/receipt", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=receipt.txt")
		_, _ = w.Write([]byte("paid"))
	})
	b := connect(t, h, rig.Sandboxed(t, serverPath(), h.Home, work, "--files", "/work").Args...)

	listed := b.list().Tools
	atMostTokens(t, "the tool list", string(listed), 3500)
	var tools []struct {
		Name        string
		Annotations struct{ ReadOnlyHint, DestructiveHint bool }
	}
	rig.Must(t, json.Unmarshal(listed, &tools))
	rig.Equal(t, len(tools), 7)
	for _, tool := range tools {
		rig.Equal(t, tool.Annotations.ReadOnlyHint, tool.Name == "bsk_inspect")
		rig.Equal(t, tool.Annotations.DestructiveHint, tool.Name != "bsk_inspect" && tool.Name != "bsk_assist")
	}

	page := b.do("bsk_page", args{"action": "open", "url": start})
	b.do("bsk_interact", args{"action": "fill", "target": rig.RefIn(t, page, `textbox "Title"`), "value": "Dune", "submit": nil})
	b.do("bsk_interact", args{"action": "select", "target": `combobox "Weeks"`, "labels": []string{"1"}})
	b.do("bsk_interact", args{"action": "select", "target": `combobox "Weeks"`, "values": []string{"2"}})
	rig.Contains(
		t,
		b.do("bsk_interact", args{"action": "click", "target": `button "Renew"`, "observe": true}),
		"click ok",
		`heading "Renewed"`,
	)
	rig.Equal(t, site.Requests("POST", "/renew")[0].Body, "title=Dune&weeks=2")
	rig.Contains(
		t,
		b.fails("bsk_interact", args{"action": "click", "target": rig.RefIn(t, page, `button "Renew"`)}),
		"not_found/ref_not_found",
		"hint:",
	)

	rig.Contains(t, b.do("bsk_files", args{"action": "session save", "output": "renew"}), `title="Dune"`)
	rig.Contains(t, b.do("bsk_files", args{"action": "replay", "dir": "renew", "set": []string{"title=Emma"}}), "replay ok", "Renewed")
	rig.Equal(t, site.Requests("POST", "/renew")[1].Body, "title=Emma&weeks=2")
	rig.Contains(t, b.fails("bsk_files", args{"action": "replay", "dir": "renew", "set_env": []string{"title=HOME"}}), "no argument")
	rig.Must(t, os.Mkdir(filepath.Join(work, "linked"), 0o700))
	rig.Must(t, os.Symlink("/mnt", filepath.Join(work, "linked", "states")))
	for _, dir := range []string{"../elsewhere", "linked"} {
		rig.Contains(t, b.fails("bsk_files", args{"action": "session save", "output": dir}), "outside_files_directory")
	}
	rig.Contains(t, b.do("bsk_interact", args{"action": "plan", "steps": []args{{"action": "hover", "target": "h1"}}}), "plan ok")
	fromVariable := []args{{"action": "fill", "target": "input", "env": "BSK_HOME"}}
	rig.Contains(t, b.fails("bsk_interact", args{"action": "plan", "steps": fromVariable}), `"env" is not a parameter`)
	unmet := []args{{"target": "h1", "field": "text", "equals": "Late"}}
	rig.Contains(t, b.fails("bsk_interact", args{"action": "click", "target": "a", "expect": unmet}), "precondition_failed")

	picture := b.call("bsk_inspect", args{"action": "screenshot"}, false).Content[1]
	rig.Equal(t, picture.MIMEType, "image/png")
	_, err := png.Decode(bytes.NewReader(picture.Data))
	rig.Must(t, err)

	b.do("bsk_files", args{"action": "download", "target": `link "Receipt"`, "out": "receipt.txt"})
	rig.Contains(t, b.do("bsk_interact", args{"action": "click", "target": `link "Receipt"`}), "--id 2")
	rig.Contains(t, b.fails("bsk_files", args{"action": "download", "download_id": 1, "out": "again.txt"}), "download_not_found", "--id 2")
	b.do("bsk_files", args{"action": "download", "download_id": 2, "out": "again.txt"})
	b.do("bsk_files", args{"action": "upload", "target": `button "Card"`, "file": []string{"receipt.txt"}})
	rig.Eventually(t, "the upload arrives", func() bool { return len(site.Requests("POST", "/card")) == 1 })
	rig.Equal(t, site.Requests("POST", "/card")[0].Body, "paid")
	rig.Must(t, os.Symlink("/bsk", filepath.Join(work, "link")))
	for _, path := range []string{"../bsk", "/bsk", "link"} {
		rig.Contains(
			t,
			b.fails("bsk_files", args{"action": "upload", "target": `button "Card"`, "file": []string{path}}),
			"outside_files_directory",
		)
	}

	rig.Contains(t, b.fails("bsk_inspect", args{"action": "click", "target": "a"}), `"action" must be one of`)
	rig.Contains(t, b.fails("bsk_interact", args{"action": "fill", "target": "a", "env": "HOME"}), `no argument "env"`)
	rig.Contains(t, b.fails("bsk_interact", args{"action": "click", "target": 3}), "must be of type string")
	rig.Contains(t, b.fails("bsk_interact", args{"action": "click"}), `needs "target"`)
	rig.Contains(t, b.do("bsk_session", args{"action": "session stop"}), "stopped")
	rig.Equal(t, len(sessionIDs(t, h)), 0)
}

func TestTheServerKeepsToItsOwnSessions(t *testing.T) {
	h := rig.Shared(t)
	other := h.NewAgent(t) // of the same principal
	b := connect(t, h, rig.Bsk, "mcp")
	rig.Lacks(t, string(b.list().Tools), "bsk_files")
	rig.Contains(t, b.fails("bsk_inspect", args{"action": "observe"}), "session_not_found")
	rig.Contains(t, b.fails("bsk_session", args{"action": "session stop"}), "session_not_found")

	first, second := b.do("bsk_session", args{"action": "session start"}), b.do("bsk_session", args{"action": "session start"})
	listed := b.do("bsk_session", args{"action": "session list"})
	rig.Contains(t, listed, first, second)
	rig.Lacks(t, listed, other.ID())
	rig.Contains(t, b.fails("bsk_inspect", args{"action": "observe"}), "session_required")
	rig.Contains(t, b.fails("bsk_inspect", args{"action": "observe", "session": other.ID()}), "session_not_found")
	rig.Contains(t, b.fails("bsk_session", args{"action": "session stop", "session": other.ID()}), "session_not_found")
	rig.Contains(t, b.fails("bsk_session", args{"action": "session stop", "all": true}), `no argument "all"`)
	rig.Equal(t, rig.JSON[client.PageState](h.Client(t, "sync", "--json")).SessionID, other.Info.SessionID)

	rig.Contains(t, b.fails("bsk_session", args{"action": "close", "session": other.ID()}), "session_not_found")
	rig.Equal(t, b.do("bsk_session", args{"action": "close", "session": first}), "[closed session="+first+"]")

	b.close()
	rig.Eventually(t, "only the other session is left", func() bool { return slices.Equal(sessionIDs(t, h), []string{other.ID()}) })
}

func TestTheSessionsOfAKilledServerEndWithTheirLeases(t *testing.T) {
	h := rig.Start(t, "--session-idle", "3s")
	b := connect(t, h, serverPath())
	server := b.list().PID
	rig.Equal(t, len(b.do("bsk_session", args{"action": "session start"})), 4)
	rig.Must(t, syscall.Kill(server, syscall.SIGKILL))
	rig.Eventually(t, "the session has ended", func() bool { return len(sessionIDs(t, h)) == 0 })
}

func TestWaitingForAPersonReportsProgressAndCanBeCancelled(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	person := h.Present(t)
	defer person.Open(site.Page("/mail", "<title>Mail</title>")).Close()
	b := connect(t, h, serverPath())
	tab, err := strconv.Atoi(tabIn(t, b.do("bsk_tabs", args{"action": "tab list"}), site.URL("/mail")))
	rig.Must(t, err)

	b.send("call", "bsk_tabs", args{"action": "tab borrow", "tab": tab})
	rig.Contains(t, b.next().Progress, "waiting for the person")
	person.Prompt()
	b.send("cancel", "", nil)
	rig.Contains(t, b.result().Failure, "abort")
	rig.Eventually(t, "the prompt has gone", func() bool { return len(person.Targets(rig.PromptPage)) == 0 })
	rig.Contains(t, b.fails("bsk_interact", args{"action": "press", "key": "a", "tab_id": tab}), "agent_window_scope")

	b.do("bsk_page", args{"action": "open", "url": site.Page("/sign-in", "<h1>Sign in</h1>")})
	b.send("call", "bsk_assist", args{"action": "request-help", "prompt": "Please sign in"})
	rig.Contains(t, b.next().Progress, "waiting for the person")
	rig.Contains(t, person.Answer("done"), "Please sign in")
	rig.Contains(t, b.result().Content[0].Text, "outcome=continued")
}

func TestAHeldModelCanWaitWithoutASession(t *testing.T) {
	h := rig.Shared(t)
	h.NewAgent(t) // of the same principal, and not the server's to use
	b := connect(t, h, serverPath())
	t.Cleanup(func() { h.Bsk(t, "resume").OK() })
	h.Bsk(t, "pause").OK()
	rig.Contains(t, b.fails("bsk_session", args{"action": "session start"}), "human_intervention")
	rig.Equal(t, b.do("bsk_session", args{"action": "session heartbeat"}), "session=none ttl=none held=pause")
	h.Bsk(t, "resume").OK()
	rig.Contains(t, b.fails("bsk_session", args{"action": "session heartbeat"}), "session_not_found")
}

func TestAnMCPClientEntersAStoredSecret(t *testing.T) {
	h, site := rig.Shared(t), rig.NewSite(t)
	site.Page("/in", "")
	h.Bsk(t, "secret", "add", "library", "--site", site.URL(""), "--principal", "sandbox", "--command", "echo mcp-$((6 * 7))-word").OK()
	b := connect(t, h, serverPath())
	rig.Contains(t, b.do("bsk_inspect", args{"action": "secret list"}), "library", site.URL(""))
	b.do("bsk_page", args{"action": "open", "url": site.Page("/{$}", `<form method=post action=/in><input type=password name=word></form>`)})
	rig.Contains(
		t,
		b.do("bsk_interact", args{"action": "fill", "target": "input", "from_secret": "library", "submit": true}),
		"length=hidden",
	)
	rig.Equal(t, site.Requests("POST", "/in")[0].Body, "word=mcp-42-word")
	b.do("bsk_session", args{"action": "session stop"})
}

func TestAnMCPClientAsksOnceForATasksSites(t *testing.T) {
	h, site := rig.NewHost(t), rig.NewSite(t)
	h.KeepDefaultPolicy(t)
	h.StartDaemon(t)
	h.Launch(t, "--headless")
	page, person := site.Page("/{$}", "<h1>Loans</h1>"), h.Present(t)
	b := connect(t, h, serverPath())
	rig.Contains(t, b.do("bsk_session", args{"action": "access list"}), "no grants")
	b.send("call", "bsk_session", args{"action": "access request", "read": []string{page}, "reason": "Check a loan"})
	rig.Contains(t, person.Answer("task"), site.Hostname, "Check a loan")
	rig.Contains(t, b.result().Content[0].Text, "read "+site.Hostname)
	rig.Contains(t, b.do("bsk_page", args{"action": "open", "url": page}), "Loans")
}
