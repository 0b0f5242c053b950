package scripted

import "testing"

func TestAnAgentMayNameOnlyWhatItWasShown(t *testing.T) {
	k := knowledge{addresses: []string{"http://shop.test/login"}}
	k.learn(`navigated to /cart "Cart"
+ @e12 searchbox [empty] placeholder="Search"
also link: Help | Orders @e7
also combobox: ="Size" [disabled] @e9
`)
	for want, commands := range map[bool][][]string{
		true: {
			{"click", "@e12"}, {"click", "@e7"}, {"click", `link "Help"`}, {"fill", `searchbox "Search"`, "--value", "a"},
			{"open", "http://shop.test/login"}, {"navigate", "http://shop.test/cart"}, {"find", "Pay"},
		},
		false: {
			{"click", "@e1"}, {"click", noRef}, {"click", `button "Help"`}, {"click", "#pay"}, {"read", "--selector", "p"}, {"evaluate", "1"},
			{"navigate", "http://shop.test/car"}, {"navigate", "http://other.test/cart"}, {"extract", "list", "--next", `link "Next"`},
			{"wait-for-element", `link "Pay"`},
			{"plan", "--steps", `[{"action": "click", "target": "@e7"}, {"action": "click", "target": "link \"Pay\""}]`},
		},
	} {
		for _, args := range commands {
			if err := k.checkCommand(args, false); (err == nil) != want {
				t.Errorf("%q: %v", args, err)
			}
		}
	}
	for pattern, want := range map[string]string{`link "He`: `link "Help"`, `link`: "@e7", `combobox ="Size"`: "@e9"} {
		if got, _ := k.lastControl(pattern); got != want {
			t.Errorf("%s is %s, want %s", pattern, got, want)
		}
	}
}
