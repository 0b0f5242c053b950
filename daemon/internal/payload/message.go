package payload

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"bsk/internal/printable"
)

const (
	maxMessage = 200
	maxNesting = 5
)

var (
	// tellingKeys hold the words of an error, the most exact first. A key is compared without its case, _ and -.
	tellingKeys = strings.Fields("errormessage errormessages errordescription message messages msg detail description reason " +
		"errors fielderrors violations error title data")
	fieldKeys = strings.Fields("field param property propertypath loc")
	// idleKeys say nothing that the status does not.
	idleKeys = strings.Fields("status statuscode ok success type timestamp path url instance requestid traceid")
)

// Message returns, in one short line, what a server's masked answer says. It is empty if that has no words.
func Message(mime, body string) string {
	var doc any
	switch body = strings.TrimSpace(body); {
	case json.Unmarshal([]byte(body), &doc) == nil:
		body = strings.Join(wordsIn(doc, 0), "; ")
	case strings.Contains(mime, "html") || strings.HasPrefix(body, "<"):
		body = wordsInMarkup(body)
	}
	// Characters that draw nothing can carry a message that no person would see.
	body = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector) && r != '\u200c' && r != '\u200d' {
			return -1
		}
		return r
	}, body)
	return printable.Clip(strings.Join(strings.Fields(body), " "), maxMessage)
}

func wordsIn(value any, depth int) (words []string) {
	switch value := value.(type) {
	case string:
		if strings.TrimSpace(value) != "" {
			words = []string{value}
		}
	case []any:
		for _, item := range value[:min(len(value), maxMessage)] {
			words = append(words, wordsIn(item, depth)...)
		}
	case map[string]any:
		if depth < maxNesting {
			words = wordsInObject(value, depth+1)
		}
	}
	return slices.Compact(words)
}

func wordsInObject(object map[string]any, depth int) (words []string) {
	plain := func(key string) string { return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(key)) }
	names := slices.Sorted(maps.Keys(object))
	under := func(keys ...string) (found []string) {
		for _, name := range names {
			if slices.Contains(keys, plain(name)) {
				found = append(found, wordsIn(object[name], depth)...)
			}
		}
		return found
	}
	for _, key := range tellingKeys {
		// A field that is called "title" or "description" has a list of errors, where a message is one text.
		if _, isList := object[key].([]any); isList && (key == "title" || key == "description" || key == "reason") {
			continue
		}
		// Beside a message, only a list of errors adds something: "error" is then the name of the status.
		if len(words) == 0 || strings.HasSuffix(key, "errors") || key == "violations" {
			words = append(words, under(key)...)
		}
	}
	if field := under(fieldKeys...); len(field) > 0 {
		if len(words) == 0 {
			words = under("code")
		}
		return []string{field[len(field)-1] + ": " + strings.Join(words, ", ")}
	}
	if len(words) > 0 {
		return words
	}
	for _, name := range names { // as in {"title": ["is taken"]}
		if said := wordsIn(object[name], depth); len(said) > 0 && !slices.Contains(idleKeys, plain(name)) {
			words = append(words, name+": "+strings.Join(said, ", "))
		}
	}
	return words
}

// wordsInMarkup prefers an alert to the main content, and that to the whole, which may be mostly a site's menus.
func wordsInMarkup(markup string) string {
	doc, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return ""
	}
	for _, part := range []string{"alert", "main", "body"} {
		for node := range doc.Descendants() {
			if node.Type != html.ElementNode || node.Data != part && attribute(node, "role") != part {
				continue
			}
			if text := textOf(node); strings.TrimSpace(text) != "" {
				return text
			}
		}
	}
	return ""
}

func attribute(node *html.Node, name string) string {
	if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return node.Attr[i].Val
	}
	return ""
}

func textOf(node *html.Node) string {
	if node.Type == html.TextNode {
		return node.Data
	}
	hidden := slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
	if hidden || slices.Contains(strings.Fields("script style template noscript nav footer svg select textarea"), node.Data) {
		return ""
	}
	var text strings.Builder
	for child := range node.ChildNodes() {
		text.WriteString(textOf(child))
	}
	if slices.Contains(strings.Fields("a b code em i span strong"), node.Data) {
		return text.String()
	}
	return " " + text.String() + " "
}
