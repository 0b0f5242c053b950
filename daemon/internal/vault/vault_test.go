package vault

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bsk/client"
)

// The keys of the examples in RFC 6238.
const (
	key20 = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	key32 = key20 + "GEZDGNBVGY3TQOJQGEZA"
	key64 = key20 + key20 + key20 + "GEZDGNA"
)

func newVault(t *testing.T) *Vault { return Open(filepath.Join(t.TempDir(), "secrets.json")) }

// add never uses a keychain.
func add(v *Vault, kind client.SecretKind, value, command string) (Secret, error) {
	if _, err := v.Add(context.Background(), client.Secret{Name: "shop", Kind: kind, Store: client.InFile}, value, command); err != nil {
		return Secret{}, err
	}
	return v.Find("shop")
}

// outcome returns the text that a value or a command gives, or the message of the first error.
func outcome(v *Vault, kind client.SecretKind, value, command string) string {
	s, err := add(v, kind, value, command)
	if err == nil {
		value, err = v.Text(context.Background(), s, func(string) {})
	}
	if err != nil {
		return "error: " + client.AsError(err).Message
	}
	return value
}

func expect(t *testing.T, given, got, want string) {
	t.Helper()
	cause, fails := strings.CutPrefix(want, "error: ")
	if got != want && (!fails || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, cause)) {
		t.Errorf("%q gives %q, want %q", given, got, want)
	}
	if fails && strings.Contains(strings.ToUpper(got), "GEZD") {
		t.Errorf("the error quotes the value: %s", got)
	}
}

func TestAPasswordIsTakenAsPeoplePasteIt(t *testing.T) {
	for given, want := range map[string]string{
		"pä ss": "pä ss", "pä ss\n": "pä ss", "\ufeffpä ss\r\n\r\n": "pä ss", " pä ss \n": " pä ss ",
		"": "error: empty", " \n": "error: empty", "GEZD\nlogin: ann": "error: several lines", "GEZD\t": "error: a tab",
		"GEZD\xff": "error: UTF-8", strings.Repeat("GEZD", 600): "error: too long", "otpauth://totp/x?secret=" + key20: "error: --kind totp",
	} {
		expect(t, given, outcome(newVault(t), client.Password, given, ""), want)
	}
}

func TestASeedIsTakenAsSitesShowIt(t *testing.T) {
	const address = "otpauth://totp/100% Shop #1:ann?issuer=Shop&secret="
	for given, want := range map[string]string{
		key20: "005924", "\ufeff" + key20 + "\r\n": "005924", "gezd gnbv gy3t qojq\ngezd\u00a0gnbv-gy3t qojq": "005924",
		address + key20: "005924", address + key20 + "&amp;digits=8": "89005924",
		address + key32 + "%3D%3D%3D%3D&digits=8&algorithm=SHA256": "91819424",
		address + key64 + "=&Digits=8&algorithm=sha-512\n":         "93441116",
		"123 456": "error: is a one-time code", key20[:31] + "0": "error: base32", key20[:30]: "error: missing", "GEZD": "error: missing",
		address: "error: without a secret", address + key20 + "&digits=six": "error: digits", address + key20 + "&period=0": "error: period",
		address + key20 + "&algorithm=MD5": "error: algorithm", "otpauth://hotp/x?secret=" + key20: "error: by the time",
		"otpauth-migration://offline?data=GEZD": "error: export",
	} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(time.Unix(1234567890, 0)))
			expect(t, given, outcome(newVault(t), client.TOTP, given, ""), want)
		})
	}
}

func TestACodeIsFreshAndGoesOutOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, start := newVault(t), time.Now() // at the start of a period
		s, _ := add(v, client.TOTP, "otpauth://totp/x?period=60&secret="+key20, "")
		seen := map[string]bool{}
		for _, c := range []struct{ askedAt, givenAt time.Duration }{{0, 0}, {10, 60}, {174, 174}, {236, 240}} {
			time.Sleep(time.Until(start.Add(c.askedAt * time.Second)))
			told := false
			code, err := Open(v.path).Text(t.Context(), s, func(string) { told = true })
			if err != nil || seen[code] || time.Since(start) != c.givenAt*time.Second || told != (c.givenAt > c.askedAt) {
				t.Errorf("asked at %d s: got %q, %v after %s", c.askedAt, code, err, time.Since(start))
			}
			seen[code] = true
		}
		_, err := v.Text(t.Context(), s, func(string) { _, _ = v.Remove(t.Context(), s.Name) })
		expect(t, "a secret that is removed during the wait", client.ReasonOf(err), "secret_changed")
	})
}

func TestACommandsOutputIsCheckedAndItsFailureTellsNothingElse(t *testing.T) {
	for command, want := range map[string]string{
		`printf 'pass\r\n'`: "pass", "sleep 2 & echo pass": "pass", "echo GEZD; echo GEZD >&2; exit 3": "error: exit status 3",
		"true": "error: empty", "yes GEZD": "error: too long", "./GEZD": "error: PATH", `printf 'GEZD\nuser: ann'`: "error: several lines",
	} {
		expect(t, command, outcome(newVault(t), client.Password, "", command), want)
	}
	expect(t, "a ready code", outcome(newVault(t), client.TOTP, "", "echo 012 345"), "012345")
}

func TestACommandEndsWithAllThatItStarted(t *testing.T) {
	v, pipe := newVault(t), filepath.Join(t.TempDir(), "pipe")
	s, _ := add(v, client.Password, "", "mkfifo "+pipe+"; sleep 600 >"+pipe+" & wait")
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { _, err := v.Text(ctx, s, nil); done <- err }()
	var reader *os.File
	for ; reader == nil; time.Sleep(10 * time.Millisecond) {
		reader, _ = os.Open(pipe) // it waits for the child
	}
	defer reader.Close()
	cancel()
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := reader.Read(make([]byte, 1)); os.IsTimeout(err) || <-done == nil {
		t.Errorf("the command's child lives on, or it gave a value: %v", err)
	}
}

func TestAReplacedSecretIsNotGivenForTheOldOne(t *testing.T) {
	v := newVault(t)
	old, _ := add(v, client.Password, "first", "")
	expect(t, "the new one", outcome(v, client.Password, "second", ""), "second")
	_, err := v.Text(t.Context(), old, nil)
	expect(t, "the old one", client.ReasonOf(err), "secret_changed")
}

func TestAFileThatCannotBeReadIsLeftAsItIs(t *testing.T) {
	for content, want := range map[string]string{`{"version": 2, "secrets": 1}`: "error: newer", `{"version": 1, "secrets": [GEZD`: "error: damaged"} {
		v := newVault(t)
		_ = os.WriteFile(v.path, []byte(content), 0o600)
		expect(t, content, outcome(v, client.Password, "pass", ""), want)
		left, _ := os.ReadFile(v.path)
		expect(t, "the file", string(left), content)
	}
}

func TestASiteIsWrittenAsABrowserWritesItsOrigin(t *testing.T) {
	for given, want := range map[string]string{
		"shop.example": "https://shop.example", " HTTPS://Shop.Example:443/login?next=/ ": "https://shop.example",
		"https://ann:GEZD@shop.example:08443": "https://shop.example:8443", "bücher.example": "https://xn--bcher-kva.example",
		"https://straße.example": "https://xn--strae-oqa.example", "https://my_app.example.": "https://my_app.example.",
		"localhost:3000": "http://localhost:3000", "http://a.localhost:80": "http://a.localhost", "http://127.0.0.2": "http://127.0.0.2",
		"http://[0:0::1]:81": "http://[::1]:81", "https://10.0.0.1": "https://10.0.0.1",
		"http://shop.example": "error: https", "http://localhost.example": "error: https", "http://10.0.0.1": "error: https",
		"http://127.0.0.1.example": "error: https", "*.shop.example": "error: wildcard", "https://2130706433": "error: one host",
		"ftp://shop.example": "error: web address", "": "error: web address", "shop.example:70000": "error: port",
	} {
		got, err := ParseSite(given)
		if err != nil {
			got = "error: " + err.Error()
		}
		expect(t, given, got, want)
	}
}
