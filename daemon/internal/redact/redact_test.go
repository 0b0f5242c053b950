package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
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
		{"order 7, paid by Amex §", card("37", "-", 4, 6, 5)},
		{"卡号§，", card("62", "\u00a0", 4, 4, 4, 4, 3)},
		{"?cc=§&x", card("2221", "%20", 4, 4, 4, 4)},
		{"Authorization: §\nAccept: */*", "Bearer short"},
		{"authorization: §\n", `Digest username="a", response="b"`},
		{"curl -H 'Cookie: a=b; sid=§; c=d' x", opaque},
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
		{"密钥§。", fake("sk"+"-ant-api03-", 93) + "AA"},
		{"id §", "AK" + "IA" + strings.Repeat("Q7", 8)},
		{"a/§)", fake("gl"+"pat-", 20)},
		{"§", fake("S"+"G.", 22) + fake(".", 43)},
		{"§", fake("xo"+"xb-1234567890-1234567890-", 24)},
		{"DB_PASS=§\nPORT=80", "hunter"},
		{"export SECRET_KEY_BASE=§", opaque},
		{"JWT_SECRET=§ npm start", "changemenow"},
		{"db:\n  password: §\n  port: 80", "swordfish"},
		{"password = §\n", "it's#2&x"},
		{"Server=a;Password=§;Port=1", "p@ss"},
		{"?user%5Bpassword%5D=§&a=1", "q"},
		{"/wp-login.php?action=logout&_wpnonce=§", "5f3a9c01be"},
		{"define( 'DB_PASSWORD', '§' );", "hunter"},
		{"['api_key' => '§']", opaque},
		{"<password>§</password>", "hunter"},
		{"Your temporary password is §.", "Tr0ub4dor"},
		{"The password has been reset to § for you", "Tr0ub4dor"},
		{"Secret access key: §", opaque + "/K7+b"},
		{"Store your recovery key (§) in a safe place", "KXWHTMBRQZ"},
		{"mysql -u root --password § db", "Tr0ub4dor"},
		{"login --api-key '§' --yes", opaque},
		{"curl -u ann:§ https://a.test", "Tr0ub4dor"},
		{"define('AUTH_SALT', '§');", "z2(;HY@Vpv w&ta)v$V(G=CL5YVtn)U=f24Ax)^{U?Ls"},
		{"mailserver_pass=§", "hunter"},
		{"export STRIPE_KEY=§", opaque},
		{"DB_PASSWORD_STAGING=§", "hunter"},
		{`[{"name":"api_token","value":"§"}]`, opaque},
		{"- name: DB_PASSWORD\n  value: §\n- name: PORT", "hunter"},
		{`setItem("access_token", "§")`, opaque},
		{"otpauth://totp/a?issuer=b&secret=§", "JBSWY3DPEHPK3PXP"},
		{"https://a.test/reset/§?x=1", opaque},
		{"/accounts/password-reset/MQ/§/", opaque},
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
		card("5", "", 16), "Card order " + card("4", " ", 4, 4, 4, 4), "IBAN DE44 " + card("5", " ", 4, 4, 4, 4) + " 31",
		"token = lexer.next()", "password = getpass.getpass()", `secret = os.environ["APP_SECRET"]`, "connect(user=user, password=password)",
		"f(\n  password=pw2,\n)", "const token = await getToken();", `max_token=4096, eos_token="<|endoftext|>"`, "pwd=$(pwd)", "PWD=/home/ann",
		"password: Optional[str]", "password: string;", "self.password = password", "password=self.password", "password=None", "first_pass=1",
		"read(name, pwd=None)¶", "?max_token=4096&token=USDT",
		"PASSWORD=${DB_PASSWORD}", "api_key=YOUR_API_KEY", "Authorization: Bearer <token>", "ftp://user:password@host/", `"forgot_password": "Forgot password?"`,
		"Cookie: name=value and the rest", "Cookie: lang=en", "Set password= in the settings", `Forgot password:" then go on`,
		"Last changed password: 2026-03-01", "Trade secret: Coca-Cola1886 formula", "The password is incorrect.", "The token is getNextTokenFromStream",
		"cache_key=" + fake("", 24), "token: 0x" + strings.Repeat("a7", 20), "/reset/how-to-reset-your-router-in-2026", "gh" + "p_" + strings.Repeat("x", 36),
		"docker run -u 1000:1000 --password-stdin --token $TOKEN --password --user2", "CACHE_KEY=" + fake("", 24), "SORT_BY_KEY=created_at2",
		`["token", "created_at2"]`, "Fix token " + strings.Repeat("9fce", 10), "password\nvalue: <yours>", "the token\n: x",
		"sourcegraph/commit/" + strings.Repeat("9fce", 10), "data:image/png;base64,AB/" + fake("EA"+"AA", 40) + "/x",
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
	if got, want := strings.Join(r.Find(text), "|"), "EMP-1234 tail"; got != want {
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
	got, _ = New().JSON([]byte(`[{"cvv": 123, "otp": 0, "tokens": 4096}, {"name": "DB_PASS", "value": "a"}, {"value": "b"}]`))
	if want := `[{"cvv": "•••", "otp": 0, "tokens": 4096}, {"name": "DB_PASS", "value": "•••"}, {"value": "b"}]`; string(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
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
		New().HTML(text)
		New().Line(text)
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

func TestEveryKeyFormatCompiles(t *testing.T) {
	count := 0
	for _, formats := range keyFormats() {
		for _, format := range formats {
			count += min(len(format.pattern().String()), 1)
		}
	}
	if count < 150 {
		t.Errorf("there are only %d formats", count)
	}
}

func TestField(t *testing.T) {
	for _, tt := range [][3]string{
		{"user[password]", "x", Mask}, {"pass", "x", Mask}, {"_csrf", fake("", 24), Mask}, {"clientSecret", "open sesame", Mask},
		{"card[number]", card("4", "", 16), Mask}, {"next", "/a?token=" + fake("", 24), "/a?token=" + Mask},
		{"order", card("4", "", 16), card("4", "", 16)}, {"max_token", "4096", "4096"}, {"password_hint", "my cat", "my cat"}, {"password", "", ""},
	} {
		if got := New().Field(tt[0], tt[1]); got != tt[2] {
			t.Errorf("%s=%s became %s", tt[0], tt[1], got)
		}
	}
}

func TestMarkupIsMaskedValueByValue(t *testing.T) {
	const markup = `<!DOCTYPE html><meta name="csrf-token" content="§"><input type="hidden" name="_wpnonce" value="§"><svg viewBox="0 0 1 1"></svg>` +
		`<input type="submit" name="password" value="Reset it"><a accesskey="s" data-token="§" href="/?a=1&amp;sig=§&amp;b=&quot;">Password:</a>` +
		`<div data-page="{&quot;password&quot;:&quot;§&quot;}" data-show-password="Show password">Cookie: a=b</div><!-- secret=§ -->` +
		`<pre><b>api_key</b><i>=</i><u>§</u> a &lt; b</pre><script>a < b && f({accessToken: "§"})</script><p>Forgot password:"</p><a href="?token=§`
	got := New().HTML(strings.ReplaceAll(markup, "§", fake("", 24)))
	if want := strings.ReplaceAll(markup, "§", Mask); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got, want := New().HTML("<p>Visa <b>4242</b> <b>4242 4242</b> 4242.</p>"), "<p>Visa <b>•••</b><b></b>.</p>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALineKeepsItsQuotesAndRefs(t *testing.T) {
	r := New(regexp.MustCompile(`\d{3}`))
	const line = `+ @e123 link "Forgot password:\"" @e4 button "token=§" "password=§" GET /a?access_token=§ ok`
	if got, want := r.Line(strings.ReplaceAll(line, "§", fake("", 24))), strings.ReplaceAll(line, "§", Mask); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAResultIsCopiedMaskedAndCounted(t *testing.T) {
	type result struct {
		Texts []string
		Done  string `mask:"done"`
		Doc   json.RawMessage
		Data  map[string]any
	}
	with := func(secret string) *result {
		text := "token=" + secret
		return &result{[]string{text, "•••• 4242"}, "password=kept •••", quote(text), map[string]any{"a": []string{text}, "b": 1, "c": nil}}
	}
	plain := with(fake("", 24))
	got, masks := New().Result(plain)
	if !reflect.DeepEqual(got, with(Mask)) || masks != 4 || !reflect.DeepEqual(plain, with(fake("", 24))) {
		t.Errorf("got %+v with %d masks, and left %+v", got, masks, plain)
	}
}

func TestASecretStaysMaskedWithoutItsNameUnlessItIsAWord(t *testing.T) {
	r := New().Remembering(new(Memory))
	texts := []string{"hunter2hunter2 on postgres", "password=hunter2hunter2", "password=postgres"}
	r.Thoroughly(func() {
		for i := range texts {
			texts[i] = r.Text(texts[i])
		}
	})
	if got, want := strings.Join(texts, "|"), "••• on postgres|password=•••|password=•••"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := r.Find("use postgres\npassword=postgres"); !slices.Equal(got, []string{"password=postgres"}) {
		t.Errorf("a picture would have %q covered", got)
	}
	for i := range maxRemembered {
		r.Text(fmt.Sprint("password=a7Qxa7Qx-", i))
	}
	if got, want := r.Text("hunter2hunter2 a7Qxa7Qx-0"), "hunter2hunter2 •••"; got != want {
		t.Errorf("when full: got %q, want %q", got, want)
	}
}

func TestAnEditNeitherFindsNorUncoversASecret(t *testing.T) {
	const text = "password=portal\nport=80"
	if got := New().Occurrences(text, "port"); !slices.Equal(got, []int{16}) {
		t.Errorf("found at %v", got)
	}
	if New().Unmasks(text, 0, 0, "a=1\n") || New().Unmasks(text, 16, 20, "p") || !New().Unmasks(text, 0, 8, "x") {
		t.Error("only the loss of its name uncovers the password")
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
