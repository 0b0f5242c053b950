package vault

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"bsk/client"
)

// maxValue is the most bytes of a stored secret. It fits the smallest keychain, that of Windows.
//
//bsk:limit quota
const maxValue = 2048

var errTooLong = errors.New("is too long for a secret")

// clean returns a value without what pasting and piping add to it. Its error goes on from "the value".
func clean(kind client.SecretKind, given string) (string, error) {
	value := strings.Trim(strings.TrimPrefix(given, "\ufeff"), "\r\n")
	switch {
	case len(value) > maxValue:
		return "", errTooLong
	case strings.TrimSpace(value) == "":
		return "", errors.New("is empty")
	case !utf8.ValidString(value):
		return "", errors.New("is not UTF-8 text")
	case kind == client.TOTP:
		value = strings.TrimSpace(value)
		_, err := parseSeed(value)
		return value, err
	case strings.ContainsAny(value, "\r\n"):
		return "", errors.New("has several lines, and a password field takes one; `| head -n 1` keeps the first")
	case strings.ContainsFunc(value, unicode.IsControl):
		return "", errors.New("holds a tab or another control character, which cannot be typed into a field")
	case isAddress(value):
		return "", errors.New("is an otpauth: address, which needs --kind totp")
	default:
		return value, nil
	}
}
