package redact

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON returns doc with the secrets masked in each of its strings, keys
// included, and with the strings under keys such as "password" masked whole.
// Every other byte is kept, so key order and numbers are too.
func (r Redactor) JSON(doc []byte) ([]byte, error) {
	in := jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	out, copied := make([]byte, 0, len(doc)), int64(0)
	key := "" // of the member that the next string belongs to
	for more := true; more; more = in.StackDepth() > 0 {
		start := in.InputOffset()
		token, err := in.ReadToken()
		if err != nil {
			return nil, fmt.Errorf("redact: %w", err)
		}
		switch token.Kind() {
		case '{', '}':
			key = ""
		case '"':
			text, name := token.String(), key
			if within, count := in.StackIndex(in.StackDepth()); within == '{' && count%2 == 1 {
				key, name = text, ""
			}
			if masked := r.Field(name, text); masked != text {
				start += int64(bytes.IndexByte(doc[start:], '"'))
				out, _ = jsontext.AppendQuote(append(out, doc[copied:start]...), masked) // it replaces invalid UTF-8
				copied = in.InputOffset()
			}
		}
	}
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("redact: there is more after the JSON document")
	}
	return append(out, doc[copied:]...), nil
}
