package tab

import "testing"

func TestCheckURL(t *testing.T) {
	for given, want := range map[string]string{
		"https://example.com/a b?c#d": "https://example.com/a b?c#d",
		" HTTP://Example.com/100% ":   "http://Example.com/100%",
		"example.com/path":            "https://example.com/path",
		"intranet:8080":               "https://intranet:8080",
		"localhost:3000/a":            "http://localhost:3000/a",
		"[::1]:80":                    "http://[::1]:80",
		"about:blank":                 "about:blank",
	} {
		if got, err := CheckURL(given); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", given, got, err, want)
		}
	}
	for _, given := range []string{
		"", "https://", "http:example.com", "two words", "/etc/passwd", "file:///etc/passwd", "JavaScript:1", "java\tscript:alert(1)",
		"data:text/html,a", "chrome://settings", "view-source:https://example.com", "about:version", "blob:https://example.com/1",
	} {
		if got, err := CheckURL(given); err == nil {
			t.Errorf("%q was taken as %q", given, got)
		}
	}
}
