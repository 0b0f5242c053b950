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
		if f := inOperation(action, "its action is", t.Verbs, t.Switches); f.Kind != "" &&
			(!action.isAny(t.Places) || a.hasObject() || slices.ContainsFunc(a.segments, isID)) {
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
	if f := inKeys(a.query); f.Kind != "" {
		return f
	}
	return a.orderInPath()
}

// orderInPath needs more than the word, which may as well be the title of a page or the name of a repository.
func (a address) orderInPath() Finding {
	const maxWords = 3
	name := a.operation()
	f := inOperation(name, "its path says", terms().Verbs, terms().Switches)
	if f.Kind == "" || len(name) > maxWords || !a.isOrder(name, f.Kind) {
		return Finding{}
	}
	return f
}

var (
	dated  = regexp.MustCompile(`(^|/)(19|20)\d\d/[01]\d/`)
	number = regexp.MustCompile(`^\d+$`)
)

func (a address) isOrder(name words, kind Kind) bool {
	t, i := terms(), a.lastName()
	afterID, beforeID := i > 0 && isID(a.segments[i-1]), i < len(a.segments)-1
	// Hyphens make a title, unless the rest is an object such as "all" or "account".
	titled := strings.Contains(a.segments[i], "-") && len(name.without(t.Objects).without(t.Own)) > 1 && !name.isAny(t.Leaving)
	switch {
	case dated.MatchString(strings.Join(a.segments, "/")):
		return false
	case a.isUnder(t.Trees, i):
		return len(name) == 1 && number.MatchString(a.segments[i-1])
	case a.hasObject():
		return true
	case a.isUnder(t.Manuals, i) || split(a.host).startsWithAny(t.Manuals):
		return len(name) == 1 && (afterID || beforeID) // an application may have documents too: /docs/12/delete
	case afterID && len(name) <= 2, beforeID && !titled, name.isAny(t.Leaving):
		return true
	case kind != Delete || name.containsAny(t.Places):
		return false // without an object, /transfer shows a form and /trash a folder
	}
	// As in /delete-all, /account/delete and /posts/hello/delete.
	return i == 0 && !titled || a.isUnder(t.Own, i) || i >= 2 && len(name) == 1 && strings.HasSuffix(a.segments[i-2], "s")
}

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
