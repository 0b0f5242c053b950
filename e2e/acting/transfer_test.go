package acting

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"bsk/client"
	"bsk/e2e/rig"
)

func attachment(name string, content io.ReadSeeker) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename="+name)
		_, _ = content.Seek(0, io.SeekStart)
		_, _ = io.Copy(w, content)
	}
}

func noise(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }

func digest(r io.Reader) string {
	sum := sha256.New()
	_, _ = io.Copy(sum, r)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func write(t *testing.T, path string, content io.Reader) {
	t.Helper()
	file, err := os.Create(path)
	rig.Must(t, err)
	defer file.Close()
	_, err = io.Copy(file, content)
	rig.Must(t, err)
}

// uploader sends each file that it is given to /sink, and shows what the server made of it.
const uploader = recorder + `<script>
	async function send(files) {
		for (const file of files) {
			const sum = await (await fetch("/sink", {method: "POST", body: file})).text();
			document.body.insertAdjacentHTML("beforeend", "<p class=done>" + [file.name, file.type, sum].join(" "));
		}
	}
	function choose() { Object.assign(document.createElement("input"), {type: "file", multiple: true, onchange: (e) => send(e.target.files)}).click() }
</script>
<input type="file" id="single" hidden onchange="send(this.files)"> <button id="choose" onclick="choose()">Attach</button> <button id="idle">Idle</button>
<div id="zone" style="height: 80px" ondragover="event.preventDefault()" ondrop="event.preventDefault(); send(event.dataTransfer.files)">Drop here</div>`

func visitUploader(t *testing.T, h *rig.Host) *rig.Agent {
	t.Helper()
	a := h.NewAgent(t)
	a.Site.Handle("/sink", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, digest(r.Body)) })
	a.Load(uploader)
	return a
}

func received(t *testing.T, a *rig.Agent, count int) string {
	t.Helper()
	rig.Eventually(
		t,
		"the server has the files",
		func() bool { return a.Eval(`document.querySelectorAll(".done").length`) == strconv.Itoa(count) },
	)
	return a.Eval(`[...document.querySelectorAll(".done")].map((p) => (p.remove(), p.textContent)).join("\n")`)
}

// sandboxed runs a command of the agent's in a sandbox, with the agent's directory as its own.
func sandboxed(t *testing.T, a *rig.Agent, args ...string) rig.Result {
	t.Helper()
	return rig.Run(t, rig.Sandboxed(t, rig.Client, a.Host.Home, a.Dir, append(args, "--session", a.ID())...))
}

func TestUploadDeliversTheExactBytes(t *testing.T) {
	a := visitUploader(t, rig.Shared(t))
	write(t, filepath.Join(a.Dir, "照片.png"), noise(2<<20+1))
	write(t, filepath.Join(a.Dir, "empty.pdf"), noise(0))
	photo, empty := "照片.png image/png "+digest(noise(2<<20+1)), "empty.pdf application/pdf "+digest(noise(0))

	rig.Contains(t, sandboxed(t, a, "upload", "#choose", "--file", "照片.png", "--file", "./empty.pdf").OK(), "files=照片.png, empty.pdf")
	rig.Equal(t, received(t, a, 2), photo+"\n"+empty)
	a.Do("upload", "#single", "--file", "照片.png")
	rig.Equal(t, received(t, a, 1), photo)
	a.Do("upload", "#zone", "--mode", "drop", "--file", "照片.png")
	rig.Equal(t, received(t, a, 1), photo)
}

func TestUploadFailsPlainly(t *testing.T) {
	t.Parallel() // it mostly waits
	a := visitUploader(t, rig.Shared(t))
	write(t, filepath.Join(a.Dir, "a.txt"), noise(1))
	write(t, filepath.Join(a.Dir, "huge"), noise(0))
	rig.Must(t, os.Truncate(filepath.Join(a.Dir, "huge"), client.MaxTransfer+1))
	a.Fails(client.Local, "", "upload", "#choose", "--file", "a.txt", "--file", "missing.txt")
	a.Fails(client.Local, "", "upload", "#choose", "--file", ".")
	a.Fails(client.InvalidParams, "transfer_too_large", "upload", "#choose", "--file", "huge")
	a.Fails(client.InvalidParams, "too_many_files", "upload", "#single", "--file", "a.txt", "--file", "a.txt")
	rig.Equal(t, hits(a), "")

	rig.Equal(t, a.Fails(client.CDPFailed, "file_input_not_activated", "upload", "#idle", "--file", "a.txt").Effect(), client.EffectCommitted)
	rig.Contains(t, a.Do("click", "#choose"), "use `bsk upload`")
	a.Fails(client.CDPFailed, "drop_not_accepted", "upload", "#idle", "--mode", "drop", "--file", "a.txt")
	rig.Equal(t, len(a.Site.Requests("POST", "/sink")), 0)
}

func TestDownloadSavesTheExactBytes(t *testing.T) {
	t.Parallel() // it mostly waits
	content, _ := io.ReadAll(noise(2<<20 + 1))
	a := rig.Visit(
		t,
		recorder+`<a id="link" href="/moved">Link</a> <a id="tab" href="/data.bin" target="_blank">Tab</a> <button id="idle">Idle</button>
		<button id="blob" onclick="fetch('/data.bin').then((r) => r.blob()).then((blob) =>
			Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(blob), download: 'data.bin'}).click())">Blob</button>`,
	)
	a.Site.Handle("/data.bin", attachment("data.bin", bytes.NewReader(content)))
	a.Site.Handle("/moved", http.RedirectHandler("/data.bin", http.StatusFound).ServeHTTP)
	out := filepath.Join(a.Dir, "out.bin")
	for _, id := range []string{"#link", "#tab", "#blob"} {
		result := rig.JSON[client.DownloadResult](sandboxed(t, a, "download", id, "--out", "out.bin", "--overwrite", "--json"))
		rig.Equal(t, fmt.Sprint(result.Path, " ", result.SuggestedFilename, " ", result.ByteSize), "/work/out.bin data.bin 2097153")
		saved, _ := os.ReadFile(out)
		rig.Equal(t, bytes.Equal(saved, content), true)
		rig.Must(t, os.WriteFile(out, []byte("kept"), 0o600))
	}
	leftovers, _ := filepath.Glob(filepath.Join(downloadFolder(a.Host), "data*"))
	rig.Equal(t, len(leftovers), 0)

	a.Eval("hits.length = 0")
	a.Fails(client.Local, "", "download", "#link", "--out", "out.bin")
	a.Fails(client.Local, "", "download", "#link", "--out", "no/such/dir/out.bin")
	rig.Equal(t, hits(a), "")
	a.Fails(client.CDPFailed, "download_capture_failed", "download", "#idle", "--out", "out.bin", "--overwrite")
	saved, _ := os.ReadFile(out)
	files, _ := os.ReadDir(a.Dir)
	rig.Equal(t, fmt.Sprint(string(saved), len(files)), "kept1")
}

var transferMiB = flag.Int64("transfer-mib", 128, "size of the large transfer; `make soak` gives the limit")

func TestALargeTransferLeavesTheDaemonsMemoryFlat(t *testing.T) {
	size := *transferMiB << 20
	// The race detector multiplies memory and slows every byte, so this daemon is a plain one.
	h := rig.NewHost(t)
	plain := filepath.Join(h.Dir, "bsk")
	rig.Must(t, rig.GoBuild(plain, "./cmd/bsk", false))
	rig.Run(t, h.Command(plain, "daemon", "start", "--port", "0")).OK()
	h.Launch(t, "--headless")
	a := visitUploader(t, h)
	peakMiB := func() int {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.Status(t).PID))
		rig.Must(t, err)
		kib, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
		return kib >> 10
	}
	before, want := peakMiB(), digest(noise(size))
	write(t, filepath.Join(a.Dir, "big"), noise(size))

	sandboxed(t, a, "upload", "#single", "--file", "big", "--timeout", "4m").OK()
	rig.Contains(t, received(t, a, 1), want)

	big, err := os.Open(filepath.Join(a.Dir, "big"))
	rig.Must(t, err)
	defer big.Close()
	a.Site.Handle("/big.bin", attachment("big.bin", big))
	a.Load(`<a href="/big.bin">Big</a>`)
	sandboxed(t, a, "download", "a", "--out", "back", "--timeout", "4m").OK()
	back, err := os.Open(filepath.Join(a.Dir, "back"))
	rig.Must(t, err)
	defer back.Close()
	rig.Equal(t, digest(back), want)

	after := peakMiB()
	t.Logf("the daemon's peak memory: %d MiB before, %d MiB after", before, after)
	if after-before > 48 {
		t.Errorf("the daemon's peak memory grew from %d to %d MiB", before, after)
	}
}

func TestPDF(t *testing.T) {
	a := rig.Visit(t, `<h1>One</h1><h1 style="break-before: page">Two</h1>`)
	content, err := os.ReadFile(a.Do("pdf", "--out", "page.pdf"))
	rig.Must(t, err)
	rig.Equal(t, strings.HasPrefix(string(content), "%PDF-") && strings.HasSuffix(strings.TrimSpace(string(content)), "%%EOF"), true)
	rig.Equal(t, len(regexp.MustCompile(`/Type /Page\b`).FindAll(content, -1)), 2)
}

// A small file may be whole before the extension has begun to wait for it.
func TestEverySmallDownloadIsSeenToEnd(t *testing.T) {
	a := rig.Visit(t, `<a href="/note.txt">Get</a>`)
	a.Site.Handle("/note.txt", attachment("note.txt", strings.NewReader("note")))
	for range 40 {
		rig.Equal(t, rig.JSON[client.DownloadResult](a.Run("download", "a", "--out", "note.txt", "--overwrite", "--json")).ByteSize, 4)
	}
}
