package reading

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"bsk/e2e/rig"
)

var (
	firstSeed = flag.Int("seed", 1, "the first seed of the random pages")
	seeds     = flag.Int("seeds", 3, "how many random pages to change")
)

func TestACaptureOfWhatChangedEqualsOneOfTheWholePage(t *testing.T) {
	a := rig.Shared(t).NewAgent(t)
	for pattern, file := range map[string]string{"/page.js": "extension/bundles/page.js", "/changes.js": "e2e/reading/testdata/changes.js"} {
		a.Site.Handle(pattern, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, filepath.Join(rig.Root, file)) })
	}
	page := a.Site.Page("/random", `<!doctype html><script src="/page.js"></script><script src="/changes.js"></script><body>`)
	var lines, reused int
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		a.Do("navigate", fmt.Sprintf("%s?seed=%d", page, seed))
		var result struct {
			Difference    string
			Lines, Reused int
		}
		rig.Must(t, json.Unmarshal([]byte(a.Do("evaluate", "--timeout", "3m", fmt.Sprintf("compareCaptures(%d, 40)", seed))), &result))
		if result.Difference != "" {
			t.Errorf("seed %d, %s", seed, result.Difference)
		}
		lines, reused = lines+result.Lines, reused+result.Reused
	}
	if reused < lines/2 {
		t.Errorf("only %d of %d lines were reused", reused, lines)
	}
	t.Logf("%d of %d lines were reused", reused, lines)
}
