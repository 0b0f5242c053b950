package redact

import (
	"slices"
	"strings"
)

// This file finds secrets by the name before them: in an address, a configuration, source code or a sentence.

const (
	valueStops = " \t\r\n\"'<>\\`"
	// maxValueLength bounds a look ahead that may come to nothing.
	maxValueLength = 16 << 10
)

// named is a sensitive name in a text.
type named struct {
	text string
	span
	kind sensitivity
}

// namedValue matches the value in name=value, name: value, "name": "value" or "the name is value".
func namedValue(text string, word span) span {
	if text[word.start] == '-' && text[word.end] == ' ' {
		return flagValue(text, word)
	}
	if start := pairedValue(text, word.end); start > 0 {
		return named{text, word, sensitivityOf(text[word.start:word.end])}.paired(start)
	}
	next := skip(text, skip(text, word.end, `\"']`), " \t")
	if next == len(text) || strings.IndexByte(":=%,>", text[next]) < 0 && !isNoun(text[word.start:word.end]) {
		return span{}
	}
	n := named{text, word, sensitivityOf(text[word.start:word.end])}
	if n.kind <= ambiguous && word.start > 1 && text[word.start-1] == ' ' && isNoun(n.name()) { // "access key"
		n.kind = sensitivityOf(text[max(0, word.start-20):word.end])
	}
	rest := strings.TrimPrefix(text[next:], "%5D") // as in user[password]
	switch after := len(text) - len(rest) + 1; {
	case n.kind == public || rest == "" || strings.HasPrefix(rest, "=="):
		return span{}
	case strings.EqualFold(window(rest, 0, 3), "%3D"): // an address inside an address
		return n.parameter(after+2, "%26")
	case strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, ":="):
		return n.assigned(after+1, '=')
	case rest[0] == '=' && n.isInAddress():
		return n.parameter(after, "")
	case rest[0] == '=' || rest[0] == ':':
		return n.assigned(after, rest[0])
	case rest[0] == ',' && next > n.end && n.name() == strings.ToUpper(n.name()): // define('DB_PASSWORD', '…')
		s, _ := n.literal(skip(text, after, " "))
		return s
	case rest[0] == ',' && next > n.end: // setItem("token", "…")
		if s, _ := n.literal(skip(text, after, " ")); isLongAndGenerated(text[s.start:s.end]) {
			return s
		}
		return span{}
	case rest[0] == '>':
		return n.element(after)
	}
	return n.told(n.end)
}

func (n named) name() string { return n.text[n.start:n.end] }

func (n named) isInAddress() bool {
	before := n.text[:n.start]
	return before != "" && strings.IndexByte("?&#", before[len(before)-1]) >= 0 ||
		slices.ContainsFunc([]string{`\u0026`, "&amp;", "%5B"}, func(s string) bool { return strings.HasSuffix(before, s) })
}

// beginsLine allows for indentation, a list's dash and a shell's "export".
func (n named) beginsLine() bool {
	before := strings.TrimSuffix(strings.TrimRight(n.text[max(0, n.start-80):n.start], " \t-"), "export")
	return before == "" || before[len(before)-1] == '\n'
}

// parameter matches a value in an address. encodedStop is the separator of the inner query when one is inside another.
func (n named) parameter(start int, encodedStop string) span {
	value := window(n.text, start, maxValueLength)
	value = value[:until(value, 0, valueStops+"&#")]
	if encodedStop != "" {
		value, _, _ = strings.Cut(value, encodedStop)
	}
	if n.kind != password { // leave the punctuation of the sentence
		value = strings.TrimRight(value, ".,;)]}")
	}
	isCountOrCoin := len(value) < 6 && value == strings.ToUpper(value) || isWalletAddress(value)
	switch {
	case isPlaceholder(value), n.kind == token && isCountOrCoin:
		return span{}
	case n.kind == ambiguous && (len(value) < minGeneratedLength || !looksGenerated(value) || isSlug(value)):
		return span{}
	}
	return span{start, start + len(value)}
}

// assigned matches what follows an equals sign or a colon.
func (n named) assigned(after int, operator byte) span {
	start := skip(n.text, after, " \t")
	if s, quoted := n.literal(start); quoted {
		return s
	}
	switch {
	case n.kind == ambiguous, operator == '=' && start > after && n.text[after-2] != ' ': // "set password= to nothing"
		return span{}
	case n.kind == cookies:
		return cookiePairs(n.text, start)
	case n.kind == authorization:
		return credentials(n.text, start)
	}
	s := n.bare(start)
	value, rest := n.text[s.start:s.end], window(n.text, s.end, 80)
	endsLine := strings.TrimLeft(rest[:until(rest, 0, "\r\n#")], " \t") == ""
	isSetting := n.beginsLine() && endsLine && (operator == '=' || !isCapitalised(n.name()))
	switch {
	case !n.kind.hides(value) || n.isCode(value, rest, start > after):
		return span{}
	case operator == '=' && start == after, isSetting && len(value) >= 6 && (n.kind == password || hasDigit(value)):
		return s
	}
	return n.told(start - 1)
}

func isCapitalised(name string) bool { return name[0]-'A' < 26 && name != strings.ToUpper(name) }

// bare returns the value without quotes that begins at start.
func (n named) bare(start int) span {
	stops := valueStops
	if n.kind == password && n.beginsLine() {
		stops = " \t\r\n"
	}
	value := window(n.text, start, maxValueLength)
	value = value[:until(value, 0, stops)]
	for i := range len(value) { // up to the next pair
		if strings.IndexByte("&;,", value[i]) >= 0 {
			if end := wordEnd(value, i+1); end > i+1 && end < len(value)-1 && value[end] == '=' {
				return span{start, start + i}
			}
		}
	}
	if n.kind != password {
		value = strings.TrimRight(value, ".,;)]}")
	}
	return span{start, start + len(value)}
}

// isCode reports whether a bare value is an expression of a program, and not a secret itself.
func (n named) isCode(value, rest string, spaced bool) bool {
	plain := strings.TrimRight(value, ",;:)]}")
	head := value[:nameLength(value)]
	if strings.HasPrefix(value[len(head):], ")") {
		plain = head
	}
	if isPlaceholder(value) || isPlaceholder(plain) || isKeyword(plain) || strings.EqualFold(n.name(), "pwd") && value[0] == '/' {
		return true
	}
	if tail := value[len(head):] + rest; head != "" && tail != "" && (tail[0] == '(' || tail[0] == '[') { // a call or an index
		return strings.ContainsAny(tail, ")]") || len(value) == len(head)+1
	}
	if head != plain || hasDigit(head) && looksGenerated(head) {
		return false
	}
	before := strings.TrimRight(n.text[max(0, n.start-80):n.start], " \t\r\n")
	isArgument := strings.HasSuffix(before, "(") || strings.HasSuffix(before, ",") && (plain != value || strings.HasPrefix(rest, ","))
	namesItself := sensitivityOf(head) > ambiguous && (spaced || plain != value)
	return isArgument || !hasDigit(head) && (strings.Contains(strings.Trim(head, "."), ".") || namesItself)
}

// literal matches the inside of a string that opens at i. The quotes may be escaped themselves, as in JSON
// that is printed inside a string.
func (n named) literal(i int) (s span, quoted bool) {
	text := n.text[:min(len(n.text), i+maxValueLength)]
	for _, q := range []string{`"`, `'`, `\"`} {
		if !strings.HasPrefix(text[i:], q) {
			continue
		}
		end := i + len(q)
		for end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], q) {
			if text[end] == '\\' {
				end++
			}
			end++
		}
		s = span{i + len(q), min(end, len(text))}
		value := text[s.start:s.end]
		// In `log("token: ", name)` the quote ends a string, and starts none.
		closesString := text[n.end] != q[0] && strings.IndexAny(value, " \t\r,;:>)]}+") == 0
		if closesString || !strings.HasPrefix(text[s.end:], q) && strings.Contains(value, " ") || !n.kind.hidesLiteral(value) {
			s = span{}
		}
		return s, true
	}
	return span{}, false
}

// element matches the text in <password>…</password>.
func (n named) element(start int) span {
	value, _, closed := strings.Cut(window(n.text, start, 256), "</"+n.name()+">")
	if !closed || strings.ContainsAny(value, "<\n") || !n.kind.hidesLiteral(value) {
		return span{}
	}
	return span{start, start + len(value)}
}

func isNoun(word string) bool {
	return len(word) >= 3 && strings.IndexByte("ptskc", word[0]|0x20) >= 0 && slices.ContainsFunc(
		[]string{"password", "passphrase", "passcode", "token", "secret", "key", "code"},
		func(noun string) bool { return len(noun) == len(word) && strings.EqualFold(noun, word) },
	)
}

var links = strings.Fields("is was now has been will be set reset changed to")

// told matches a value in a sentence, where only its look tells it from the next word.
func (n named) told(from int) span {
	const gaps = " :(\"'`"
	start, linked := skip(n.text, from, gaps), strings.ContainsAny(window(n.text, n.end, 2), ":=") || strings.HasPrefix(n.text[n.end:], " (")
	for end := wordEnd(n.text, start); slices.Contains(links, n.text[start:end]); end = wordEnd(n.text, start) {
		start, linked = skip(n.text, end, gaps), true
	}
	value := window(n.text, start, maxValueLength)
	value = strings.TrimRight(value[:until(value, 0, " \t\r\n\"'<`")], ".,;:)]}")
	isRecoveryCode := len(value) >= minTokenLength && value == strings.ToUpper(value) && isName("_"+value) &&
		strings.HasSuffix(strings.ToLower(n.text[max(0, n.start-9):n.start]), "recovery ")
	looksSecret := n.kind == password && looksChosen(value) || isRecoveryCode || n.kind.hides(value) && looksGenerated(value)
	if !linked || n.kind > password || !looksSecret || n.isCode(value, window(n.text, start+len(value), 80), true) {
		return span{}
	}
	return span{start, start + len(value)}
}
