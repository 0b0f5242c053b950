package protocol

// The person's page shows an overview from each daemon. None of this belongs to a session.
var (
	// OverviewWatched says whether the page is in sight. A new connection begins unwatched.
	OverviewWatched = event[Watching]("overview.watched")
	// OverviewShow comes when watching begins, and then with each change.
	OverviewShow = op[Overview, Empty]("overview.show")
	// OverviewRevoke says that the person has revoked a principal's grants on a site.
	OverviewRevoke = event[Revocation]("overview.revoke")
)

// Watching says whether anybody is looking.
type Watching struct {
	On bool `json:"on"`
}

// Revocation names a site as an Overview did.
type Revocation struct {
	Principal string `json:"principal"`
	Site      string `json:"site"`
}

// Overview is what agents may do, and what they did.
type Overview struct {
	Access []Access `json:"access,omitempty"`
	// Denied are the sites that no agent may use.
	Denied []string `json:"denied,omitempty"`
	// History is newest first.
	History []Entry `json:"history,omitempty"`
	// Problems say why a part may be missing or wrong.
	Problems []string `json:"problems,omitempty"`
}

// Access is what one principal may do.
type Access struct {
	Principal string `json:"principal"`
	// Rules are sentences on what the policy file says of it.
	Rules  []string    `json:"rules,omitempty"`
	Grants []SiteGrant `json:"grants,omitempty"`
}

// SiteGrant is one of a principal's grants. With neither a session nor an end, it lasts for good.
type SiteGrant struct {
	Site  string `json:"site"`
	Write bool   `json:"write,omitempty"`
	// Request, if set, is the one method and address that the person has marked as reading.
	Request string `json:"request,omitempty"`
	Session string `json:"session,omitempty"`
	UntilMS int64  `json:"untilMs,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Entry is a line of the history.
type Entry struct {
	ID        string    `json:"id"`
	AtMS      int64     `json:"atMs"`
	Kind      EntryKind `json:"kind"`
	Principal string    `json:"principal,omitempty"`
	Harness   string    `json:"harness,omitempty"`
	Session   string    `json:"session,omitempty"`
	Text      string    `json:"text"`
	Site      string    `json:"site,omitempty"`
	Details   []string  `json:"details,omitempty"`
	// Times counts the entries in a row that were the same.
	Times int `json:"times"`
}

// EntryKind sets changes apart from the rest.
type EntryKind string

// The kinds of entry.
const (
	ChangeEntry  EntryKind = "change"  // a site was sent a request that may change something
	ReadingEntry EntryKind = "reading" // it was sent none that bsk saw
	RefusalEntry EntryKind = "refusal"
	NoteEntry    EntryKind = "note" // about sessions, tabs and rules
)

// Values lists the kinds, for the generator.
func (EntryKind) Values() []EntryKind {
	return []EntryKind{ChangeEntry, ReadingEntry, RefusalEntry, NoteEntry}
}
