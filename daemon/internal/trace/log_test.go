package trace

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"bsk/client"
)

func TestAPackedStepComesBackWhole(t *testing.T) {
	empty, unticked := "", false
	kept := entry{
		client.TraceStep{
			Op: "fill", Value: &empty, Checked: &unticked, DeltaY: -0.5, Timeout: 1500,
			Target: &client.TraceTarget{Role: "textbox", Name: "<Name> \u2028"}, Params: json.RawMessage(`{"submit":true}`),
		},
		circumstances{tab: 7, from: shop, held: true},
	}
	if got := kept.pack().unpack(); !reflect.DeepEqual(got, kept) {
		t.Errorf("got %+v, want %+v", got, kept)
	}
}

func TestAStepThatCannotBeKeptBecomesAGap(t *testing.T) {
	for name, step := range map[string]client.TraceStep{
		"not written":   {Op: "scroll", DeltaY: math.Inf(1)},
		"not read back": {Op: "click", Expect: []client.Expectation{{}}},
	} {
		if got := (entry{TraceStep: step}).pack().unpack(); got.Op != "gap" || got.Cause == "" {
			t.Errorf("%s: got %+v", name, got.TraceStep)
		}
	}
}
