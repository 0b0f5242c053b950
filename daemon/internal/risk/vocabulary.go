package risk

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/unicode/norm"
)

//go:embed terms.toml languages/*.toml
var files embed.FS

// decode reads one of the embedded files. A fault in one is a fault of the build, which every test meets.
func decode[T any](name string) *T {
	var value T
	file, err := files.Open(name)
	if err == nil {
		err = toml.NewDecoder(file).DisallowUnknownFields().Decode(&value)
	}
	if err != nil {
		panic(fmt.Errorf("%s: %w", name, err))
	}
	return &value
}

// vocabulary lists the phrases that point to each kind.
type vocabulary map[Kind]phrases

// kinds is the order in which a vocabulary is searched.
var kinds = []Kind{Custom, Delete, Transfer, Pay, Publish, Send, Commit, Change}

func (v vocabulary) search(text words, where string) Finding {
	for _, kind := range kinds {
		for _, phrase := range v[kind] {
			if i := text.index(phrase); i >= 0 {
				return Finding{kind, where + " " + quote(text[i:i+len(phrase)])}
			}
		}
	}
	return Finding{}
}

type phrases []words

// UnmarshalText reads the notation that languages/en.toml explains.
func (p *phrases) UnmarshalText(list []byte) error {
	for item := range strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == ',' || r == '\n' }) {
		for _, spelling := range spellings(item) {
			*p = append(*p, expand(spelling)...)
		}
	}
	return nil
}

func expand(item string) (all phrases) {
	for i, slot := range strings.Fields(item) {
		prefixes := all
		if all = nil; i == 0 {
			prefixes = phrases{nil}
		}
		for choice := range strings.SplitSeq(slot, "/") {
			part := split(choice)
			if strings.Contains(choice, "*") {
				part = words{choice}
			}
			for _, prefix := range prefixes {
				all = append(all, slices.Concat(prefix, part))
			}
		}
	}
	return all
}

// phrasesOf takes texts as they are, without any notation.
func phrasesOf(texts []string) (all phrases) {
	for _, text := range texts {
		for _, spelling := range spellings(text) {
			if phrase := split(spelling); len(phrase) > 0 {
				all = append(all, phrase)
			}
		}
	}
	return all
}

var umlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss")

// spellings adds how a text is written in capitals or in an identifier. A page's own accents are never dropped, since
// they tell "publica" from "pública".
func spellings(text string) []string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Latin, r) {
			return []rune(norm.NFD.String(string(r)))[0]
		}
		return r
	}, text)
	all := []string{text, bare, umlauts.Replace(text), strings.ReplaceAll(text, "ß", "ss")}
	slices.Sort(all)
	return slices.Compact(all)
}
