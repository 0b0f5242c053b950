// Package vault keeps the passwords and one-time-code seeds that agents use by name and never see.
// No error of this package holds a value, its length or a command line.
package vault

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"bsk/client"
	"bsk/internal/atomicfile"
)

const formatVersion = 1

// Vault is the stored secrets. Its file lists them all, and holds the values that are not in the keychain.
type Vault struct {
	path string
	// mu guards the file. It is not held while the keychain or a command is asked.
	mu sync.Mutex
}

// Open returns the vault whose file is at path. That is read at each use, so a damaged one stops nothing else.
func Open(path string) *Vault { return &Vault{path: path} }

// Secret is a stored secret, without its value.
type Secret struct {
	client.Secret
	// ID changes when the name is given to another value. It is also the value's account in the keychain.
	ID string `json:"id"`
}

type entry struct {
	Secret
	Value   string `json:"value,omitempty"`
	Command string `json:"command,omitempty"`
	// UsedUntil is when the last code that was handed out runs out, in seconds since 1970.
	UsedUntil int64 `json:"used_until,omitempty"`
}

type contents struct {
	Version int     `json:"version"`
	Secrets []entry `json:"secrets"`
}

func unusable(format string, args ...any) *client.Error {
	return client.Errorf(client.ProtocolError, format, args...).WithReason("secret_unavailable")
}

func notFound(name string) error {
	return client.Errorf(client.NotFound, "there is no secret %q", name).WithReason("secret_not_found").
		WithHint("see `bsk secret list`; the person adds one on the host, with `bsk secret add`")
}

func (v *Vault) read() ([]entry, error) {
	const hint = "on the host, see secrets.json in the state directory"
	encoded, err := os.ReadFile(v.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, unusable("the stored secrets cannot be read: %v", errors.Unwrap(err)).WithHint(hint)
	}
	var stored contents
	switch err := json.Unmarshal(encoded, &stored); { // its error may quote the file
	case stored.Version > formatVersion:
		return nil, unusable("a newer bsk stored the secrets, in format %d", stored.Version).WithHint("upgrade bsk on the host")
	case err != nil || stored.Version < 1:
		return nil, unusable("the file of secrets is damaged").WithHint(hint)
	}
	return stored.Secrets, nil
}

// change edits the entry with a name, which is zero if there is none. One that is left zero is removed.
func (v *Vault) change(name string, edit func(*entry) error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	all, err := v.read()
	if err != nil {
		return err
	}
	var e entry
	if i := indexOf(all, name); i >= 0 {
		e = all[i]
		all = slices.Delete(all, i, i+1)
	}
	if err := edit(&e); err != nil {
		return err
	}
	if e.ID != "" {
		all = append(all, e)
	}
	slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
	encoded, err := json.MarshalIndent(contents{formatVersion, all}, "", "  ")
	if err == nil {
		err = atomicfile.Write(v.path, encoded)
	}
	if err != nil {
		return unusable("the file of secrets cannot be written: %v", errors.Unwrap(err)).WithHint("the host's disk may be full")
	}
	return nil
}

func indexOf(all []entry, name string) int {
	return slices.IndexFunc(all, func(e entry) bool { return e.Name == name })
}

// List returns every secret, by name.
func (v *Vault) List() (secrets []Secret, _ error) {
	all, err := v.read()
	for _, e := range all {
		secrets = append(secrets, e.Secret)
	}
	return secrets, err
}

// Find returns the secret with a name.
func (v *Vault) Find(name string) (Secret, error) {
	e, err := v.find(name)
	return e.Secret, err
}

func (v *Vault) find(name string) (entry, error) {
	all, err := v.read()
	if i := indexOf(all, name); i >= 0 {
		return all[i], nil
	}
	return entry{}, cmp.Or(err, notFound(name))
}

// Added tells how an addition went.
type Added struct {
	client.Secret
	Replaced bool
	Notes    []string
}

// Add stores a value, or a command that prints it, in place of any secret of that name. Without a
// store in the description, the value goes into the keychain, or into the file if that does not take it.
func (v *Vault) Add(ctx context.Context, description client.Secret, value, command string) (added Added, err error) {
	fresh := entry{Secret: Secret{description, description.Name + " " + rand.Text()[:10]}, Command: command}
	if command != "" {
		fresh.Store = client.FromCommand
	} else if added.Notes, err = fresh.keep(ctx, value); err != nil {
		return added, err
	}
	var old entry
	if err := v.change(fresh.Name, func(e *entry) error {
		old, *e = *e, fresh
		e.UsedUntil = old.UsedUntil // it may well be the same seed
		return nil
	}); err != nil {
		_ = fresh.discard(ctx)
		return added, err
	}
	if err := old.discard(ctx); err != nil {
		added.Notes = append(added.Notes, err.Error())
	}
	added.Secret, added.Replaced = fresh.Secret.Secret, old.ID != ""
	return added, nil
}

// keep checks a value, and puts it where it belongs.
func (e *entry) keep(ctx context.Context, given string) (notes []string, _ error) {
	value, err := clean(e.Kind, given)
	if err != nil {
		return nil, client.Errorf(client.InvalidParams, "the value %v", err).WithReason("secret_not_valid").WithHint("nothing was stored")
	}
	if value != strings.TrimSpace(value) {
		notes = append(notes, "the value begins or ends with white space, which was kept")
	}
	if e.Store != client.InFile {
		err := setInKeychain(ctx, e.ID, value)
		if err == nil {
			e.Store = client.InKeychain
			return notes, nil
		}
		if e.Store == client.InKeychain || errors.Is(err, errNoAnswer) || ctx.Err() != nil {
			return nil, unusable("the keychain did not take the value: %v", err).WithHint("unlock it, or add --store file")
		}
		notes = append(notes, fmt.Sprintf("no keychain took the value (%v), so it is in a private file, not encrypted", err))
	}
	e.Store, e.Value = client.InFile, value
	return notes, nil
}

// discard takes a value out of the keychain, if it is there.
func (e *entry) discard(ctx context.Context) error {
	if e.Store != client.InKeychain {
		return nil
	}
	if err := deleteFromKeychain(ctx, e.ID); err != nil {
		return fmt.Errorf("the keychain still holds the old value, as %q of %q: %w", e.ID, service, err)
	}
	return nil
}

// Remove removes a secret. No agent can use it afterwards, even if the notes say that the keychain has kept its value.
func (v *Vault) Remove(ctx context.Context, name string) (notes []string, _ error) {
	var old entry
	if err := v.change(name, func(e *entry) error {
		if old, *e = *e, (entry{}); old.ID == "" {
			return notFound(name)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if err := old.discard(ctx); err != nil {
		notes = append(notes, err.Error())
	}
	return notes, nil
}

// Text returns what to enter for a secret: its password, or a code that is fresh and was not handed out
// before. It tells of a wait for one. A secret that was removed or replaced since it was found gives none.
func (v *Vault) Text(ctx context.Context, secret Secret, tell func(string)) (text string, _ error) {
	e, err := v.find(secret.Name)
	if err = cmp.Or(err, e.is(secret)); err != nil {
		return "", err
	}
	if text, err = e.value(ctx); err != nil {
		return "", err
	}
	if e.Kind == client.TOTP {
		return v.nextCode(ctx, e, text, tell)
	}
	e, err = v.find(secret.Name) // a keychain or a command may have taken long
	if err = cmp.Or(err, e.is(secret)); err != nil {
		return "", err
	}
	return text, nil
}

func (e *entry) is(secret Secret) error {
	if e.ID != secret.ID {
		return client.Errorf(client.PermissionDenied, "the secret %q was changed or removed meanwhile", secret.Name).
			WithReason("secret_changed").WithHint("see `bsk secret list`, then try again")
	}
	return nil
}

func (e *entry) value(ctx context.Context) (string, error) {
	switch e.Store {
	case client.InKeychain:
		value, err := getFromKeychain(ctx, e.ID)
		if err != nil {
			return "", cmp.Or(context.Cause(ctx), error(unusable("the keychain did not give the secret %q: %v", e.Name, err).
				WithHint("ask the person to unlock the host's keychain, or to add the secret again")))
		}
		return value, nil
	case client.FromCommand:
		value, err := e.output(ctx)
		if err != nil {
			return "", cmp.Or(context.Cause(ctx), error(unusable("the command of the secret %q %v", e.Name, err).
				WithHint("ask the person to try that command on the host, as the daemon's user")))
		}
		return value, nil
	default:
		return e.Value, nil
	}
}
