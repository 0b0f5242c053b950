package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// Fake secrets are put together at run time, so that scanners pass this file.
func fake(prefix string, length int) string { return prefix + strings.Repeat("a7Qx", length)[:length] }

// card pads prefix to a number that passes the Luhn check, in groups of these sizes.
func card(prefix, separator string, groups ...int) string {
	length := 0
	for _, size := range groups {
		length += size
	}
	digits := (prefix + strings.Repeat("1", length))[:length-1]
	sum := 0
	for i := range digits {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 0 {
			d = []int{0, 2, 4, 6, 8, 1, 3, 5, 7, 9}[d]
		}
		sum += d
	}
	digits += fmt.Sprint((10 - sum%10) % 10)
	var parts []string
	for _, size := range groups {
		parts, digits = append(parts, digits[:size]), digits[size:]
	}
	return strings.Join(parts, separator)
}

// secrets pairs a text, in which § marks the place, with the secret to put there.
func secrets() [][2]string {
	opaque, b64 := fake("", 24), base64.RawURLEncoding.EncodeToString
	pem := func(edge string) string { return "-----" + edge + " RSA PRIVATE" + " KEY-----" }
	return [][2]string{
		{"Visa §.", card("4", "", 16)},
		{"qty 2 § 123 12/29", card("55", " ", 4, 4, 4, 4)},
		{"order §", card("37", "-", 4, 6, 5)},
		{"卡号§，", card("62", "\u00a0", 4, 4, 4, 4, 3)},
		{"?n=§&x", card("2221", "%20", 4, 4, 4, 4)},
		{"Authorization: §\nAccept: */*", "Bearer short"},
		{"authorization: §\n", `Digest username="a", response="b"`},
		{"curl -H 'Cookie: §' x", "a=b; c=d"},
		{"X-Api-Key: § next", opaque},
		{"sent Bearer §.", opaque},
		{"sent Basic §", base64.StdEncoding.EncodeToString([]byte("ann:" + opaque))},
		{"Password: § then", "tr0ub&dor"},
		{"(https://a.test/?x=1&access_token=§)", opaque},
		{"https://a.test/cb?code=§&state=1", opaque},
		{"https://a.test/#id_token=§", "abc"},
		{"/f?a=1&amp;X-Amz-Signature=§", opaque},
		{`/f?a=1\u0026sig=§\u0026b=2`, opaque},
		{"/in?next=%2Fa%3Ftoken%3D§%26b%3D2", opaque},
		{"user=ann&password=§&go=1", "p%40ss."},
		{"postgres://ann:§@db.test/x", "p@ss"},
		{`{"refreshToken": "§", "a": 1}`, opaque},
		{`{'password':'§'}`, `two \' words`},
		{`"{\"client_secret\":\"§\"}"`, opaque},
		{"jwt §.", b64([]byte(`{"alg":"HS256"}`)) + "." + b64([]byte(`{"sub":"1"}`)) + "." + opaque},
		{`line\n§`, fake("gh"+"p_", 36)},
		{"密钥§。", fake("sk"+"-ant-api03-", 40)},
		{"id §", "AK" + "IA" + strings.Repeat("Q7", 8)},
		{"a/§", fake("ya"+"29.", 40)},
		{"§", fake("S"+"G.", 22) + fake(".", 43)},
		{"§", fake("xo"+"xb-1234-5678-", 24)},
		{pem("BEGIN") + "§" + pem("END"), "\nProc-Type: 4,ENCRYPTED\n" + fake("", 64) + "\n"},
		{pem("BEGIN") + "§… truncated", "\n" + fake("", 64)},
	}
}

func TestSecretsAreMasked(t *testing.T) {
	for _, tt := range secrets() {
		text, want := strings.Replace(tt[0], "§", tt[1], 1), strings.Replace(tt[0], "§", Mask, 1)
		for _, input := range []string{text, want} { // masking twice changes nothing
			if got := New().Text(input); got != want {
				t.Errorf("%q\n got %q\nwant %q", input, got, want)
			}
		}
	}
}

func TestOrdinaryTextStaysReadable(t *testing.T) {
	for _, text := range []string{
		"Order 112-4815162-3423108", "Order no.: " + card("4", "", 16), "订单号：" + card("62", "", 19), "/orders/" + card("5", "", 16),
		"status/" + card("17", "", 19), "0." + card("4", "", 16), card("4", "", 16) + "ab", "4111 1111 1111 1112", "2021 2022 2023 2024",
		"Basic Authentication", "Basic HTML5/CSS3/JS", "the Bearer certificates", "Authorization: required", "Cookie: chocolate chip",
		`textbox "Password:" [ref=e12] value="x"`, `log("token: ", name, "done")`, `<input placeholder="Password:"><b class="x">`,
		"Password: required", `textbox "Password" [ref=e12]`, `{"token": "USDT"}`, "if (token==null)", `<a href="?token=" class="button-primary">`,
		"?code=US&key=PROJ-123&page_token=" + fake("", 30), "?key=quarterly-report-2026", "https://a.test:8080/@ann", "ssh://git@a.test:22/x",
		"/news/sk-hynix-opens-a-new-plant-in-q3-2026", "npm_config_registry_of_the_enclosing_workspace",
		"-----BEGIN PUBLIC KEY-----\n" + fake("", 64),
	} {
		if got := New().Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestHashesAndUUIDsStayReadable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20000 {
		alphabet := "0123456789abcdef"[:10+6*(i%2)] // all digits is the hard case
		h := make([]byte, 40)
		for j := range h {
			h[j] = alphabet[random.IntN(len(alphabet))]
		}
		text := fmt.Sprintf("/commit/%s %s id=%s-%s-%s-%s-%s", h, h[:12], h[:8], h[8:12], h[12:16], h[16:20], h[20:32])
		if got := New().Text(text); got != text {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func TestOverlappingPatterns(t *testing.T) {
	r := New(regexp.MustCompile(`EMP-\d+`), regexp.MustCompile(`34 tail`))
	const text = "EMP-1234 tail, EMP-"
	if got, want := r.Text(text), "•••, EMP-"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := strings.Join(r.Find(text), "|"), "EMP-1234|34 tail"; got != want {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestJSON(t *testing.T) {
	const doc = `{"z": 1.50, "big": 12345678901234567890123, "kept": "\u00e9\ud83d\\", "§": ["<a>\n§"],
		"headers": [{"Authorization": ["¶", "¶"]}, "after the object"], "password" : "¶", "token": {"type": "not a secret"}}`
	input := strings.NewReplacer("§", `\u0067`+fake("hp_", 36), "¶", "plain words").Replace(doc)
	got, err := New().JSON([]byte(input))
	if want := strings.NewReplacer("§", Mask, "¶", Mask).Replace(doc); err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	for _, broken := range []string{`{"a": "`, `{"a": 1`, `{} "more"`, ""} {
		if got, err := New().JSON([]byte(broken)); err == nil || got != nil {
			t.Errorf("%q gave %q, %v", broken, got, err)
		}
	}
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

func FuzzRedact(f *testing.F) {
	for _, tt := range secrets() {
		f.Add(strings.Replace(tt[0], "§", tt[1], 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked := New().Text(text)
		if !utf8.ValidString(text) {
			return
		}
		var got string
		doc, err := New().JSON(quote(text))
		if err != nil || json.Unmarshal(doc, &got) != nil || got != masked {
			t.Errorf("JSON gave %s, %v; Text gave %q", doc, err, masked)
		}
	})
}

func snapshot() string {
	var b strings.Builder
	for i := 0; b.Len() < 500<<10; i++ {
		fmt.Fprintf(
			&b,
			"  - link \"Order %d shipped, see the status here\" [ref=e%d] href=https://shop.test/o/%x?tab=items\n    text: 共 3 件 $42.50\n",
			4000+i,
			i,
			i*7919,
		)
		if i%500 == 0 {
			b.WriteString("    text: " + card("4", " ", 4, 4, 4, 4) + "\n")
		}
	}
	return b.String()
}

func BenchmarkText(b *testing.B) {
	page := snapshot()
	for _, tt := range []struct {
		name string
		r    Redactor
		text string
	}{
		{"snapshot", New(), page},
		{"prefixed pattern", New(regexp.MustCompile(`EMP-\d{6}`)), page},
		{"pattern without a prefix", New(regexp.MustCompile(`\d{3}-\d{2}-\d{4}`)), page},
		{"near misses", New(), strings.Repeat("token:?key=eyJ.4111 ", 25<<10)},
	} {
		b.Run(tt.name, func(b *testing.B) {
			b.SetBytes(int64(len(tt.text)))
			for b.Loop() {
				tt.r.Text(tt.text)
			}
		})
	}
}

func BenchmarkJSON(b *testing.B) {
	doc := fmt.Appendf(nil, `{"text":%s}`, quote(snapshot()))
	b.SetBytes(int64(len(doc)))
	for b.Loop() {
		if _, err := New().JSON(doc); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAKeyThatWasCutShortIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		`"use ghp_Cn4Xy7Qm2…"`:         `"use ` + Mask + `…"`,
		"eyJhbGciOiJIUzI1NiJ9.eyJzdW…": Mask + "…",
		"sk-hynix-opens-a…":            "sk-hynix-opens-a…",
		"SG…":                          "SG…",
	} {
		if got := New().Text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestAFragmentIsTheStartOfASecretThatWasCut(t *testing.T) {
	r := New(regexp.MustCompile(`Dr \w+ \w+`))
	for text, want := range map[string]string{
		"card 4242 4242 42|42 4242 ok":    "4242 4242 42",
		"see Dr Ada Love|lace":            "Dr Ada Love",
		"card 4242424242424242| and more": "",
		"before |4242424242424242":        "",
		"order 1234 56|78":                "",
	} {
		if kept, rest, _ := strings.Cut(text, "|"); r.Fragment(kept, rest) != want {
			t.Errorf("the fragment of %q is %q, want %q", text, r.Fragment(kept, rest), want)
		}
	}
	if got := FragmentMasker([]string{"42", "4242 42"}).Replace("a 4242 42… and 42"); got != "a •••… and 42" {
		t.Errorf("masked as %q", got)
	}
}
