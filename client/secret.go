package client

import "context"

// SecretKind says what a stored secret gives to a field.
type SecretKind string

// The kinds of secret.
const (
	Password SecretKind = "password"
	TOTP     SecretKind = "totp" // a one-time code, made from a seed and the time
)

// SecretStore says where a secret's value is.
type SecretStore string

// The stores.
const (
	InKeychain  SecretStore = "keychain"
	InFile      SecretStore = "file"
	FromCommand SecretStore = "command"
)

// Secret describes a secret that the host has stored, for [FillParams.FromSecret]. It never has the value.
type Secret struct {
	Name string     `json:"name"`
	Kind SecretKind `json:"kind"`
	// Sites are the origins that it may be entered at.
	Sites []string `json:"sites"`
	// Principals may use it without a question to the person. Only the host is told these, and the store.
	Principals []string    `json:"principals,omitempty"`
	Store      SecretStore `json:"store,omitempty"`
}

// Secrets lists the stored secrets that concern the caller.
func (c *Client) Secrets(ctx context.Context) ([]Secret, error) {
	return run[[]Secret](ctx, c.With(Options{}), Call{Command: "secret list"})
}
