package reference

import (
	"slices"
	"strings"
	"testing"
)

func TestEachWayOfGivingAReasonIsListed(t *testing.T) {
	text, err := Tables(repository)
	if err != nil {
		t.Fatal(err)
	}
	for way, reason := range map[string]string{
		"WithReason":      "mask_in_value",
		"a constant":      "precondition_failed",
		"a function":      "action_denied",
		"a closure":       "body_is_stream",
		"the worker":      "page_flooding",
		"the page script": "secret_form_leaves",
	} {
		if !strings.Contains(text, "\n| `"+reason+"` |") {
			t.Errorf("%s, given by %s, is missing", reason, way)
		}
	}
}

func TestTheScopesVariablesAreListed(t *testing.T) {
	if text, err := Tables(repository); err != nil || !strings.Contains(text, "`CODEX_THREAD_ID`") {
		t.Errorf("CODEX_THREAD_ID is missing: %v", err)
	}
}

func TestLimitsAreReadWithTheirComments(t *testing.T) {
	got, err := limitsIn(strings.Join([]string{
		"// other is not listed.", "const other = 1",
		"// MaxBody is the bytes", "// of a body.", "//", directive + "quota", "MaxBody   = 8 << 20",
		"// life is the life of a key.", directive + "kept", "const life = 30 * 24 * time.Hour",
		"/** All timers. */", directive + "wait", "export const BUDGET_MS = 1500;",
		"/** Characters. */", directive + "page", "const MAX = 4_000_000;",
	}, "\n"))
	want := []limit{
		{"quota", "The bytes of a body.", "8 Mi"},
		{"kept", "The life of a key.", "30 days"},
		{"wait", "All timers.", "1500 ms"},
		{"page", "Characters.", "4,000,000"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALimitThatCannotBeReadIsAnError(t *testing.T) {
	for _, text := range []string{
		directive + "quota\nconst uncommented = 1",
		"// Tabs.\n" + directive + "qouta\nconst tabs = 1",
		"// Tabs.\n" + directive + "quota\nconst tabs = 2 * other",
		"// Tabs.\n" + directive + "quota\nfunc tabs() {}",
	} {
		if found, err := limitsIn(text); err == nil {
			t.Errorf("%q gave %q", text, found)
		}
	}
}
