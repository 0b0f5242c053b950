package vault

import (
	"cmp"
	"context"
	"encoding/base32"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"bsk/daemon/internal/watch"
)

const (
	usualPeriod = 30
	// lastSeconds is the end of a period, in which its code may run out before the site has it.
	lastSeconds = 5
	// shortestSeed is 40 bits. Real ones have at least 80.
	shortestSeed = 8
)

var (
	readyCode  = regexp.MustCompile(`^\d{6,8}$`)
	algorithms = map[string]otp.Algorithm{"SHA1": otp.AlgorithmSHA1, "SHA256": otp.AlgorithmSHA256, "SHA512": otp.AlgorithmSHA512}
)

// seed is what one-time codes are made from.
type seed struct {
	key string
	totp.ValidateOpts
}

func isAddress(text string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	return found && (scheme == "otpauth" || scheme == "otpauth-migration")
}

// parseSeed reads a key in base32 or an otpauth: address. The library's parser would take the default
// for a setting that it does not know, and every code would be wrong.
func parseSeed(text string) (s seed, err error) {
	s.ValidateOpts = totp.ValidateOpts{Period: usualPeriod, Digits: otp.DigitsSix}
	if isAddress(text) {
		if text, err = s.readAddress(text); err != nil {
			return s, err
		}
	}
	s.key = strings.TrimRight(strings.Map(func(char rune) rune {
		if unicode.IsSpace(char) || unicode.Is(unicode.Cf, char) || char == '-' {
			return -1
		}
		return unicode.ToUpper(char)
	}, text), "=")
	switch {
	case readyCode.MatchString(s.key):
		return s, errors.New("is a one-time code; give the seed, which the site shows beside its QR code")
	case strings.Trim(s.key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "":
		return s, errors.New("is not a seed in base32, which has only letters and the digits 2 to 7")
	}
	padding := strings.Repeat("=", -len(s.key)&7)
	if _, err := base32.StdEncoding.DecodeString(s.key + padding); err != nil || len(s.key) < shortestSeed {
		return s, errors.New("is not a whole seed: a character is missing, or there is one too many")
	}
	return s, nil
}

// readAddress takes the settings from an address, and returns its key.
func (s *seed) readAddress(address string) (key string, _ error) {
	lower := strings.ToLower(address)
	if strings.HasPrefix(lower, "otpauth-migration:") {
		return "", errors.New("is an export of an authenticator app; give one account's otpauth: address or seed")
	}
	if !strings.HasPrefix(lower, "otpauth://totp") {
		return "", errors.New("is not an otpauth://totp address; only codes that go by the time are supported")
	}
	// The label is skipped, since sites leave all sorts of characters in it unescaped.
	query, _ := url.ParseQuery(strings.ReplaceAll(address[strings.LastIndex(address, "?")+1:], "&amp;", "&"))
	settings := map[string]string{}
	for name, values := range query {
		settings[strings.ToLower(name)] = strings.TrimSpace(values[0])
	}
	digits, _ := strconv.Atoi(cmp.Or(settings["digits"], "6"))
	period, _ := strconv.Atoi(cmp.Or(settings["period"], strconv.Itoa(usualPeriod)))
	algorithm, known := algorithms[strings.ReplaceAll(strings.ToUpper(cmp.Or(settings["algorithm"], "SHA1")), "-", "")]
	switch {
	case settings["secret"] == "":
		return "", errors.New("is an otpauth: address without a secret")
	case digits < 6 || digits > 10 || settings["encoder"] != "":
		return "", errors.New("asks for codes that are not of 6 to 10 digits")
	case period < 1 || period > 300:
		return "", errors.New("has a period that is not from 1 to 300 seconds")
	case !known:
		return "", errors.New("has an algorithm other than SHA1, SHA256 and SHA512")
	}
	s.Digits, s.Period, s.Algorithm = otp.Digits(digits), uint(period), algorithm
	return settings["secret"], nil
}

// nextCode returns a code from an entry's value, which is a seed or, from a command, the code itself.
func (v *Vault) nextCode(ctx context.Context, e entry, value string, tell func(string)) (string, error) {
	if readyCode.MatchString(value) {
		printed := time.Now()
		at, err := v.reserve(ctx, e.Secret, usualPeriod, tell)
		if err != nil || at.Unix()/usualPeriod == printed.Unix()/usualPeriod {
			return value, err
		}
		return e.value(ctx)
	}
	s, err := parseSeed(value)
	if err != nil {
		return "", unusable("the value of the secret %q %v", e.Name, err).WithHint("ask the person to add it again")
	}
	at, err := v.reserve(ctx, e.Secret, int64(s.Period), tell)
	if err != nil {
		return "", err
	}
	return totp.GenerateCodeCustom(s.key, at, s.ValidateOpts)
}

// reserve waits for a period that is not about to end and whose code nobody has had, since sites refuse
// a code that they have seen. It returns a time in that period.
func (v *Vault) reserve(ctx context.Context, secret Secret, period int64, tell func(string)) (time.Time, error) {
	for {
		now, taken := time.Now(), false
		end := time.Unix((now.Unix()/period+1)*period, 0)
		margin := min(lastSeconds*time.Second, time.Duration(period)*time.Second/3)
		err := v.change(secret.Name, func(e *entry) error {
			if taken = e.UsedUntil != end.Unix() && end.Sub(now) >= margin; taken {
				e.UsedUntil = end.Unix()
			}
			return e.is(secret)
		})
		if taken || err != nil {
			return now, err
		}
		tell(fmt.Sprintf("waiting %s for the next one-time code", end.Sub(now).Truncate(time.Second)+time.Second))
		if err := watch.Sleep(ctx, time.Until(end)); err != nil {
			return now, err
		}
	}
}
