package risk

import "sync"

// programmerTerms holds terms.toml, which explains each list.
type programmerTerms struct {
	Verbs, Nouns, Switches, States, Icons vocabulary

	ActionKeys phrases `toml:"action_keys"`

	Overrides, Routes, Objects, Incidental, Documents, Off, Idle             phrases
	Reading, Views, Conjunctions, Editing, Slight, Leaving, Places, Rekeying phrases
	Quitting, Memberships                                                    phrases
	Programs, Trees, Manuals, Subjects, Own                                  phrases
	Probing, Folding, Furniture                                              phrases
	Nonces, Tokens, Searching, Signing                                       phrases
	Routine, Reports, Fetching, Remembering, Dismissing                      phrases
}

var terms = sync.OnceValue(func() *programmerTerms { return decode[programmerTerms]("terms.toml") })
