package risk

import (
	"io/fs"
	"path"
	"strings"
	"sync"
)

// language is one of the files in languages/, of which en.toml explains each list.
type language struct {
	VerbLast     bool       `toml:"verb_last"`
	FalseFriends phrases    `toml:"false_friends"`
	BeforeVerb   phrases    `toml:"before_verb"`
	LeadingVerbs vocabulary `toml:"leading_verbs"`

	Verbs, Warnings, Fields                                  vocabulary
	Preparing, Forceful, Assent, Spending, Deciding, Leaving phrases
	Articles, Harmless, Conjunctions, Topics, Fillers        phrases
	Preliminary, Notices, Slight, Composers, Commenting      phrases
}

// lexicon is all languages in one.
type lexicon struct {
	verbs, warnings, fields vocabulary
	leadingVerbs            map[Kind]*heads
	falseFriends            map[string]phrases // by language

	preparing, forceful, assent, spending, deciding, leaving      heads
	articles, harmless, conjunctions, topics, fillers, beforeVerb phrases
	preliminary, notices, slight, composers, commenting           phrases
}

// heads are phrases that count only where the verb of a label stands.
type heads struct{ first, last phrases }

func (h *heads) add(p phrases, verbLast bool) {
	if h.first = append(h.first, p...); verbLast {
		h.last = append(h.last, p...)
	}
}

// of returns the words of a label that are one of the heads, if any.
func (h *heads) of(label words) words {
	for _, phrase := range h.first {
		if label.startsWith(phrase) {
			return label[:len(phrase)]
		}
	}
	for _, phrase := range h.last {
		if label.endsWith(phrase) {
			return label[len(label)-len(phrase):]
		}
	}
	return nil
}

func (h *heads) lead(label words) bool { return h.of(label) != nil }

var builtIn = sync.OnceValue(func() *lexicon {
	v := &lexicon{
		verbs: vocabulary{}, warnings: vocabulary{}, fields: vocabulary{},
		leadingVerbs: map[Kind]*heads{}, falseFriends: map[string]phrases{},
	}
	for _, kind := range kinds {
		v.leadingVerbs[kind] = &heads{}
	}
	names, _ := fs.Glob(files, "languages/*.toml") // the pattern is valid
	for _, name := range names {
		v.add(strings.TrimSuffix(path.Base(name), ".toml"), decode[language](name))
	}
	return v
})

func (v *lexicon) add(code string, l *language) {
	v.falseFriends[code] = l.FalseFriends
	for _, kind := range kinds {
		v.verbs[kind] = append(v.verbs[kind], l.Verbs[kind]...)
		v.warnings[kind] = append(v.warnings[kind], l.Warnings[kind]...)
		v.fields[kind] = append(v.fields[kind], l.Fields[kind]...)
		leading := v.leadingVerbs[kind]
		if leading.add(l.LeadingVerbs[kind], l.VerbLast); l.VerbLast {
			leading.last = append(leading.last, l.Verbs[kind]...) // of a long label, only the start is searched
		}
	}
	for all, own := range map[*heads]phrases{
		&v.preparing: l.Preparing, &v.forceful: l.Forceful, &v.assent: l.Assent,
		&v.spending: l.Spending, &v.deciding: l.Deciding, &v.leaving: l.Leaving,
	} {
		all.add(own, l.VerbLast)
	}
	for all, own := range map[*phrases]phrases{
		&v.articles: l.Articles, &v.harmless: l.Harmless, &v.conjunctions: l.Conjunctions, &v.topics: l.Topics,
		&v.fillers: l.Fillers, &v.beforeVerb: l.BeforeVerb, &v.preliminary: l.Preliminary, &v.notices: l.Notices,
		&v.slight: l.Slight, &v.composers: l.Composers, &v.commenting: l.Commenting,
	} {
		*all = append(*all, own...)
	}
}

// read returns the words of a text that the lexicon's phrases are made of.
func (v *lexicon) read(text string) words { return split(text).without(v.articles) }
