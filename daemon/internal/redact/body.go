package redact

import (
	"cmp"
	"encoding/csv"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// LongestSecret is the size of the largest cookie, spelled as in a URL.
const LongestSecret = 3 * 4096

var (
	formShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.%\[\]$:+-]+=\S*$`) })
	partName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`; name="([^"]*)"`) })
	// Some servers begin JSON with a guard, so that it cannot be run as a script.
	jsonStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\)\]\}',?|while ?\(1\);|for ?\(;;\);)?\s*[{\[]`)
	})
)

// Body masks what a request has sent or a server has answered. It goes by what the text looks like as well as by
// its type, which is often wrong. A text that was cut loses its end, which may be half a secret.
func (r Redactor) Body(mime, text string, cut bool) (masked string) {
	r.Thoroughly(func() { masked = r.body(strings.ToLower(mime), text) })
	if cut {
		masked = strings.ToValidUTF8(masked[:max(len(masked)-LongestSecret, 0)], "")
	}
	return masked
}

func (r Redactor) body(mime, text string) string {
	switch start := jsonStart().FindStringIndex(text); {
	case start != nil:
		return text[:start[1]-1] + r.documents(text[start[1]-1:])
	case strings.HasPrefix(text, "--") && strings.Contains(window(text, 0, 200), "\r\nContent-"):
		return r.multipart(text)
	case strings.Contains(mime, "urlencoded") || formShape().MatchString(text):
		return r.Text(r.form(text))
	case strings.Contains(mime, "html") || strings.HasPrefix(strings.TrimSpace(text), "<"):
		return r.HTML(r.Text(text)) // a server's markup is less regular than a browser's, and may be XML
	case strings.Contains(mime, "csv") || strings.Contains(mime, "tab-separated"):
		return r.Text(r.table(text))
	default:
		return r.Text(text)
	}
}

// documents masks JSON documents that follow each other, and as plain text whatever is left where one breaks off.
func (r Redactor) documents(text string) string {
	var out strings.Builder
	for rest := []byte(text); ; {
		masked, used, err := r.firstDocument(rest)
		if err != nil {
			// The name of a secret may be in the part that could be read.
			return out.String() + r.Text(string(masked)+string(rest[used:]))
		}
		out.Write(masked)
		rest = rest[used:]
	}
}

func (r Redactor) form(text string) string {
	unescape := func(s string) string {
		plain, _ := url.QueryUnescape(s)
		return cmp.Or(plain, s)
	}
	pairs := strings.Split(text, "&")
	for i, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if masked := r.value(unescape(name), unescape(value)); masked != unescape(value) {
			pairs[i] = name + "=" + strings.ReplaceAll(url.QueryEscape(masked), url.QueryEscape(Mask), Mask)
		}
	}
	return strings.Join(pairs, "&")
}

// value is Field for a value that may itself be JSON.
func (r Redactor) value(name, value string) string {
	if masked := r.Field(name, value); masked == Mask || !strings.HasPrefix(value, "{") && !strings.HasPrefix(value, "[") {
		return masked
	}
	return r.documents(value)
}

func (r Redactor) multipart(text string) string {
	boundary, _, _ := strings.Cut(text, "\r\n")
	parts := strings.Split(text, "\r\n"+boundary)
	for i, part := range parts {
		head, value, found := strings.Cut(part, "\r\n\r\n")
		if name := partName().FindStringSubmatch(head); found && name != nil {
			parts[i] = r.Text(head) + "\r\n\r\n" + r.value(name[1], value)
		} else {
			parts[i] = r.Text(part)
		}
	}
	return strings.Join(parts, "\r\n"+boundary)
}

// table masks the cells whose column is named as a secret's.
func (r Redactor) table(text string) string {
	in := csv.NewReader(strings.NewReader(text))
	in.LazyQuotes, in.FieldsPerRecord = true, -1
	firstLine, _, _ := strings.Cut(text, "\n")
	for _, comma := range ";\t" {
		if strings.Count(firstLine, string(comma)) > strings.Count(firstLine, string(in.Comma)) {
			in.Comma = comma
		}
	}
	header, err := in.Read()
	lineStarts := []int{0}
	for line := range strings.Lines(text) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	var secrets []span
	for err == nil {
		var cells []string
		cells, err = in.Read()
		for i, cell := range cells[:min(len(cells), len(header))] {
			if r.Field(header[i], cell) != Mask {
				continue
			}
			line, column := in.FieldPos(i)
			start := lineStarts[line-1] + column - 1
			if text[start] == '"' {
				start, cell = start+1, strings.ReplaceAll(cell, `"`, `""`)
			}
			end := min(start+len(cell), int(in.InputOffset()))
			if i+1 < len(cells) { // a loose quote makes the cell shorter than it would be written
				line, column = in.FieldPos(i + 1)
				end = min(end, lineStarts[line-1]+column-2)
			}
			secrets = append(secrets, span{start, end})
		}
	}
	return mask(text, secrets)
}
