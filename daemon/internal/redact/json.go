package redact

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON returns doc with the secrets masked in each of its strings, keys
// included, and with the values under keys such as "password" masked whole.
// Every other byte is kept, so key order and other numbers are too.
func (r Redactor) JSON(doc []byte) ([]byte, error) {
	masked, used, err := r.firstDocument(doc)
	if err != nil {
		return nil, fmt.Errorf("redact: %w", err)
	}
	if len(bytes.Trim(doc[used:], " \t\r\n")) > 0 {
		return nil, errors.New("redact: there is more after the JSON document")
	}
	return append(masked, doc[used:]...), nil
}

// firstDocument masks the first used bytes of doc: its first document or, with an error, as much of that as is valid.
func (r Redactor) firstDocument(doc []byte) (_ []byte, used int64, _ error) {
	const minDigits = 3 // a shorter number is a flag or a count
	in := jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	out, copied := []byte(nil), int64(0)
	key := ""     // of the member that the next string belongs to
	setting := "" // what the object calls itself, as in {"name": "DB_PASSWORD", "value": "…"}
	for more := true; more; more = in.StackDepth() > 0 {
		start := in.InputOffset()
		token, err := in.ReadToken()
		if err != nil {
			return append(out, doc[copied:start]...), start, err
		}
		text, masked := token.String(), token.String()
		switch token.Kind() {
		case '{', '}':
			key, setting = "", ""
		case '0':
			if sensitivityOf(key) == password && len(text) >= minDigits {
				masked = Mask
			}
		case '"':
			name := key
			if within, count := in.StackIndex(in.StackDepth()); within == '{' && count%2 == 1 {
				key, name = text, ""
			} else if within == '[' && sensitivityOf(key) == public { // as in "recovery_codes": […]
				name = strings.TrimSuffix(key, "s")
			}
			switch {
			case name == "name" || name == "key":
				setting = text
			case name == "value" && setting != "":
				name = setting
			}
			masked = r.Field(name, text)
		}
		if masked != text {
			start += int64(bytes.IndexAny(doc[start:], `"-0123456789`))
			out, _ = jsontext.AppendQuote(append(out, doc[copied:start]...), masked) // it replaces invalid UTF-8
			copied = in.InputOffset()
		}
	}
	return append(out, doc[copied:in.InputOffset()]...), in.InputOffset(), nil
}
