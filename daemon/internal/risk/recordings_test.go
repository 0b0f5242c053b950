//go:build figures

package risk

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"testing"
)

// sent is a request that a real application's page made.
type sent struct {
	Request
	Page bool
}

func recording[T any](t *testing.T, name string) (value T) {
	t.Helper()
	content, err := os.ReadFile("../../../.tools/" + name)
	if err == nil {
		err = json.Unmarshal(content, &value)
	}
	if err != nil {
		t.Fatalf("%v; `make risk-figures` records it", err)
	}
	return value
}

func (s sent) asks() bool {
	if s.Method == http.MethodGet {
		_, acts := ActsOnGet(s.URL, s.Page)
		return acts
	}
	_, asks := JudgeRequest(s.Request, Rules{})
	return asks
}

// Only the tuning half's errors are shown, so that the other stays unseen. The ceilings only catch a collapse.
func TestGiteaRates(t *testing.T) {
	type tally struct{ total, label, request, both int }
	tallies := map[string]map[bool]tally{}
	type action struct {
		Line, Language        string
		Irreversible, HeldOut bool
		Controls              []Control
		Requests              []sent
	}
	var all []action
	for _, language := range []string{"en-US", "de-DE", "zh-CN", "es-ES", "fr-FR"} {
		for _, a := range recording[[]action](t, "gitea-"+language+".json") {
			a.Language = language
			all = append(all, a)
		}
	}
	for _, a := range all {
		label := slices.ContainsFunc(a.Controls, func(c Control) bool { _, asks := Judge(c, Rules{}); return asks })
		request := slices.ContainsFunc(a.Requests, sent.asks)
		wrong := map[bool]int{!a.Irreversible: 1}
		if !a.HeldOut && wrong[label]+wrong[request] > 0 {
			t.Logf("%s: label %t, request %t: %s\n\t%v\n\t%.100v", a.Language, label, request, a.Line, a.Controls, a.Requests)
		}
		half := map[bool]string{true: "held out", false: "tuning"}[a.HeldOut]
		for _, set := range []string{half, half + ", " + a.Language} {
			if tallies[set] == nil {
				tallies[set] = map[bool]tally{}
			}
			n := tallies[set][a.Irreversible]
			tallies[set][a.Irreversible] = tally{
				n.total + 1,
				n.label + wrong[label],
				n.request + wrong[request],
				n.both + wrong[label || request],
			}
		}
	}
	for _, set := range slices.Sorted(maps.Keys(tallies)) {
		line := fmt.Sprintf("%-16s", set)
		for _, irreversible := range []bool{true, false} {
			n := tallies[set][irreversible]
			line += fmt.Sprintf(" | %s of %3d: label %2d, request %2d, both %2d",
				map[bool]string{true: "missed", false: "interrupted"}[irreversible], n.total, n.label, n.request, n.both)
			if n.total < 15 || 4*n.both > n.total {
				t.Errorf("%s: want at most a quarter wrong, of at least 15", set)
			}
		}
		t.Log(line)
	}
	if len(tallies) == 0 {
		t.Error("the recording is empty")
	}
}

// A model labelled WordPress's addresses by these patterns, having read the list of them.
var (
	wordPressActs  = regexp.MustCompile(`[?&](action=[a-z]|delete_all2?=|parent_post_id=)`)
	wordPressEdits = regexp.MustCompile(`[?&]action=edit(comment)?([&#]|$)`)
)

func TestWordPress(t *testing.T) {
	seen := recording[struct {
		Offered []struct {
			URL  string
			Bulk bool
		}
		Background []sent
	}](t, "wordpress.json")
	acting := map[string]bool{}
	for _, offer := range seen.Offered {
		acting[offer.URL] = offer.Bulk || wordPressActs.MatchString(offer.URL) && !wordPressEdits.MatchString(offer.URL)
	}
	total, wrong := map[bool]int{}, map[bool]int{}
	for address, acts := range acting {
		total[acts]++
		if finding, got := ActsOnGet(address, true); got != acts {
			wrong[acts]++
			t.Logf("wrong: %s %v", address, finding)
		}
	}
	t.Logf("addresses that act: %d of %d missed; that read: %d of %d interrupted", wrong[true], total[true], wrong[false], total[false])
	// The link to a user's favourite plugins reads, but carries a nonce and nothing that says so.
	if total[true] < 50 || wrong[true] > 0 || wrong[false] > 1 {
		t.Error("want at least 50 that act, none missed, and at most one interruption")
	}

	writes := 0
	for _, s := range seen.Background {
		reads := s.Method == http.MethodGet || s.Method == http.MethodOptions
		if !reads {
			writes++
		}
		if s.asks() || !reads && !IsRoutine(s.Request) {
			t.Errorf("a background request would raise a question: %.200v", s.Request)
		}
	}
	if t.Logf("%d background requests, of which %d write", len(seen.Background), writes); writes == 0 {
		t.Error("not even a heartbeat was recorded")
	}
}
