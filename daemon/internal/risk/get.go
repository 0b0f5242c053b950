package risk

import (
	"regexp"
	"slices"
	"strings"
)

// ActsOnGet reports whether a GET is to be treated as a write, and why. page is true for a link, a typed address or a
// GET form, where a nonce or the word for an irreversible action counts. In a page's background requests only the word
// does, since many applications put a nonce on all of them.
func ActsOnGet(address string, page bool) (Finding, bool) {
	a := parseAddress(address)
	f := a.order()
	if f.Kind == "" && page {
		f = a.nonce()
	}
	return f, f.Kind != ""
}

// order finds the word for an action, in a place where it is an order and not a topic.
func (a address) order() Finding {
	t := terms()
	switch method := override(a.query); method {
	case "":
	case "DELETE":
		return Finding{Delete, "it stands for a DELETE"}
	default:
		return Finding{Change, "it stands for a " + method}
	}
	for _, action := range actions(a.query) {
		if f := inOperation(action, "its action is", t.Verbs, t.Switches); f.Kind != "" {
			return f
		}
	}
	for _, field := range a.query {
		if field.Name == "query" && holdsMutation(field.Value) {
			return Finding{Change, "it holds a GraphQL mutation"}
		}
		if keyOf(field).isAny(t.Leaving) && !split(field.Value).isAny(t.Off) {
			return Finding{Change, "it has the field " + quote(keyOf(field))}
		}
	}
	if f := inKeys(a.query, t.Verbs); f.Kind != "" {
		return f
	}
	return a.orderInPath()
}

// orderInPath needs more than the word, which may as well be the title of a page or the name of a repository.
func (a address) orderInPath() Finding {
	const maxWords = 3
	t, name, i := terms(), a.operation(), a.lastName()
	f := inOperation(name, "its path says", t.Verbs, t.Switches)
	if f.Kind == "" || len(name) > maxWords {
		return Finding{}
	}
	byID := i > 0 && isID(a.segments[i-1]) || i < len(a.segments)-1
	switch {
	case a.hasObject():
		return f
	case a.isUnder(t.Manuals, i) || split(a.host).startsWithAny(t.Manuals):
		// An application may have documents too: /docs/12/delete.
		if !byID || len(name) > 1 || slices.ContainsFunc(a.segments, year.MatchString) {
			return Finding{}
		}
		return f
	case byID && len(name) < maxWords:
		return f
	case name.isAny(t.Leaving):
		return f
	case f.Kind != Delete || name.containsAny(t.Places):
		return Finding{} // without an object, /transfer shows a form and /trash a folder
	case i == 0, a.isUnder(t.Own, i), i >= 2 && len(name) == 1 && strings.HasSuffix(a.segments[i-2], "s"):
		return f // /delete-all, /account/delete, /posts/hello/delete
	}
	return Finding{}
}

var year = regexp.MustCompile(`^(19|20)\d\d$`)

// hasObject reports whether the query names something to act on.
func (a address) hasObject() bool {
	return slices.ContainsFunc(a.query, func(field Field) bool {
		key := keyOf(field)
		names := field.Value != "" && key.endsWithAny(terms().Objects) || len(key) > 0 && isID(field.Value)
		return names && !key.startsWithAny(terms().Incidental)
	})
}

// nonce finds a token against request forgery, which an application puts only on an address that acts, or on a
// form that can.
func (a address) nonce() Finding {
	t := terms()
	has := func(names phrases) bool {
		return slices.ContainsFunc(a.query, func(field Field) bool { return keyOf(field).isAny(names) })
	}
	chosen := actions(a.query)
	acts := slices.ContainsFunc(chosen, func(action words) bool { return len(action) > 0 && !action.isAny(t.Idle) && !reads(action) })
	i := slices.IndexFunc(a.query, func(field Field) bool {
		key := keyOf(field)
		// A mere "token" may as well sign in or fetch a page of results.
		return field.Value != "" && !key.startsWithAny(t.Reading) &&
			(key.containsAny(t.Nonces) || key.isAny(t.Tokens) && (acts || a.operation().containsAny(t.Editing)))
	})
	if i < 0 {
		return Finding{}
	}
	selects := slices.ContainsFunc(a.query, func(field Field) bool { return strings.HasSuffix(field.Name, "]") && isID(field.Value) })
	if !acts && !selects && (len(chosen) > 0 || has(t.Searching) || has(t.Signing) || a.namesFile() || reads(a.operation())) {
		return Finding{}
	}
	return Finding{Change, "it carries the nonce " + quote(keyOf(a.query[i]))}
}
