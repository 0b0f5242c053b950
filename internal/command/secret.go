package command

import (
	"cmp"
	"strings"
	"time"

	"bsk/client"
)

// SecretName names a stored secret.
type SecretName struct {
	Name string `json:"name" arg:"NAME" required:"true" max:"64" help:"letters, digits, dots, dashes and underscores"`
}

// SecretParams are the parameters of SecretAdd.
type SecretParams struct {
	SecretName
	Sites      []string           `json:"sites" flag:"site" required:"true" max:"20" help:"the origin that it may be entered at; repeat for several"`
	Kind       client.SecretKind  `json:"kind,omitempty" enum:"password,totp" default:"password" help:"totp takes a seed or an otpauth: address"`
	Principals []string           `json:"principals,omitempty" flag:"principal" help:"who may use it without a question; repeat for several"`
	Command    *string            `json:"command,omitempty" help:"store no value, and run this on the host at each use to get it"`
	Store      client.SecretStore `json:"store,omitempty" enum:"keychain,file" help:"default: the keychain or, if none takes it, a private file"`
	// Value has no flag, since other processes can read a command line.
	Value string `json:"value,omitempty"`
}

// AddedSecret is the result of SecretAdd.
type AddedSecret struct {
	client.Secret
	Replaced bool     `json:"replaced"`
	Notes    []string `json:"notes,omitempty"`
}

// SecretAdd stores a secret. The host binary reads the value.
var SecretAdd = define(Spec{
	Name: "secret add", Group: Setup, Access: Admin, Timeout: 3 * time.Minute,
	Summary: "Store a password or a one-time-code seed, for `fill --from-secret`",
	Detail:  "Reads the value from a hidden prompt, or from standard input. It replaces a secret of the same name.",
	Example: `secret add work --site https://work.example --principal sandbox --command "op read op://Work/login/password"`,
}, func(out *Printer, _ SecretParams, r AddedSecret) {
	verb := map[bool]string{false: "added", true: "replaced"}[r.Replaced]
	out.Line("%s %s kind=%s sites=%s principals=%s store=%s", verb, r.Name, r.Kind, bracketed(r.Sites), bracketed(r.Principals), r.Store)
	printNotes(out, r.Notes)
})

func printNotes(out *Printer, notes []string) {
	for _, note := range notes {
		out.Note("note: %s", note)
	}
}

// SecretList lists the stored secrets.
var SecretList = define(Spec{
	Name:    "secret list",
	Group:   Setup,
	Access:  Daemon,
	Example: "secret list",
	Summary: "List the stored secrets that fill can enter for you",
	Detail:  "Enter one with `bsk fill TARGET --from-secret NAME`. No value is ever shown. The host also sees who may use each without a question, and where it is kept.",
}, func(out *Printer, _ client.None, r []client.Secret) {
	header := []any{"NAME", "KIND", "SITES", "PRINCIPALS", "STORE"}
	if len(r) > 0 && r[0].Store == "" {
		header = header[:3]
	}
	list(out, r, "(no secrets)", header, func(s client.Secret) []any {
		return []any{s.Name, s.Kind, strings.Join(s.Sites, ","), cmp.Or(strings.Join(s.Principals, ","), "-"), s.Store}[:len(header)]
	})
	if len(header) == 3 {
		out.Note("enter one with `bsk fill TARGET --from-secret NAME`")
	}
})

// RemovedSecret is the result of SecretRemove.
type RemovedSecret struct {
	Name  string   `json:"name"`
	Notes []string `json:"notes,omitempty"`
}

// SecretRemove removes a stored secret.
var SecretRemove = define(Spec{
	Name: "secret remove", Group: Setup, Access: Admin, Example: "secret remove work", Summary: "Remove a stored secret",
}, func(out *Printer, _ SecretName, r RemovedSecret) {
	out.Line("removed %s", r.Name)
	printNotes(out, r.Notes)
})
