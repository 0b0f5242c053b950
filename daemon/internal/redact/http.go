package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// This file finds secrets where HTTP has a place for them: in headers and in addresses.

// credentials matches the value of an Authorization header.
func credentials(text string, start int) span {
	scheme := text[start:wordEnd(text, start)]
	from := skip(text, start+len(scheme), " ")
	value := span{from, until(text, from, valueStops)}
	switch lower := strings.ToLower(scheme); {
	case (lower == "digest" || lower == "oauth" || strings.HasPrefix(lower, "aws4")) && strings.Contains(text[value.start:value.end], "="):
		return span{start, until(text, start, "\r\n'<")}
	case isScheme(scheme) && !isPlaceholder(text[value.start:value.end]):
		return span{start, value.end}
	case looksGenerated(scheme):
		return span{start, until(text, start, valueStops)}
	}
	return span{}
}

// cookiePairs matches a Cookie header's pairs, from the first value that is a credential to the last.
func cookiePairs(text string, start int) (s span) {
	for start < len(text) {
		end := start + until(window(text, start, maxValueLength), 0, "; \t\r\n\"'<")
		name, value, paired := strings.Cut(text[start:end], "=")
		if !paired {
			break
		}
		isNamed := sensitivityOf(name) != public && len(value) >= minTokenLength
		if isNamed || len(value) >= minGeneratedLength && looksGenerated(value) {
			if s.end = end; s.start == 0 {
				s.start = end - len(value)
			}
		}
		if !strings.HasPrefix(text[end:], ";") {
			break
		}
		start = skip(text, end+1, " ")
	}
	return s
}

// pathToken matches what a link that signs in, or sets a password, has after the word for that.
func pathToken(text string, word span) span {
	const minLength, maxUserLength = 20, 8
	if word.start == 0 || text[word.start-1] != '/' || word.end-word.start > 32 || !namesSecretLink(text[word.start:word.end]) {
		return span{}
	}
	s := span{word.end + 1, wordEnd(text, word.end+1)}
	if s.end-s.start <= maxUserLength && strings.HasPrefix(text[s.end:], "/") {
		s = span{s.end + 1, wordEnd(text, s.end+1)}
	}
	if value := text[s.start:s.end]; len(value) < minLength || !looksGenerated(value) || isSlug(value) && !isUUID(value) {
		return span{}
	}
	return s
}

func namesSecretLink(segment string) bool {
	for word := range strings.FieldsFuncSeq(segment, func(r rune) bool { return r == '-' || r == '_' }) {
		switch word {
		case "reset", "recover", "recovery", "activate", "activation", "verify", "magic", "magiclink", "invite", "token", "password":
			return true
		}
	}
	return false
}

func isScheme(word string) bool {
	switch strings.ToLower(word) {
	case "bearer", "basic", "token", "negotiate", "ntlm", "apikey", "bot", "dpop":
		return true
	}
	return false
}

// schemeCredentials matches what follows "Bearer " or "Basic " without a header's name.
func schemeCredentials(text string, word span) span {
	const minLength = 12
	scheme, start := text[word.start:word.end], word.end+1
	if scheme != "Bearer" && scheme != "bearer" && scheme != "Basic" {
		return span{}
	}
	end := start
	for end < len(text) && (isWordByte(text[end]) || strings.IndexByte(".~+/=", text[end]) >= 0) {
		end++
	}
	value := strings.TrimRight(text[start:end], ".")
	if len(value) < minLength || !looksGenerated(value) || scheme == "Basic" && !isBasicLogin(value) {
		return span{}
	}
	return span{start, start + len(value)}
}

func isBasicLogin(value string) bool {
	login, err := base64.StdEncoding.DecodeString(value)
	return err == nil && utf8.Valid(login) && bytes.ContainsRune(login, ':')
}

// urlPassword matches the password in the authority that begins at start.
func urlPassword(text string, start int) span {
	authority := text[start:until(text, start, "/?# \t\r\n\"<>\\")]
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at < colon {
		return span{}
	}
	if at == colon+1 { // an API key as the user name
		return span{start, start + colon}
	}
	if isPlaceholder(authority[colon+1:at]) ||
		strings.HasPrefix(authority, "user") && strings.HasPrefix(authority[colon+1:], "pass") && !hasDigit(authority[:at]) {
		return span{}
	}
	return span{start + colon + 1, start + at}
}
