package redact

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	inlineTags = strings.Fields("a abbr b bdi code em font i kbd mark s samp slot small span strong sub sup tt u var wbr")
	rawTags    = strings.Fields("script style noscript iframe noembed noframes xmp")

	inText      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;")
	inAttribute = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;", `"`, "&quot;")
)

// HTML masks the attributes and the texts of markup that a browser has written. Every other byte is kept.
func (r Redactor) HTML(markup string) string {
	var (
		parts []string
		// line lists the parts that are the texts of one line, which a secret and its name may be spread over.
		line  []int
		isRaw bool
	)
	in := html.NewTokenizer(strings.NewReader(markup))
	for kind := in.Next(); kind != html.ErrorToken; kind = in.Next() {
		part := markup[:len(in.Raw())]
		markup = markup[len(part):]
		switch {
		case kind == html.TextToken && !isRaw:
			line = append(line, len(parts))
		case kind == html.TextToken || kind == html.CommentToken:
			part = r.Text(part)
		default:
			name, _ := in.TagName()
			if !slices.Contains(inlineTags, string(name)) {
				r.maskLine(parts, line)
				line = line[:0]
			}
			isRaw = kind == html.StartTagToken && slices.Contains(rawTags, string(name))
			part = r.maskTag(string(name), part)
		}
		parts = append(parts, part)
	}
	r.maskLine(parts, line)
	return strings.Join(parts, "") + r.maskTag("", markup) // the markup may have been cut inside a tag
}

func (r Redactor) maskLine(parts []string, line []int) {
	texts := make([]string, len(line))
	for i, part := range line {
		texts[i] = html.UnescapeString(parts[part])
	}
	for i, masked := range r.Joined(texts) {
		if masked != texts[i] {
			parts[line[i]] = inText.Replace(masked)
		}
	}
}

// Joined masks texts that are read as one. A secret that is spread over several leaves its mask in the first.
func (r Redactor) Joined(texts []string) []string {
	spans, offset := r.spans(strings.Join(texts, "")), 0
	masked := slices.Clone(texts)
	for i, text := range texts {
		for len(spans) > 0 && spans[0].end <= offset {
			spans = spans[1:]
		}
		var own []span
		for _, s := range spans {
			if s.start >= offset+len(text) {
				break
			}
			own = append(own, span{max(s.start-offset, 0), min(s.end-offset, len(text))})
		}
		if masked[i] = mask(text, own); len(own) > 0 && spans[0].start < offset {
			masked[i] = strings.TrimPrefix(masked[i], Mask)
		}
		offset += len(text)
	}
	return masked
}

// maskTag relies on how a browser writes attributes: each has double quotes around its value, and none in it.
func (r Redactor) maskTag(element, tag string) string {
	parts := strings.Split(tag, `"`)
	nameAt := func(i int) string {
		return strings.TrimSuffix(parts[i-1][strings.LastIndexByte(parts[i-1], ' ')+1:], "=")
	}
	valueOf := func(name string) string {
		for i := 1; i < len(parts); i += 2 {
			if nameAt(i) == name {
				return parts[i]
			}
		}
		return ""
	}
	for i := 1; i < len(parts); i += 2 {
		name, value := nameAt(i), html.UnescapeString(parts[i])
		// The page script judges the fields that a person sees.
		if name == "content" && element == "meta" || name == "value" && valueOf("type") == "hidden" {
			name = cmp.Or(valueOf("name"), valueOf("id"))
		}
		if masked := r.Attribute(name, value); masked != value {
			parts[i] = inAttribute.Replace(masked)
		}
	}
	return strings.Join(parts, `"`)
}

// Attribute masks the value of an attribute, or of a hidden field, by its name.
func (r Redactor) Attribute(name, value string) string {
	// An access key is a keyboard's, and a value that is an address or a selector only leads to a secret.
	if name == "accesskey" || strings.IndexAny(value, "#/.") == 0 && isSlug(value) || !sensitivityOf(name).hidesLiteral(value) {
		return r.Text(value)
	}
	r.Remember(value)
	return Mask
}
