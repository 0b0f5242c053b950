package handlers

import (
	"slices"
	"testing"

	"bsk/client"
	"bsk/daemon/internal/act"
)

func TestALineIsOutdatedOnceItsControlHasGone(t *testing.T) {
	control := func(kind client.EffectKind, text string) client.Effect {
		return client.Effect{Kind: kind, Text: text, Incidental: true}
	}
	steps := [][]client.Effect{
		{control(client.EffectAdded, "+ stays"), control(client.EffectAdded, "+ picker")},
		{control(client.EffectRemoved, "- picker"), control(client.EffectRemoved, "- older")},
		{{Text: act.DialogOpened}, {Kind: client.EffectAdded, Text: "+ warning"}, control(client.EffectAdded, "+ confirm")},
		{{Text: act.DialogClosed}, control(client.EffectAdded, "+ row")},
	}
	var told receipts
	for _, effects := range steps {
		told.add(effects, "first")
	}
	check := func(want ...string) {
		t.Helper()
		var got []string
		for _, e := range slices.Concat(steps...) {
			if e.Outdated {
				got = append(got, e.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("outdated are %q, want %q", got, want)
		}
	}
	check("+ picker", "- picker", "+ confirm")
	told.add(nil, "second")
	check("+ stays", "+ picker", "- picker", "- older", "+ confirm", "+ row")
}
