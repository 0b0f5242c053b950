package risk

import (
	"net/http"
	"slices"
	"strings"
)

// Field is a name and a value that a request sends. A secret's value is already masked, and JSON is flattened to dotted names.
type Field struct{ Name, Value string }

// Request is what a page is about to send.
type Request struct {
	Method, URL string
	Fields      []Field  // of the body; the query is in URL
	GraphQL     []string // the documents of a body that holds nothing but GraphQL: one, or a batch
	Operation   string   // operationName, if any
}

// JudgeRequest reports whether a request that writes looks irreversible, and why.
func JudgeRequest(r Request, rules Rules) (Finding, bool) {
	if OnlyQueries(r) {
		return Finding{}, false
	}
	f := judgeRequest(r, rules)
	return f, f.Kind != ""
}

func judgeRequest(r Request, rules Rules) Finding {
	t, a := terms(), parseAddress(r.URL)
	fields := slices.Concat(a.query, r.Fields)
	type name struct {
		words words
		where string
	}
	names := []name{{a.operation(), "its path says"}}
	for _, action := range actions(fields) {
		names = append(names, name{action, "its action is"})
	}
	for _, mutation := range mutations(r) {
		names = append(names, name{splitIdentifier(mutation), "its GraphQL operation says"})
	}
	custom := vocabulary{Custom: phrasesOf(rules.Confirm)}
	for _, n := range names {
		if f := custom.search(n.words, n.where); f.Kind != "" && !rules.excuse(n.words) {
			return f
		}
		if f := inWrite(n.words, n.where); f.Kind != "" && !rules.excuse(n.words) {
			return f
		}
		if a.endsMembership(n.words) && !rules.excuse(n.words) {
			return Finding{Delete, n.where + " " + quote(n.words)}
		}
	}
	if strings.EqualFold(r.Method, http.MethodDelete) || override(fields) == http.MethodDelete {
		if slices.ContainsFunc(a.segments[max(0, len(a.segments)-2):], func(s string) bool { return splitIdentifier(s).isAny(t.Slight) }) {
			return Finding{}
		}
		return Finding{Delete, "its method is DELETE"}
	}
	if f := a.deletesByName(); f.Kind != "" {
		return f
	}
	if f := inKeys(fields); f.Kind != "" {
		return f
	}
	return inValues(fields, !slices.ContainsFunc(names, func(n name) bool { return reads(n.words) }))
}

// endsMembership tells leaving a team from leaving a chat, and from asking for leave.
func (a address) endsMembership(name words) bool {
	t := terms()
	return name.startsWithAny(t.Quitting) && name.endsWithAny(t.Memberships) ||
		name.isAny(t.Quitting) && a.isUnder(t.Memberships, len(a.segments))
}

// deletesByName finds the verb before an object that has a name and no id: /users/delete/bob, /_delete/main/a.txt.
func (a address) deletesByName() Finding {
	for i, segment := range a.segments {
		verb := split(segment)
		if (i == len(a.segments)-2 || strings.HasPrefix(segment, "_")) && verb.isAny(terms().Verbs[Delete]) &&
			!verb.isAny(terms().Places) && !a.isUnder(terms().Trees, i) {
			return Finding{Delete, "its path says " + quote(verb)}
		}
	}
	return Finding{}
}

// inValues finds the details of a card or an account, a change of password and, if states count, a field such as status=published.
func inValues(fields []Field, states bool) Finding {
	t, v := terms(), builtIn()
	grave := vocabulary{Pay: v.fields[Pay], Transfer: v.fields[Transfer], Commit: t.Rekeying}
	for _, field := range fields {
		key := keyOf(field)
		if f := grave.search(key, "it has the field"); f.Kind != "" && field.Value != "" {
			return f
		}
		state := slices.Concat(key[max(0, len(key)-1):], splitIdentifier(field.Value))
		for _, kind := range kinds {
			if states && state.isAny(t.States[kind]) {
				return Finding{kind, "it sets " + quote(state)}
			}
		}
	}
	return Finding{}
}

// IsRoutine reports whether a request looks like a heartbeat, analytics, telemetry, an error report or the like.
// It is no reason to let one through, only not to ask about it.
func IsRoutine(r Request) bool {
	if _, irreversible := JudgeRequest(r, Rules{}); irreversible {
		return false
	}
	t, a := terms(), parseAddress(r.URL)
	if len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, func(field Field) bool { return !keyOf(field).containsAny(t.Remembering) }) {
		return true
	}
	if Fetches(r) {
		return true
	}
	names := append(r.actions(), a.operation())
	for _, mutation := range mutations(r) {
		names = append(names, splitIdentifier(mutation))
	}
	// "Events" may be a calendar's, so it takes a second sign.
	reporting := a.isUnder(t.Routine, len(a.segments)) || split(a.host).startsWithAny(t.Routine)
	return slices.ContainsFunc(names, func(name words) bool {
		return name.endsWithAny(t.Routine) && !name.startsWithAny(t.Editing) || reporting && name.endsWithAny(t.Reports) ||
			name.startsWithAny(t.Probing) || name.startsWithAny(t.Folding) && name.endsWithAny(t.Furniture)
	})
}

func (r Request) actions() []words {
	return actions(slices.Concat(parseAddress(r.URL).query, r.Fields))
}

// Dispatches reports whether a field chooses the operation, so that the same path serves others, which may write.
func Dispatches(r Request) bool { return len(r.actions()) > 0 }

// Fetches reports whether such a field says that the request only gets data, as action=get-news does.
func Fetches(r Request) bool {
	return Dispatches(r) && !slices.ContainsFunc(r.actions(), func(name words) bool { return !name.startsWithAny(terms().Fetching) })
}
