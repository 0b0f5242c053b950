package vault

import (
	"context"
	"errors"
	"time"

	"github.com/zalando/go-keyring"
)

const (
	// service is what the keychain lists bsk's items under.
	service = "bsk"
	// keychainLimit leaves a person the time to unlock it.
	keychainLimit = time.Minute
)

var errNoAnswer = errors.New("it did not answer within a minute")

// askKeychain gives up on a call, since the library waits for an unlock prompt without end.
func askKeychain(ctx context.Context, call func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, keychainLimit, errNoAnswer)
	defer cancel()
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func setInKeychain(ctx context.Context, id, value string) error {
	_, err := askKeychain(ctx, func() (string, error) { return "", keyring.Set(service, id, value) })
	return err
}

func getFromKeychain(ctx context.Context, id string) (string, error) {
	return askKeychain(ctx, func() (string, error) { return keyring.Get(service, id) })
}

func deleteFromKeychain(ctx context.Context, id string) error {
	_, err := askKeychain(ctx, func() (string, error) { return "", keyring.Delete(service, id) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}
