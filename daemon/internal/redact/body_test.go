package redact

import (
	"strings"
	"testing"
)

func TestABodyIsMaskedByTheNamesInIt(t *testing.T) {
	part := func(name, value string) string {
		return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n"
	}
	for _, c := range []struct{ mime, body, want string }{
		{"text/plain", `{"otp": 123456, "n": 123456}`, `{"otp": "•••", "n": 123456}`},
		{"", "{\"password\":\"a\"}\n{\"password\":\"b\"}\n", "{\"password\":\"•••\"}\n{\"password\":\"•••\"}\n"},
		{"", ")]}'\n" + `{"recovery_codes":["ab12-cd34"],"ids":["ab12-cd35"]}`, ")]}'\n" + `{"recovery_codes":["•••"],"ids":["ab12-cd35"]}`},
		{"", `{"a":1,"password":"unfinish`, `{"a":1,"password":"•••`},
		{"", "[INFO] started", "[INFO] started"},
		{"", "user%5Bpassword%5D=a+b&q=a+b", "user%5Bpassword%5D=•••&q=a+b"},
		{"", "p=%7B%22password%22%3A%22a%22%7D", "p=%7B%22password%22%3A%22•••%22%7D"},
		{"", part("title", "a b") + part("password", "a b") + "--b--\r\n", part("title", "a b") + part("password", Mask) + "--b--\r\n"},
		{"text/csv", "user,password\nann,\"a\"\"b\"\nanna,an\n", "user,password\nann,\"•••\"\nanna,•••\n"},
		{"text/xml", "<db><password>s3cr3t-x9</password></db>", "<db><password>•••</password></db>"},
	} {
		if got := (Redactor{}).Body(c.mime, c.body, false); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestABodyThatWasCutLosesWhatMayBeHalfASecret(t *testing.T) {
	got := Redactor{}.Body("", strings.Repeat("é ", LongestSecret)+"ghp_Cn4Cn4Cn4…", true)
	if strings.Contains(got, "ghp_") || len(got) < LongestSecret {
		t.Errorf("%d bytes are left, ending in %q", len(got), got[max(len(got)-20, 0):])
	}
}
