package redact

import (
	"iter"
	"slices"
	"strings"
)

// This file tells what a value is by its look.

// pieces yields the runs of letters in a text, split where a capital begins a word.
func pieces(text string) iter.Seq[string] {
	isUpper := func(i int) bool { return i < len(text) && text[i]-'A' < 26 }
	isLower := func(i int) bool { return i < len(text) && text[i]-'a' < 26 }
	return func(yield func(string) bool) {
		for start := 0; start < len(text); {
			end := start + 1
			if !isLetter(text[start]) {
				start = end
				continue
			}
			for isUpper(start) && isUpper(end) && !isLower(end+1) {
				end++
			}
			for (end == start+1 || isLower(end-1)) && isLower(end) {
				end++
			}
			if !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

func isSpeakable(letters string) bool {
	consonants := 0
	for i := range len(letters) {
		if consonants++; strings.IndexByte("aeiouy", letters[i]|0x20) >= 0 {
			consonants = 0
		}
		if consonants == 5 {
			return false
		}
	}
	return len(letters) >= 3 && consonants < len(letters)
}

// looksGenerated tells a generated value from words, a name with a number, a date or a version.
func looksGenerated(value string) bool {
	var changes, all, odd int
	for i := 1; i < len(value); i++ {
		if isLetter(value[i-1]) && isDigit(value[i]) || isDigit(value[i-1]) && isLetter(value[i]) {
			changes++
		}
	}
	for piece := range pieces(value) {
		if all++; !isSpeakable(piece) {
			odd++
		}
	}
	return len(value) >= minTokenLength && (changes >= 4 || 2*odd >= all && (changes > 0 || len(value) >= minGeneratedLength && all >= 5))
}

// isLongAndGenerated is for a value whose name or place says too little.
func isLongAndGenerated(value string) bool {
	return len(value) >= minGeneratedLength && looksGenerated(value) && (!isSlug(value) || isUUID(value))
}

// looksChosen tells what may be a password from the words, numbers and dates of a sentence.
func looksChosen(value string) bool {
	const minLength, minWordless = 6, 16
	hasLetter := strings.ContainsFunc(value, func(r rune) bool { return r < 128 && isLetter(byte(r)) })
	return len(value) >= minLength && hasLetter && !strings.Contains(value, "://") &&
		(hasDigit(value) || strings.ContainsAny(value, "!#$%^&*+") || len(value) >= minWordless && !strings.ContainsAny(value, "._-"))
}

// isSlug recognises class names, paths and examples, such as "sk-hynix-opens-a-plant-in-2026" and "ghp_xxxxxxxx".
func isSlug(s string) bool {
	const maxWordLength = 15
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune("-_./", r) }) {
		if strings.Trim(word, word[:1]) != "" && (len(word) > maxWordLength && !isCamelCase(word) || looksGenerated(word)) {
			return false
		}
	}
	return true
}

func isCamelCase(word string) bool {
	return !hasDigit(word) && word != strings.ToLower(word) && word != strings.ToUpper(word) && !looksGenerated(word)
}

func isUUID(s string) bool { return len(s) == 36 && strings.Count(s, "-") == 4 && isHexWith(s, "-") }

func isWalletAddress(s string) bool { return len(s) == 42 && s[:2] == "0x" && isHexWith(s[2:], "") }

func isHexWith(s, others string) bool { return strings.Trim(s, "0123456789abcdefABCDEF"+others) == "" }

// isPlaceholder recognises what stands for a value: a variable, a template's gap, or a mask.
func isPlaceholder(value string) bool {
	if strings.Trim(value, "*.xX•●…_\uffff") == "" || strings.HasPrefix(value, Mask) {
		return true
	}
	switch first, last := value[0], value[len(value)-1]; {
	case first == '$' && len(value) > 1:
		return value[1] == '{' || value[1] == '(' ||
			isName(value[1:]) && (!hasDigit(value) || len(value) == 2 || value == strings.ToUpper(value))
	case first == '%':
		return len(value) == 2 || last == '%' || strings.HasPrefix(value, "%(")
	case strings.IndexByte("{<[(", first) >= 0:
		return !hasDigit(value) || strings.IndexByte("}>])", last) >= 0
	}
	return strings.HasPrefix(strings.ToLower(value), "your") && !hasDigit(value)
}

var keywords = strings.Fields("none null nil true false undefined yes no on off await new lambda function typeof " +
	"string str bytes text boolean object required optional default hidden enabled disabled")

func isKeyword(value string) bool { return slices.Contains(keywords, strings.ToLower(value)) }

// isName reports whether a text could be a variable in a program.
func isName(s string) bool { return s != "" && nameLength(s) == len(s) }

func nameLength(s string) (n int) {
	for n < len(s) && (isLetter(s[n]) || s[n] == '_' || n > 0 && (isDigit(s[n]) || s[n] == '.')) {
		n++
	}
	return n
}
