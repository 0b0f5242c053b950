package redact

import (
	"slices"
	"strings"
)

// sensitivity is what a name says about its value.
type sensitivity int

const (
	public        sensitivity = iota
	ambiguous                 // secret in an address, if the value looks generated
	variable                  // such as STRIPE_KEY: secret if the value is long and looks generated
	token                     // secret if it looks generated: parsers and language models have tokens too
	key                       // secret unless it is short
	password                  // secret, whatever it looks like
	authorization             // a header: a scheme, then credentials
	cookies                   // a header: name=value pairs
)

var (
	// keyKinds tell a credential from the key of a row, a cache or a sort.
	keyKinds = strings.Fields("api secret access private auth encryption signing master app license licence session recovery account " +
		"subscription consumer shared ssh hmac jwt")
	passKinds = strings.Fields("db user admin root smtp mail ftp mysql pg redis proxy new old auth login ldap mq server")
	// asides follow a name without changing what it names, as in SECRET_KEY_BASE.
	asides = strings.Fields("base value confirmation confirm repeat again b64 hex prod production staging dev live sandbox")
	// openKeys are the keys that a variable such as CACHE_KEY names, and that are no credential.
	openKeys = strings.Fields("public pub publishable site sort cache primary foreign partition object row idempotency project issue " +
		"storage translation routing lock gpg")
)

// wordsOf splits a name such as "X-Api-Key", "user[password2]" or "accessToken", and returns the words in lower case.
func wordsOf(name string) (words []string) {
	for piece := range pieces(name) {
		words = append(words, strings.ToLower(piece))
	}
	for len(words) > 1 && slices.Contains(asides, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}

func sensitivityOf(name string) sensitivity {
	words := wordsOf(name[max(0, len(name)-64):])
	if len(words) == 0 {
		return public
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	endsIn := func(suffixes ...string) bool {
		both := before + last
		return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(both, s) })
	}
	switch {
	case last == "authorization":
		return authorization
	case last == "cookie" && (before == "" || before == "set"):
		return cookies
	case endsIn("password", "passwd", "passphrase", "passcode", "verificationcode", "smscode", "otpcode"),
		slices.Contains([]string{"pwd", "pw", "otp", "totp", "cvv", "cvc"}, last),
		last == "pass" && (slices.ContainsFunc(passKinds, func(kind string) bool { return strings.HasSuffix(before, kind) }) ||
			before != "" && name == strings.ToUpper(name)):
		return password
	case endsIn("pagetoken", "nexttoken", "continuationtoken"): // agents need these to turn pages
		return public
	case endsIn("secret", "apikey", "secretkey", "accesskey", "privatekey"), last == "key" && slices.Contains(keyKinds, before):
		return key
	case endsIn("token", "nonce", "csrf", "xsrf", "jwt", "authcode", "sessid", "jsessionid", "samlresponse", "codeverifier", "clientassertion"),
		endsIn("recoverycode", "backupcode", "scratchcode", "sesskey"):
		return token
	case (last == "key" || last == "salt") && before != "" && name == strings.ToUpper(name) && !slices.Contains(openKeys, before):
		return variable
	case endsIn("signature", "credential", "sessionid"),
		before == "" && slices.Contains([]string{"code", "key", "sig", "sign", "auth", "sid", "session", "ticket", "pass"}, last):
		return ambiguous
	}
	return public
}

const (
	minTokenLength     = 8
	minGeneratedLength = 16
)

// hides reports whether a whole, delimited value is a secret.
func (s sensitivity) hides(value string) bool {
	switch s {
	case password:
		return value != ""
	case key, authorization:
		return len(value) >= minTokenLength
	case token:
		return len(value) >= minTokenLength && (hasDigit(value) || looksGenerated(value)) && !isWalletAddress(value)
	case variable:
		return isLongAndGenerated(value)
	case cookies:
		return strings.Contains(value, "=")
	default:
		return false
	}
}

// hidesLiteral is hides for a string in markup or in source code, which may be a template or a translation.
func (s sensitivity) hidesLiteral(value string) bool {
	if !s.hides(value) || isPlaceholder(value) || isKeyword(value) {
		return false
	}
	if s == password {
		return value != "Password" && (!strings.Contains(value, " ") || !strings.Contains(strings.ToLower(value), "password"))
	}
	const perSpace = 16 // a key that is drawn from the whole keyboard has a space now and then
	spaces := strings.Count(value, " ")
	return s == authorization || s == cookies || spaces == 0 || spaces*perSpace <= len(value) && looksGenerated(value)
}
