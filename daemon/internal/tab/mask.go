package tab

import (
	"context"
	"encoding/base64"
	"reflect"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/redact"
	"bsk/extension/protocol"
)

// What a page says is masked as it arrives, value by value. Nothing in the daemon can then shorten a secret, search
// for one, or lose sight of the name before it.

// SetRedactor says what to mask from now on.
func (t *Tab) SetRedactor(r redact.Redactor) { t.redactor.Store(&r) }

// Redactor finds what no text and no picture may show.
func (t *Tab) Redactor() redact.Redactor { return *t.redactor.Load() }

// Mask returns one of the page's values as the agent may see it.
func (t *Tab) Mask(text string) string { return t.Redactor().Text(text) }

func (t *Tab) rememberLate(encoded []string) {
	for _, text := range encoded {
		if secret, err := base64.StdEncoding.DecodeString(text); err == nil {
			t.Redactor().Remember(string(secret))
		}
	}
}

// maskEffects masks, in place, what has turned out to be a secret since they happened.
func (t *Tab) maskEffects(effects []client.Effect) []client.Effect {
	for i, e := range effects {
		effects[i].Text, effects[i].URL = t.Redactor().Line(e.Text), t.Mask(e.URL)
	}
	return effects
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
	t.Redactor().Thoroughly(func() { visit(reflect.ValueOf(answer), t.maskPart) })
}

func (t *Tab) maskPart(part any) (descend bool) {
	switch part := part.(type) {
	case *protocol.Item:
		t.maskItem(part)
		return false
	case *[]protocol.Line: // too many for reflection
		for _, line := range *part {
			for i := range line.Items {
				t.maskItem(&line.Items[i])
			}
		}
		return false
	case *protocol.Outline:
		part.Title, part.Around = t.Mask(part.Title), t.Mask(part.Around)
	case *protocol.Extracted:
		t.maskEach(part.Columns)
	case *[][]string:
		for _, row := range *part {
			t.maskEach(row)
		}
		return false
	case *protocol.FieldValue:
		t.Mask(part.Around)
		for i, piece := range part.Pieces {
			part.Pieces[i] = t.Redactor().Attribute(part.Name, piece)
		}
		return false
	case *[]protocol.Span:
		t.maskSpans(*part)
		return false
	case *protocol.Place: // or a trace could test a guess at a masked text
		t.maskEach(part.Row)
		part.Context, part.Destination = t.Mask(part.Context), t.Mask(part.Destination)
	case *protocol.Invalid:
		part.Message = t.Mask(part.Message)
	case *protocol.Filled:
		part.Value = t.Mask(part.Value)
	}
	return true
}

func (t *Tab) maskItem(item *protocol.Item) {
	for _, text := range [...]*string{&item.Name, &item.Value, &item.Context, &item.Placeholder, &item.Hint, &item.Host, &item.Guess, &item.URL} {
		if *text != "" {
			*text = t.Mask(*text)
		}
	}
	t.maskEach(item.Options)
	t.maskEach(item.Hover)
}

// maskSpans reads them as one text, since a secret in code may have its name in the words before.
func (t *Tab) maskSpans(spans []protocol.Span) {
	texts := make([]string, len(spans))
	for i, span := range spans {
		texts[i], spans[i].URL = t.Mask(span.Text), t.Mask(span.URL)
	}
	for i, text := range t.Redactor().Joined(texts) {
		spans[i].Text = text
	}
}

func (t *Tab) maskEach(texts []string) {
	for i, text := range texts {
		texts[i] = t.Mask(text)
	}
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
	markup, _, err := Run(ctx, t, frame, protocol.HTML, protocol.HTMLArgs{Root: root, MaxChars: size + 2*redact.LongestSecret})
	t.Mask(markup.Around)
	t.Redactor().Thoroughly(func() { html = t.Redactor().HTML(markup.HTML) })
	if markup.Cut {
		html = html[:max(len(html)-redact.LongestSecret, 0)]
	}
	return strings.ToValidUTF8(html[:min(len(html), size)], ""), markup.Cut || len(html) > size, err
}
