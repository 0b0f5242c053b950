package read

import (
	"strings"
	"testing"
	"unicode/utf8"

	"bsk/client"
	"bsk/internal/printable"
)

// FuzzParseTarget checks that a target means one thing only, and that any name which an
// observation prints can be pasted back.
func FuzzParseTarget(f *testing.F) {
	for _, seed := range []string{
		"", "@e3", "e0", "@e0", " e007 ", "e9999999999", "@", "css=e3", "css=", " ", "#save", `a[href="x"]`, `button "Save"`, `Button 'Save'`,
		`button "Renew" [ctx: Dune]`, `link "a \"b\" \\"`, `button "\ud83d"`, `button "`, "button \"two\nlines\"", `按钮 "保存"`, "null",
		`text "a"`, `"a"`, "point abcd 1,2", "point 1,2",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		target, err := ParseTarget(client.Target(text))
		meanings := 0
		for _, set := range []bool{target.Ref != 0, target.Role != "", target.Selector != "", target.Point != nil} {
			if set {
				meanings++
			}
		}
		switch {
		case err != nil && client.AsError(err).Code != client.InvalidParams:
			t.Errorf("%q: %v is not the caller's error", text, err)
		case err == nil && (meanings > 1 || target.Ref < 0):
			t.Errorf("%q means %+v", text, target)
		case err == nil && meanings == 0 && text != "":
			t.Errorf("%q was taken for no target at all", text)
		}
		if !utf8.ValidString(text) {
			return
		}
		pasted, err := ParseTarget(client.Target("button " + printable.Quote(text)))
		if name := strings.Join(strings.Fields(text), " "); err != nil || pasted.Role != "button" || pasted.Name != name {
			t.Errorf("the button named %q was read as %+v, %v", text, pasted, err)
		}
	})
}
