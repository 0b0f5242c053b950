package tab

import (
	"context"
	"reflect"
	"strings"

	"bsk/daemon/internal/redact"
	"bsk/extension/protocol"
)

// Results are masked on their way out, but half a secret cannot be recognised there. So whatever
// may be shortened is masked as it arrives, and so is what the page script has left of a secret.

const (
	// neverCut is the length up to which no text is shortened.
	neverCut = 50
	// longestSecret is the size of the largest cookie, spelled as in a URL.
	longestSecret = 3 * 4096
)

// SetRedactor says what to mask from now on.
func (t *Tab) SetRedactor(r redact.Redactor) { t.redactor.Store(&r) }

// Redactor finds what no text and no picture may show.
func (t *Tab) Redactor() redact.Redactor { return *t.redactor.Load() }

// HoldsMask reports whether the agent would be shown a text with a part of it masked.
func (t *Tab) HoldsMask(text string) bool {
	return strings.Contains(t.Redactor().Text(text), redact.Mask)
}

// MaskLong masks a text that may be shortened.
func (t *Tab) MaskLong(text string) string {
	if len(text) <= neverCut {
		return text
	}
	return t.Redactor().Text(text)
}

// maskAnswer masks, in place, what a pointer to the page script's answer leads to.
func (t *Tab) maskAnswer(answer any, cuts []protocol.Cut) {
	var fragments []string
	for _, cut := range cuts {
		if fragment := t.Redactor().Fragment(cut.Kept, cut.Rest); fragment != "" {
			fragments = append(fragments, fragment)
		}
	}
	if len(fragments) > 0 {
		masker := redact.FragmentMasker(fragments)
		visit(reflect.ValueOf(answer), func(part any) bool {
			if text, ok := part.(*string); ok {
				*text = masker.Replace(*text)
			}
			return true
		})
	}
	visit(reflect.ValueOf(answer), t.maskPart)
}

func (t *Tab) maskPart(part any) (descend bool) {
	switch part := part.(type) {
	case *protocol.Item:
		part.Name, part.Value = t.MaskLong(part.Name), t.MaskLong(part.Value)
		return false
	case *protocol.Outline: // its many lines are masked only when they are cut, by [outline.Mask]
		part.Title = t.MaskLong(part.Title)
		return false
	case *protocol.Invalid:
		part.Message = t.MaskLong(part.Message)
	case *[][]string: // extracted rows, which are never shortened
		return false
	}
	return true
}

// visit calls enter with a pointer to each part of a value, and goes into those for which it returns true.
func visit(v reflect.Value, enter func(part any) bool) {
	if !v.IsValid() || v.CanAddr() && (!v.CanSet() || !enter(v.Addr().Interface())) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		visit(v.Elem(), enter)
	case reflect.Struct:
		for i := range v.NumField() {
			visit(v.Field(i), enter)
		}
	case reflect.Slice:
		for i := range v.Len() {
			visit(v.Index(i), enter)
		}
	default:
	}
}

// Markup returns the HTML of a frame or of an element in it, masked and then cut to a size.
func (t *Tab) Markup(ctx context.Context, frame Frame, root *protocol.Locator, size int) (html string, cut bool, _ error) {
	// It is read beyond that size: its very end may be half a secret, and masks shorten it.
	markup, _, err := Run(ctx, t, frame, protocol.HTML, protocol.HTMLArgs{Root: root, MaxChars: size + 2*longestSecret})
	html = t.Redactor().Text(markup.HTML)
	if markup.Cut {
		html = html[:max(len(html)-longestSecret, 0)]
	}
	return strings.ToValidUTF8(html[:min(len(html), size)], ""), markup.Cut || len(html) > size, err
}
